import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reprise } from '../support/cli';
import { createLab, gain } from '../support/lab';

describe('a large repository', () => {
  it("keeps only the changed files in a closed round's worktrees, and builds the next round on whole ones", async () => {
    const plans = [{ first: gain(10) }, { second: gain(20) }];
    const { repo, workspace } = createLab({ plans, files: { 'data.txt': 'x'.repeat(11e6) } });
    const { data } = await reprise(repo, 'run', '--json');
    assert.deepEqual([data.verdict, data.best.candidate_id], ['confirmed', 'r2-second']);
    for (const id of ['r1-first', 'r2-second']) {
      assert.deepEqual(readdirSync(join(workspace, 'worktrees', id)).sort(), ['.git', 'model.json']);
    }
    assert.equal(readFileSync(join(repo, 'data.txt')).length, 11e6);
  });
});
