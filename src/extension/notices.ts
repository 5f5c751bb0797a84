// A run interrupts a person only for a decision, or with its end.
import * as vscode from 'vscode';
import { headline } from '../../webview/wording/run';
import { clip } from '../core/format';
import type { State } from '../core/state';
import type { RunSource } from '../store/history';
import { overviewOf } from '../views/overview';
import { notify } from './ask';
import type { Engines } from './engines';
import type { Session } from './session';

const LONGEST = 300;

/** By a key that lasts as long as the matter does, how to word it. */
function mattersOf(state: State): Map<string, () => string> {
  const matters = new Map<string, () => string>();
  const { outcome, pause, held, suggested_anchor } = state;
  if (outcome) return matters.set('end', () => headline(overviewOf(state)));
  if (pause && pause.reason !== 'requested') {
    matters.set(`pause/${pause.reason}`, () => vscode.l10n.t('Paused. {0}', clip(pause.message, LONGEST)));
  }
  for (const id of held.keys()) matters.set(`held/${id}`, () => vscode.l10n.t('A proposal waits for your approval.'));
  if (suggested_anchor) {
    const id = suggested_anchor.candidate_id;
    matters.set(`anchor/${id}`, () => vscode.l10n.t('{0} could become the anchor.', id));
  }
  return matters;
}

/** For the shown run, and every other that this window ticks. */
export function announceRuns(session: Session, engines: Engines): vscode.Disposable {
  const known = new Map<string, Set<string>>();

  function look(cwd: string, { workspace, state }: RunSource): void {
    if (!state) return;
    const [before, matters] = [known.get(workspace), mattersOf(state)];
    known.set(workspace, new Set(matters.keys()));
    for (const [key, words] of matters) {
      // What was already so when the run was opened is no news.
      if (!before || before.has(key)) continue;
      notify(key === 'end' ? 'Information' : 'Warning', `${session.nameOf({ cwd, workspace })}: ${words()}`, {
        [vscode.l10n.t('Open Dashboard')]: ['reprise.openRun', { cwd, workspace }],
      });
    }
  }

  return vscode.Disposable.from(
    engines.onDidChange(({ cwd, engine }) => look(cwd, engine)),
    session.onDidChange(() => session.run && look(session.run.place.cwd, session.run.source)),
  );
}
