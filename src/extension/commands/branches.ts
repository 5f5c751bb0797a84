import { git } from '../../git/git';
import type { Choice } from '../ask';

/** The branches that are not at this commit, the last committed to first. */
export async function otherBranches(repo: string, base: string): Promise<Choice<string>[]> {
  const listing = await git(repo, [
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(objectname)%00%(symref)%00%(refname:short)%00%(subject)',
    'refs/heads',
    'refs/remotes',
  ]);
  return listing.split('\n').flatMap((line) => {
    const [commit, symbolic, name, description] = line.split('\0');
    return name && !symbolic && commit !== base ? [{ value: name, label: name, description }] : [];
  });
}
