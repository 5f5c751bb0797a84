import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { draft } from '../../core/facts';
import type { Candidate, State } from '../../core/state';
import { checkChange } from '../../gate/checks';
import type { Bench } from '../../gate/commands';
import { removeTree } from '../../git/walk';
import { writeArtifact } from '../../store/artifacts';
import { ifExists } from '../../system/errors';
import type { Completion, Context } from '../context';

const busyCheckouts = new Set<string>();

async function onBench<T>(
  context: Context,
  commit: string,
  signal: AbortSignal,
  use: (bench: Bench) => Promise<T>,
): Promise<T> {
  const { checkouts, supervisor, config } = context;
  let slot = 0;
  while (busyCheckouts.has(checkouts.pathOf(`gate-${slot}`))) slot++;
  const name = `gate-${slot}`;
  busyCheckouts.add(checkouts.pathOf(name));
  try {
    // A command that an earlier engine left running would share the checkout.
    const directory = join(context.workspace, 'checks', name);
    for (const left of (await ifExists(readdir(directory))) ?? []) await supervisor.cancel(join(directory, left));
    const checkout = await checkouts.prepare(name, commit);
    const result = await use({ checkout, directory, supervisor, secretEnv: config.secretEnv, signal });
    await removeTree(directory);
    return result;
  } finally {
    busyCheckouts.delete(checkouts.pathOf(name));
  }
}

export async function checkCandidate(
  context: Context,
  state: State,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<Completion> {
  const { id, attempt, parent, landed } = candidate;
  if (!parent || !landed) return { facts: () => [] };
  const { commit } = landed;
  const { files, diff, checks } = await checkChange({
    repo: context.repo,
    parentCommit: parent.commit,
    commit,
    isRef: candidate.ref !== null,
    settings: state.settings,
    ownPaths: context.config.ownPaths,
    withBench: (use) => onBench(context, commit, signal, use),
    redact: context.redact,
  });
  const artifact = await writeArtifact(context.workspace, `diff/${id}/a${attempt}.patch`, diff);
  const checked = draft(id, 'gate_checked', { attempt, commit, files, diff: artifact, checks });
  return { facts: () => (candidate.phase === 'VERIFY' && candidate.attempt === attempt ? [checked] : []) };
}
