import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Host } from '../agents/host';
import type { Config } from '../config/config';
import type { ProposalFields } from '../core/intent';
import type { State } from '../core/state';
import { preflight } from '../doctor/preflight';
import { baseOf, configDigest, configNameOf, repositoryOf } from '../engine/basis';
import { Engine } from '../engine/engine';
import { comparisonOf } from '../engine/initialProposals';
import { createWorkspace, nextRunDirectory, runDirectories } from '../engine/runs';
import { requireLinks } from '../git/placeLinks';
import { resolveRevisions } from '../git/repository';
import { hasFacts } from '../store/history';
import { openWriter } from '../store/writer';
import { ifExists, UsageError } from '../system/errors';
import { namedWorkspace, type Place, requireConfig } from './workspace';

export interface StartRequest extends Place {
  /** A new run, even if there is one to resume. */
  fresh?: boolean;
  /** A new run without a model, which races these git refs. */
  refs?: string[];
  host?: Host;
}

async function chooseWorkspace(request: StartRequest, config: Config, fresh: boolean): Promise<string> {
  const named = namedWorkspace(request, config);
  const newest = named ?? (await runDirectories(config.launchDir)).at(-1);
  if (newest && !(fresh && (await hasFacts(newest)))) return newest;
  if (named) throw new UsageError(`${named} already holds a run. Give --workspace a new directory.`);
  return nextRunDirectory(config.launchDir);
}

/** Refuses what can be seen to be wrong before anything is created. */
async function checkNewRun(workspace: string, config: Config, proposals: ProposalFields[]): Promise<void> {
  const repo = await repositoryOf(workspace, config, config.settings);
  const refs = proposals.flatMap(({ ref }) => ref ?? []);
  const [revisions] = await Promise.all([
    refs.length > 0 ? resolveRevisions(repo, refs) : [],
    baseOf(repo, config.settings),
  ]);
  const problems = refs.filter((_, i) => !revisions[i]).map((ref) => `${ref} is not a commit of ${repo}.`);
  const worktrees = resolve(workspace, config.settings.runner.dir);
  if (config.implementer && (await ifExists(readdir(worktrees)))?.some((name) => /^r\d+-/.test(name))) {
    problems.push(`runner.dir: ${worktrees} holds another run's worktrees. Give this run a directory of its own.`);
  }
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  await requireLinks(repo, config.settings.runner.link);
}

/** Refuses to pass off one experiment's run as another's. */
async function checkOldRun(workspace: string, state: State, config: Config, isNamed: boolean): Promise<void> {
  const remedy = `Use --new${isNamed ? ' with a new --workspace' : ''} to start another.`;
  if (!isNamed && state.config_file !== configNameOf(config)) {
    throw new UsageError(
      `The run in ${workspace} is that of ${state.config_file}, not ${configNameOf(config)}. ${remedy}`,
    );
  }
  if (!state.outcome) return;
  const outdated = (what: string) =>
    new UsageError(`The run in ${workspace} is finished, and the ${what} has changed since. ${remedy}`);
  if (configDigest(config) !== state.config_sha256) throw outdated('config');
  const base = await baseOf(await repositoryOf(workspace, config, state.settings), state.settings);
  if (base.commit !== state.base.commit) throw outdated('commit');
}

/** Starts a run, or resumes the newest. The engine holds the workspace until its `run` returns. */
export async function startRun(request: StartRequest): Promise<Engine> {
  const config = await requireConfig(request);
  const compared = request.refs && comparisonOf(request.refs);
  const fresh = Boolean(request.fresh || compared);
  const workspace = await chooseWorkspace(request, config, fresh);
  if (!(await hasFacts(workspace))) {
    await checkNewRun(workspace, config, compared ?? config.proposals);
    await createWorkspace(workspace);
  }

  const writer = await openWriter(workspace);
  try {
    if (fresh && writer.state) throw new UsageError(`Another run has just started in ${workspace}.`);
    if (writer.state) await checkOldRun(workspace, writer.state, config, namedWorkspace(request, config) !== undefined);
    const engine = await Engine.open(writer, config, compared, request.host);
    await preflight(writer, engine.state, config, request.host);
    return engine;
  } catch (error) {
    await writer.close();
    throw error;
  }
}
