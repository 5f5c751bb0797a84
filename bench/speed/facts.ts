import { type Figure, reprise } from './measure';
import { recorded, simulated } from './runs';

async function runWith(count: number) {
  const simulation = simulated(count);
  // A step early, since a simulation refuses to pass a million.
  const workspace = await recorded(simulation.run(() => simulation.facts.length >= count * 0.999).facts);
  const dump = (flag: string) => reprise(workspace, 'dump', flag, '--json', '--workspace', workspace);
  return { overview: dump('--overview'), list: dump('--tree'), replay: dump('--rebuild') };
}

export async function* facts(): AsyncGenerator<Figure> {
  const [tenth, whole] = [await runWith(100_000), await runWith(1_000_000)];
  for (const [key, verb] of Object.entries({
    overview: 'Give the overview of',
    list: 'List the candidates of',
    replay: 'Replay',
  })) {
    const work = `${verb} 1000000 facts`;
    yield { work, unit: 'ms', value: whole[key].ms, against: ['a tenth', tenth[key].ms], atMost: 10 };
    yield { work, unit: 'MB of memory', value: whole[key].mb, against: ['a tenth', tenth[key].mb], atMost: 10 };
  }
  yield { work: 'The overview of 1000000 facts', unit: 'ms', value: whole.overview.ms, atMost: 500 };
}
