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

const CASES = [
  [100, 'a shell script', ''],
  [1000, 'a shell script', ''],
  [100, 'a job that starts Node', `"${process.execPath}" -e 0`],
] as const;

export async function* compare(): AsyncGenerator<Figure> {
  for (const [count, name, work] of CASES) {
    const { repo, branches } = createProject({ branches: count, work });
    const clone = scratch();
    gitIn(clone, 'clone', '--quiet', repo, '.');
    const [value, loop] = await sideBySide(
      3,
      () => reprise(repo, 'compare', ...branches).ms,
      () => timed('sh', ['-c', LOOP, 'loop', ...branches], clone),
    );
    yield {
      work: `\`compare\` of ${count} branches, ${name}`,
      unit: 'ms',
      value,
      against: ['shell loop', loop],
      atMost: 2,
    };
  }
}
