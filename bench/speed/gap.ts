import { type Figure, reprise, timed } from './measure';
import { clockedJob, createProject, JOB } from './project';

// In a process of its own: this one has grown, and would fork slowly.
const BARE = `const [program, ...args] = ${JSON.stringify(JOB)};
for (const branch of process.argv.slice(1)) {
  child_process.spawnSync(program, args, { env: { ...process.env, REPRISE_CANDIDATE_ID: 'r1-' + branch }, stdio: 'ignore' });
}`;

export async function* gap(): AsyncGenerator<Figure> {
  for (const files of [50, 5000]) {
    const { work, spans } = clockedJob();
    // A mean, since a file's time moves in steps of a few milliseconds.
    const meanGap = () => {
      const all = spans();
      return all.slice(1).reduce((sum, { from }, i) => sum + from - all[i].to, 0) / (all.length - 1);
    };
    const { repo, branches } = createProject({ branches: 30, files, work });
    reprise(repo, 'compare', ...branches);
    const value = meanGap();
    timed(process.execPath, ['-e', BARE, ...branches], repo);
    yield {
      work: `From a job's exit to the next one's start, with ${files} files`,
      unit: 'ms',
      value,
      against: ['bare spawn', meanGap()],
    };
  }
}
