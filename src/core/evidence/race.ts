// The race: which arm's next trial would most sharpen the choice of the best.
import { BASELINE } from '../facts';
import { type Arm, armOf, isRejected, type Round, type State } from '../state';
import { Comparison, equalSeedForSeed, scoreOf } from './comparison';
import { usesSeeds } from './mode';
import { pooledDifference, type Sample, standardised } from './statistics';

export const RACE_RULE = 'race@1';

/** Past this an arm's mean is known well enough, and an old anchor's trials stop piling up. */
const MOST_TRIALS_PER_ARM = 24;
const CLEAR_LEAD = 2.2;

/** The most trials that a round of this many candidates spends on its race. */
export function raceAllowance(candidates: number): number {
  return Math.floor(2.3 * candidates + 2);
}

interface Entrant {
  arm: Arm;
  score: Sample;
  /** Counting those in flight. */
  trials: number;
}

function entrantsOf(state: State, ids: string[], comparison: Comparison): Entrant[] {
  const inFlight = [...state.trials.values()];
  return ids
    .filter((id) => !isRejected(state, id))
    .map((id) => armOf(state, id))
    .map((arm) => {
      const score = scoreOf(state, arm, state.settings.metrics.primary);
      return { arm, score, trials: score.n + inFlight.filter((trial) => trial.subject === arm.id).length };
    })
    .filter(({ arm, score }) => score.n > 0 && comparison.holdsGuardrail(arm));
}

function least<T>(items: T[], measure: (item: T) => number): T | undefined {
  let [best, lowest]: [T | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const item of items) {
    const value = measure(item);
    if (best === undefined || value < lowest) [best, lowest] = [item, value];
  }
  return best;
}

/** The highest mean, less `caution` standard errors, so that one lucky trial does not outrank several good ones. */
function cautiousBest(entrants: Entrant[], variance: number, caution: number): Entrant | undefined {
  return least(entrants, ({ score }) => caution * Math.sqrt(variance / score.n) - score.mean);
}

/** The arm to run next, or nothing if the race is decided as far as the finished trials show. */
export function nextInRace(state: State, round: Round): Arm | undefined {
  if (!usesSeeds(state)) return undefined;
  const measured = round.members.filter((id) => !isRejected(state, id)).length;
  const spent = round.trials + state.trials.size;
  if (measured === 0 || spent >= raceAllowance(measured)) return undefined;

  const comparison = new Comparison(state);
  const noise = comparison.noise(state.settings.metrics.primary);
  const entrants = entrantsOf(state, [...round.incumbents, ...round.members], comparison);
  const leader = cautiousBest(entrants, noise.variance, 0.5);
  if (!leader) return undefined;

  const rivals = entrants.filter((entrant) => entrant !== leader);
  const gapTo = (rival: Entrant) => standardised(pooledDifference(leader.score, rival.score, noise));
  const isClear = noise.df > 0 && rivals.every((rival) => gapTo(rival) >= CLEAR_LEAD);
  if (isClear && leader.trials >= 2) return undefined;

  const challenger = least(rivals, (rival) => gapTo(rival) + 0.25 * Math.log(rival.trials));
  const leadersTurn = isClear || (leader.trials < 5 && spent % 3 === 0);
  const next = !challenger || leadersTurn || leader.trials <= challenger.trials ? leader : challenger;
  return next.trials < MOST_TRIALS_PER_ARM ? next.arm : undefined;
}

/** Of these candidates, the one to put before the baseline: it must lead it and hold the guardrail. */
export function bestOf(state: State, ids: string[]): Arm | undefined {
  const comparison = new Comparison(state);
  const { primary } = state.settings.metrics;
  const baseline = scoreOf(state, state.baseline, primary);
  const entrants = entrantsOf(state, ids, comparison).filter(
    ({ arm, score }) =>
      arm.id !== BASELINE && score.mean > baseline.mean && !equalSeedForSeed(state, arm, state.baseline),
  );
  return cautiousBest(entrants, comparison.noise(primary).variance, 0.7)?.arm;
}
