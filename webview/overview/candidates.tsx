// The candidates against the baseline, best first, on one shared axis.
import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Tree, TreeRow } from '../../src/views/contract';
import { formatValue } from '../../src/views/format';
import { Marked, Section } from '../parts';
import { BASELINE_ID, baselineState, candidateRole, candidateState, subjectName } from '../wording/candidate';
import type { Mark } from '../wording/mark';

const MOST_ROWS = 30;

type Spread = TreeRow['metrics'][string];

interface Line {
  id: string;
  statement: string;
  spread: Spread | undefined;
  trials: number;
  mark: Mark;
  /** The parent that the mark compares with, unless that is the baseline. */
  versus?: string | null;
}

export function Candidates({ tree, moving }: { tree: Tree; moving: boolean }): VNode | null {
  if (tree.candidates.length === 0) return null;
  const { metric, direction } = tree.primary;
  const baseline: Line = {
    id: BASELINE_ID,
    statement: l10n.t('The untouched code.'),
    spread: tree.baseline.metrics[metric],
    trials: tree.baseline.trials,
    mark: baselineState(tree, moving),
  };
  const candidates = tree.candidates.map(
    (row): Line => ({
      id: row.candidate_id,
      statement: row.statement,
      // A rejected candidate's numbers take no part in any ranking.
      spread: row.phase === 'REJECTED' ? undefined : row.metrics[metric],
      trials: row.trials,
      mark: candidateRole(row, tree) ?? candidateState(row, moving),
      versus:
        row.verdict && row.phase !== 'REJECTED' && !candidateRole(row, tree) && row.parent_id !== BASELINE_ID
          ? row.parent_id
          : null,
    }),
  );
  const score = ({ spread }: Line): number =>
    spread ? (direction === 'up' ? spread.mean : -spread.mean) : -Number.MAX_VALUE;
  const lines = [baseline, ...candidates]
    .sort((a, b) => score(b) - score(a))
    .filter((line, rank) => rank < MOST_ROWS || line === baseline);
  const hidden = candidates.length + 1 - lines.length;
  const place = axis(lines.flatMap(({ spread }) => (spread ? ends(spread) : [])));

  return (
    <Section title={l10n.t('Candidates against the baseline')}>
      <table class="candidates">
        <thead>
          <tr>
            <th scope="col">{l10n.t('Candidate')}</th>
            <th scope="col" class="plot">
              {direction === 'up' ? l10n.t('Higher is better →') : l10n.t('← Lower is better')}
            </th>
            <th scope="col" class="number">
              {metric}
            </th>
            <th scope="col" class="number trials">
              {l10n.t('Trials')}
            </th>
            <th scope="col" class="state">
              {l10n.t('State')}
            </th>
          </tr>
        </thead>
        <tbody>
          {lines.map(({ id, statement, spread, trials, mark, versus }) => (
            <tr key={id}>
              <th scope="row" title={statement}>
                <b>{subjectName(id)}</b> <span class="muted">{statement}</span>
              </th>
              <td class="plot">
                <svg aria-hidden="true" class={`tone-${mark.tone}`}>
                  {baseline.spread && <Band spread={baseline.spread} place={place} />}
                  {spread && <Point spread={spread} place={place} />}
                </svg>
              </td>
              <td class="number">{spread ? aligned(spread.mean) : '–'}</td>
              <td class="number trials">{trials}</td>
              <td>
                <Marked mark={mark} note={versus && l10n.t('vs {0}', versus)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="footnote">
        <span class="legend">{l10n.t('Mean ± one standard deviation over seeds; the band is the baseline.')} </span>
        {l10n.t('Only a winner has been confirmed on fresh seeds.')}
        {hidden > 0 && ` ${l10n.t('Further candidates, not shown: {0}.', hidden)}`}
      </p>
    </Section>
  );
}

/** With its trailing zeros, so that a column of them lines up. */
function aligned(value: number): string {
  return Math.abs(value) < 1000 ? value.toPrecision(4) : formatValue(value);
}

function ends({ mean, sd }: Spread): [number, number] {
  return [mean - (sd ?? 0), mean + (sd ?? 0)];
}

/** From a value to a percentage of the plot's width, with room for a point at either end. */
function axis(values: number[]): (value: number) => number {
  const low = Math.min(...values);
  const range = Math.max(...values) - low;
  return (value) => (range > 0 ? 4 + (92 * (value - low)) / range : 50);
}

interface Plotted {
  spread: Spread;
  place: (value: number) => number;
}

function Band({ spread, place }: Plotted): VNode {
  const [low, high] = ends(spread);
  const middle = `${place(spread.mean)}%`;
  return (
    <g class="band">
      <rect x={`${place(low)}%`} width={`${place(high) - place(low)}%`} height="100%" />
      <line x1={middle} x2={middle} y2="100%" />
    </g>
  );
}

function Point({ spread, place }: Plotted): VNode {
  const [low, high] = ends(spread);
  return (
    <g class="point">
      <line x1={`${place(low)}%`} x2={`${place(high)}%`} y1="50%" y2="50%" />
      <circle cx={`${place(spread.mean)}%`} cy="50%" r="4" />
    </g>
  );
}
