import { engineCpuMsPerCandidate } from './engineCpu';
import { type Figure, SIZES, sideBySide } from './measure';

export async function* engine(size: number): AsyncGenerator<Figure> {
  const [smallest] = SIZES;
  // The median leaves out the first run, whose time goes on compiling.
  const [small] = await sideBySide(3, () => engineCpuMsPerCandidate(smallest));
  yield {
    work: `The engine, for each of ${size} candidates`,
    unit: 'ms of CPU',
    value: await engineCpuMsPerCandidate(size),
    against: [`at ${smallest}`, small],
    atMost: 1.2,
  };
}
