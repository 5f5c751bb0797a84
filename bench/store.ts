// What a long run costs to record and to open: the real store and CLI, on the facts of a simulated search.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { installed } from '../src/installation';
import { rebuild } from '../src/store/history';
import { openReader } from '../src/store/reader';
import { openWriter } from '../src/store/writer';
import { scratch } from '../test/support/repository';
import { rounds, search } from '../test/support/worlds';

const PER_ROUND = 10;
const FACTS_PER_COMMIT = 5;

async function timed(work: () => unknown): Promise<{ wallMs: number; cpuMs: number; stallMs: number }> {
  const delay = monitorEventLoopDelay({ resolution: 2 });
  delay.enable();
  await sleep(5);
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  await work();
  const [wallMs, { user, system }] = [performance.now() - start, process.cpuUsage(cpu)];
  await sleep(5);
  delay.disable();
  return { wallMs, cpuMs: (user + system) / 1000, stallMs: delay.max / 1e6 };
}

async function measure(candidates: number): Promise<Record<string, number>> {
  const gains = Object.fromEntries(Array.from({ length: PER_ROUND }, (_, i) => [`h${i}`, 0]));
  const { facts } = search(gains, rounds(candidates / PER_ROUND)).run();
  const workspace = scratch();
  const writer = await openWriter(workspace);
  const writing = await timed(async () => {
    for (let i = 0; i < facts.length; i += FACTS_PER_COMMIT) {
      writer.record(facts.slice(i, i + FACTS_PER_COMMIT), Date.now());
      await writer.commit();
    }
    await writer.close();
  });
  const opening = await timed(() => openReader(workspace));
  const dump = [installed('dist', 'cli.js'), 'dump', '--tree', '--json', '--workspace', workspace];
  const figures = {
    facts: facts.length,
    'database, MB': statSync(join(workspace, 'workspace.db')).size / 1e6,
    'CPU for a commit, ms': (writing.cpuMs / facts.length) * FACTS_PER_COMMIT,
    'longest stall in writing, ms': writing.stallMs,
    'open, ms': opening.wallMs,
    'longest stall in opening, ms': opening.stallMs,
    'dump --tree --json, ms': (await timed(() => execFileSync(process.execPath, dump, { stdio: 'ignore' }))).wallMs,
    'replay every fact, ms': (await timed(() => rebuild(workspace, facts.length))).wallMs,
  };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toPrecision(3))]));
}

async function main(): Promise<void> {
  for (const candidates of [100, 1000, 10_000]) console.log(`${candidates} candidates`, await measure(candidates));
}

void main();
