// What needs a person, each with what mends it.
import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Overview } from '../../src/views/contract';
import { ActionButton, Command, Remedy } from '../actions';
import { Callout } from '../parts';
import { BASELINE_ID } from '../wording/candidate';
import { pauseTitle, warningOf } from '../wording/trouble';

const MOST_DECISIONS = 20;

interface Props {
  overview: Overview;
  attended: boolean;
}

export function Alerts({ overview, attended }: Props): VNode {
  const { status, warnings, notice, caveats } = overview.conclusion;
  const finished = status === 'finished';
  const decisions = finished ? [] : overview.decisions;
  return (
    <div class="alerts">
      <Pause overview={overview} attended={attended} />
      {!finished && !attended && status !== 'paused' && (
        <Callout
          tone="warning"
          text={l10n.t('Nothing is carrying out this run. It goes on from where it stopped when you resume it.')}
        >
          <Remedy action="resume" command="run" primary />
        </Callout>
      )}
      {decisions.slice(0, MOST_DECISIONS).map(({ kind, id, text, deadline }) =>
        kind === 'approval' ? (
          <Callout key={id} tone="warning" title={l10n.t('A proposal waits for your approval')} text={text}>
            {deadline && <span>{deadlineText(deadline)}</span>}
            <Remedy action="approve" id={id} command={`intents place approval --target ${id} --decision approve`} />
          </Callout>
        ) : (
          <Callout key={id} tone="warning" title={l10n.t('{0} is suggested as the anchor', id)} text={text}>
            <Remedy action="approve" id={id} command={`intents place anchor --candidate-id ${id}`} />
          </Callout>
        ),
      )}
      {decisions.length > MOST_DECISIONS && (
        <Callout tone="warning" text={l10n.t('Further decisions that wait: {0}.', decisions.length - MOST_DECISIONS)} />
      )}
      {caveats.holdout_disagrees.map((metric) => (
        <Callout key={metric} tone="warning" text={l10n.t('The holdout {0} does not show the gain.', metric)} />
      ))}
      {warnings.map(({ code, message }) => {
        const { title, remedy } = warningOf(code);
        return (
          <Callout key={code} tone="warning" title={title} text={message}>
            {remedy && <ActionButton action={remedy} />}
          </Callout>
        );
      })}
      {notice && <Callout tone="muted" text={notice} />}
    </div>
  );
}

function deadlineText({ at_ms, applies }: NonNullable<Overview['decisions'][number]['deadline']>): string {
  const time = new Date(at_ms).toLocaleString();
  return applies
    ? l10n.t('Unanswered, it is applied at {0}.', time)
    : l10n.t('Unanswered, it is refused at {0}.', time);
}

function Pause({ overview: { conclusion, budget }, attended }: Props): VNode | null {
  const { pause } = conclusion;
  if (!pause) return null;
  const [scarcest] = budget.toSorted((a, b) => b.used / b.limit - a.used / a.limit);
  const grant = `intents place grant --additional-${(scarcest?.resource ?? 'trials').replace('_', '-')} <n>`;
  const mayBeConfig = ['baseline_failed', 'not_reproduced', 'missing_program', 'fault'].includes(pause.reason);
  return (
    <Callout tone="warning" title={pauseTitle(pause.reason)} text={pause.message}>
      {pause.action === 'grant' ? (
        <>
          <Remedy action="grant" command={grant} primary />
          <Remedy action="finish" command="intents place finish" />
          {!attended && <Command text="run" />}
        </>
      ) : (
        <Remedy action="resume" command={attended ? 'intents place resume' : 'run --resume'} primary />
      )}
      {pause.reason === 'baseline_failed' && <ActionButton action="showLog" id={BASELINE_ID} />}
      {mayBeConfig && <ActionButton action="openConfig" />}
    </Callout>
  );
}
