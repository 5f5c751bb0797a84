// A disk that is really full: a small tmpfs, in a mount namespace that only the search and its processes see.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch } from '../../support/repository';

/** More searches, each with its own moments: REPRISE_DISK_RUNS=10. */
const RUNS = Number(process.env.REPRISE_DISK_RUNS ?? 1);

describe('a disk that fills up, and is freed', () => {
  for (let seed = 0; seed < RUNS; seed++) {
    it(`stops the run with the cause, loses nothing and blames no candidate (schedule ${seed})`, async function () {
      this.timeout(600_000);
      const disk = scratch();
      const search = [process.execPath, '--require', 'tsx/cjs', join(__dirname, 'fullDisk.ts'), disk, `${seed}`];
      const mounted = ['sh', '-c', 'mount -t tmpfs -o size=128m tmpfs "$0" && exec "$@"', disk, ...search];
      const { stdout } = await promisify(execFile)('unshare', ['--map-root-user', '--mount', ...mounted]);
      assert.ok(JSON.parse(stdout).length >= 2, stdout);
    });
  }
});
