// The finalist against the baseline, on seeds that neither has seen.
import type { Gain, Payload } from '../facts';
import type { Arm, Result, State } from '../state';
import { contractMetrics, gainOf, signOf, valuesOf } from './comparison';
import { LAST_LOOK, LOOKS } from './looks';
import { type Difference, pAbove, sampleOf, varianceOf, welchDifference } from './statistics';

export const CONFIRM_RULE = 'confirm@1';
const OUTLYING_SDS = 6;

export interface Pairs {
  finalist: Result[];
  baseline: Result[];
}

/** The seeds on which both have finished, in order. */
export function pairsOf(state: State, finalist: Arm): Pairs {
  const shared = (arm: Arm, other: Arm) =>
    arm.results.confirm.filter(({ draw }) => other.results.confirm.some((result) => result.draw === draw));
  return { finalist: shared(finalist, state.baseline), baseline: shared(state.baseline, finalist) };
}

export function pairedDifference(state: State, pairs: Pairs, metric: string): Difference {
  const sign = signOf(state.settings.metrics, metric);
  return welchDifference(
    sampleOf(valuesOf(pairs.finalist, metric, sign)),
    sampleOf(valuesOf(pairs.baseline, metric, sign)),
  );
}

/** True when one of the finalist's trials lies far from its others, by their spread and the baseline's. */
function hasOutlier(state: State, finalist: Arm): boolean {
  const all = (arm: Arm) => valuesOf([...arm.results.race, ...arm.results.confirm], state.settings.metrics.primary);
  const values = all(finalist);
  const baselineVariance = varianceOf(sampleOf(all(state.baseline)));
  return values.some((value, i) => {
    const others = sampleOf(values.toSpliced(i, 1));
    return Math.abs(value - others.mean) > OUTLYING_SDS * Math.sqrt(Math.max(varianceOf(others), baselineVariance));
  });
}

/** How many pairs the next look needs. */
export function nextLookPairs(state: State): number {
  return LOOKS[state.looks.length]?.pairs ?? LAST_LOOK;
}

export function look(state: State, finalist: Arm, pairs: Pairs): Payload<'confirmation_looked'> {
  const { pass, giveUp, pairs: planned } = LOOKS[state.looks.length] ?? LOOKS[4];
  const p = pAbove(pairedDifference(state, pairs, state.settings.metrics.primary));
  const mayStop = planned === LAST_LOOK || !hasOutlier(state, finalist);
  const decision = !mayStop
    ? 'continue'
    : p < pass * state.settings.evidence.alpha
      ? 'pass'
      : p >= giveUp
        ? 'give_up'
        : 'continue';
  return { rule: CONFIRM_RULE, pairs: pairs.finalist.length, p, decision };
}

export function confirmedGains(state: State, pairs: Pairs): Record<string, Gain> {
  const { metrics } = state.settings;
  const measured = (results: Result[], metric: string) => valuesOf(results, metric).length >= 2;
  return Object.fromEntries(
    contractMetrics(metrics)
      .filter((metric) => measured(pairs.finalist, metric) && measured(pairs.baseline, metric))
      .map((metric) => [metric, gainOf(pairedDifference(state, pairs, metric), signOf(metrics, metric))]),
  );
}
