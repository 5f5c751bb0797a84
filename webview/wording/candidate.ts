// A candidate in words, for the tree and the dashboard alike.
import * as l10n from '@vscode/l10n';
import type { Tree, TreeRow } from '../../src/views/contract';
import { busy, type Mark } from './mark';

export const BASELINE_ID = '_baseline';

export function subjectName(id: string): string {
  return id === BASELINE_ID ? l10n.t('Baseline') : id;
}

export function trialCount(trials: number): string {
  return trials === 1 ? l10n.t('1 trial') : l10n.t('{0} trials', trials);
}

export function baselineState({ baseline }: Tree, moving: boolean): Mark {
  return baseline.frozen ? { text: l10n.t('Frozen'), icon: 'lock', tone: 'muted' } : busy(l10n.t('Measuring'), moving);
}

/** What sets a candidate apart in the run, if anything does. */
export function candidateRole({ candidate_id: id, phase }: TreeRow, tree: Tree): Mark | undefined {
  if (phase === 'REJECTED') return undefined;
  if (id === tree.winner_id) return { text: l10n.t('Winner'), icon: 'star-full', tone: 'winner' };
  if (id === tree.finalist_id) return { text: l10n.t('Finalist'), icon: 'star-empty', tone: 'active' };
  if (id === tree.anchor_id) return { text: l10n.t('Anchor'), icon: 'pinned', tone: 'active' };
  return undefined;
}

/** Where a candidate is, or why it ended. */
export function candidateState(row: TreeRow, moving: boolean): Mark {
  if (row.phase === 'REJECTED') {
    return { text: l10n.t('Rejected: {0}', rejection(row.reject_reason ?? '')), icon: 'circle-slash', tone: 'bad' };
  }
  if (row.no_effect) return { text: l10n.t('No effect'), icon: 'dash', tone: 'muted' };
  if (row.verdict === 'improved') return { text: l10n.t('Improved'), icon: 'arrow-up', tone: 'good' };
  if (row.verdict === 'regressed') return { text: l10n.t('Regressed'), icon: 'arrow-down', tone: 'bad' };
  if (row.verdict === 'inconclusive') return { text: l10n.t('Inconclusive'), icon: 'dash', tone: 'muted' };
  if (row.parent_id === null) return busy(l10n.t('Waits for round {0}', row.round), false);
  if (row.phase === 'LAND') return busy(l10n.t('Being written'), moving);
  if (row.phase === 'VERIFY') return busy(l10n.t('At the gate'), moving);
  return busy(l10n.t('Racing'), moving);
}

function rejection(reason: string): string {
  const reasons: Record<string, string> = {
    allowed_surface: l10n.t('outside the surface'),
    canceled: l10n.t('canceled'),
    conflict: l10n.t('records disagree'),
    duplicate: l10n.t('already measured'),
    forbidden_keys: l10n.t('sets a forbidden key'),
    land: l10n.t('the implementer failed'),
    missing: l10n.t('a record is missing'),
    review: l10n.t('by the review'),
    syntax: l10n.t('a syntax error'),
    unstable: l10n.t('fails on some seeds'),
    verify: l10n.t('the review gave no answer'),
  };
  return reasons[reason] ?? reason.replaceAll('_', ' ');
}
