// The parts of the Cora example that need no PyTorch: reading a graph, and scoring predictions.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { installed } from '../../../src/installation';
import { project } from '../config/project';

const FILES = {
  'data/features.txt': '0 1\n1\n2\n0 2\n1 2\n',
  'data/labels.txt': '0\n1\n0\n1\n1\n',
  'data/split.txt': 'train\nval\nval\ntest\nnone\n',
  'data/edges.txt': '0 1\n1 4\n',
  'predictions.txt': '1\n1\n1\n1\n0\n',
};
const SCORES = 'val accuracy: 50.00%\ntest accuracy: 100.00%\n';

function score(files) {
  const args = ['-B', installed('domains/gcn-cora/example/score.py'), '--data', 'data', 'predictions.txt'];
  const result = spawnSync('python3', args, { cwd: project({ ...FILES, ...files }), encoding: 'utf8' });
  return { ...result, stdout: result.stdout.replaceAll('\r\n', '\n') };
}

describe("the Cora example's scorer", () => {
  it('scores the validation and test nodes apart', () => {
    assert.equal(score({}).stdout, SCORES);
  });

  it('reads files as a spreadsheet saves them', () => {
    const resave = (text) => `\ufeff${text.toUpperCase().replaceAll(' ', ',').replaceAll('\n', ',\r\n\r\n')}`;
    const files = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, resave(text)]));
    assert.equal(score(files).stdout, SCORES);
  });

  const faults: [string, string | Buffer | undefined, RegExp][] = [
    ['data/labels.txt', undefined, /Cannot read data.labels\.txt/],
    ['data/labels.txt', Buffer.from('\ufeff0\n', 'utf16le'), /labels\.txt as UTF-8/],
    ['data/labels.txt', 'class\n0\n', /labels\.txt:1: expected one class number/],
    ['data/features.txt', '0 1\n0.5\n', /features\.txt:2: expected word numbers/],
    ['data/features.txt', '0 1\n', /features\.txt has 1 lines, but labels\.txt has 5/],
    ['data/edges.txt', '0 5\n', /names node 5, but the nodes are 0 to 4/],
    ['data/edges.txt', '', /has no edges/],
    ['data/split.txt', 'train\nval\nval\nval\nnone\n', /has no test nodes/],
    ['predictions.txt', '1\n1\n', /predictions\.txt has 2 lines/],
  ];
  for (const [path, content, message] of faults) {
    it(`refuses with ${message}`, () => {
      const { status, stdout, stderr } = score({ [path]: content });
      assert.deepEqual([status, stdout], [1, '']);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /Traceback/);
    });
  }
});
