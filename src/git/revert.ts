import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fields, git, IDENTITY, unlessGitFails } from './git';
import { removeTree } from './walk';

/** A commit on top of `tip`; or the files in which later changes stand in the way, as far as git names them. */
export type Reverted = { commit: string; tree: string } | { conflicts: string[] };

/** Undoes on `tip` what changed from `before` to `after`, by a three-way merge. No ref, index or file changes. */
export async function revertOn(
  repo: string,
  tip: string,
  before: string,
  after: string,
  message: string,
): Promise<Reverted> {
  const directory = await mkdtemp(join(tmpdir(), 'reprise-revert-'));
  const [patch, env] = [join(directory, 'patch'), { GIT_INDEX_FILE: join(directory, 'index') }];
  try {
    await git(repo, ['read-tree', tip], { env });
    await git(repo, ['diff-tree', '-r', '--binary', '--full-index', `--output=${patch}`, after, before]);
    const apply = ['apply', '--cached', '--3way', '--whitespace=nowarn', '--no-ignore-whitespace', patch];
    if ((await unlessGitFails(git(repo, apply, { env }))) === undefined) {
      const unmerged = fields(await git(repo, ['ls-files', '-z', '--unmerged'], { env }));
      return { conflicts: [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))] };
    }
    const tree = (await git(repo, ['write-tree'], { env })).trim();
    const commit = await git(repo, ['commit-tree', '--no-gpg-sign', '-p', tip, tree], {
      input: message,
      env: IDENTITY,
    });
    return { commit: commit.trim(), tree };
  } finally {
    await removeTree(directory);
  }
}
