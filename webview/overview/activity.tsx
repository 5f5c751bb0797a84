import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Overview } from '../../src/views/contract';
import { formatDuration } from '../../src/views/format';
import { useNow } from '../host';
import { Marked, Section } from '../parts';
import { callSiteName } from '../wording/call';
import { subjectName } from '../wording/candidate';
import { busy } from '../wording/mark';

/** The trials and calls under way, and the calls that wait to be tried again. */
export function Activity({ overview: { running, waiting } }: { overview: Overview }): VNode {
  const now = useNow();
  const span = (ms: number): string => formatDuration(Math.max(0, Math.floor(ms / 1000)) * 1000);
  return (
    <Section title={l10n.t('Running now')}>
      {running.length + waiting.length === 0 && <p class="muted">{l10n.t('Nothing is running.')}</p>}
      <ul class="activity">
        {running.map(({ kind, subject, since_ms }, place) => (
          <li key={place}>
            <Marked mark={busy(kind === 'trial' ? l10n.t('Trial') : callSiteName(kind), true)} />
            <span>{subjectName(subject)}</span>
            <span class="muted">{span(now - since_ms)}</span>
          </li>
        ))}
        {waiting.map(({ call_site, subject, until_ms, message }) => (
          <li key={`${call_site}/${subject}`}>
            <Marked mark={{ text: callSiteName(call_site), icon: 'watch', tone: 'warning' }} />
            <span>{subject}</span>
            <span class="muted">{l10n.t('Tries again in {0}: {1}', span(until_ms - now), message)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
