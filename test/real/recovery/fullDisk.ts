// One search on a small disk, which is filled at seeded moments. Prints the cause of each stop.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { reprise, startReprise } from '../../support/cli';
import { Dice } from '../../support/faults/dice';
import { Search } from '../../support/recovery/search';

const [disk, seed] = process.argv.slice(2);
const filler = join(disk, 'filler');

/** Leaves a few blocks, so that the write that fails is another each time. */
function fill(blocksLeft) {
  const { bavail, bsize } = statfsSync(disk);
  if (spawnSync('fallocate', ['--length', `${(bavail - blocksLeft) * bsize}`, filler]).status === 0) return;
  assert.throws(() => writeFileSync(filler, Buffer.alloc(bavail * bsize + 2 ** 20)), /ENOSPC/);
}

async function main() {
  const dice = new Dice(Number(seed));
  // A job that saves a file fails on a full disk by itself.
  const train = 'require("./train.cjs"); process.on("exit", () => fs.writeFileSync("weights", Buffer.alloc(1e5)))';
  const search = new Search({
    directory: join(disk, 'repo'),
    env: { LAB_SLEEP_MS: '100' },
    config: { executor: { command: ['{node}', '-e', train, 'train', '{seed}'] } },
  });
  const causes = [];
  for (let moment = 0; ; moment = search.lab.diary().length + dice.between(0, 3)) {
    const run = startReprise(search.repo, ['run', '--resume', '--json'], search.env);
    let ended;
    run.ended.then((result) => (ended = result));
    while (!ended && (search.lab.diary().length < moment || (moment > 0 && !run.output.stderr))) await setTimeout(5);
    await setTimeout(dice.between(0, 150));
    assert.ok(!ended?.code, `It stopped with room to go on: ${ended?.stderr}`);
    fill(dice.pick([0, 0, 1, 2, 4, 8, 16]));
    // A supervisor waits for room to record an exit, and the engine for the supervisor.
    await Promise.race([run.ended, setTimeout(8000, undefined, { ref: false })]);
    if (ended && search.lab.diary().length > 0) assert.ok((await reprise(search.repo, 'dump', '--tree', '--json')).data);
    rmSync(filler);
    const { code, data, stderr } = await Promise.race([run.ended, setTimeout(3000).then(() => (run.child.kill('SIGINT'), run.ended))]);
    search.noteJournal();
    if (data?.status === 'finished') {
      await search.audit(await run.ended);
      return console.log(JSON.stringify(causes));
    }
    if (data?.status === 'running') continue;
    const cause = data?.pause?.reason ?? stderr.trim().split('\n').at(-1);
    assert.match(cause, /^disk_full$|no space left|out of diskspace/i, `${code} ${stderr}`);
    causes.push(cause);
  }
}

void main();
