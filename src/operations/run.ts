import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Host } from '../agents/host';
import type { Config } from '../config/config';
import { draft, type Payload, type Ref, WORKSPACE } from '../core/facts';
import type { ProposalFields } from '../core/intent';
import type { State } from '../core/state';
import { preflight } from '../doctor/preflight';
import { baseOf, configDigest, configNameOf, repositoryOf } from '../engine/basis';
import { Engine } from '../engine/engine';
import { noteHost } from '../engine/hosts';
import { comparisonOf } from '../engine/initialProposals';
import { createWorkspace, nextRunDirectory, runDirectories } from '../engine/runs';
import { settleStarts } from '../engine/startFiles';
import { requireLinks } from '../git/placeLinks';
import { resolveRevisions } from '../git/repository';
import { hasFacts } from '../store/history';
import { openReader } from '../store/reader';
import { openWriter } from '../store/writer';
import { ifExists, UsageError } from '../system/errors';
import { sha256 } from '../system/files';
import { namedWorkspace, type Place, requireConfig } from './workspace';

export interface StartRequest extends Place {
  /** A new run, even if there is one to resume. */
  fresh?: boolean;
  /** A new run without a model, which races these git refs. */
  refs?: string[];
  host?: Host;
  /** The start follows from a person's approval of an agent's request: of this plan, if it was a request to start. */
  approved?: { pin?: string; start?: Payload<'start_approved'> };
}

/** A host's way to see a run carried out. It passes the request to `startRun`, and settles when that has. */
export type Launch = (request: Omit<StartRequest, 'host'>) => Promise<void>;

/** What a start would run. */
export interface StartPlan {
  config: Config;
  workspace: string;
  repo: string;
  /** Null for a new run. */
  state: State | null;
  commit: string;
  proposals: ProposalFields[];
  refs: Ref[];
  /** The digest of all that. */
  pin: string;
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

/** The config without what only says where it lies. */
export function runsAs({
  file: _file,
  launchDir: _dir,
  ownPaths: _paths,
  warnings: _warnings,
  ...rest
}: Config): object {
  return rest;
}

/** Whether the baseline would start again. */
export function hasChangedBasis(state: State, config: Config, commit: string): boolean {
  if (state.baseline.frozen || state.stop) return false;
  return configDigest(config) !== state.config_sha256 || commit !== state.base.commit;
}

/** Creates nothing, and runs nothing that the config names. Throws a `UsageError` for a start that would be refused. */
export async function planStart(request: StartRequest, config: Config): Promise<StartPlan> {
  const compared = request.refs && comparisonOf(request.refs);
  const workspace = await chooseWorkspace(request, config, Boolean(request.fresh || compared));
  const { state } = await openReader(workspace);
  const comparedBefore =
    state?.mode === 'compare' && comparisonOf([...state.candidates.values()].flatMap(({ ref }) => ref?.name ?? []));
  const proposals = compared || comparedBefore || config.proposals;
  if (!state) await checkNewRun(workspace, config, proposals);
  else if (!state.outcome) await checkOldRun(workspace, state, config, namedWorkspace(request, config) !== undefined);

  const settled = state?.baseline.frozen || state?.stop ? state : undefined;
  const repo = await repositoryOf(workspace, config, (settled ?? config).settings);
  const { commit } = settled?.base ?? (await baseOf(repo, config.settings));
  const names = proposals.flatMap(({ ref }) => ref ?? []);
  const revisions = names.length > 0 ? await resolveRevisions(repo, names) : [];
  const refs = revisions.flatMap((revision, i) => (revision ? { ...revision, name: names[i] as string } : []));
  const pin = sha256(JSON.stringify([runsAs(config), state?.run_id, commit, refs]));
  return { config, workspace, repo, state, commit, proposals, refs, pin };
}

/** Starts a run, or resumes the newest. The engine holds the workspace until its `run` returns. */
export async function startRun(request: StartRequest): Promise<Engine> {
  const config = await requireConfig(request);
  const { pin, start } = request.approved ?? {};
  const changed = new UsageError('The config, the commit or a ref has changed since the request.');
  if (pin && pin !== (await planStart(request, config)).pin) throw changed;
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
    engine.isPinned = request.approved !== undefined;
    if (start) {
      if (start.commit !== engine.state.base.commit) throw changed;
      writer.record([draft(WORKSPACE, 'start_approved', start)], Date.now());
      await writer.commit();
    }
    await preflight(writer, engine.state, config, request.host);
    await settleStarts(config.launchDir, workspace, start?.intent_id);
    await noteHost(workspace, config, engine.state);
    return engine;
  } catch (error) {
    await writer.close();
    throw error;
  }
}
