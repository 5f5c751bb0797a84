import { draft } from '../../core/facts';
import type { Candidate, State } from '../../core/state';
import { checkChange } from '../../gate/checks';
import { writeArtifact } from '../../store/artifacts';
import type { Completion, Context } from '../context';

const busyCheckouts = new Set<string>();

async function inCheckout<T>({ checkouts }: Context, commit: string, use: (path: string) => Promise<T>): Promise<T> {
  let slot = 0;
  while (busyCheckouts.has(checkouts.pathOf(`gate-${slot}`))) slot++;
  const name = `gate-${slot}`;
  busyCheckouts.add(checkouts.pathOf(name));
  try {
    return await use(await checkouts.prepare(name, commit));
  } finally {
    busyCheckouts.delete(checkouts.pathOf(name));
  }
}

export async function checkCandidate(context: Context, state: State, candidate: Candidate): Promise<Completion> {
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
    withCheckout: (use) => inCheckout(context, commit, use),
    redact: context.redact,
  });
  const artifact = await writeArtifact(context.workspace, `diff/${id}/a${attempt}.patch`, context.redact(diff));
  const checked = draft(id, 'gate_checked', { attempt, commit, files, diff: artifact, checks });
  return { facts: () => (candidate.phase === 'VERIFY' && candidate.attempt === attempt ? [checked] : []) };
}
