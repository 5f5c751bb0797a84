// Whether the script takes its seed. If it does not, its trials all repeat one draw and show no noise.
import type { State } from '../state';
import { contractMetrics, valuesOf } from './comparison';
import { BASELINE_TRIALS } from './mode';
import { sampleOf, varianceOf } from './statistics';

/** A coarse metric can tie on four seeds by chance, but hardly on this many. */
const TRIALS_WHEN_TIED = 10;
const REPEATS = 2;
export const MOST_SEED_TRIALS = TRIALS_WHEN_TIED + REPEATS;
/** Were the seed ignored, repeats would be this much steadier than different seeds about one time in fifty. */
const STEADIER = 0.15;

export type SeedEffect = 'has_effect' | 'no_effect' | { stage: 'race' | 'repeat'; trials: number };

/** The finding, or the number of baseline trials that it needs first. */
export function seedEffectOf(state: State): SeedEffect {
  const { race, repeat } = state.baseline.results;
  if (race.length < BASELINE_TRIALS) return { stage: 'race', trials: BASELINE_TRIALS };
  const across = (metric: string) => varianceOf(sampleOf(valuesOf(race, metric)));
  const { metrics } = state.settings;
  const isTied = across(metrics.primary) === 0;
  if (isTied && race.length < TRIALS_WHEN_TIED) return { stage: 'race', trials: race.length + 2 };
  if (!isTied && state.takes_seed) return 'has_effect';

  // A time or a memory peak varies whatever the seed, so only a repeated seed shows that a metric follows it.
  const varying = contractMetrics(metrics).filter((metric) => across(metric) > 0);
  if (varying.length === 0) return 'no_effect';
  if (repeat.length < REPEATS) return { stage: 'repeat', trials: REPEATS };
  const within = (metric: string) => varianceOf(sampleOf(valuesOf([...race.slice(0, 1), ...repeat], metric)));
  return varying.some((metric) => within(metric) < STEADIER ** 2 * across(metric)) ? 'has_effect' : 'no_effect';
}
