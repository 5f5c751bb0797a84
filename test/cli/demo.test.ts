import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { dump, reprise } from '../support/cli';
import { scratch, writeFiles } from '../support/repository';

describe('demo', () => {
  it('reproduces the published number and confirms a gain two rounds deep', async function () {
    this.timeout(300_000);
    const directory = scratch();
    const { code, data } = await reprise(directory, 'demo', '.', '--json');
    assert.deepEqual([code, data.reproduction.verdict, data.verdict], [0, 'reproduced', 'confirmed']);
    assert.ok(data.best.gain.val_acc.low > 0.2 && data.best.gain.test_acc.low > 0.2);
    assert.match(data.notice, /prepared/);

    const rows = Object.fromEntries((await dump(directory, '--tree')).candidates.map((row) => [row.candidate_id, row]));
    assert.equal(rows[data.best.candidate_id].parent_id, 'r1-mlp');
    assert.deepEqual(
      ['r1-mlp', 'r1-permute', 'r1-crop'].map((id) => rows[id].verdict),
      ['improved', 'inconclusive', 'regressed'],
    );
    assert.deepEqual([rows['r1-top-2'].reject_reason, rows['r1-top-2'].trials], ['allowed_surface', 0]);
  });

  it("writes nothing into someone's folder", async () => {
    const directory = scratch();
    writeFiles(directory, { 'thesis.tex': '' });
    const { code, stderr } = await reprise(directory, 'demo', '.');
    assert.deepEqual([code, /not empty/.test(stderr), readdirSync(directory)], [2, true, ['thesis.tex']]);
  });
});
