// Every call to an implementer or a model, and the one that is opened.
import './style.css';
import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CallRow } from '../../src/views/contract';
import { formatDuration } from '../../src/views/format';
import { useHost, useView } from '../host';
import { Await, Icon } from '../parts';
import { callSiteName, callState } from '../wording/call';
import { Call } from './call';

export function AuditPage(): VNode {
  return <Await view={useView({ view: 'calls' })}>{({ calls }) => <Audit calls={calls} />}</Await>;
}

function Audit({ calls }: { calls: CallRow[] }): VNode {
  const attended = useHost().state.run?.attended ?? false;
  const [chosenId, choose] = useState<string>();
  const openId = chosenId ?? calls[0]?.id;
  if (openId === undefined) return <p class="muted">{l10n.t('No implementer or model has been called.')}</p>;
  return (
    <div class="audit">
      <ul class="calls" aria-label={l10n.t('Calls')}>
        {calls.map((call) => {
          const state = callState(call, attended);
          return (
            <li key={call.id}>
              <button type="button" aria-current={call.id === openId} onClick={() => choose(call.id)}>
                <span role="img" aria-label={state.text} title={state.text}>
                  <Icon {...state} />
                </span>
                <span>{callSiteName(call.call_site)}</span>
                <span class="subject">
                  {call.subject} <span class="muted">{call.ref}</span>
                </span>
                <span class="muted">{call.status !== 'running' && formatDuration(call.duration_ms)}</span>
              </button>
            </li>
          );
        })}
      </ul>
      <Call key={openId} id={openId} attended={attended} />
    </div>
  );
}
