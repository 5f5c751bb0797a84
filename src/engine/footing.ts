// Brings a run's facts up to date with its config and repository, and builds the context that effects run in.
import { randomBytes, randomInt } from 'node:crypto';
import type { Config } from '../config/config';
import { type Draft, draft, WORKSPACE } from '../core/facts';
import { type IntentOf, type ProposalFields, statementOf } from '../core/intent';
import { inherit } from '../core/memory';
import { consumeIntent } from '../core/rules/intents';
import { warn } from '../core/rules/rule';
import type { State } from '../core/state';
import { keepCommits } from '../git/keep';
import type { Writer } from '../store/writer';
import { UsageError } from '../system/errors';
import { sha256 } from '../system/files';
import { adoptEdits, readBasis, repositoryOf, restartIfChanged, uncommittedWarning } from './basis';
import { resolveRefs } from './refs';
import { earlierRuns } from './runs';

/** Named by content, so that reading the config again places none twice. */
function asIntent(fields: ProposalFields): IntentOf<'proposal'> {
  return { kind: 'proposal', intent_id: `initial-${sha256(JSON.stringify(fields)).slice(0, 12)}`, ...fields };
}

async function placeProposals(writer: Writer, state: State, repo: string, proposals: ProposalFields[]): Promise<void> {
  const intents = proposals.map(asIntent);
  const refs = await resolveRefs(repo, state.run_id, intents);
  for (const intent of intents) {
    if (state.intents.has(intent.intent_id) || state.held.has(intent.intent_id)) continue;
    writer.record(consumeIntent(state, intent, refs.get(intent) ?? null, Date.now()), Date.now());
    const { reason } = state.intents.get(intent.intent_id) ?? {};
    if (reason)
      writer.record(
        warn(state, intent.intent_id, `The proposal "${statementOf(intent)}" was refused. ${reason}`),
        Date.now(),
      );
  }
}

function mustExist(state: State | null): State {
  if (!state) throw new UsageError('The run has not started.');
  return state;
}

/**
 * Starts the run if it has no fact yet, as a comparison if `compared` is given. Nothing is committed here,
 * so a run's first facts become durable together. Returns the repository.
 */
export async function takeUpConfig(writer: Writer, config: Config, compared?: ProposalFields[]): Promise<string> {
  const { workspace } = writer;
  const record = (drafts: Draft[]) => writer.record(drafts, Date.now());
  const isSettled = writer.state?.baseline.frozen || writer.state?.stop;
  const repo = await repositoryOf(workspace, config, isSettled ? mustExist(writer.state).settings : config.settings);
  if (writer.state?.outcome) return repo;

  if (isSettled) {
    record(adoptEdits(mustExist(writer.state), config));
  } else {
    const mode = writer.state?.mode ?? (compared ? 'compare' : 'search');
    const run_id = writer.state?.run_id ?? randomBytes(4).toString('hex');
    const isNew = !writer.state;
    const earlier = await earlierRuns(config.launchDir, workspace);
    const [basis, uncommitted] = await Promise.all([
      readBasis(earlier, repo, config, mode),
      uncommittedWarning(workspace, repo, config),
    ]);
    await keepCommits(repo, { [`refs/reprise/${run_id}/_baseline`]: basis.base.commit });
    const seed = basis.settings.evidence.seed ?? randomInt(2 ** 31);
    record(
      writer.state
        ? restartIfChanged(writer.state, basis)
        : [draft(WORKSPACE, 'run_started', { ...basis, run_id, mode, seed })],
    );
    const state = mustExist(writer.state);
    if (isNew) record(inherit(state, earlier));
    record(warn(state, 'uncommitted', uncommitted));
    await placeProposals(writer, state, repo, mode === 'compare' ? (compared ?? []) : config.proposals);
  }
  for (const { code, message } of config.warnings) record(warn(mustExist(writer.state), code, message));
  return repo;
}
