import * as vscode from 'vscode';
import type { Action } from '../../webview/contract';
import { intentOutcome, placeIntent } from '../operations/intents';
import { UsageError } from '../system/errors';
import type { Dashboard } from './dashboard';
import type { Faults } from './faults';
import { pickProject } from './projects';
import type { Session } from './session';
import type { ShownRun } from './shownRun';

/** Registers the commands, and keeps the menus' `when` clauses up to date. */
export function registerCommands(session: Session, dashboard: Dashboard, faults: Faults): vscode.Disposable {
  async function launch(title: string, start: () => Promise<void>): Promise<void> {
    await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, start);
    dashboard.open();
  }

  const commands: Record<Action | 'openDashboard', () => Promise<void>> = {
    runDemo: () => launch(vscode.l10n.t('Starting the demo'), () => session.startDemo()),

    async startRun() {
      const cwd = await pickProject();
      if (cwd) await launch(vscode.l10n.t('Starting the run'), () => session.start(cwd));
    },

    async pause() {
      const run = shownRun(session);
      if (!run.attended) throw new UsageError(vscode.l10n.t('Nothing is running, so there is nothing to pause.'));
      await ask(session, run, 'pause');
    },

    async resume() {
      const run = shownRun(session);
      const { moving } = run;
      if (run.overview?.conclusion.status === 'finished') {
        throw new UsageError(vscode.l10n.t('This run is finished. Reprise: Start Run begins a new one.'));
      }
      await session.attend(run);
      // An interrupted run, and some pauses, need no more than an engine.
      if (moving || !session.run?.moving) await ask(session, run, 'resume');
    },

    openDashboard: async () => dashboard.open(),
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`reprise.${name}`, () => command().catch(faults.report)),
    ),
    publishContext(session),
  );
}

function shownRun({ run }: Session): ShownRun {
  if (!run?.overview) throw new UsageError(vscode.l10n.t('There is no run yet.'));
  return run;
}

/** Places an intent, and waits for its outcome for as long as the run is shown and carried out. */
async function ask(session: Session, { source: { workspace } }: ShownRun, kind: 'pause' | 'resume'): Promise<void> {
  const { intent_id } = await placeIntent(workspace, { kind });
  while (session.run?.source.workspace === workspace) {
    const outcome = intentOutcome(session.run.source, intent_id);
    if (outcome?.status === 'refused')
      throw new UsageError(vscode.l10n.t('The run refused: {0}', outcome.reason ?? ''));
    if (outcome || !session.run.attended) return;
    await nextEvent(session.onDidChange);
  }
}

function nextEvent(event: vscode.Event<void>): Promise<void> {
  return new Promise((resolve) => {
    const subscription = event(() => {
      subscription.dispose();
      resolve();
    });
  });
}

function publishContext(session: Session): vscode.Disposable {
  let published: string | undefined;
  return session.onDidChange(() => {
    const { run, actions } = session.state;
    if (actions.join() === published) return;
    published = actions.join();
    for (const action of ['startRun', 'pause', 'resume'] as const) {
      vscode.commands.executeCommand('setContext', `reprise.can.${action}`, actions.includes(action));
    }
    vscode.commands.executeCommand('setContext', 'reprise.noRun', run === null);
  });
}
