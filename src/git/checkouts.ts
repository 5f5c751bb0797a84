// The pool of checkouts that trials run in.
//
// Each has a manifest of its files' stats as `prepare` left them. That tells what a job wrote, even with the same
// bytes, and what to remove before the next one, with no git process and whatever the job did to git's own state.
import type { Stats } from 'node:fs';
import { copyFile, cp, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { hasCode, ifExists } from '../system/errors';
import { fields, gitOn, type WorkTree } from './git';
import { placeLinks, requireLinks } from './placeLinks';
import { addWorktree, discardDirectory, findWorktree } from './registry';
import { fillSubmodules } from './submodules';
import { walk } from './walk';

/** `content` changes when a file is written; `state` also when its mode does, or its times are set back. */
type Stamp = [content: string, state: number];

interface Manifest {
  stamps: [path: string, stamp: Stamp][];
  links: string[];
  submodules: string[];
  harvested: string[];
}

// The coarsest file system counts time in steps of two seconds.
const LONGEST_TICK_MS = 2000;

export class Checkouts {
  private readonly directory: string;

  /** `directory` is the pool's alone. */
  constructor(
    private readonly repo: string,
    directory: string,
    private readonly links: string[],
  ) {
    this.directory = resolve(directory);
  }

  pathOf(name: string): string {
    return join(this.directory, name);
  }

  /** A clean checkout of `commit`, with its submodules and the links, and nothing of an earlier job. */
  async prepare(name: string, commit: string): Promise<string> {
    const path = this.pathOf(name);
    await requireLinks(this.repo, this.links);
    const previous = await this.readManifest(name);
    // Without its manifest a checkout is made anew, which is the way back from a kill at any step below.
    await rm(this.manifestOf(name), { force: true });
    // So is any damage that stops a reuse; a fault that is not the checkout's comes up again there.
    const reused = previous && (await this.reuse(path, commit, previous).catch(() => undefined));
    const submodules = reused ?? (await this.create(path, commit));
    const links = await placeLinks(this.repo, path, this.links);
    const entries = await walk(path);
    const stamps = [...entries].map(([file, stats]): [string, Stamp] => [file, stampOf(stats)]);
    await this.writeManifest(name, { stamps, links, submodules, harvested: [] });
    await outlast(entries, this.manifestOf(name));
    return path;
  }

  /** Moves what the job created or changed to `destination`. A repeat finishes the move and gives the same list. */
  async harvest(name: string, destination: string): Promise<string[]> {
    const path = this.pathOf(name);
    const manifest = await this.readManifest(name);
    if (!manifest) return [];
    const stamps = new Map(manifest.stamps);
    const written = [...((await ifExists(walk(path))) ?? [])]
      .filter(([file, stats]) => (stats.isFile() || stats.isSymbolicLink()) && !/^\.git(\/|$)/.test(file))
      .filter(([file, stats]) => stamps.get(file)?.[0] !== stampOf(stats)[0])
      .map(([file]) => file);
    const harvested = [...new Set([...manifest.harvested, ...written])].sort();
    if (written.length > 0) await this.writeManifest(name, { ...manifest, harvested });
    for (const parent of new Set(written.map(dirname))) await mkdir(join(destination, parent), { recursive: true });
    for (const file of written) await move(join(path, file), join(destination, file));
    return harvested;
  }

  /** The tracked files that the job removed, or left with other content. */
  async altered(name: string): Promise<string[]> {
    const path = this.pathOf(name);
    const [manifest, tree] = [await this.readManifest(name), await findWorktree(this.repo, path)];
    if (!manifest || !tree) return ['.git'];
    const now = await walk(path);
    const isTouched = ([file, [content, state]]: [string, Stamp]) => {
      const stats = now.get(file);
      return !stats || stampOf(stats)[0] !== content || stampOf(stats)[1] !== state;
    };
    const touched = new Set(manifest.stamps.filter(isTouched).map(([file]) => file));
    if (touched.size === 0) return [];
    const differing = await gitOn({ ...tree, index: ownIndex(tree) }, ['ls-files', '-z', '--modified']);
    return fields(differing).filter((file) => touched.has(file));
  }

  removeAll(): Promise<void> {
    return discardDirectory(this.repo, this.directory);
  }

  private async create(path: string, commit: string): Promise<string[]> {
    const tree = await addWorktree(this.repo, path, commit);
    await copyFile(tree.index, ownIndex(tree));
    return fillSubmodules(this.repo, tree, commit);
  }

  private async reuse(path: string, commit: string, manifest: Manifest): Promise<string[] | undefined> {
    const tree = await findWorktree(this.repo, path);
    if (!tree) return undefined;
    await sweep(path, manifest);
    await gitOn({ ...tree, index: ownIndex(tree) }, ['checkout', '--quiet', '--force', '--detach', commit, '--']);
    await Promise.all([copyFile(ownIndex(tree), tree.index), rm(`${tree.index}.lock`, { force: true })]);
    const submodules = await fillSubmodules(this.repo, tree, commit);
    // Git leaves the files of a submodule that is gone.
    return manifest.submodules.every((submodule) => submodules.includes(submodule)) ? submodules : undefined;
  }

  private manifestOf(name: string): string {
    return join(this.directory, `.${name}.json`);
  }

  private async readManifest(name: string): Promise<Manifest | undefined> {
    const text = await ifExists(readFile(this.manifestOf(name), 'utf8'));
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch {
      // Torn by a power cut, like the files that it lists: neither is synced.
      return undefined;
    }
  }

  private async writeManifest(name: string, manifest: Manifest): Promise<void> {
    const path = this.manifestOf(name);
    await writeFile(`${path}.tmp`, JSON.stringify(manifest));
    await rename(`${path}.tmp`, path);
  }
}

/** The index that checkouts go by. A job gets a copy, and may stage or flag in it what it likes. */
function ownIndex(tree: WorkTree): string {
  return `${tree.index}.reprise`;
}

function stampOf(stats: Stats): Stamp {
  return stats.isDirectory() ? ['directory', stats.mode] : [`${stats.size} ${stats.mtimeMs}`, stats.ctimeMs];
}

/** Removes the links, and all that is not as the manifest says. Git then writes what is missing. */
async function sweep(path: string, manifest: Manifest): Promise<void> {
  const stamps = new Map(manifest.stamps);
  for (const link of manifest.links) stamps.delete(link);
  for (const [file, stats] of await walk(path)) {
    const [was, is] = [stamps.get(file), stampOf(stats)];
    if (file === '.git' || (was?.[0] === is[0] && was[1] === is[1])) continue;
    await rm(join(path, file), { recursive: true, force: true });
  }
}

/** Waits until the file system's clock has passed every file's time, so that any write by the job changes a stamp. */
async function outlast(entries: Map<string, Stats>, probe: string): Promise<void> {
  const newest = [...entries.values()].reduce((latest, stats) => Math.max(latest, stats.ctimeMs), 0);
  for (let wait = 1; wait < LONGEST_TICK_MS && (await stat(probe)).ctimeMs <= newest; wait *= 2) {
    await setTimeout(wait);
    await writeFile(probe, ' ', { flag: 'a' });
  }
}

async function move(from: string, to: string): Promise<void> {
  try {
    await rename(from, to);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    await cp(from, to, { verbatimSymlinks: true });
    await rm(from);
  }
}
