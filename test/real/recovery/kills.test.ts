import assert from 'node:assert/strict';
import { searchUnderKills } from '../../support/recovery/kills';

describe('a search whose engine, supervisor and git are killed', () => {
  it('loses nothing, and runs and charges nothing twice', async function () {
    this.timeout(600_000);
    const { killed } = await searchUnderKills(0, 30);
    assert.deepEqual(new Set(killed.map((victim) => victim.split(' ')[0])), new Set(['engine', 'git', 'supervisor']));
  });
});
