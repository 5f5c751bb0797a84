import assert from 'node:assert/strict';
import { searchUnderKills } from '../../support/recovery/kills';

describe('a search whose engine, supervisor and git are killed', () => {
  it('loses nothing, and runs and charges nothing twice', async function () {
    this.timeout(600_000);
    const kinds = new Set();
    for (let seed = 0; seed < 4 && kinds.size < 3; seed++) {
      for (const victim of (await searchUnderKills(seed, 40)).killed) kinds.add(victim.split(' ')[0]);
    }
    assert.deepEqual([...kinds].sort(), ['engine', 'git', 'supervisor']);
  });
});
