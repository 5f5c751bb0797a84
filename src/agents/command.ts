// Kind `command`: any program, with the question on its standard input.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { AgentConfig } from '../config/config';
import { formatDuration } from '../core/format';
import type { Supervisor } from '../supervisor/client';
import { expandArgv } from '../system/argv';
import { ifExists } from '../system/errors';
import type { Agent, Failure, Request, Response } from './agent';
import { unwrapReply } from './reply';

type Exit = Awaited<ReturnType<Supervisor['wait']>>;

/** EX_TEMPFAIL of sysexits.h: how a wrapper says that its service is down or busy. */
const OUTAGE_EXIT_CODE = 75;

function failureOf(exit: Exit, program: string, stderr: string): Failure | null {
  if (exit === 'lost') return { status: 'outage', cause: 'crash', message: `${program} was lost, as in a reboot.` };
  const failed = (cause: Failure['cause'], what: string): Failure => ({
    status: exit.code === OUTAGE_EXIT_CODE ? 'outage' : 'failed',
    cause,
    message: `${program} ${what}. ${stripVTControlCharacters(stderr).trim().slice(-1500)}`.trim(),
  });
  if (exit.reason === 'not_started') {
    return { status: 'fault', cause: 'binary_missing', message: `${program} could not be started: ${exit.error}` };
  }
  if (exit.reason === 'timeout') return failed('timeout', `gave no answer in ${formatDuration(exit.wall_ms)}`);
  if (exit.reason === 'canceled') return failed('crash', 'was stopped, as its answer was no longer needed');
  if (exit.code === null) return failed('crash', exit.error ? `ended: ${exit.error}` : `was killed by ${exit.signal}`);
  if (exit.code !== 0) return failed('exit_non_zero', `exited with code ${exit.code}`);
  return exit.truncated ? failed('stream_overflow', 'printed more than a reply may hold') : null;
}

export class CommandAgent implements Agent {
  constructor(
    private readonly config: AgentConfig,
    private readonly supervisor: Supervisor,
  ) {}

  async ask({ question, directory, worktree }: Request, signal: AbortSignal): Promise<Response> {
    const { argv, env } = expandArgv(this.config.command, worktree ? { candidate: question.subject, worktree } : {});
    // A model starts outside the repository, where no tool that it wraps can find the repository's instructions.
    const cwd = worktree ?? (await mkdtemp(join(tmpdir(), 'reprise-model-')));
    await this.supervisor.start({
      directory,
      argv,
      cwd,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...env, ...this.config.env },
      stdin: worktree ? question.prompt : JSON.stringify(question),
      separateStderr: true,
      max_wall_ms: this.config.timeout_ms,
      max_idle_ms: 0,
    });
    const exit = await this.supervisor.wait(directory, signal);
    if (!worktree) await rm(cwd, { recursive: true, force: true });

    const read = async (name: string) => (await ifExists(readFile(join(directory, name), 'utf8'))) ?? '';
    const [raw, stderr] = await Promise.all([read('log'), read('stderr')]);
    const failure = failureOf(exit, argv[0] ?? '', stderr);
    return { raw, ...unwrapReply(raw), duration_ms: exit === 'lost' ? 0 : exit.wall_ms, failure };
  }

  cancel(directory: string): Promise<void> {
    return this.supervisor.cancel(directory);
  }
}
