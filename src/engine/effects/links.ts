import { draft, WORKSPACE } from '../../core/facts';
import { clip } from '../../core/format';
import { pause } from '../../core/rules/rule';
import type { State } from '../../core/state';
import { linksFromHere } from '../../executors/cluster/packages';
import { changedLinks, fingerprintLinks } from '../../git/links';
import { readArtifact, writeArtifact } from '../../store/artifacts';
import type { Completion, Context } from '../context';

const MOST_NAMED = 10;

export async function checkLinks({ workspace, repo }: Context, state: State): Promise<Completion> {
  const known = state.links.fingerprint;
  if (!known) {
    const content = JSON.stringify(await fingerprintLinks(repo, linksFromHere(state.settings)));
    const fingerprint = await writeArtifact(workspace, 'links.json', content);
    return { facts: () => [draft(WORKSPACE, 'links_checked', { fingerprint, changed: [] })] };
  }

  const all = await changedLinks(repo, JSON.parse(await readArtifact(workspace, known)));
  const changed = all.slice(0, MOST_NAMED).map((path) => clip(path, 500));
  const checked = draft(WORKSPACE, 'links_checked', { fingerprint: known, changed });
  const message =
    `Linked data changed after the baseline was frozen: ${changed.join(', ')}` +
    `${all.length > changed.length ? ` and ${all.length - changed.length} more` : ''}. ` +
    'The trials since the last good check are void. Restore the data, or start a new run.';
  return { facts: () => (all.length > 0 ? [checked, pause('links_changed', message)] : [checked]) };
}
