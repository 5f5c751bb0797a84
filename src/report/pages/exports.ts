// The trials as CSV, and the results table as LaTeX.
import { stringify } from 'csv-stringify/sync';
import { contractMetrics } from '../../core/evidence/comparison';
import { singleLine } from '../document';
import type { RunModel } from '../run/model';
import { resultsOf } from './results';

const FIELDS = ['submission_id', 'candidate_id', 'stage', 'commit', 'seed', 'status', 'counted', 'wall_ms'] as const;
/** A job may report any names that it likes; report.json has them all. */
const MOST_METRICS = 200;

/** Text that a spreadsheet would take for a formula gets an apostrophe first. Numbers stay numbers. */
export function csvOf({ state, trials }: RunModel): string {
  const reported = new Set(contractMetrics(state.settings.metrics));
  for (const trial of trials) for (const metric of Object.keys(trial.metrics)) reported.add(metric);
  const metrics = [...reported].slice(0, MOST_METRICS);
  const own = [...FIELDS, 'hypothesis'];
  const rows = trials.map((trial) => [
    ...FIELDS.map((field) => trial[field]),
    state.candidates.get(trial.candidate_id)?.hypothesis.statement ?? '',
    ...metrics.map((metric) => (Object.hasOwn(trial.metrics, metric) ? trial.metrics[metric] : null)),
  ]);
  const head = [...own, ...metrics.map((metric) => (own.includes(metric) ? `metric:${metric}` : metric))];
  const string = (text: string) =>
    singleLine(text)
      .trim()
      .replace(/^[=+\-@＝＋－＠]/, "'$&");
  // Where the list separator is a semicolon, an unquoted one would begin a cell.
  return stringify([head, ...rows], { cast: { string, boolean: String }, quoted_match: /;/ });
}

const LATEX: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '^': '\\textasciicircum{}',
  '~': '\\textasciitilde{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  // After a row's end or a rule, these would be read as its argument.
  '[': '{[}',

  '*': '{*}',
  '(': '{(}',
  '±': '$\\pm$',
  '↑': '$\\uparrow$',
  '↓': '$\\downarrow$',
  '–': '--',
};

function latex(text: string): string {
  return singleLine(text)
    .replace(/[\\^~<>|±↑↓–{}$&#_%]|^[[*(]/g, (sign) => LATEX[sign] ?? `\\${sign}`)
    .replace(/(?<=^|[[ ])-(?=\d)/g, '$-$');
}

/** It needs the booktabs package. */
export function latexOf({ state, lineage, stale, sha256 }: RunModel): string {
  const { head, rows, caption } = resultsOf(state);
  const changes = state.outcome ? lineage.map(({ candidate_id, statement }) => `${candidate_id}: ${statement}`) : [];
  const line = (cells: string[]) => `    ${cells.map(latex).join(' & ')} \\\\`;
  return [
    `% From the Reprise report with the sha256 ${latex(sha256)}. Needs \\usepackage{booktabs}.`,
    ...stale.map((reason) => `% Stale: ${latex(reason)}`),
    '\\begin{table}',
    '  \\centering',
    `  \\caption{${latex([caption, ...changes].join(' '))}}`,
    `  \\begin{tabular}{l${'r'.repeat(head.length - 1)}}`,
    '    \\toprule',
    line(head),
    '    \\midrule',
    ...rows.map(line),
    '    \\bottomrule',
    '  \\end{tabular}',
    '\\end{table}',
    '',
  ].join('\n');
}
