// The top of the overview: what the run found, and what needs a person.
import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Overview } from '../../src/views/contract';
import { formatDuration } from '../../src/views/format';
import { ActionButton, Callout, Marked } from '../parts';
import { trialCount } from '../wording/candidate';
import { headline, phaseName, runState } from '../wording/run';
import { Activity } from './activity';

interface Props {
  overview: Overview;
  attended: boolean;
}

export function Verdict({ overview, attended }: Props): VNode {
  const { conclusion, leader } = overview;
  const statement = (conclusion.finalist ?? leader)?.statement;
  const finished = conclusion.status === 'finished';
  return (
    <section class="verdict" aria-label={l10n.t('Verdict')}>
      <div class="verdict-state">
        <span role="status">
          <Marked mark={runState(overview, attended)} />
        </span>
        <span class="muted">
          {finished
            ? l10n.t('Finished in {0}', formatDuration(overview.updated_at_ms - overview.started_at_ms))
            : phaseName(overview)}
        </span>
        <ActionButton action="pause" />
      </div>
      <h1>{headline(overview)}</h1>
      {statement && <p class="statement">{statement}</p>}
      {!finished && <Progress progress={overview.progress} />}
      {!finished && attended && <Activity overview={overview} />}
    </section>
  );
}

function Progress({ progress }: Pick<Overview, 'progress'>): VNode {
  const { trials_done: done, trials_expected: expected, remaining_ms: remaining } = progress;
  return (
    <div class="progress">
      {expected !== null && <progress value={done} max={expected} aria-label={l10n.t('Trials done')} />}
      <span>{expected === null ? trialCount(done) : l10n.t('{0} of about {1} trials', done, expected)}</span>
      {remaining !== null && <span>{l10n.t('About {0} left', formatDuration(remaining))}</span>}
    </div>
  );
}

export function Alerts({ overview, attended }: Props): VNode {
  const { status, pause, warnings, notice, caveats } = overview.conclusion;
  const interrupted = l10n.t('Nothing is carrying out this run. It goes on from where it stopped when you resume it.');
  return (
    <div class="alerts">
      {(pause || (status === 'running' && !attended)) && (
        <Callout tone="warning" text={pause?.message ?? interrupted}>
          <ActionButton action="resume" primary />
        </Callout>
      )}
      {overview.decisions.map(({ id, text }) => (
        <Callout key={id} tone="warning" text={l10n.t('Waits for your decision: {0}', text)} />
      ))}
      {caveats.holdout_disagrees.map((metric) => (
        <Callout
          key={metric}
          tone="warning"
          text={l10n.t('The holdout {0} did not follow the primary metric.', metric)}
        />
      ))}
      {warnings.map(({ code, message }) => (
        <Callout key={code} tone="warning" text={message} />
      ))}
      {notice && <Callout tone="muted" text={notice} />}
    </div>
  );
}
