// The facts that a verdict rests on. A report carries these, and everything else in it follows from them.
import { BASELINE, type EventType, type Fact } from '../../core/facts';
import { fold } from '../../core/fold';
import type { State } from '../../core/state';

/** Not prompts, logs, reviews or what other runs handed on: no rule of the verdict reads them. */
const KEPT = new Set<EventType>([
  'run_started',
  'baseline_restarted',
  'baseline_frozen',
  'settings_changed',
  'warning_noted',
  'run_paused',
  'run_resumed',
  'budget_granted',
  'links_check_requested',
  'links_checked',
  'proposal_withdrawn',
  'round_started',
  'race_ended',
  'round_closed',
  'fold_state',
  'candidate_proposed',
  'parent_binding',
  'landed',
  'verify_gate',
  'repair_requested',
  'verdict_recorded',
  'candidate_done',
  'candidate_rejected',
  'trial_reserved',
  'trial_fell_behind',
  'trial_finished',
  'proxy_assessed',
  'proxy_distrusted',
  'run_stopped',
  'finalist_chosen',
  'confirmation_looked',
  'run_finished',
]);

function isKept({ event_type, payload }: Fact): boolean {
  return KEPT.has(event_type) || (event_type === 'intent_applied' && payload.intent.kind === 'finish');
}

function trimmed(fact: Fact, hidden: string[]): Fact {
  switch (fact.event_type) {
    case 'trial_finished': {
      const shown = Object.entries(fact.payload.metrics).filter(
        ([metric]) => fact.candidate_id === BASELINE || !hidden.includes(metric),
      );
      const payload = { ...fact.payload, metrics: Object.fromEntries(shown), log_tail: '', model_log_tail: '' };
      return { ...fact, payload };
    }
    case 'repair_requested':
      return { ...fact, payload: { ...fact.payload, reasons: [], log_tail: null } };
    case 'candidate_done':
      return { ...fact, payload: { root_cause: null, note: null } };
    default:
      return fact;
  }
}

/** Until the run is finished, candidates' holdouts are left out: whoever sees them can still steer by them. */
export function recordOf(state: State, facts: Fact[]): Fact[] {
  const hidden = state.outcome ? [] : Object.keys(state.settings.metrics.holdout);
  return facts.filter(isKept).map((fact) => trimmed(fact, hidden));
}

export function stateOf(record: Fact[]): State {
  return record.reduce<State | null>(fold, null) as State;
}
