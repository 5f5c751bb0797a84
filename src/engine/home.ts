// .reprise, which holds the runs, the proofs and the requests to start a run.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export function homeOf(launchDir: string): string {
  return join(launchDir, '.reprise');
}

export function hideFromGit(directory: string): Promise<void> {
  return writeFile(join(directory, '.gitignore'), '*\n');
}

export async function createHome(launchDir: string): Promise<string> {
  const home = homeOf(launchDir);
  await mkdir(home, { recursive: true });
  await hideFromGit(home);
  return home;
}
