// From the stop to the verdict.
import { expectedCost, overLimit, pairCost } from '../budget';
import { reports } from '../evidence/comparison';
import { CONFIRM_RULE, look } from '../evidence/confirmation';
import { FIRST_LOOK, nextLookPairs } from '../evidence/looks';
import { isTestable } from '../evidence/mode';
import { outcomeOf } from '../evidence/outcome';
import { pairsOf } from '../evidence/pairs';
import { bestOf, droppedLeader } from '../evidence/race';
import { type Draft, draft, WORKSPACE } from '../facts';
import { type Arm, activeCandidates, type Candidate, candidateOf, openRound, type State } from '../state';
import { drawsOf, reserve } from './dispatch';
import { awaitLinks } from './links';
import { endRace } from './rounds';
import { type Rule, reject, warn } from './rule';

/** Ends the candidates that a stop in mid-round left open, keeping what was measured. */
function windDown(state: State): Draft[] {
  // A first trial that still waits in a cluster's queue is not worth waiting for.
  const running = new Set(
    [...state.trials.values()].filter(({ queued }) => queued === null).map(({ subject }) => subject),
  );
  const unmeasured = activeCandidates(state).filter(({ id, results }) => results.race.length === 0 && !running.has(id));
  if (unmeasured.length > 0) {
    const rejection = { reason: 'run_stopped', detail: 'The run stopped before it was measured.' };
    return unmeasured.map((candidate) => reject(candidate, rejection));
  }
  if (state.trials.size > 0) return [];
  const round = openRound(state);
  if (round && !round.race) return awaitLinks(state) ?? endRace(state, round);
  const done = { root_cause: null, note: 'The run stopped before it was analysed.' };
  return activeCandidates(state).map(({ id }) => draft(id, 'candidate_done', done));
}

/** Names the candidates that the guardrail stopped, and how. */
function warnOfGuardrail(state: State, stopped: (Arm | undefined)[]): Draft[] {
  const metric = state.settings.metrics.guardrail?.metric;
  if (metric === undefined) return [];
  const isSilent = ({ results }: Arm) => !reports([...results.race, ...results.confirm], metric);
  const sentences = stopped.flatMap((arm) => {
    if (!arm) return [];
    const silent = [arm, state.baseline].find(isSilent);
    const why = silent
      ? `${silent === arm ? 'it' : 'the baseline'} did not report ${metric}, the guardrail, on every trial`
      : `it is worse than the baseline on ${metric}, the guardrail`;
    return `${arm.id} led on ${state.settings.metrics.primary}, but ${why}.`;
  });
  return warn(state, 'guardrail_not_held', sentences.join(' ') || null);
}

function runFinished(state: State, finalist: Candidate | undefined): Draft[] {
  const outcome = outcomeOf(state, finalist);
  const stopped = [droppedLeader(state), outcome.reason === 'guardrail' ? finalist : undefined];
  return [...warnOfGuardrail(state, stopped), draft(WORKSPACE, 'run_finished', outcome)];
}

function finish(state: State, finalist: Candidate | undefined): Draft[] {
  if (state.trials.size > 0 || [...state.calls.values()].some((call) => call.running)) return [];
  return (finalist && awaitLinks(state)) ?? runFinished(state, finalist);
}

function test(state: State, finalist: Candidate): Draft[] {
  const wanted = nextLookPairs(state);
  const spoiled = state.baseline.failed.filter(({ stage }) => stage === 'confirm').map(({ draw }) => draw);
  const [ours, theirs] = [finalist, state.baseline].map(
    (arm) => drawsOf(state, arm, 'confirm').filter((draw) => !spoiled.includes(draw)).length,
  ) as [number, number];
  // ABBA order, so that a drift in time favours neither side.
  const next = ours < theirs || (ours === theirs && ours % 2 === 0) ? finalist : state.baseline;
  // Half a pair shows nothing, so one is begun only if all of it can be paid for.
  const isAffordable = !overLimit(state, ours === theirs ? pairCost(state, finalist) : expectedCost(state, next));
  if (Math.min(ours, theirs) < wanted && isAffordable) return reserve(state, next, 'confirm');
  if (state.trials.size > 0) return [];

  // Short of the pairs wanted, the budget has run out: what it did pay for gets one last look.
  const pairs = pairsOf(state, finalist);
  const isNews = pairs.finalist.length >= Math.max(FIRST_LOOK, (state.looks.at(-1)?.pairs ?? 0) + 1);
  if (!isNews) return finish(state, finalist);
  return [draft(WORKSPACE, 'confirmation_looked', look(state, finalist, { outOfBudget: !isAffordable }))];
}

export const conclude: Rule = (state) => {
  if (state.active.size > 0) return windDown(state);
  if (state.finalist_id === null) {
    const best = bestOf(state, [...state.candidates.keys()]);
    if (!best) return finish(state, undefined);
    return awaitLinks(state) ?? [draft(WORKSPACE, 'finalist_chosen', { candidate_id: best.id, rule: CONFIRM_RULE })];
  }
  const finalist = candidateOf(state, state.finalist_id);
  const isOpen =
    isTestable(state) && !finalist.rejection && (state.looks.at(-1)?.decision ?? 'continue') === 'continue';
  return isOpen && !state.test_ended ? test(state, finalist) : finish(state, finalist);
};
