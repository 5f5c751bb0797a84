import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const PACK = join(__dirname, '../../../domains/mnist1d');
export const EXAMPLE = join(PACK, 'example');

/** Runs a script as Reprise would, and returns its stdout. */
export function runScript(argv: string[], cwd: string, input = ''): string {
  return execFileSync(process.execPath, argv, { cwd, input, encoding: 'utf8', stdio: 'pipe' });
}
