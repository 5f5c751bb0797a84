// How a repository has moved on from what a run measured.
import type { Config } from '../../config/config';
import type { State } from '../../core/state';
import { configDigest, configNameOf } from '../../engine/basis';
import { resolveRevisions } from '../../git/repository';

export async function changedInputs(repo: string, config: Config | undefined, state: State): Promise<string[]> {
  const { base_ref } = state.settings.runner;
  // An ablation stands on a commit and on settings of Reprise's own making.
  if (base_ref.startsWith('refs/reprise/')) return [];
  const [now] = await resolveRevisions(repo, [base_ref]);
  const isEdited = config && configNameOf(config) === state.config_file && configDigest(config) !== state.config_sha256;
  return [
    now &&
      now.tree !== state.base.tree &&
      `The code has changed since the run: ${base_ref} is ${now.commit.slice(0, 12)}, and the baseline was ${state.base.commit.slice(0, 12)}.`,
    isEdited && `${state.config_file} has changed since the run.`,
  ].filter((reason) => typeof reason === 'string');
}
