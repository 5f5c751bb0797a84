// Where the shown run stands, in the status bar and the output channel.
import * as vscode from 'vscode';
import { headline, phaseName, runState } from '../../webview/wording/run';
import type { Session } from './session';
import { present } from './text';

export function showStatus(session: Session, output: vscode.OutputChannel): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('reprise.status', vscode.StatusBarAlignment.Left);
  item.name = 'Reprise';
  item.command = 'reprise.openDashboard';
  let shown = '';

  function update(): void {
    const { run } = session;
    if (!run?.overview) {
      shown = '';
      item.hide();
      return;
    }
    const { overview, decisionsWaiting } = run;
    const state = runState(overview, run.attended);
    const summary = present(
      run.moving ? phaseName(overview) : state.text,
      decisionsWaiting > 0 && vscode.l10n.t('Decisions waiting: {0}', decisionsWaiting),
    ).join(' · ');
    const line = present(run.name, summary, headline(overview), overview.conclusion.pause?.message).join(' · ');
    if (line === shown) return;
    shown = line;
    output.appendLine(`${new Date().toLocaleTimeString(vscode.env.language)} ${line}`);
    item.text = `$(${state.icon}) Reprise: ${summary}`;
    item.tooltip = `${run.name}\n${headline(overview)}`;
    item.accessibilityInformation = { label: `Reprise: ${line}`, role: 'button' };
    item.backgroundColor = decisionsWaiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  }

  return vscode.Disposable.from(item, session.onDidChange(update));
}
