import { type Figure, reprise } from './measure';
import { clockedJob, createProject } from './project';

const SLOTS = 8;

/** From when every slot has had a candidate until the last candidate starts. */
export async function* slots(): AsyncGenerator<Figure> {
  const { work, spans } = clockedJob('sleep 1');
  const { repo, branches } = createProject({ branches: 12 * SLOTS, slots: SLOTS, work });
  reprise(repo, 'compare', ...branches);
  const all = spans();
  const [start, end] = [all[SLOTS - 1].from, all.at(-1).from];
  const busy = all.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, end) - Math.max(from, start)), 0);
  const value = (100 * busy) / (SLOTS * (end - start));
  yield { work: `${SLOTS} slots with 1-second jobs`, unit: '% busy', value, atLeast: 95 };
}
