import type { Job } from '../executors/executor';
import { LocalExecutor, listJobs } from '../executors/local';
import { type RunSource, readFacts } from '../store/history';
import { Supervisor } from '../supervisor/client';
import { UsageError } from '../system/errors';
import type { TrialRow } from '../views/contract';
import { ledgerOf } from '../views/ledger';

export interface Ledger {
  jobs: (TrialRow & { directory: string | null })[];
  /** Jobs of ours that no fact accounts for. */
  orphans: Job[];
}

export async function readLedger({ workspace, state }: RunSource): Promise<Ledger | null> {
  if (!state) return null;
  // A trial is recorded before it is submitted, so facts that are read second account for every job but an orphan.
  const known = new Map((await listJobs(workspace, state.settings)).map((job) => [job.submission_id, job]));
  const jobs = ledgerOf(await readFacts(workspace)).map((row) => ({
    ...row,
    directory: known.get(row.submission_id)?.directory ?? null,
  }));
  for (const { submission_id } of jobs) known.delete(submission_id);
  return { jobs, orphans: [...known.values()] };
}

/** Stops an orphan. A job that the ledger knows belongs to the engine, and is stopped by cancelling its candidate. */
export async function reapJob(source: RunSource, jobId: string): Promise<Job> {
  const { workspace, state } = source;
  const ledger = await readLedger(source);
  const orphan = ledger?.orphans.find((job) => job.job_id === jobId);
  if (!state || !orphan) {
    const isKnown = ledger?.jobs.some((job) => job.submission_id === jobId);
    throw new UsageError(
      isKnown
        ? `${jobId} is in the ledger, not an orphan. To stop it, cancel its candidate.`
        : `There is no job ${jobId}.`,
    );
  }
  const supervisor = new Supervisor();
  const executor = new LocalExecutor({
    workspace,
    repo: workspace,
    settings: state.settings,
    secretEnv: {},
    supervisor,
    redact: String,
  });
  await executor.cancel(orphan.submission_id).finally(() => supervisor.close());
  return orphan;
}
