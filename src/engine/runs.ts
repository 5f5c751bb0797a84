// The numbered runs of a repository, under .reprise/runs.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { State } from '../core/state';
import { openReader } from '../store/reader';
import { ifExists } from '../system/errors';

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

/** The repository's other runs. One that cannot be read says so when it is opened, and must not block a new one. */
export async function earlierRuns(launchDir: string, workspace: string): Promise<State[]> {
  const others = (await runDirectories(launchDir)).filter((directory) => directory !== workspace);
  const readers = await Promise.allSettled(others.map((directory) => openReader(directory)));
  return readers.flatMap((reader) => (reader.status === 'fulfilled' && reader.value.state) || []);
}
