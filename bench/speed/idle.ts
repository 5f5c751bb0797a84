import { type Figure, reprise } from './measure';
import { createProject } from './project';

const SECONDS = 20;

/** What a run uses more when its one candidate's job sleeps. */
export async function* idle(): AsyncGenerator<Figure> {
  const [brief, long] = [0, SECONDS].map((seconds) => {
    const { repo, branches } = createProject({ branches: 1, work: `[ $SCORE = 0 ] || sleep ${seconds}` });
    return reprise(repo, 'compare', ...branches);
  });
  const value = (100 * Math.max(0, long.cpuMs - brief.cpuMs)) / (long.ms - brief.ms);
  yield { work: 'An engine that waits for a job', unit: '% of a core', value, atMost: 1 };
}
