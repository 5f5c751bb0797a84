// The pool of checkouts that trials run in.
//
// Each has a manifest of its files' stats as `prepare` left them. That tells what a job wrote, even with the same
// bytes, and what to remove before the next one, with no git process and whatever the job did to git's own state.
import { appendFileSync, copyFileSync, rmSync, type Stats, statSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { readRecord, writeRecord } from '../supervisor/records';
import { hasCode, ifExists } from '../system/errors';
import { renameWhenFree } from '../system/files';
import { fields, gitOn, type WorkTree } from './git';
import { launchGit } from './launcher';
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

/** By path, since several objects may stand for one pool. */
const preparedAhead = new Map<string, { commit: string; manifest: Promise<Manifest | undefined> }>();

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
    const early = preparedAhead.get(path);
    preparedAhead.delete(path);
    const manifest = await early?.manifest;
    // The job that ran meanwhile could reach it.
    const isReady = manifest && early?.commit === commit && (await isUntouched(path, manifest));
    if (!isReady) await this.reset(name, commit);
    return path;
  }

  /** Does the work of a likely `prepare` in the background. A failure is left for that one to meet. */
  prepareAhead(name: string, commit: string): void {
    const path = this.pathOf(name);
    const manifest = Promise.resolve(preparedAhead.get(path)?.manifest).then(() => this.reset(name, commit));
    preparedAhead.set(path, { commit, manifest: manifest.catch(() => undefined) });
  }

  isAhead(name: string, commit: string): boolean {
    return preparedAhead.get(this.pathOf(name))?.commit === commit;
  }

  /** Waits for what is being prepared ahead, and forgets it. */
  async settle(): Promise<void> {
    for (const [path, early] of preparedAhead) {
      if (dirname(path) !== this.directory) continue;
      await early.manifest;
      if (preparedAhead.get(path) === early) preparedAhead.delete(path);
    }
  }

  private async reset(name: string, commit: string): Promise<Manifest> {
    const path = this.pathOf(name);
    await requireLinks(this.repo, this.links);
    const previous = this.readManifest(name);
    // Without its manifest a checkout is made anew, which is the way back from a kill at any step below.
    rmSync(this.manifestOf(name), { force: true });
    // So is any damage that stops a reuse; a fault that is not the checkout's comes up again there.
    const reused = previous && (await this.reuse(path, commit, previous).catch(() => undefined));
    const submodules = reused ?? (await this.create(path, commit));
    const links = await placeLinks(this.repo, path, this.links);
    const entries = await walk(path);
    const stamps = [...entries].map(([file, stats]): [string, Stamp] => [file, stampOf(stats)]);
    const manifest = { stamps, links, submodules, harvested: [] };
    this.writeManifest(name, manifest);
    await outlast(entries, this.manifestOf(name));
    return manifest;
  }

  /** Moves what the job created or changed to `destination`. A repeat finishes the move and gives the same list. */
  async harvest(name: string, destination: string): Promise<string[]> {
    const path = this.pathOf(name);
    const manifest = this.readManifest(name);
    if (!manifest) return [];
    const stamps = new Map(manifest.stamps);
    const written = [...((await ifExists(walk(path))) ?? [])]
      .filter(([file, stats]) => (stats.isFile() || stats.isSymbolicLink()) && !/^\.git(\/|$)/.test(file))
      .filter(([file, stats]) => stamps.get(file)?.[0] !== stampOf(stats)[0])
      .map(([file]) => file);
    const harvested = [...new Set([...manifest.harvested, ...written])].sort();
    if (written.length > 0) this.writeManifest(name, { ...manifest, harvested });
    for (const parent of new Set(written.map(dirname))) await mkdir(join(destination, parent), { recursive: true });
    for (const file of written) await move(join(path, file), join(destination, file));
    return harvested;
  }

  /** The tracked files that the job removed, or left with other content. */
  async altered(name: string): Promise<string[]> {
    const path = this.pathOf(name);
    const [manifest, tree] = [this.readManifest(name), await findWorktree(this.repo, path)];
    if (!manifest || !tree) return ['.git'];
    const now = await walk(path);
    const touched = new Set(manifest.stamps.flatMap(([file, stamp]) => (matches(stamp, now.get(file)) ? [] : file)));
    if (touched.size === 0) return [];
    const differing = await gitOn({ ...tree, index: ownIndex(tree) }, ['ls-files', '-z', '--modified']);
    return fields(differing).filter((file) => touched.has(file));
  }

  async removeAll(): Promise<void> {
    await this.settle();
    await discardDirectory(this.repo, this.directory);
  }

  private async create(path: string, commit: string): Promise<string[]> {
    const tree = await addWorktree(this.repo, path, commit);
    copyFileSync(tree.index, ownIndex(tree));
    return fillSubmodules(this.repo, tree, commit);
  }

  private async reuse(path: string, commit: string, manifest: Manifest): Promise<string[] | undefined> {
    const tree = await findWorktree(this.repo, path);
    if (!tree) return undefined;
    await sweep(path, manifest);
    await launchGit({ ...tree, index: ownIndex(tree) }, ['checkout', '--quiet', '--force', '--detach', commit, '--']);
    // Overwriting a file would make ext4 flush it.
    for (const file of [tree.index, `${tree.index}.lock`]) rmSync(file, { force: true });
    copyFileSync(ownIndex(tree), tree.index);
    const submodules = await fillSubmodules(this.repo, tree, commit);
    // Git leaves the files of a submodule that is gone.
    return manifest.submodules.every((submodule) => submodules.includes(submodule)) ? submodules : undefined;
  }

  private manifestOf(name: string): string {
    return join(this.directory, `.${name}.json`);
  }

  /** A power cut can tear it, like the files that it lists: neither is synced. It then reads as absent. */
  private readManifest(name: string): Manifest | undefined {
    return readRecord(this.manifestOf(name));
  }

  private writeManifest(name: string, manifest: Manifest): void {
    writeRecord(this.manifestOf(name), manifest);
  }
}

/** The index that checkouts go by. A job gets a copy, and may stage or flag in it what it likes. */
function ownIndex(tree: WorkTree): string {
  return `${tree.index}.reprise`;
}

function stampOf(stats: Stats): Stamp {
  return stats.isDirectory() ? ['directory', stats.mode] : [`${stats.size} ${stats.mtimeMs}`, stats.ctimeMs];
}

function matches(stamp: Stamp | undefined, stats: Stats | undefined): boolean {
  const now = stats && stampOf(stats);
  return stamp !== undefined && stamp[0] === now?.[0] && stamp[1] === now[1];
}

async function isUntouched(path: string, { stamps }: Manifest): Promise<boolean> {
  const now = await walk(path, giveUp).catch(() => undefined);
  return now?.size === stamps.length && stamps.every(([file, stamp]) => matches(stamp, now.get(file)));
}

function giveUp(file: string): never {
  throw new Error(`${file} cannot be removed by its name.`);
}

/** Removes the links, and all that is not as the manifest says. Git then writes what is missing. */
async function sweep(path: string, manifest: Manifest): Promise<void> {
  const stamps = new Map(manifest.stamps);
  for (const link of manifest.links) stamps.delete(link);
  for (const [file, stats] of await walk(path, giveUp)) {
    if (file !== '.git' && !matches(stamps.get(file), stats))
      await rm(join(path, file), { recursive: true, force: true });
  }
}

/** Waits until the file system's clock has passed every file's time, so that any write by the job changes a stamp. */
async function outlast(entries: Map<string, Stats>, probe: string): Promise<void> {
  const newest = [...entries.values()].reduce((latest, stats) => Math.max(latest, stats.ctimeMs), 0);
  const startMs = performance.now();
  for (
    let waited = 0;
    waited < 2 * LONGEST_TICK_MS && statSync(probe).ctimeMs <= newest;
    waited = performance.now() - startMs
  ) {
    await setTimeout(waited / 4);
    appendFileSync(probe, ' ');
  }
}

async function move(from: string, to: string): Promise<void> {
  try {
    await renameWhenFree(from, to);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    await cp(from, to, { verbatimSymlinks: true });
    await rm(from);
  }
}
