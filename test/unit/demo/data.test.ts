import assert from 'node:assert/strict';
import { loadData } from '../../../domains/mnist1d/example/data.mjs';

const rows = ({ inputs, labels }) => Array.from(labels, (_, row) => inputs.subarray(row * 40, (row + 1) * 40).join());
const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe('the demo’s data', () => {
  let data: ReturnType<typeof loadData>;
  before(() => {
    data = loadData();
  });

  // Every value is standardised by the mean and SD of all 5,000 examples, so these depend on the test set too.
  it('begins as the authors’ data file does', () => {
    assert.deepEqual([...data.train.labels.subarray(0, 10)], [2, 6, 4, 5, 6, 6, 6, 0, 3, 1]);
    assert.deepEqual(
      Array.from(data.train.inputs.subarray(0, 3), (value) => value.toFixed(8)),
      ['-0.33200567', '-0.47191037', '-0.77869708'],
    );
  });

  it('shares no example between the training, validation and test sets', () => {
    const sets = [data.train, data.validation, data.test].map(rows);
    assert.deepEqual(
      sets.map((set) => set.length),
      [4000, 1000, 1000],
    );
    assert.equal(new Set(sets.flat()).size, 6000);
  });

  it('puts the validation set on the training data’s scale, not on its own', () => {
    const { inputs } = data.validation;
    const mean = average(inputs);
    assert.ok(Math.abs(mean) > 1e-6 && Math.abs(mean) < 0.05, `mean ${mean}`);
    assert.ok(Math.abs(average(inputs.map((value) => value ** 2)) - 1) < 0.05);
  });
});
