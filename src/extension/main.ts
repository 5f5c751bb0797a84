import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { registerCommands } from './commands';
import { Dashboard } from './dashboard';
import { Engines } from './engines';
import { Faults } from './faults';
import { Session } from './session';
import { CandidateTree } from './tree';

/** What the tests in the extension host look at. */
export interface Parts {
  session: Session;
  tree: CandidateTree;
}

let engines: Engines | undefined;

export function activate(context: vscode.ExtensionContext): Parts {
  // The wording that the tree shares with the dashboard cannot use `vscode.l10n`.
  l10n.config({ contents: vscode.l10n.bundle ?? {} });

  const faults = new Faults();
  engines = new Engines(context.workspaceState, faults);
  const session = new Session(context, engines, faults);
  const tree = new CandidateTree(session, faults);
  const dashboard = new Dashboard(context.extensionUri, session);
  context.subscriptions.push(registerCommands(session, dashboard, faults), dashboard, tree, session, faults);
  session.restore().catch(faults.report);
  return { session, tree };
}

/** Releases every workspace. Jobs are detached, and go on. */
export async function deactivate(): Promise<void> {
  await engines?.stop();
}
