import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BASELINE } from '../../src/core/facts';
import { type Figure, reprise } from './measure';
import { clockedJob, createProject, JOB } from './project';

// The engine takes the baseline's time for that of every job, so the others need not wait.
const JOBS = { long: `[ "$REPRISE_CANDIDATE_ID" != ${BASELINE} ] || sleep 3`, short: 'sleep 0.2' };
const CASES = [
  [50, 'long'],
  [5000, 'long'],
  [5000, 'short'],
] as const;

export async function* gap(): AsyncGenerator<Figure> {
  for (const [files, length] of CASES) {
    const { work, spans } = clockedJob(JOBS[length]);
    // A mean, since a file's time moves in steps of a few milliseconds.
    const meanGap = () => {
      const all = spans();
      return all.slice(1).reduce((sum, { from }, i) => sum + from - all[i].to, 0) / (all.length - 1);
    };
    const { repo, branches } = createProject({ branches: 30, files, work });
    reprise(repo, 'compare', ...branches);
    const value = meanGap();
    for (const branch of branches) {
      const env = { ...process.env, REPRISE_CANDIDATE_ID: `r1-${branch}` };
      await once(spawn(JOB[0], JOB.slice(1), { cwd: repo, env, stdio: 'ignore' }), 'exit');
    }
    yield {
      work: `From a ${length} job's exit to the next one's start, with ${files} files`,
      unit: 'ms',
      value,
      against: ['bare spawn', meanGap()],
    };
  }
}
