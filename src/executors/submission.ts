// What the local executor knows of one job, and where. Its records are in the workspace and not in the job's
// directory, which the job may fill with what it likes and which other runs may share a parent with.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Settings } from '../core/settings';
import { inspect } from '../supervisor/directory';
import { readRecord, writeRecord } from '../supervisor/records';
import { ifExists } from '../system/errors';
import { type Job, type JobRequest, type JobResult, settingsOf } from './executor';
import { succeeded } from './outcome';

const RECORDS = 'submissions';

/** One of a job's two commands. */
export interface Step {
  name: 'command' | 'evaluate';
  /** Holds its log. */
  directory: string;
  metricsFile: string;
  /** Where the files that it left in the checkout go. */
  outputs: string;
}

/** `evaluating` is set once the checkout is ready for `executor.evaluate`. */
type Mark = 'evaluating' | 'canceled';

export class Submission {
  readonly directory: string;
  readonly command: Step;
  readonly evaluation: Step;
  private readonly records: string;

  constructor(
    workspace: string,
    private readonly settings: Settings,
    readonly id: string,
  ) {
    this.records = resolve(workspace, RECORDS, id);
    this.directory = resolve(workspace, settings.executor.root_dir, id);
    this.command = stepIn('command', this.directory);
    this.evaluation = stepIn('evaluate', join(this.directory, 'evaluate'));
  }

  /** Recorded once the checkout is ready, and before the command is started. */
  request(): JobRequest | undefined {
    return readRecord(join(this.records, 'request.json'));
  }

  result(): JobResult | undefined {
    return readRecord(join(this.records, 'result.json'));
  }

  record<T extends JobRequest | JobResult>(name: 'request' | 'result', value: T): T {
    mkdirSync(this.records, { recursive: true });
    writeRecord(join(this.records, `${name}.json`), value);
    return value;
  }

  is(mark: Mark): boolean {
    return existsSync(join(this.records, mark));
  }

  mark(mark: Mark): void {
    writeFileSync(join(this.records, mark), '');
  }

  /** Undefined until the command has been started. It only reads. */
  async describe(): Promise<Job | undefined> {
    const request = this.request();
    const state = request && (await this.state(request));
    return state && this.job(request, state);
  }

  job({ candidate_id }: JobRequest, state: Job['state']): Job {
    return { job_id: this.id, submission_id: this.id, candidate_id, state, directory: this.directory };
  }

  private async state(request: JobRequest): Promise<Job['state'] | undefined> {
    const result = this.result();
    if (result) return result.status === 'lost' ? 'lost' : 'ended';
    const first = await inspect(this.command.directory);
    if (typeof first === 'string') return first === 'absent' ? undefined : first;
    if (!settingsOf(this.settings, request).executor.evaluate || !succeeded(first)) return 'ended';
    const second = this.is('evaluating') ? await inspect(this.evaluation.directory) : 'absent';
    if (second === 'absent') return this.is('canceled') ? 'ended' : 'running';
    return typeof second === 'string' ? second : 'ended';
  }
}

function stepIn(name: Step['name'], directory: string): Step {
  return { name, directory, metricsFile: join(directory, 'metrics.json'), outputs: join(directory, 'outputs') };
}

/** Every job of the run in this workspace. It starts, stops and writes nothing. */
export async function listJobs(workspace: string, settings: Settings): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const id of ((await ifExists(readdir(join(workspace, RECORDS)))) ?? []).sort()) {
    const job = await new Submission(workspace, settings, id).describe();
    if (job) jobs.push(job);
  }
  return jobs;
}
