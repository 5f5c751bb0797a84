// Comparing arms on the race's trials. Scores are signed so that higher is always better.
import { BASELINE, type Gain, type Summary } from '../facts';
import type { MetricContract } from '../settings';
import { type Arm, armOf, isRejected, type Result, type State } from '../state';
import { usesSeeds } from './mode';
import {
  type Difference,
  type Noise,
  pAbove,
  pooledDifference,
  pooledNoise,
  type Sample,
  sampleOf,
  tQuantile,
  varianceOf,
} from './statistics';

export function signOf(contract: MetricContract, metric: string): number {
  return (contract.objectives[metric] ?? contract.holdout[metric]) === 'down' ? -1 : 1;
}

export function contractMetrics(contract: MetricContract): string[] {
  return [...Object.keys(contract.objectives), ...Object.keys(contract.holdout)];
}

export function minimumDelta(contract: MetricContract, metric: string): number {
  return contract.minimum_effective_delta[metric] ?? 0;
}

/** Allows for rounding, so that 0.3 − 0.2 reaches a delta of 0.1. */
export function reachesDelta(gain: number, delta: number): boolean {
  return gain > 0 && gain >= delta * (1 - 1e-9);
}

export function valuesOf(results: Result[], metric: string, sign = 1): number[] {
  const values: number[] = [];
  for (const result of results) {
    const value = result.values[metric];
    if (value !== undefined) values.push(sign * value);
  }
  return values;
}

export function summarise(results: Result[], metrics: string[]): Summary {
  const samples = metrics.map((metric) => [metric, sampleOf(valuesOf(results, metric))] as const);
  return Object.fromEntries(
    samples
      .filter(([, sample]) => sample.n > 0)
      .map(([metric, sample]) => [
        metric,
        { mean: sample.mean, sd: sample.n > 1 ? Math.sqrt(varianceOf(sample)) : null },
      ]),
  );
}

export function scoreOf(state: State, arm: Arm, metric: string): Sample {
  const { metrics, rounds } = state.settings;
  const sign = signOf(metrics, metric);
  if (arm.id === BASELINE && rounds.baseline !== null && metric === metrics.primary) {
    return { n: Number.POSITIVE_INFINITY, mean: sign * rounds.baseline, squares: 0 };
  }
  return sampleOf(valuesOf(arm.results.race, metric, sign));
}

/** The latest round's arms and the baseline: those whose spread gives the noise. */
export function fieldOf(state: State): Arm[] {
  const round = state.rounds.at(-1);
  const ids = new Set([BASELINE, ...(round?.incumbents ?? []), ...(round?.members ?? [])]);
  return [...ids].filter((id) => !isRejected(state, id)).map((id) => armOf(state, id));
}

/** Compares arms under the noise that the field has shown so far. */
export class Comparison {
  private readonly noises = new Map<string, Noise>();
  private readonly contract: MetricContract;

  constructor(private readonly state: State) {
    this.contract = state.settings.metrics;
  }

  noise(metric: string): Noise {
    let noise = this.noises.get(metric);
    if (!noise) {
      const arms = usesSeeds(this.state) ? fieldOf(this.state) : [];
      noise = pooledNoise(arms.map((arm) => scoreOf(this.state, arm, metric)));
      this.noises.set(metric, noise);
    }
    return noise;
  }

  /** NaN where either arm lacks the metric, which is then neither better nor worse. */
  difference(a: Arm, b: Arm, metric: string): Difference {
    return pooledDifference(scoreOf(this.state, a, metric), scoreOf(this.state, b, metric), this.noise(metric));
  }

  isBetter(a: Arm, b: Arm, level: number): boolean {
    const { primary } = this.contract;
    const difference = this.difference(a, b, primary);
    return reachesDelta(difference.mean, minimumDelta(this.contract, primary)) && pAbove(difference) < level;
  }

  isWorse(a: Arm, b: Arm, metric: string): boolean {
    return trailsBeyondNoise(this.difference(a, b, metric), minimumDelta(this.contract, metric));
  }

  holdsGuardrail(arm: Arm): boolean {
    const { guardrail } = this.contract;
    return !guardrail || !this.isWorse(arm, this.state.baseline, guardrail.metric);
  }
}

export function trailsBeyondNoise(difference: Difference, delta: number): boolean {
  return difference.mean < -delta && pAbove(difference, -delta) > 0.95;
}

/** Back in the metric's own sign, with a 95% interval if the noise is known. */
export function gainOf(difference: Difference, sign: number): Gain {
  const mean = sign * difference.mean + 0;
  if (difference.df === 0) return { mean, low: null, high: null };
  const half = tQuantile(0.975, difference.df) * difference.error;
  return { mean, low: mean - half, high: mean + half };
}

/** True when the arms gave the same values on every seed that they share. */
export function equalSeedForSeed(state: State, a: Arm, b: Arm): boolean {
  const objectives = Object.keys(state.settings.metrics.objectives);
  let shared = 0;
  for (const result of a.results.race) {
    const other = b.results.race.find(({ draw }) => draw === result.draw);
    if (!other) continue;
    if (objectives.some((metric) => result.values[metric] !== other.values[metric])) return false;
    shared += 1;
  }
  return shared > 0;
}
