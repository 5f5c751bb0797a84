import { openReader } from '../../src/store/reader';
import { view } from '../../src/views/view';
import { type Figure, reprise } from './measure';
import { recorded, simulated } from './runs';

async function runWith(count: number) {
  const simulation = simulated(count);
  // A step early, since a simulation refuses to pass a million.
  const workspace = await recorded(simulation.run(() => simulation.facts.length >= count * 0.999).facts);
  const dump = (flag: string) => reprise(workspace, 'dump', flag, '--json', '--workspace', workspace);
  return { workspace, open: dump('--overview'), replay: dump('--rebuild') };
}

export async function* facts(): AsyncGenerator<Figure> {
  const [tenth, whole] = [await runWith(100_000), await runWith(1_000_000)];
  for (const [key, verb] of Object.entries({ open: 'Open', replay: 'Replay' })) {
    const work = `${verb} 1000000 facts`;
    yield { work, unit: 'ms', value: whole[key].ms, against: ['a tenth', tenth[key].ms], atMost: 10 };
    yield { work, unit: 'MB of memory', value: whole[key].mb, against: ['a tenth', tenth[key].mb], atMost: 10 };
  }
  const source = await openReader(whole.workspace);
  const start = performance.now();
  await view(source, 'overview');
  yield { work: 'The overview of 1000000 facts, once open', unit: 'ms', value: performance.now() - start, atMost: 500 };
}
