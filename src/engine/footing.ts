// Brings a run's facts up to date with its config and its repository.
import { randomBytes, randomInt } from 'node:crypto';
import type { Config } from '../config/config';
import { type Draft, draft, WORKSPACE } from '../core/facts';
import type { ProposalFields } from '../core/intent';
import { inherit } from '../core/memory';
import { resumed } from '../core/rules/intents';
import { warn } from '../core/rules/rule';
import type { State } from '../core/state';
import { withdrawFindings } from '../doctor/preflight';
import { keepCommits } from '../git/keep';
import type { Writer } from '../store/writer';
import {
  adoptEdits,
  baseOf,
  configDigest,
  configNameOf,
  readBasis,
  repositoryOf,
  uncappedWarning,
  uncommittedWarning,
} from './basis';
import { comparisonOf, placeProposals, withdrawProposals } from './initialProposals';
import { earlierRuns, registerRun } from './runs';

function record(writer: Writer, drafts: Draft[]): State {
  writer.record(drafts, Date.now());
  return writer.state as State;
}

async function begin(writer: Writer, repo: string, config: Config, compared?: ProposalFields[]): Promise<State> {
  const mode = compared ? 'compare' : 'search';
  const run_id = randomBytes(4).toString('hex');
  const earlier = await earlierRuns(repo, writer.workspace);
  const basis = await readBasis(earlier, repo, config, mode);
  await registerRun(repo, run_id, writer.workspace);
  await keepCommits(repo, { [`refs/reprise/${run_id}/_baseline`]: basis.base.commit });
  const seed = basis.settings.evidence.seed ?? randomInt(2 ** 31);
  const started = { ...basis, run_id, mode, seed, config_file: configNameOf(config) } as const;
  const state = record(writer, [draft(WORKSPACE, 'run_started', started)]);
  record(writer, inherit(state, earlier));
  await placeProposals(writer, state, repo, compared ?? config.proposals);
  return state;
}

/** Until the baseline is frozen, a changed config or commit starts it again, with the proposals as they are now. */
async function restartIfChanged(writer: Writer, state: State, repo: string, config: Config): Promise<void> {
  const { commit } = await baseOf(repo, config.settings);
  if (configDigest(config) === state.config_sha256 && commit === state.base.commit) return;
  const basis = await readBasis(await earlierRuns(repo, writer.workspace), repo, config, state.mode);
  await keepCommits(repo, { [`refs/reprise/${state.run_id}/_baseline`]: basis.base.commit });
  const refs = [...state.candidates.values()].flatMap(({ ref }) => ref?.name ?? []);
  const liftsPause = state.pause && state.pause.reason !== 'requested';
  record(writer, [
    draft(WORKSPACE, 'baseline_restarted', basis),
    ...withdrawProposals(state),
    ...withdrawFindings(state),
    ...(liftsPause ? [resumed()] : []),
  ]);
  await placeProposals(writer, state, repo, state.mode === 'compare' ? comparisonOf(refs) : config.proposals);
}

/**
 * Starts the run if it has no fact yet, as a comparison if `compared` is given. Nothing is committed here,
 * so a run's first facts become durable together. Returns the repository.
 */
export async function takeUpConfig(writer: Writer, config: Config, compared?: ProposalFields[]): Promise<string> {
  const { workspace, state: known } = writer;
  const isSettled = known && (known.baseline.frozen || known.stop);
  const repo = await repositoryOf(workspace, config, isSettled ? known.settings : config.settings);
  if (known) await registerRun(repo, known.run_id, workspace, known.settings.runner.dir);
  if (known?.outcome) return repo;

  const state = known ?? (await begin(writer, repo, config, compared));
  if (isSettled) {
    record(writer, adoptEdits(state, config));
    if (state.mode === 'search') await placeProposals(writer, state, repo, config.proposals);
  } else {
    if (known) await restartIfChanged(writer, state, repo, config);
    record(writer, warn(state, 'uncommitted', await uncommittedWarning(workspace, repo, config)));
  }
  const uncapped = { code: 'uncapped', message: uncappedWarning(state.settings) };
  for (const { code, message } of [...config.warnings, uncapped, { code: 'config_invalid', message: null }]) {
    record(writer, warn(state, code, message));
  }
  return repo;
}
