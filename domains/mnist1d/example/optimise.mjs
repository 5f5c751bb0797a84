// The loss and the optimiser.

/** The gradient of the batch's mean cross-entropy with respect to its class scores. */
export function crossEntropyGradient(scores, labels) {
  const classes = scores.length / labels.length;
  const gradient = new Float64Array(scores.length);
  for (let row = 0; row < labels.length; row++) {
    const start = row * classes;
    const end = start + classes;
    let highest = -Infinity; // subtracted first, so that exp cannot overflow
    for (let i = start; i < end; i++) highest = Math.max(highest, scores[i]);
    let total = 0;
    for (let i = start; i < end; i++) {
      gradient[i] = Math.exp(scores[i] - highest);
      total += gradient[i];
    }
    gradient[start + labels[row]] -= total;
    for (let i = start; i < end; i++) gradient[i] /= total * labels.length;
  }
  return gradient;
}

/** Adam, with its usual constants. Returns a function that takes a step and clears the gradients. */
export function adam(parameters, learningRate) {
  const states = parameters.map(({ values, gradient }) => ({
    values,
    gradient,
    mean: new Float64Array(values.length),
    square: new Float64Array(values.length),
  }));
  let steps = 0;
  return () => {
    steps++;
    const rate = learningRate / (1 - 0.9 ** steps);
    const unbias = 1 / (1 - 0.999 ** steps);
    for (const { values, gradient, mean, square } of states) {
      for (let i = 0; i < values.length; i++) {
        mean[i] = 0.9 * mean[i] + 0.1 * gradient[i];
        square[i] = 0.999 * square[i] + 0.001 * gradient[i] * gradient[i];
        values[i] -= (rate * mean[i]) / (Math.sqrt(square[i] * unbias) + 1e-8);
      }
      gradient.fill(0);
    }
  };
}
