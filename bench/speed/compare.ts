import { gitIn, scratch } from '../../test/support/repository';
import { type Figure, reprise, sideBySide, timed } from './measure';
import { createProject, JOB } from './project';

const LOOP = `set -e
for branch; do
  git diff "origin/main...origin/$branch"
  git checkout --quiet --force --detach "origin/$branch"
  git clean --quiet -fdx
  ${JOB.join(' ')}
done`;

const JOBS = { 'a shell script': '', 'a job that starts Node': `"${process.execPath}" -e 0` };

export async function* compare(): AsyncGenerator<Figure> {
  for (const [name, work] of Object.entries(JOBS)) {
    const { repo, branches } = createProject({ branches: 100, work });
    const clone = scratch();
    gitIn(clone, 'clone', '--quiet', repo, '.');
    const [value, loop] = await sideBySide(
      3,
      () => reprise(repo, 'compare', ...branches).ms,
      () => timed('sh', ['-c', LOOP, 'loop', ...branches], clone),
    );
    yield { work: `\`compare\` of 100 branches, ${name}`, unit: 'ms', value, against: ['shell loop', loop], atMost: 2 };
  }
}
