// Everything outside the engine and its store.
import { join } from 'node:path';
import { settingsWith } from '../settings';
import { Agents } from './agents';
import { Jobs } from './jobs';
import { Repository } from './repository';

export function configWith(launchDir, settings, more = {}) {
  return {
    file: join(launchDir, 'reprise.json'),
    launchDir,
    settings: settingsWith(settings),
    secretEnv: {},
    workspace: null,
    intervalMs: 5000,
    implementer: null,
    model: null,
    priors: null,
    promptsDir: null,
    packetCharacters: 6000,
    proposals: [],
    ownPaths: [],
    warnings: [],
    ...more,
  };
}

const eachOf = (operations, run) =>
  Object.fromEntries(
    Object.entries(operations).map(([name, operation]) => [name, (...args) => run(() => operation(...args))]),
  );

export class World {
  trialMs = 60_000;
  noiseSd = 1;
  /** The proposals of a comparison, if the run is one. */
  compared = undefined;
  /** What an edit may add to the metric. */
  gains = [0];
  onJob = (_job) => {};
  onCall = (_question) => {};
  jobs = new Jobs(this);
  agents = new Agents(this);
  repository = new Repository(this);
  ports;

  /** `files` has the synchronous functions of node:fs, for the disk that the engine uses. */
  constructor({ product, timeline, dice, files, config, ...traits }) {
    Object.assign(this, { product, timeline, dice, files, config }, traits);
    const { jobs, agents, repository } = this;
    this.ports = {
      ...eachOf(repository.operations, (operation) => timeline.step(operation)),
      ...eachOf(repository.fallible, (operation) => this.operation(operation)),
      loadConfig: () => timeline.step(() => this.config),
      createAgents: async () => ({ implementer: agents, model: agents, redact: String }),
      createReviewer: async () => agents,
      RunExecutor: () => jobs,
      liveSeries: (_workspace, _settings, trial) => timeline.step(() => jobs.liveSeries(trial)),
      listJobs: () => timeline.step(() => Array.from(jobs.all.values(), ({ request }) => request)),
      Checkouts: () => ({ removeAll: () => timeline.step(), settle() {} }),
      Supervisor: () => ({ close() {} }),
    };
  }

  get isCluster() {
    return this.config.settings.executor.kind !== 'local';
  }

  /** A step that may throw what nobody foresaw. */
  operation(perform = () => undefined) {
    return this.timeline.step(() => {
      if (this.dice.strikes('unforeseen error')) throw new Error('Something unforeseen.');
      return perform();
    });
  }
}
