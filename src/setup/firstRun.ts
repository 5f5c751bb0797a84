// Runs the command until it works in a trial's checkout, learning from each failure what it lacks there.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { formatBytes, someOf } from '../core/format';
import {
  type Absent,
  absenceText,
  isInDataFolder,
  looksLikeOutput,
  mentionedPaths,
  namedInLog,
  WRITES,
} from '../doctor/absent';
import { isCode, isPython, programIndex, programOf } from '../doctor/command';
import { outsideNotes } from '../doctor/outside';
import type { Sources } from '../doctor/sources';
import { isAtOrUnder } from '../gate/surface';
import { UsageError } from '../system/errors';
import { MOST_COPIED_BYTES } from './copies';
import type { Dialog, Finding } from './dialog';
import { ownPython } from './environment';
import type { JobPlan, Rehearsals, Rehearsed } from './rehearsal';

const MOST_RUNS = 12;
const MOST_LINKS = 200;
const MOST_NAMED = 8;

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

/** The job runs on copies, and the links that it ends with hold nothing that it wrote. */
export async function firstRun(first: JobPlan, stage: Stage): Promise<Rehearsed & { job: JobPlan }> {
  const { repo, rehearsals, dialog, signal } = stage;
  /** What it wrote among its links in a run that succeeded. */
  let own: string[] = [];
  for (let [job, runs] = [first, 1]; ; runs++) {
    const { command, link } = job;
    const rehearsed = await rehearsals.run(job, {
      signal,
      started: (log, isReused) => dialog.show(isReused ? { id: 'reusing', log } : { id: 'running', command, link }),
      output: (text) => dialog.output(text),
      copied: (stillLinked) => stillLinked.length > 0 && dialog.show(tooLargeToCopy(stillLinked)),
    });
    const { written, throughLinks, result } = rehearsed;
    if (throughLinks.length > 0) {
      dialog.show({ id: 'wrote_to_link', paths: throughLinks.slice(0, MOST_NAMED) });
    }
    if (result.status === 'succeeded') {
      if (written.length === 0) return { ...rehearsed, job };
      own = own.concat(written);
      job = { ...job, link: await linksAround(repo, link, written) };
      if (job.link.length > MOST_LINKS || runs >= MOST_RUNS) {
        throw new UsageError(
          `The job writes ${someOf(own, MOST_NAMED)} among its data, where all trials would share it with you. ` +
            'Have it write to another folder.',
        );
      }
      dialog.show({
        id: 'problem',
        message: `The job writes ${someOf(written, MOST_NAMED)}. It ran on copies.`,
        remedy: 'What it writes is not linked, so each trial will write its own.',
      });
      continue;
    }
    const { message, log_tail } = result;
    const taken = [...link, ...own];
    // A file that the job made for itself is not one that it lacks.
    const isMade = ({ path, isFolder }: Absent) => !isFolder && existsSync(join(rehearsed.directory, 'outputs', path));
    const unlinked = stage.absent.filter(
      (entry) => !taken.some((path) => isAtOrUnder(path, entry.path)) && !isMade(entry),
    );
    const mended = runs < MOST_RUNS && mend(job, log_tail, unlinked, stage);
    if (!mended) {
      const hints = [
        absenceText(namedInLog(unlinked, log_tail, job.cwd)),
        ...outsideNotes(repo, job.cwd, log_tail),
        own.length > 0 &&
          `It writes ${someOf(own, MOST_NAMED)}, and fails without yours. A link would let every trial overwrite that: ` +
            'have the job write to a new path, in a folder that it creates.',
      ];
      const where = `It ran in a clean checkout of HEAD, and its log is ${rehearsed.log}.`;
      throw new UsageError([message, log_tail.split('\n').at(-1), ...hints, where].filter(Boolean).join('\n'));
    }
    job = mended;
  }
}

function tooLargeToCopy(paths: string[]): Finding {
  return {
    id: 'problem',
    message: `Only ${formatBytes(MOST_COPIED_BYTES)} is copied for this run, so the job gets your own ${someOf(paths, MOST_NAMED)}.`,
    remedy: 'If it writes to any of these, stop it now.',
  };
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
  const mentioned = mentionedPaths(unlinked, command, sources);
  // Where git tracks a part of a data folder, its other files stand for the folder.
  const dataFiles = mentioned.filter(({ path, isFolder }) => !isFolder && isInDataFolder(path)).map(({ path }) => path);
  const withLinks = (paths: string[]) =>
    paths.length > 0 ? { ...job, link: [...new Set([...job.link, ...paths])] } : undefined;
  if (named.length > 0) return withLinks(inputs.some(isInDataFolder) ? [...inputs, ...dataFiles] : inputs);

  if (log.includes('No module named')) {
    const python = ownPython(repo);
    const isOther = python && isPython(programOf(command)) && programOf(command) !== python;
    return isOther ? { ...job, command: command.with(programIndex(command), python) } : undefined;
  }
  // An empty list of files fails later, without naming their folder.
  const folders = mentioned.filter(({ isFolder }) => isFolder).map(({ path }) => path);
  return failsToWrite ? undefined : withLinks([...folders, ...dataFiles]);
}

/** Links to all that these hold, except the written files, which each trial must have to itself. */
async function linksAround(repo: string, links: string[], written: string[]): Promise<string[]> {
  // A job that wrote epoch3.pt may write epoch5.pt in the next trial.
  const shapeOf = (path: string) => path.replace(/\d+(?=[^/]*$)/g, '0');
  const own = new Set(written.map(shapeOf));
  const holding = new Set(
    written.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const around = async (link: string): Promise<string[]> => {
    if (own.has(shapeOf(link))) return [];
    if (!holding.has(link)) return [link];
    const names = (await readdir(join(repo, link))).filter((name) => name !== '__pycache__' && name !== '.git');
    return (await Promise.all(names.map((name) => around(`${link}/${name}`)))).flat();
  };
  return (await Promise.all(links.map(around))).flat();
}
