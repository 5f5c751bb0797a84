// The engine's CPU per candidate: the real engine, store and disk, with jobs, agents and git that answer at once.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Dice } from '../../test/support/faults/dice';
import { linkEngine } from '../../test/support/faults/link';
import { INSTANT } from '../../test/support/faults/timeline';
import { configWith, World } from '../../test/support/faults/world';

let world: World;
let linked: ReturnType<typeof linkEngine> | undefined;

/** A whole search, from its first fact to its last checkpoint. Each candidate is landed, reviewed, raced and analysed. */
export async function engineCpuMsPerCandidate(candidates: number, perRound = 10): Promise<number> {
  linked ??= linkEngine({ port: (name: string) => world.ports[name] });
  const product = await linked;
  const max_rounds = Math.ceil(candidates / perRound);
  const directory = fs.mkdtempSync(join(tmpdir(), 'reprise-bench-'));
  const config = configWith(directory, {
    executor: { slots: 4 },
    rounds: { max_rounds, candidates_per_round: perRound },
    stop: { max_rounds },
    evidence: { seed: 1 },
  });
  world = new World({ product, timeline: INSTANT, dice: new Dice(1), files: fs, config });
  try {
    const before = process.cpuUsage();
    const engine = await product.Engine.open(await product.openWriter(join(directory, 'run')), config);
    await engine.run({ signal: new AbortController().signal, wait: false });
    const { user, system } = process.cpuUsage(before);
    if (!engine.state.outcome) throw new Error(`The run paused: ${engine.state.pause.message}`);
    return (user + system) / 1000 / engine.state.candidates.size;
  } finally {
    fs.rmSync(directory, { recursive: true, force: true });
  }
}
