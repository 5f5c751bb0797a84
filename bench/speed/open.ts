import { type Figure, reprise, SIZES, sideBySide } from './measure';
import { optunaListing } from './optuna';
import { runOf } from './runs';

export async function* open(): AsyncGenerator<Figure> {
  for (const size of SIZES) {
    const workspace = await runOf(size);
    const dump = () => reprise(workspace, 'dump', '--tree', '--json', '--workspace', workspace).ms;
    const [value, optuna] = await sideBySide(5, dump, optunaListing(size));
    yield {
      work: `Open and list ${size} candidates`,
      unit: 'ms',
      value,
      against: ['Optuna', optuna],
      atMost: size === 10_000 ? 1 / 5 : undefined,
    };
  }
}
