// Makes the `runner.link` paths of the user's repository visible in a checkout.
import { lstat, mkdir, readdir, rm, stat, symlink } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { ifExists, UsageError } from '../system/errors';

// Committed only so that git keeps the directory.
const PLACEHOLDER = /^(\.git\w+|\.keep|\.placeholder|readme(\.\w+)?)$/i;

/** A link as git would spell its path. */
export function linkPath(link: string): string {
  return posix.normalize(link.replaceAll('\\', '/')).replace(/\/$/, '');
}

export async function requireLinks(repo: string, links: string[]): Promise<void> {
  for (const link of links.map(linkPath)) {
    if (posix.isAbsolute(link) || /^(\.|\.\.|\.git)(\/|$)/.test(link)) {
      throw new UsageError(`runner.link names ${link}, which is not a path inside the repository.`);
    }
    if (!(await ifExists(stat(join(repo, link))))) {
      if (!(await ifExists(stat(repo)))) throw new UsageError(`${repo} has been moved or deleted.`);
      throw new UsageError(`runner.link names ${link}, but there is no ${join(repo, link)}. Create it, or unlist it.`);
    }
  }
}

/** Returns the symbolic links that it made. */
export async function placeLinks(repo: string, checkout: string, links: string[]): Promise<string[]> {
  const placed: string[] = [];

  async function place(path: string): Promise<void> {
    const [source, target] = [join(repo, path), join(checkout, path)];
    const isDirectory = (await ifExists(stat(source)))?.isDirectory();
    const committed = await ifExists(lstat(target));
    if (committed?.isFile()) return;
    if (committed?.isDirectory() && !(await readdir(target)).every((name) => PLACEHOLDER.test(name))) {
      // Committed files stay the commit's own; the user's other entries are linked beside them.
      for (const name of isDirectory ? await readdir(source) : []) {
        if (name !== '__pycache__' && name !== '.git') await place(`${path}/${name}`);
      }
      return;
    }
    if (committed) await rm(target, { recursive: true });
    await symlink(source, target, isDirectory ? 'junction' : 'file');
    placed.push(path);
  }

  for (const link of new Set(links.map(linkPath).sort())) {
    if (await isBehindLink(checkout, link)) continue;
    await mkdir(dirname(join(checkout, link)), { recursive: true });
    await place(link);
  }
  return placed;
}

/** Placing anything there would write outside the checkout. */
async function isBehindLink(checkout: string, path: string): Promise<boolean> {
  for (let parent = posix.dirname(path); parent !== '.'; parent = posix.dirname(parent)) {
    if ((await ifExists(lstat(join(checkout, parent))))?.isSymbolicLink()) return true;
  }
  return false;
}
