// Turning a wanted trial into a reserved one.
import { expectedCost, overExploration, overLimit } from '../budget';
import { seedOf } from '../evidence/seeds';
import { BASELINE, type Draft, draft, type Stage } from '../facts';
import { type Arm, armOf, type State, type TrialOrder } from '../state';
import { outOfBudget, type Rule } from './rule';

const DEADLINE_FACTOR = 10;
const DEADLINE_SLACK_MS = 60_000;

/** True when the linked paths are being checked or known to differ. */
function linksInDoubt({ links }: State): boolean {
  return links.requested || links.changed.length > 0;
}

function freeSlot(state: State, alone: boolean): number | undefined {
  if (state.trials.size >= state.settings.executor.slots || linksInDoubt(state)) return undefined;
  const inFlight = [...state.trials.values()];
  const needsAll = alone || state.queue.some((order) => order.alone) || inFlight.some((trial) => trial.alone);
  if (needsAll && inFlight.length > 0) return undefined;
  const taken = new Set(inFlight.map((trial) => trial.slot));
  let slot = 0;
  while (taken.has(slot)) slot++;
  return slot;
}

export function hasFreeSlot(state: State): boolean {
  return freeSlot(state, false) !== undefined;
}

/** The draws of this arm and stage that have finished, are in flight or wait in the queue. */
export function drawsOf(state: State, arm: Arm, stage: Stage): number[] {
  const pending = [...state.trials.values()].filter((trial) => !trial.stale);
  const orders = [...pending, ...state.queue].filter((order) => order.subject === arm.id && order.stage === stage);
  return [...arm.results[stage], ...orders].map(({ draw }) => draw);
}

/** A seed on which the baseline failed is given to nobody. */
function isSpoiled(state: State, stage: Stage, draw: number): boolean {
  return state.baseline.failed.some((failed) => failed.stage === stage && failed.draw === draw);
}

export function nextDraw(state: State, arm: Arm, stage: Stage): number {
  const drawn = new Set(drawsOf(state, arm, stage));
  let draw = 0;
  while (drawn.has(draw) || isSpoiled(state, stage, draw)) draw++;
  return draw;
}

function deadlineMs(state: State, subject: string): number {
  const { max_wall_ms } = state.settings.limits;
  const times = state.baseline.results.race.map((result) => result.wall_ms);
  if (max_wall_ms !== null) return max_wall_ms;
  if (subject === BASELINE && !state.baseline.frozen) return 0;
  return times.length > 0 ? Math.ceil(DEADLINE_FACTOR * Math.max(...times) + DEADLINE_SLACK_MS) : 0;
}

function reserveOrder(state: State, { subject, stage, draw, alone, losses }: TrialOrder): Draft[] {
  const arm = armOf(state, subject);
  const slot = freeSlot(state, alone);
  if (slot === undefined || arm.commit === null) return [];
  const seedDraw = stage === 'repeat' ? (state.baseline.results.race[0]?.draw ?? 0) : draw;
  const seed = seedOf(state.seed, stage, seedDraw);
  const serial = String(state.finished_jobs + state.trials.size + 1).padStart(4, '0');
  return [
    draft(subject, 'trial_reserved', {
      submission_id: `${state.run_id}-${serial}-${arm.commit.slice(0, 7)}-${seed}`,
      commit: arm.commit,
      stage,
      draw,
      seed,
      slot,
      alone,
      losses,
      max_wall_ms: deadlineMs(state, subject),
      reserved: expectedCost(state, arm, stage),
    }),
  ];
}

/** Reserves the arm's next trial if a slot is free. The caller has checked the budget. */
export function reserve(state: State, arm: Arm, stage: Stage): Draft[] {
  return reserveOrder(state, { subject: arm.id, stage, draw: nextDraw(state, arm, stage), alone: false, losses: 0 });
}

/** The same for a round, which must leave enough to confirm. A score is of use only if a full trial could follow. */
export function explore(state: State, arm: Arm, stage: Stage): Draft[] {
  const shortfall = overExploration(state, arm);
  return shortfall ? outOfBudget(state, shortfall) : reserve(state, arm, stage);
}

/** Runs again, with its seed, a trial that was lost or ran out of memory. */
export const rerunQueued: Rule = (state) => {
  const order = state.queue[0];
  if (!order) return [];
  const shortfall = overLimit(state, expectedCost(state, armOf(state, order.subject), order.stage));
  if (shortfall) return state.stop ? [] : outOfBudget(state, shortfall);
  return reserveOrder(state, order);
};
