import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { AuditPage } from './audit/page';
import { type Host, HostContext } from './host';
import { OverviewPage } from './overview/page';
import { ActionButton } from './parts';

const OVERVIEW = { title: () => l10n.t('Overview'), Page: OverviewPage };
const PAGES = [OVERVIEW, { title: () => l10n.t('Call audit'), Page: AuditPage }];

export function App(host: Host): VNode {
  const [shown, show] = useState(OVERVIEW);
  const { run } = host.state;
  return (
    <HostContext.Provider value={host}>
      {run ? (
        <>
          <header>
            <nav aria-label={l10n.t('Pages')}>
              {PAGES.map((page) => (
                <button key={page.title()} type="button" aria-current={page === shown} onClick={() => show(page)}>
                  {page.title()}
                </button>
              ))}
            </nav>
            <span class="run-name" title={run.workspace}>
              {run.name}
            </span>
          </header>
          <main key={run.workspace}>
            <shown.Page />
          </main>
        </>
      ) : (
        <NoRun />
      )}
    </HostContext.Provider>
  );
}

function NoRun(): VNode {
  return (
    <main class="no-run">
      <h1>{l10n.t('No run yet')}</h1>
      <p>
        {l10n.t('A run reproduces a published number, tries structural changes, and says which one is really better.')}
      </p>
      <div class="buttons">
        <ActionButton action="runDemo" primary />
        <ActionButton action="startRun" />
      </div>
    </main>
  );
}
