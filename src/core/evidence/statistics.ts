import cdf from '@stdlib/stats-base-dists-t-cdf';
import quantile from '@stdlib/stats-base-dists-t-quantile';

export interface Sample {
  n: number;
  mean: number;
  /** The sum of squared deviations. */
  squares: number;
}

export interface Noise {
  variance: number;
  df: number;
}

/** A difference of means, with its standard error. */
export interface Difference {
  mean: number;
  error: number;
  df: number;
}

export function sampleOf(values: number[]): Sample {
  // Working from the first value keeps equal values exactly equal, whatever their rounding.
  const origin = values[0] ?? Number.NaN;
  let offset = 0;
  for (const value of values) offset += (value - origin) / values.length;
  let squares = 0;
  for (const value of values) squares += (value - origin - offset) ** 2;
  return { n: values.length, mean: origin + offset, squares };
}

export function varianceOf(sample: Sample): number {
  return sample.n > 1 ? sample.squares / (sample.n - 1) : 0;
}

export function pooledNoise(samples: Sample[]): Noise {
  let squares = 0;
  let df = 0;
  for (const sample of samples) {
    if (sample.n < 2 || sample.n === Number.POSITIVE_INFINITY) continue;
    squares += sample.squares;
    df += sample.n - 1;
  }
  return { variance: df > 0 ? squares / df : 0, df };
}

export function pooledDifference(a: Sample, b: Sample, noise: Noise): Difference {
  return { mean: a.mean - b.mean, error: Math.sqrt(noise.variance * (1 / a.n + 1 / b.n)), df: noise.df };
}

export function welchDifference(a: Sample, b: Sample): Difference {
  const [va, vb] = [varianceOf(a) / a.n, varianceOf(b) / b.n];
  const df = va + vb > 0 ? (va + vb) ** 2 / (va ** 2 / (a.n - 1) + vb ** 2 / (b.n - 1)) : a.n + b.n - 2;
  return { mean: a.mean - b.mean, error: Math.sqrt(va + vb), df };
}

/** How many standard errors the difference lies above `margin`. */
export function standardised(difference: Difference, margin = 0): number {
  const gap = difference.mean - margin;
  return gap === 0 ? 0 : gap / difference.error;
}

/** One-sided: the chance of a difference this far above `margin` if the true one were `margin`. */
export function pAbove(difference: Difference, margin = 0): number {
  return cdf(-standardised(difference, margin), Math.max(1, difference.df));
}

export function tQuantile(p: number, df: number): number {
  return quantile(p, Math.max(1, df));
}
