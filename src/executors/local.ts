// Runs trials on this machine. Each step below either is recorded or can be repeated, so an engine may die anywhere.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { BASELINE } from '../core/facts';
import type { Settings } from '../core/settings';
import { Checkouts } from '../git/checkouts';
import { walk } from '../git/walk';
import type { Exit, Supervisor } from '../supervisor/client';
import { filesOf } from '../supervisor/directory';
import { ifExists } from '../system/errors';
import type { Redact } from '../system/secrets';
import { type Executor, type Job, type JobRequest, type JobResult, settingsOf } from './executor';
import { launchOf, withheldFromJobs } from './launch';
import { outcomeOf, succeeded } from './outcome';
import { installPythonHook } from './python';
import { isLinked, ResultFiles } from './resultFiles';
import { listJobs, type Step, Submission } from './submission';

export { listJobs };

export interface LocalOptions {
  workspace: string;
  repo: string;
  settings: Settings;
  /** The secret names of `executor.env`. */
  secretEnv: Record<string, string>;
  supervisor: Supervisor;
  redact: Redact;
}

/** The last command that ran for a job, and the time of all of them. */
interface Finished {
  step: Step;
  exit: Exit | 'lost';
  wall_ms: number;
}

export class LocalExecutor implements Executor {
  private readonly checkouts: Checkouts;
  private readonly pythonHook: string;
  private hookInstalled = false;
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(private readonly options: LocalOptions) {
    const { workspace, repo, settings } = options;
    this.checkouts = new Checkouts(repo, resolve(workspace, 'checkouts'), settings.runner.link);
    this.pythonHook = resolve(workspace, 'python');
  }

  submit(request: JobRequest): Promise<Job> {
    const job = this.submission(request.submission_id);
    return this.inTurn(job, async () => {
      const known = await job.describe();
      if (known || job.result()) return known ?? job.job(request, 'lost');
      // After this record the checkout is never reset: a dead engine's supervisor may be about to start the command.
      if (!job.request()) {
        if (!existsSync(filesOf(job.directory).claim)) await this.prepare(job, job.command, request);
        job.record('request', request);
      }
      await this.start(job, job.command, request, request.max_wall_ms);
      return job.job(request, 'running');
    });
  }

  find(submissionId: string): Promise<Job | undefined> {
    return this.submission(submissionId).describe();
  }

  async poll(submissionId: string, signal: AbortSignal): Promise<void> {
    const job = this.submission(submissionId);
    const request = job.request();
    if (request && !job.result()) await this.finish(job, request, signal);
  }

  async collect(request: JobRequest): Promise<JobResult> {
    const job = this.submission(request.submission_id);
    const collected = job.result();
    if (collected) return collected;
    // A request that is still in flight must not start in a slot that has been given up.
    if ((await this.inTurn(job, () => this.options.supervisor.status(job.directory))) === 'absent') {
      await this.options.supervisor.cancel(job.directory);
    }
    const finished = await this.finish(job, request, new AbortController().signal);
    return this.inTurn(job, async () => {
      return job.result() ?? job.record('result', await this.read(job, request, finished));
    });
  }

  async cancel(submissionId: string): Promise<void> {
    const job = this.submission(submissionId);
    if (!job.request() || job.result()) return;
    // The mark is set before `evaluating` is read, and the other way round where the evaluation starts.
    job.mark('canceled');
    await this.options.supervisor.cancel(job.directory);
    if (job.is('evaluating')) await this.options.supervisor.cancel(job.evaluation.directory);
  }

  list(): Promise<Job[]> {
    return listJobs(this.options.workspace, this.options.settings);
  }

  async discardOutputs(submissionId: string): Promise<void> {
    const job = this.submission(submissionId);
    if (!job.result()) return;
    const steps = job.is('evaluating') ? [job.command, job.evaluation] : [job.command];
    const kept = steps.flatMap(({ directory, metricsFile }) => {
      const { log, control } = filesOf(directory);
      return [directory, metricsFile, log, control];
    });
    for (const { directory } of steps) {
      const paths = ((await ifExists(readdir(directory))) ?? []).map((name) => join(directory, name));
      for (const path of paths) if (!kept.includes(path)) await rm(path, { recursive: true, force: true });
    }
  }

  /** Waits for the command and then, if there is one, starts the evaluation and waits for that. */
  private async finish(job: Submission, request: JobRequest, signal: AbortSignal): Promise<Finished> {
    const { supervisor } = this.options;
    const first = await supervisor.wait(job.directory, signal);
    if (!this.settingsOf(request).executor.evaluate || !succeeded(first)) {
      return { step: job.command, exit: first, wall_ms: await wallOf(job.command, first) };
    }
    await this.inTurn(job, async () => {
      if (!job.is('evaluating')) {
        await this.checkouts.harvest(slotOf(request), job.command.outputs);
        // Whatever is there, the first command made.
        await rm(job.evaluation.directory, { recursive: true, force: true });
        await this.prepare(job, job.evaluation, request);
        job.mark('evaluating');
      }
      if ((await supervisor.status(job.evaluation.directory)) !== 'absent') return;
      if (job.is('canceled')) await supervisor.cancel(job.evaluation.directory);
      await this.start(
        job,
        job.evaluation,
        request,
        request.max_wall_ms && Math.max(1, request.max_wall_ms - first.wall_ms),
      );
    });
    const second = await supervisor.wait(job.evaluation.directory, signal);
    return { step: job.evaluation, exit: second, wall_ms: first.wall_ms + (await wallOf(job.evaluation, second)) };
  }

  private async prepare(job: Submission, step: Step, request: JobRequest): Promise<void> {
    await this.checkouts.prepare(slotOf(request), commitOf(step, request));
    await mkdir(step.directory, { recursive: true });
    const measures = step.name === 'evaluate' || !this.settingsOf(request).executor.evaluate;
    if (measures) await this.resultFiles(job, request).clear();
  }

  private async start(job: Submission, step: Step, request: JobRequest, max_wall_ms: number): Promise<void> {
    const { secretEnv, repo, supervisor } = this.options;
    const settings = this.settingsOf(request);
    if (!this.hookInstalled) await installPythonHook(this.pythonHook);
    this.hookInstalled = true;
    const launch = await launchOf({
      executor: settings.executor,
      secretEnv,
      request,
      argv: settings.executor[step.name] ?? [],
      repo: resolve(repo),
      checkout: this.checkouts.pathOf(slotOf(request)),
      jobDirectory: job.directory,
      metricsFile: step.metricsFile,
      pythonHook: this.pythonHook,
    });
    await supervisor.start({ ...launch, directory: step.directory, max_wall_ms, max_idle_ms: request.max_idle_ms });
  }

  private async read(job: Submission, request: JobRequest, { step, exit, wall_ms }: Finished): Promise<JobResult> {
    const { secretEnv, redact } = this.options;
    const settings = this.settingsOf(request);
    if (job.request()) await this.checkouts.harvest(slotOf(request), step.outputs);
    const files = this.resultFiles(job, request);
    const ending = {
      subject: step.name === 'command' ? 'The command' : 'The evaluation',
      exit: exit === 'lost' ? whyLost(step) : exit,
      output: {
        log: filesOf(step.directory).log,
        metricsFile: step.metricsFile,
        locate: (file: string) => files.locate(file, step.outputs),
      },
    };
    const outcome = await outcomeOf(ending, request, settings, redact);
    const withheld = withheldFromJobs(settings.executor, secretEnv);
    if (request.candidate_id === BASELINE && outcome.status === 'failed' && withheld.length > 0) {
      outcome.message += ` Kept from the job as secrets: ${withheld.join(', ')}; list any that it needs in executor.pass_env.`;
    }
    const missing_program = exit !== 'lost' && exit.reason === 'not_started' && !this.commitLacksProgram(step, request);
    return { ...outcome, missing_program, wall_ms, output_bytes: await bytesIn(job.directory) };
  }

  /** A candidate that deletes the script or the directory that the command needs has itself to blame. */
  private commitLacksProgram(step: Step, request: JobRequest): boolean {
    if (commitOf(step, request) === request.baseline_commit) return false;
    const settings = this.settingsOf(request);
    const { cwd, command } = settings.executor;
    const [program = ''] = command;
    const committed = /[\\/]/.test(program) && !isAbsolute(program) && !isLinked(join(cwd, program), settings);
    return committed || !existsSync(join(this.checkouts.pathOf(slotOf(request)), cwd));
  }

  private settingsOf(request: JobRequest): Settings {
    return settingsOf(this.options.settings, request);
  }

  private submission(id: string): Submission {
    return new Submission(this.options.workspace, this.options.settings, id);
  }

  private resultFiles(job: Submission, request: JobRequest): ResultFiles {
    const checkout = this.checkouts.pathOf(slotOf(request));
    return new ResultFiles(this.settingsOf(request), { checkout, jobDirectory: job.directory, seed: request.seed });
  }

  /** Calls for one job may overlap; what they do to its checkout may not. */
  private inTurn<T>({ id }: Submission, work: () => Promise<T>): Promise<T> {
    const turn = (this.turns.get(id) ?? Promise.resolve()).then(work, work);
    this.turns.set(id, turn);
    return turn.finally(() => this.turns.get(id) === turn && this.turns.delete(id));
  }
}

function slotOf(request: JobRequest): string {
  return `slot-${request.slot}`;
}

function commitOf(step: Step, request: JobRequest): string {
  return step.name === 'command' ? request.commit : request.baseline_commit;
}

function whyLost({ directory }: Step): string {
  return existsSync(filesOf(directory).claim)
    ? 'the machine restarted, or the process that watched it was killed'
    : `${directory} has no record of it (a script that empties its output folder needs one such as {job_dir}/out)`;
}

/** A lost command ran at least until it last printed. */
async function wallOf({ directory }: Step, exit: Exit | 'lost'): Promise<number> {
  if (exit !== 'lost') return exit.wall_ms;
  const { claim, log } = filesOf(directory);
  const [from, to] = await Promise.all([ifExists(stat(claim)), ifExists(stat(log))]);
  return from && to ? Math.max(0, Math.round(to.mtimeMs - from.mtimeMs)) : 0;
}

async function bytesIn(directory: string): Promise<number> {
  const entries = [...((await ifExists(walk(directory)))?.values() ?? [])];
  return entries.reduce((bytes, stats) => bytes + (stats.isFile() ? stats.size : 0), 0);
}
