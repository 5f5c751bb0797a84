// Runs the command until it works in a trial's checkout, learning from each failure what it lacks there.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Absent, absenceText, looksLikeOutput, mentionedPaths, namedInLog } from '../doctor/absent';
import { isCode, isPython, programIndex, programOf } from '../doctor/command';
import type { Sources } from '../doctor/sources';
import { isAtOrUnder } from '../gate/surface';
import { fingerprintLinks } from '../git/links';
import { UsageError } from '../system/errors';
import type { Dialog } from './dialog';
import { ownPython } from './environment';
import type { JobPlan, Rehearsals, Rehearsed } from './rehearsal';

const MOST_RUNS = 8;
const MOST_LINKS = 20;
const WRITES =
  /["'][wax]b?\+?["']|\.?\b(save\w*|dump|write\w*|to_csv|FileHandler)\(|non-existent directory|Parent directory/;

export interface Stage {
  repo: string;
  rehearsals: Rehearsals;
  absent: Absent[];
  sources: Sources;
  /** The arguments that set-up added for the seed. */
  addedSeed: string[];
  dialog: Dialog;
  signal?: AbortSignal;
}

export async function firstRun(first: JobPlan, stage: Stage): Promise<Rehearsed & { job: JobPlan }> {
  const { repo, rehearsals, dialog, signal } = stage;
  for (let [job, runs] = [first, 1]; ; runs++) {
    const { command, link } = job;
    const before = await stampsOf(repo, link);
    const rehearsed = await rehearsals.run(job, {
      signal,
      started: (log, isReused) => dialog.show(isReused ? { id: 'reusing', log } : { id: 'running', command, link }),
      output: (text) => dialog.output(text),
    });
    const { status, message, log_tail } = rehearsed.result;
    if (status === 'succeeded') {
      const written = [...(await stampsOf(repo, link))].filter(([path, stamp]) => before.get(path) !== stamp);
      const paths = written.map(([path]) => path);
      if (paths.length === 0) return { ...rehearsed, job };
      const narrowed = await linksAround(repo, link, paths);
      const shared = narrowed.length > link.length + MOST_LINKS || runs === MOST_RUNS;
      dialog.show({ id: 'wrote_to_link', paths: paths.slice(0, MOST_LINKS), shared });
      if (shared) return { ...rehearsed, job };
      job = { ...job, link: narrowed };
      continue;
    }
    const unlinked = stage.absent.filter(({ path }) => !link.some((linked) => isAtOrUnder(linked, path)));
    const mended = runs < MOST_RUNS && mend(job, log_tail, unlinked, stage);
    if (!mended) {
      const hint = absenceText(namedInLog(unlinked, log_tail, job.cwd));
      const where = `It ran in a clean checkout of HEAD, and its log is ${rehearsed.log}.`;
      throw new UsageError([message, log_tail.split('\n').at(-1), hint, where].filter(Boolean).join('\n'));
    }
    job = mended;
  }
}

/** The next thing to try after a failure, if its log points at one. */
function mend(job: JobPlan, log: string, unlinked: Absent[], { repo, sources, addedSeed }: Stage): JobPlan | undefined {
  const { command } = job;
  const [flag] = addedSeed;
  const isRefused = /unrecognized|no such option|unknown (option|argument|flag)|could not (override|consume)/i.test(
    log,
  );
  if (flag && isRefused && command.at(-addedSeed.length) === flag) {
    return { ...job, command: command.slice(0, -addedSeed.length) };
  }

  const named = namedInLog(unlinked, log, job.cwd);
  const failsToWrite = WRITES.test(log.split('\n').slice(-12).join('\n'));
  const inputs = named.flatMap(({ path, named: exact, isIgnored }) => {
    if (failsToWrite || (!isIgnored && (isCode(path) || log.includes('No module named')))) return [];
    // Of a folder for outputs, trials get only the file that they read, such as a checkpoint to start from.
    if (!looksLikeOutput(path)) return path;
    return exact !== path && existsSync(join(repo, exact)) ? exact : [];
  });
  if (named.length > 0) return inputs.length > 0 ? { ...job, link: [...job.link, ...inputs] } : undefined;

  if (log.includes('No module named')) {
    const python = ownPython(repo);
    const isOther = python && isPython(programOf(command)) && programOf(command) !== python;
    return isOther ? { ...job, command: command.with(programIndex(command), python) } : undefined;
  }
  // An empty list of files fails later, without naming their folder.
  const mentioned = failsToWrite ? [] : mentionedPaths(unlinked, command, sources);
  return mentioned.length > 0 ? { ...job, link: [...job.link, ...mentioned] } : undefined;
}

async function stampsOf(repo: string, links: string[]): Promise<Map<string, string>> {
  const { files } = await fingerprintLinks(repo, links, 0);
  return new Map(files.map(([path, size, times]) => [path, `${size} ${times}`]));
}

/** Links to all that these hold, except the written files, which each trial must have to itself. */
async function linksAround(repo: string, links: string[], written: string[]): Promise<string[]> {
  const kept = links.map(async (link) => {
    if (written.includes(link)) return [];
    if (!written.some((path) => isAtOrUnder(path, link))) return [link];
    const inside = (await readdir(join(repo, link))).map((name) => `${link}/${name}`);
    return linksAround(repo, inside, written);
  });
  return (await Promise.all(kept)).flat();
}
