import { CLASSES } from './data.mjs';

/** The fraction of a set's examples that the model gets right. */
export function accuracy(model, { inputs, labels }) {
  const output = model.forward(inputs);
  let correct = 0;
  for (const [row, label] of labels.entries()) {
    const scores = output.subarray(row * CLASSES, (row + 1) * CLASSES);
    if (scores.indexOf(Math.max(...scores)) === label) correct++;
  }
  return correct / labels.length;
}
