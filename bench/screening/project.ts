// The demo's experiment with the paper's MLP as its baseline, and ten changes to it as branches.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { installed } from '../../src/installation';
import { commitFiles, createRepository } from '../../test/support/repository';

const FIRST = 'nn.linear(40, 100, random), nn.relu()';
const BLOCK = 'nn.residual([nn.linear(100, 100, random), nn.relu()])';
const LAST = 'nn.linear(100, 10, random)';
const MLP = [FIRST, BLOCK, LAST];

const conv = (length, channels, filters, kernel, padding) =>
  `nn.conv(${JSON.stringify({ length, channels, filters, kernel, stride: 2, padding })}, random), nn.relu()`;

const EXTRA_LAYERS = `
export function tanh() {
  let y;
  return { parameters: [], forward: (x) => (y = x.map(Math.tanh)), backward: (dy) => dy.map((d, i) => d * (1 - y[i] ** 2)) };
}
export function differences(width) {
  return { parameters: [], forward: (x) => x.map((v, i) => (i % width ? v - x[i - 1] : 0)), backward: (dy) => dy };
}`;

const model = (layers, then = '') =>
  `import * as nn from './layers.mjs';\nexport const buildModel = (random) => nn.sequential([${layers}]${then});\n`;

const edited = (text, edits) => Object.entries(edits).reduce((result, [from, to]) => result.replace(from, to), text);

export const CHANGES = {
  cnn: model([conv(40, 1, 10, 5, 1), conv(19, 10, 10, 3, 1), conv(10, 10, 10, 3, 1), 'nn.linear(50, 10, random)']),
  'conv-input': model([conv(40, 1, 5, 5, 2), BLOCK, LAST]),
  'second-block': model([FIRST, BLOCK, BLOCK, LAST]),
  'no-skip': model([FIRST, 'nn.linear(100, 100, random), nn.relu()', LAST]),
  permute: model(['nn.select(40, 40, (i) => (17 * i) % 40)', ...MLP]),
  'reverse-init': model([LAST, BLOCK, 'nn.relu(), nn.linear(40, 100, random)'], '.reverse()'),
  tanh: model(MLP).replaceAll('relu', 'tanh'),
  differences: model(['nn.differences(40)', ...MLP]),
  'one-layer': model([FIRST, LAST]),
  bottleneck: model(['nn.linear(40, 10, random), nn.relu(), nn.linear(10, 100, random), nn.relu()', LAST]),
};

/** The data are made once, as a dataset on disk would be, so that no job's time goes on making them. */
const STORED_DATA = {
  'const { train, validation, test } = loadData();':
    "const { train, validation, test } = (await import('node:v8')).deserialize((await import('node:fs')).readFileSync('data.bin'));",
};

/** CPU time, unlike a job's wall time, does not depend on what else the machine is doing. */
const LOG_CPU = `
const { user, system } = process.cpuUsage();
const line = JSON.stringify([process.env.REPRISE_SUBMISSION_ID, (user + system) / 1e6]);
(await import('node:fs')).appendFileSync(process.env.CPU_LOG, line + '\\n');
`;

const PRINT_LOSS = `
const scores = model.forward(validation.inputs);
const loss = validation.labels.reduce((sum, label, row) => {
  const z = scores.subarray(row * CLASSES, (row + 1) * CLASSES);
  return sum + Math.log(z.reduce((total, value) => total + Math.exp(value), 0)) - z[label];
}, 0);
console.log('REPRISE_METRICS', JSON.stringify({ loss: loss / validation.labels.length }));
`;

/** Each is the training script with these edits. `short` favours fast learners, which the CNN is not. */
export const PROXIES = {
  small: {
    edits: {
      'STEPS = 1000': 'STEPS = 300',
      'BATCH = 100': 'BATCH = 20',
      'RATE = 0.01': 'RATE = 0.03',
      'console.log(`validation': `${PRINT_LOSS}// `,
      'console.log(`test': '// ',
    },
    score: { metric: 'loss', direction: 'down' },
  },
  short: { edits: { 'STEPS = 1000': 'STEPS = 100' }, score: {} },
};

export async function mlpProject(): Promise<string> {
  const example = installed('domains', 'mnist1d', 'example');
  const scripts = readdirSync(example).filter((name) => name.endsWith('.mjs'));
  const files = Object.fromEntries(scripts.map((name) => [name, readFileSync(join(example, name), 'utf8')]));
  const train = edited(files['train.mjs'], STORED_DATA) + LOG_CPU;
  const { loadData } = await import('../../domains/mnist1d/example/data.mjs');
  const repo = createRepository({
    ...files,
    'data.bin': serialize(loadData()),
    'layers.mjs': files['layers.mjs'] + EXTRA_LAYERS,
    'model.mjs': model(MLP),
    'train.mjs': train,
    ...Object.fromEntries(Object.entries(PROXIES).map(([name, { edits }]) => [`${name}.mjs`, edited(train, edits)])),
  });
  for (const [branch, source] of Object.entries(CHANGES)) commitFiles(repo, { 'model.mjs': source }, branch);
  return repo;
}
