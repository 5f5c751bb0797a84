// From the config's kind to an executor.
import type { ExecutorSettings } from '../core/executorSettings';
import { type Cluster, Outage } from './cluster/cluster';
import { ClusterExecutor } from './cluster/executor';
import type { Executor, JobRequest, Watcher } from './executor';
import { LocalExecutor, type LocalOptions } from './local';
import { RayCluster } from './ray/cluster';
import { SlurmCluster } from './slurm/cluster';
import { Submission } from './submission';

/** Undefined for trials on this machine. */
export function clusterOf(executor: ExecutorSettings): Cluster | undefined {
  const { kind, cluster } = executor;
  if (!cluster) return undefined;
  return kind === 'ray' ? new RayCluster(executor, cluster) : new SlurmCluster(executor, cluster);
}

function executorOf(options: LocalOptions): Executor {
  const cluster = clusterOf(options.settings.executor);
  return cluster ? new ClusterExecutor(options, cluster) : new LocalExecutor(options);
}

function addressOf(executor: ExecutorSettings | undefined): string {
  return executor?.cluster ? (executor.cluster.base_url ?? executor.kind) : 'local';
}

/** The executor may be changed until the baseline is frozen. A job stays with the one that it was given to. */
export class RunExecutor implements Executor {
  private readonly current: Executor;
  private readonly former = new Map<string, Executor>();

  constructor(private readonly options: LocalOptions) {
    this.current = executorOf(options);
  }

  submit(request: JobRequest, signal?: AbortSignal) {
    return this.ownerOf(request.submission_id).submit(request, signal);
  }

  find(submissionId: string) {
    return this.ownerOf(submissionId).find(submissionId);
  }

  async poll(submissionId: string, signal: AbortSignal, watcher?: Watcher) {
    const owner = this.ownerOf(submissionId);
    try {
      return await owner.poll(submissionId, signal, watcher);
    } catch (error) {
      // A cluster that the run has left must not hold it up.
      if (owner === this.current || !(error instanceof Outage)) throw error;
      return undefined;
    }
  }

  collect(request: JobRequest) {
    return this.ownerOf(request.submission_id).collect(request);
  }

  cancel(submissionId: string, signal?: AbortSignal) {
    return this.ownerOf(submissionId).cancel(submissionId, signal);
  }

  list(runId: string) {
    return this.current.list(runId);
  }

  discardOutputs(submissionId: string) {
    return this.current.discardOutputs(submissionId);
  }

  private ownerOf(submissionId: string): Executor {
    const { workspace, settings } = this.options;
    const job = new Submission(workspace, settings, submissionId);
    const placed = job.placement()?.executor;
    const isCurrent = addressOf(placed) === addressOf(settings.executor);
    if (isCurrent || !job.request()) return this.current;
    const executor = placed ?? { ...settings.executor, kind: 'local', cluster: undefined };
    const key = addressOf(executor);
    const owner = this.former.get(key) ?? executorOf({ ...this.options, settings: { ...settings, executor } });
    this.former.set(key, owner);
    return owner;
  }
}
