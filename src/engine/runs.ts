// The runs of a repository: the numbered ones under .reprise/runs, and those that were given a workspace.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import type { State } from '../core/state';
import { commonDirOf } from '../git/git';
import { openReader } from '../store/reader';
import { ifExists } from '../system/errors';
import { writeAtomic } from '../system/files';

function runsDirectory(launchDir: string): string {
  return join(launchDir, '.reprise', 'runs');
}

async function runNumbers(launchDir: string): Promise<number[]> {
  const names = (await ifExists(readdir(runsDirectory(launchDir)))) ?? [];
  return names
    .filter((name) => /^[1-9]\d*$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

/** Oldest first. */
export async function runDirectories(launchDir: string): Promise<string[]> {
  return (await runNumbers(launchDir)).map((number) => join(runsDirectory(launchDir), String(number)));
}

export async function nextRunDirectory(launchDir: string): Promise<string> {
  return join(runsDirectory(launchDir), String(((await runNumbers(launchDir)).at(-1) ?? 0) + 1));
}

/** Creates the directory so that git never sees it. One that holds someone's files is left as it is. */
export async function createWorkspace(workspace: string): Promise<void> {
  await mkdir(workspace, { recursive: true });
  const home = dirname(dirname(workspace));
  const isNumbered = dirname(workspace) === runsDirectory(dirname(home));
  if (isNumbered || (await readdir(workspace)).length === 0)
    await writeFile(join(isNumbered ? home : workspace, '.gitignore'), '*\n');
}

async function registryOf(repo: string): Promise<string> {
  return join(await commonDirOf(repo), 'reprise-runs');
}

/** Notes the workspace in the repository, since one with a name of its own could not be found otherwise. */
export async function registerRun(repo: string, runId: string, workspace: string): Promise<void> {
  await writeAtomic(join(await registryOf(repo), runId), relative(repo, workspace));
}

/** The repository's other runs, oldest first. One that cannot be read says so when opened, and blocks no new one. */
export async function earlierRuns(repo: string, workspace: string): Promise<State[]> {
  const registry = await registryOf(repo);
  const open = async (runId: string) => {
    const directory = resolve(repo, await readFile(join(registry, runId), 'utf8'));
    const state = directory === workspace ? null : (await openReader(directory)).state;
    return state?.run_id === runId ? [state] : [];
  };
  const opened = await Promise.allSettled(((await ifExists(readdir(registry))) ?? []).map(open));
  return opened
    .flatMap((run) => (run.status === 'fulfilled' ? run.value : []))
    .sort((a, b) => a.started_at_ms - b.started_at_ms);
}
