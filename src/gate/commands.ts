// Runs the commands of `gate.checks` in a checkout of the candidate.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { formatDuration } from '../core/format';
import type { Settings } from '../core/settings';
import { installPythonHook, pythonEnv } from '../executors/python';
import { Family, TAG_VARIABLE } from '../supervisor/family';
import { expandArgv } from '../system/argv';
import { messageOf, UsageError } from '../system/errors';
import { withoutSecrets } from '../system/secrets';

/** A command of `gate.checks` cannot be started, which is no fault of the candidate. */
export class MissingProgramError extends UsageError {}

export interface CommandResult {
  passed: boolean;
  /** How it ended. */
  ending: string;
  outputTail: string;
}

interface Request {
  repo: string;
  checkout: string;
  settings: Settings;
  /** The paths that the candidate changed. */
  changed: string[];
}

const DEFAULT_LIMIT_MS = 10 * 60_000;
const TAIL_BYTES = 16 * 1024;
const DRAIN_MS = 2000;

export async function runCheck(command: string[], request: Request): Promise<CommandResult> {
  const directory = await mkdtemp(join(tmpdir(), 'reprise-check-'));
  try {
    await installPythonHook(directory);
    return await run(command, request, directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

async function run(command: string[], request: Request, hook: string): Promise<CommandResult> {
  const { repo, checkout, settings } = request;
  const { argv, env: runtime } = expandArgv(command, {});
  const [program = '', ...args] = argv;
  const base = { ...withoutSecrets(process.env, []).env, ...settings.executor.env };
  const tag = randomUUID();
  const python = pythonEnv(hook, repo, checkout, base.PYTHONPATH);
  const env = { ...base, ELECTRON_RUN_AS_NODE: undefined, ...runtime, ...python, PWD: checkout, [TAG_VARIABLE]: tag };
  const detached = process.platform !== 'win32';
  const child = spawn(program, args, { cwd: checkout, env, detached, stdio: ['ignore', 'pipe', 'pipe'] });

  let tail = Buffer.alloc(0);
  const keep = (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
  };
  child.stdout?.on('data', keep);
  child.stderr?.on('data', keep);
  const closed = new Promise((resolve) => child.on('close', resolve));

  const limitMs = settings.limits.max_wall_ms || DEFAULT_LIMIT_MS;
  const deadline = AbortSignal.timeout(limitMs);
  try {
    await once(child, 'exit', { signal: deadline });
  } catch (error) {
    if (!deadline.aborted) return notStarted(program, error, request.changed);
  }
  const { exitCode, signalCode } = child;
  await new Family(tag, exitCode === null && signalCode === null ? child.pid : undefined).kill();
  // A process that could not be killed would hold the pipes for ever.
  await Promise.race([closed, once(AbortSignal.timeout(DRAIN_MS), 'abort')]);
  child.stdout?.destroy();
  child.stderr?.destroy();

  const killed = signalCode ? `was killed by ${signalCode}` : `was stopped after ${formatDuration(limitMs)}`;
  return {
    passed: exitCode === 0,
    ending: exitCode === null ? killed : `exited with code ${exitCode}`,
    outputTail: stripVTControlCharacters(tail.toString()).trim(),
  };
}

function notStarted(program: string, error: unknown, changed: string[]): CommandResult {
  const ending = `could not be started: ${messageOf(error)}`;
  if (changed.includes(posix.normalize(program))) return { passed: false, ending, outputTail: '' };
  throw new MissingProgramError(`${program}, a command of gate.checks, ${ending}. Install it, or correct the command.`);
}
