// Workspaces of format version 1, which every later version must open. They are never regenerated.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed } from '../../src/installation';
import { dump, reprise } from '../support/cli';
import { scratch } from '../support/repository';

const USER_VERSION_OFFSET = 60;

function copyOf(name) {
  const workspace = scratch();
  cpSync(installed('test', 'fixtures', 'format-1', name), workspace, { recursive: true });
  return workspace;
}

describe('a workspace of format 1', () => {
  for (const hasSnapshot of [true, false]) {
    it(`opens whole when finished, ${hasSnapshot ? 'with' : 'without'} its snapshot`, async () => {
      const workspace = copyOf('finished');
      if (!hasSnapshot) rmSync(join(workspace, 'snapshot.cache'));
      const view = (...args) => dump(workspace, '--workspace', '.', ...args);
      const [{ verdict, best, baseline, reproduction, spend }, tree, candidate, call, rebuilt] = await Promise.all([
        view('--conclusion'),
        view('--tree'),
        view('--candidate', 'r2-mended'),
        view('--call', 'round_reflect/round-2'),
        view('--rebuild'),
      ]);
      assert.deepEqual(
        [verdict, best.candidate_id, reproduction.verdict, spend.trials],
        ['confirmed', 'r2-mended', 'not_reproduced', 15],
      );
      assert.deepEqual(best.gain.val_acc, {
        mean: 20.026648137693204,
        low: 18.576148186194185,
        high: 21.477185147139142,
      });
      assert.equal(baseline.metrics.val_acc.mean, 49.92175);
      assert.deepEqual(
        tree.candidates.map((row) => [row.candidate_id, row.parent_id, row.reject_reason ?? row.verdict]),
        [
          ['r1-good', '_baseline', 'improved'],
          ['r1-cheat', '_baseline', 'conflict'],
          ['r2-mended', 'r1-good', 'improved'],
        ],
      );
      assert.deepEqual([candidate.gate_attempts.length, candidate.jobs.length, call.answer.summary], [2, 6, 'Done.']);
      assert.match(candidate.diff, /\+\{"gain":20\}/);
      assert.equal(rebuilt.agrees, true);
    });
  }

  it('opens whole when its engine was killed, with facts only in the journal', async () => {
    const { envelope } = await reprise(
      copyOf('killed'),
      'dump',
      '--overview',
      '--rebuild',
      '--json',
      '--workspace',
      '.',
    );
    const { conclusion, budget } = envelope.data;
    assert.deepEqual([envelope.cursor, conclusion.pause.reason], [20, 'not_reproduced']);
    assert.deepEqual(budget, [{ resource: 'trials', used: 4, limit: 110 }]);
  });
});

describe('a workspace of a newer format', () => {
  it('is refused by name', async () => {
    const workspace = copyOf('finished');
    const database = readFileSync(join(workspace, 'workspace.db'));
    database.writeUInt32BE(99, USER_VERSION_OFFSET);
    writeFileSync(join(workspace, 'workspace.db'), database);
    const { code, stdout, stderr } = await reprise(workspace, 'dump', '--workspace', '.');
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, /format version 99/);
  });
});
