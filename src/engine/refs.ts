import type { Ref } from '../core/facts';
import type { Intent } from '../core/intent';
import { keepCommits } from '../git/keep';
import { resolveRevisions } from '../git/repository';

/** Each intent's git ref as it stands now, kept alive in case its branch is moved or deleted. */
export async function resolveRefs(repo: string, runId: string, intents: Intent[]): Promise<Map<Intent, Ref>> {
  const named = intents.flatMap((intent) =>
    intent.kind === 'proposal' && intent.ref ? { intent, name: intent.ref } : [],
  );
  if (named.length === 0) return new Map();
  const revisions = await resolveRevisions(
    repo,
    named.map(({ name }) => name),
  );
  const refs = new Map<Intent, Ref>();
  named.forEach(({ intent, name }, i) => {
    const revision = revisions[i];
    if (revision) refs.set(intent, { ...revision, name });
  });
  const kept = [...refs.values()].map(({ commit }) => [`refs/reprise/${runId}/_proposed/${commit}`, commit]);
  await keepCommits(repo, Object.fromEntries(kept));
  return refs;
}
