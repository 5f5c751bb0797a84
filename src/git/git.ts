// The one place that runs git for its effects or its exit code.
import { devNull } from 'node:os';
import { execa } from 'execa';

export class GitError extends Error {}

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  /** Exit codes that are answers rather than failures. */
  allow?: number[];
}

const TIMEOUT_MS = 30 * 60_000;
// The user's hooks and background maintenance have no business in Reprise's checkouts.
const CONFIG = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];
// Set when Reprise is started from a hook or an alias; they would point every command at the user's index.
const REDIRECTS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const result = await execa('git', [...CONFIG.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    input: options.input ?? '',
    env: {
      ...Object.fromEntries(REDIRECTS.map((name) => [name, undefined])),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      ...options.env,
    },
    timeout: TIMEOUT_MS,
    stripFinalNewline: false,
    reject: false,
  });
  if (!result.failed || options.allow?.includes(result.exitCode ?? -1)) return result.stdout;
  throw new GitError(`git ${args[0]} failed in ${cwd}: ${result.stderr?.trim() || result.shortMessage}`);
}
