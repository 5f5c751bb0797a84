// Trains the model on MNIST-1D and prints its accuracy: node train.mjs --seed 1

import { parseArgs } from 'node:util';
import { CLASSES, loadData, slice } from './data.mjs';
import { accuracy } from './evaluate.mjs';
import { buildModel } from './model.mjs';
import { adam, crossEntropyGradient } from './optimise.mjs';
import { Random } from './random.mjs';

// The authors' settings, except that they train for 6,000 steps.
const STEPS = 1000;
const BATCH = 100;
const LEARNING_RATE = 0.01;

const { seed } = parseArgs({ options: { seed: { type: 'string', default: '0' } } }).values;
if (!/^\d+$/.test(seed)) throw new Error(`--seed takes a whole number, not "${seed}"`);

// The seed draws the first weights. The data and the order of the batches are always the same.
const { train, validation, test } = loadData();
const model = buildModel(new Random(Number(seed)));
const update = adam(model.parameters, LEARNING_RATE);

for (let step = 0; step < STEPS; step++) {
  const start = (step * BATCH) % train.labels.length;
  const { inputs, labels } = slice(train, start, start + BATCH);
  const scores = model.forward(inputs);
  if (scores.length !== BATCH * CLASSES) {
    throw new Error(`The model gives ${scores.length / BATCH} scores per example, not ${CLASSES}`);
  }
  if (!scores.every(Number.isFinite)) throw new Error(`The scores are not finite at step ${step}`);
  model.backward(crossEntropyGradient(scores, labels));
  update();
}

console.log(`validation accuracy: ${accuracy(model, validation).toFixed(3)}`);
console.log(`test accuracy: ${accuracy(model, test).toFixed(3)}`);
