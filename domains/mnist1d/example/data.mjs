// MNIST-1D, by Sam Greydanus and Dmitry Kobak: ten digit-like curves, each padded, shifted and
// made noisy at random. The templates and the recipe are theirs (github.com/greydanus/mnist1d).

import { Random } from './random.mjs';

export const INPUTS = 40;
export const CLASSES = 10;

const PUBLISHED_SEED = 42; // gives the authors' training and test sets
const VALIDATION_SEED = 43; // they have no validation set, so this one is drawn afresh
const CANVAS = 72; // the length at which an example is distorted

const TEMPLATES = [
  [5, 6, 6.5, 6.75, 7, 7, 7, 7, 6.75, 6.5, 6, 5],
  [5, 3, 3, 3.4, 3.8, 4.2, 4.6, 5, 5.4, 5.8, 5, 5],
  [5, 6, 6.5, 6.5, 6, 5.25, 4.75, 4, 3.5, 3.5, 4, 5],
  [5, 6, 6.5, 6.5, 6, 5, 5, 6, 6.5, 6.5, 6, 5],
  [5, 4.4, 3.8, 3.2, 2.6, 2.6, 5, 5, 5, 5, 5, 5],
  [5, 3, 3, 3, 3, 5, 6, 6.5, 6.5, 6, 4.5, 5],
  [5, 4, 3.5, 3.25, 3, 3, 3, 3, 3.25, 3.5, 4, 5],
  [5, 7, 7, 6.6, 6.2, 5.8, 5.4, 5, 4.6, 4.2, 5, 5],
  [5, 4, 3.5, 3.5, 4, 5, 5, 4, 3.5, 3.5, 4, 5],
  [5, 4, 3.5, 3.5, 4, 5, 5, 5, 5, 4.7, 4.3, 5],
].map((curve) => {
  const { sd } = moments(curve);
  // The 1e-8 keeps a digit's own zeros apart from the padding, where the background noise goes.
  return curve.map((value) => (value - curve[0]) / (6 * sd) + 1e-8);
});

// A Gaussian with a standard deviation of 2 samples, scaled to sum to 1.
const BLUR_RADIUS = 8;
const BELL = Array.from({ length: 2 * BLUR_RADIUS + 1 }, (_, i) => Math.exp(-((i - BLUR_RADIUS) ** 2) / 8));
const BLUR = BELL.map((weight) => weight / BELL.reduce((sum, value) => sum + value));

/** Three sets of `{inputs, labels}`, where `inputs` holds one row of 40 numbers per label. */
export function loadData() {
  const published = generate(500, new Random(PUBLISHED_SEED));
  const validation = generate(100, new Random(VALIDATION_SEED));
  const { mean, sd } = moments(published.inputs);
  for (const { inputs } of [published, validation]) {
    for (let i = 0; i < inputs.length; i++) inputs[i] = (inputs[i] - mean) / sd;
  }
  return { train: slice(published, 0, 4000), validation, test: slice(published, 4000, 5000) };
}

/** The examples of a set from `start` up to `end`, without copying. */
export function slice({ inputs, labels }, start, end) {
  return { inputs: inputs.subarray(start * INPUTS, end * INPUTS), labels: labels.subarray(start, end) };
}

function generate(perClass, random) {
  const examples = TEMPLATES.flatMap((template, label) =>
    Array.from({ length: perClass }, () => ({ label, signal: distort(template, random) })),
  );
  random.shuffle(examples);
  const inputs = new Float64Array(examples.length * INPUTS);
  for (const [row, { signal }] of examples.entries()) inputs.set(signal, row * INPUTS);
  return { inputs, labels: Uint8Array.from(examples, ({ label }) => label) };
}

// The order of the random draws is part of the recipe.
function distort(template, random) {
  const padding = 36 + Math.floor(25 * random.uniform());
  const digit = resample(template.concat(new Array(padding).fill(0)), CANVAS);
  const gain = 1 + 0.4 * (random.uniform() - 0.5);
  const shift = random.integer(47);
  const background = noise(0.25, random);
  const signal = noise(0.02, random);
  const shear = 0.75 * (random.uniform() - 0.5);
  for (let i = 0; i < CANVAS; i++) {
    const value = gain * digit[(i - shift + CANVAS) % CANVAS];
    signal[i] += value === 0 ? blurAt(background, i) : value;
    signal[i] -= shear * (i / (CANVAS - 1) - 0.5);
  }
  return resample(signal, INPUTS);
}

function noise(sd, random) {
  const values = new Array(CANVAS);
  for (let i = 0; i < CANVAS; i++) values[i] = sd * random.normal();
  return values;
}

/** The blurred value at `centre`; past either end, `values` is mirrored. */
function blurAt(values, centre) {
  let sum = 0;
  for (let tap = 0; tap < BLUR.length; tap++) {
    const i = centre + tap - BLUR_RADIUS;
    sum += BLUR[tap] * values[i < 0 ? -1 - i : Math.min(i, 2 * CANVAS - 1 - i)];
  }
  return sum;
}

/** Linear interpolation to `length` points, with both ends aligned. */
function resample(values, length) {
  const result = new Array(length);
  for (let i = 0; i < length; i++) {
    const position = (i * (values.length - 1)) / (length - 1);
    const left = Math.min(Math.floor(position), values.length - 2);
    result[i] = values[left] + (position - left) * (values[left + 1] - values[left]);
  }
  return result;
}

function moments(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length;
  return { mean, sd: Math.sqrt(variance) };
}
