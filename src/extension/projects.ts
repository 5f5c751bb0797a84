// The open folders that hold a reprise.json.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { coalesce } from '../../webview/coalesce';
import { CONFIG_NAME } from '../config/locate';
import { runDirectories } from '../engine/runs';
import { watchDirectory } from '../store/watch';
import { UsageError } from '../system/errors';

function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

export function projects(): string[] {
  return openFolders().filter((folder) => existsSync(join(folder, CONFIG_NAME)));
}

/** The folder to start a run in. Undefined if the person declines to choose among several. */
export async function pickProject(): Promise<string | undefined> {
  const found = projects();
  if (found.length > 1)
    return vscode.window.showQuickPick(found, { title: vscode.l10n.t('Start a run in which folder?') });
  // Without a config the engine says what is missing.
  const folder = found[0] ?? openFolders()[0];
  if (!folder) throw new UsageError(vscode.l10n.t('Open a folder that has a reprise.json, or try Reprise: Run Demo.'));
  return folder;
}

/** Calls `onEvent` with a project when a run has appeared in it, or gone. */
export function watchProjects(onEvent: (project: string) => void): vscode.Disposable {
  let stops: (() => void)[] = [];
  function watch(folders: string[]): void {
    for (const stop of stops) stop();
    stops = folders.map((folder) => watchRuns(folder, () => onEvent(folder)));
  }
  const update = (): void => watch(projects());
  const configs = vscode.workspace.createFileSystemWatcher(`**/${CONFIG_NAME}`, false, true, false);
  update();
  return vscode.Disposable.from(
    configs,
    configs.onDidCreate(update),
    configs.onDidDelete(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    { dispose: () => watch([]) },
  );
}

function watchRuns(folder: string, onEvent: () => void): () => void {
  let known: string | undefined;
  const compare = coalesce(async () => {
    const listed = (await runDirectories(folder)).at(-1) ?? '';
    if (known !== undefined && known !== listed) onEvent();
    known = listed;
  });
  // A folder that cannot be listed is reported by whatever next opens it.
  return watchDirectory(join(folder, '.reprise', 'runs'), () => void compare().catch(() => {}));
}
