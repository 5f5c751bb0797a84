// The proposals that come with a run: the config's, or the refs of a comparison.
import { type Draft, draft, WORKSPACE } from '../core/facts';
import { type IntentOf, type ProposalFields, statementOf } from '../core/intent';
import { consumeIntent } from '../core/rules/intents';
import { warn } from '../core/rules/rule';
import type { State } from '../core/state';
import type { Writer } from '../store/writer';
import { sha256 } from '../system/files';
import { resolveRefs } from './refs';

const PREFIX = 'initial-';

export function comparisonOf(refs: string[]): ProposalFields[] {
  return [...new Set(refs)].map((ref) => ({ hypothesis: ref, ref }));
}

/** Named by content, so that reading the config again places none twice. */
function asIntent(fields: ProposalFields): IntentOf<'proposal'> {
  return { kind: 'proposal', intent_id: PREFIX + sha256(JSON.stringify(fields)).slice(0, 12), ...fields };
}

export async function placeProposals(writer: Writer, state: State, repo: string, all: ProposalFields[]): Promise<void> {
  const isNew = ({ intent_id }: IntentOf<'proposal'>) => !state.intents.has(intent_id) && !state.held.has(intent_id);
  const intents = all.map(asIntent).filter(isNew);
  const refs = await resolveRefs(repo, state.run_id, intents);
  const nowMs = Date.now();
  for (const intent of intents) {
    if (!isNew(intent)) continue;
    writer.record(consumeIntent(state, intent, refs.get(intent) ?? null, nowMs), nowMs);
    const { reason } = state.intents.get(intent.intent_id) ?? {};
    const message = reason ? `The proposal "${statementOf(intent)}" was refused. ${reason}` : null;
    writer.record(warn(state, intent.intent_id, message), nowMs);
  }
}

/** For a baseline that starts again. No round has begun, so nothing was spent on them. */
export function withdrawProposals(state: State): Draft[] {
  const ids = [...state.intents.keys(), ...state.held.keys()].filter((id) => id.startsWith(PREFIX));
  return ids.flatMap((intent_id) => [
    draft(WORKSPACE, 'proposal_withdrawn', { intent_id }),
    ...warn(state, intent_id, null),
  ]);
}
