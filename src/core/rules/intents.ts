// What each intent does, or why it is refused.
import { LIMIT_KEYS, limitOf, RESOURCES } from '../budget';
import { Comparison } from '../evidence/comparison';
import { BASELINE, type Cost, type Draft, draft, type Payload, type Ref, WORKSPACE } from '../facts';
import { clip } from '../format';
import type { Intent, IntentOf } from '../intent';
import { hasEnded, type State } from '../state';
import { propose } from './proposals';
import { moveAnchor } from './rounds';
import { pause, type Rule, reject } from './rule';
import { stopFor } from './stop';

/** The facts that it leads to, or the reason for refusing it. */
type Outcome = Draft[] | string;

/** A deadline past this is a time since 1970; a smaller one is a wait. */
const EPOCH_FROM_MS = 1e12;

export const resumed = (): Draft => draft(WORKSPACE, 'run_resumed', {});

export function refuseIntent(intent_id: string, kind: string, reason: string): Draft {
  return draft(WORKSPACE, 'intent_refused', { intent_id, kind: clip(kind, 100), reason: clip(reason, 2000) });
}

function settle(intent: Intent, outcome: Outcome): Draft[] {
  if (typeof outcome === 'string') return [refuseIntent(intent.intent_id, intent.kind, outcome)];
  return [draft(WORKSPACE, 'intent_applied', { intent }), ...outcome];
}

function release(state: State, { intent, ref }: Payload<'intent_held'>): Draft[] {
  return settle(intent, outcomeOf(state, intent, ref, 0));
}

function approve(state: State, { target, decision }: IntentOf<'approval'>, nowMs: number): Outcome {
  const held = state.held.get(target);
  if (!held) return state.intents.has(target) ? `${target} is not held.` : `There is no held intent ${target}.`;
  if (nowMs >= held.expires_at_ms) return `${target} has expired.`;
  return decision === 'approve' ? release(state, held) : settle(held.intent, 'A person refused it.');
}

function grant(state: State, intent: IntentOf<'grant'>): Outcome {
  const amounts = Object.fromEntries(RESOURCES.map((name) => [name, intent[`additional_${name}`] ?? 0])) as Cost;
  const raised = RESOURCES.filter((name) => amounts[name] > 0);
  if (raised.length === 0) return 'It grants nothing: give an amount.';
  const off = raised.find((name) => limitOf(state, name) === 0);
  if (off) return `budget.${LIMIT_KEYS[off]} is off, so there is nothing to raise.`;
  return [draft(WORKSPACE, 'budget_granted', amounts), ...(state.pause?.reason === 'budget' ? [resumed()] : [])];
}

function anchor(state: State, { candidate_id, commit }: IntentOf<'anchor'>): Outcome {
  const candidate = state.candidates.get(candidate_id);
  const arm = candidate_id === BASELINE ? state.baseline : candidate;
  if (!arm) return `There is no candidate ${candidate_id}.`;
  if (candidate && candidate.phase !== 'DONE') return `${candidate_id} is in ${candidate.phase}, not DONE.`;
  if (commit && !arm.commit?.startsWith(commit))
    return `The commit of ${candidate_id} is ${arm.commit}, not ${commit}.`;
  if (!new Comparison(state).holdsGuardrail(arm)) return `${candidate_id} breaks the guardrail.`;
  return [moveAnchor(arm, 'person')];
}

function cancel(state: State, { candidate_id }: IntentOf<'cancel'>): Outcome {
  const candidate = state.candidates.get(candidate_id);
  if (!candidate) return `There is no candidate ${candidate_id}.`;
  if (hasEnded(candidate)) return `${candidate_id} has already ended.`;
  return [reject(candidate, { reason: 'canceled', detail: 'A person canceled it.' })];
}

function remember(state: State, intent: IntentOf<'experience'>): Outcome {
  const { intent_id, experience_id = intent_id, section = 'recipes', text } = intent;
  if (state.experiences.has(experience_id)) return `The experience ${experience_id} exists.`;
  return [draft(WORKSPACE, 'experience_recorded', { experience_id, section, text, intent_id })];
}

function outcomeOf(state: State, intent: Intent, ref: Ref | null, nowMs: number): Outcome {
  if (intent.kind === 'experience') return remember(state, intent);
  if (state.outcome) return 'The run is finished.';
  switch (intent.kind) {
    case 'proposal':
      return propose(state, intent, ref);
    case 'approval':
      return approve(state, intent, nowMs);
    case 'grant':
      return grant(state, intent);
    case 'anchor':
      return anchor(state, intent);
    case 'cancel':
      return cancel(state, intent);
    case 'pause':
      return state.pause
        ? 'The run is already paused.'
        : [pause('requested', intent.reason ?? 'A person paused the run.')];
    case 'resume':
      return state.pause ? [resumed()] : 'The run is not paused.';
    case 'finish':
      // Applied after the stop, it ends confirmation with the pairs that there are.
      if (state.stop) return state.pause ? [resumed()] : 'The run is already finishing.';
      return [stopFor('finish', intent.reason ?? 'A person finished the run.'), ...(state.pause ? [resumed()] : [])];
  }
}

/** The facts of one intent. `ref` is a proposal's git ref as the engine resolved it. */
export function consumeIntent(state: State, intent: Intent, ref: Ref | null, nowMs: number): Draft[] {
  const outcome = outcomeOf(state, intent, ref, nowMs);
  if (intent.kind !== 'proposal' || !intent.requires_approval || typeof outcome === 'string')
    return settle(intent, outcome);
  const { deadline_ms, placed_at_ms = nowMs } = intent;
  if (deadline_ms === undefined) return settle(intent, 'It requires approval, and has no deadline_ms.');
  const expires_at_ms = deadline_ms >= EPOCH_FROM_MS ? deadline_ms : placed_at_ms + deadline_ms;
  return [draft(WORKSPACE, 'intent_held', { intent, ref, expires_at_ms })];
}

export const expireHeld: Rule = (state, nowMs) => {
  const held = [...state.held.values()].find(({ expires_at_ms }) => nowMs >= expires_at_ms || state.stop);
  if (!held) return [];
  const applies = state.stop || (held.intent.kind === 'proposal' && held.intent.on_timeout === 'apply');
  return applies ? release(state, held) : settle(held.intent, 'Nobody approved it before its deadline.');
};
