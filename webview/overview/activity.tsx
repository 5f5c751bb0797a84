import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Overview } from '../../src/views/contract';
import { formatDuration } from '../../src/views/format';
import { useNow } from '../host';
import { Marked } from '../parts';
import { callSiteName } from '../wording/call';
import { subjectName } from '../wording/candidate';
import { busy } from '../wording/mark';

/** The trials and calls under way, and the calls that wait to be tried again. */
export function Activity({ overview: { running, waiting } }: { overview: Overview }): VNode {
  const now = useNow();
  const span = (ms: number): string => formatDuration(Math.max(1000, ms));
  return (
    <ul class="activity" aria-label={l10n.t('Running now')}>
      {running.length + waiting.length === 0 && <li class="muted">{l10n.t('Nothing is running.')}</li>}
      {running.map(({ kind, subject, since_ms }, place) => (
        <li key={place}>
          <Marked
            mark={busy(`${kind === 'trial' ? l10n.t('Trial') : callSiteName(kind)} · ${subjectName(subject)}`, true)}
            note={span(now - since_ms)}
          />
        </li>
      ))}
      {waiting.map(({ call_site, subject, until_ms, message }) => (
        <li key={`${call_site}/${subject}`}>
          <Marked
            mark={{ text: `${callSiteName(call_site)} · ${subject}`, icon: 'watch', tone: 'warning' }}
            note={l10n.t('Tries again in {0}: {1}', span(until_ms - now), message)}
          />
        </li>
      ))}
    </ul>
  );
}
