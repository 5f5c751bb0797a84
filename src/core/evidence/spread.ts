// What all of the finalist's trials, the race's too, say about trusting a t test on it. They can only make it stricter.
import type { Arm, State } from '../state';
import { Comparison, signOf, valuesOf } from './comparison';
import { type Difference, type Sample, sampleOf, varianceOf } from './statistics';

/** A gain of this many SDs is out of luck's reach, and needs few trials. */
export const DECISIVE_SDS = 5;
const OUTLYING_SDS = 6;
/** A few trials can agree closely by chance, so an outlier must also be large enough to matter: this share of the gain. */
const OUTLYING_SHARE = 1 / 3;
/** A finalist with less than this share of the baseline's SD probably runs on one seed, whatever it is given. */
const STEADY_SHARE = 0.15;
/** Up to this ratio of variances the finalist counts as no wider than the baseline. */
const ALIKE_VARIANCE = 3.5;
const MOST_WARINESS = 20;

export interface Spread {
  /** The largest of the finalist's, the baseline's and the field's. */
  widestSd: number;
  hasOutlier: boolean;
  isSteady: boolean;
  /** The finalist's mean as if it were one more trial of the baseline. */
  asOneTrial: Difference;
  /**
   * What the test's level is divided by. Skew cancels between two sides that are alike. In a wider finalist it does
   * not, and a few trials that miss its long tail look both better and steadier than it is.
   */
  wariness: number;
}

function hasOutlier(values: number[], baseline: Sample): boolean {
  return values.some((value, i) => {
    const others = sampleOf(values.toSpliced(i, 1));
    const sd = Math.sqrt(Math.max(varianceOf(others), varianceOf(baseline)));
    const distance = Math.abs(value - others.mean);
    return distance > OUTLYING_SDS * sd && distance > OUTLYING_SHARE * Math.abs(others.mean - baseline.mean);
  });
}

export function spreadOf(state: State, finalist: Arm): Spread {
  const { metrics } = state.settings;
  const scores = ({ results }: Arm) =>
    valuesOf([...results.race, ...results.confirm], metrics.primary, signOf(metrics, metrics.primary));
  const values = scores(finalist);
  const [ours, theirs] = [sampleOf(values), sampleOf(scores(state.baseline))];
  const baselineVariance = varianceOf(theirs);
  // The finalist's own trials are those that missed the tail; its rivals' may have met it.
  const variance = Math.max(varianceOf(ours), new Comparison(state).noise(metrics.primary).variance);
  const excess = varianceOf(ours) + baselineVariance > 0 ? variance / (ALIKE_VARIANCE * baselineVariance) : 1;
  return {
    widestSd: Math.sqrt(Math.max(variance, baselineVariance)),
    hasOutlier: hasOutlier(values, theirs),
    isSteady: varianceOf(ours) < STEADY_SHARE ** 2 * baselineVariance,
    asOneTrial: {
      mean: ours.mean - theirs.mean,
      error: Math.sqrt(baselineVariance * (1 + 1 / theirs.n)),
      df: theirs.n - 1,
    },
    wariness: Math.min(MOST_WARINESS, Math.max(1, excess) ** 2),
  };
}
