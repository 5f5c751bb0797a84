// The tree view as items: the baseline at the root, and each candidate under its parent.
import * as vscode from 'vscode';
import {
  BASELINE_ID,
  baselineState,
  candidateRole,
  candidateState,
  subjectName,
  trialCount,
} from '../../webview/wording/candidate';
import type { Mark, Tone } from '../../webview/wording/mark';
import type { Tree, TreeRow } from '../views/contract';
import { formatGain, formatValue } from '../views/format';

/** Plain data, so that two lineages can be compared. */
export interface Node {
  id: string;
  description: string;
  /** Shown as text, never as Markdown. */
  details: string[];
  mark: Mark;
  standsOut: boolean;
  children: Node[];
}

const COLOURS: Record<Tone, string> = {
  good: 'charts.green',
  bad: 'charts.red',
  warning: 'editorWarning.foreground',
  active: 'charts.blue',
  winner: 'charts.yellow',
  muted: 'descriptionForeground',
};

export function lineage(tree: Tree, moving: boolean): Node {
  const root = baselineNode(tree, moving);
  const nodes = new Map<string | null, Node>();
  // A parent is proposed before its children. One that waits for its round has none yet, and stays under the baseline.
  for (const row of tree.candidates) {
    const node = candidateNode(row, tree, moving);
    (nodes.get(row.parent_id) ?? root).children.push(node);
    nodes.set(node.id, node);
  }
  return root;
}

export function treeItem({ id, description, details, mark, standsOut, children }: Node): vscode.TreeItem {
  const label = subjectName(id);
  return {
    // The editor remembers a leaf as collapsed, so one that gains children has to come back as a new item.
    id: children.length > 0 ? `${id}/` : id,
    label: { label, highlights: standsOut ? [[0, label.length]] : [] },
    description,
    tooltip: details.join('\n'),
    accessibilityInformation: { label: [label, ...details].join('. ') },
    iconPath: new vscode.ThemeIcon(mark.icon, new vscode.ThemeColor(COLOURS[mark.tone])),
    collapsibleState:
      children.length > 0 ? vscode.TreeItemCollapsibleState.Expanded : vscode.TreeItemCollapsibleState.None,
  };
}

function baselineNode(tree: Tree, moving: boolean): Node {
  const { baseline, primary } = tree;
  const mark = baselineState(tree, moving);
  const summary = baseline.metrics[primary.metric];
  return {
    id: BASELINE_ID,
    description: summary && baseline.frozen ? `${primary.metric} ${formatValue(summary.mean)}` : mark.text,
    details: [mark.text, ...measurements(baseline)],
    mark,
    standsOut: false,
    children: [],
  };
}

function candidateNode(row: TreeRow, tree: Tree, moving: boolean): Node {
  const state = candidateState(row, moving);
  const role = candidateRole(row, tree);
  const gain = row.gain && row.phase !== 'REJECTED' ? formatGain(row.gain) : undefined;
  const parent = subjectName(row.parent_id ?? BASELINE_ID);
  return {
    id: row.candidate_id,
    description: (role ? present(role.text, gain) : present(gain, state.text)).join(' · '),
    details: present(
      row.statement,
      present(role?.text, state.text).join(' · '),
      row.reject_detail,
      gain &&
        vscode.l10n.t(
          'Provisional gain on {0} over {1}, with its 95% interval: {2}',
          tree.primary.metric,
          parent,
          gain,
        ),
      ...measurements(row),
    ),
    mark: role ?? state,
    standsOut: role !== undefined,
    children: [],
  };
}

function measurements({ metrics, trials, commit }: Pick<TreeRow, 'metrics' | 'trials' | 'commit'>): string[] {
  return present(
    ...Object.entries(metrics).map(
      ([metric, { mean, sd }]) => `${metric} ${formatValue(mean)}${sd === null ? '' : ` ± ${formatValue(sd)}`}`,
    ),
    commit && vscode.l10n.t('{0} of commit {1}', trialCount(trials), commit.slice(0, 7)),
  );
}

function present(...texts: (string | null | undefined)[]): string[] {
  return texts.filter((text): text is string => Boolean(text));
}
