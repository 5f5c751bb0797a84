import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { coalesce } from '../../webview/coalesce';
import { runState } from '../../webview/wording/run';
import { view } from '../views/view';
import type { Faults } from './faults';
import { lineage, type Node, treeItem } from './lineage';
import type { Session } from './session';

/** The Candidates view. */
export class CandidateTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView('reprise.candidates', { treeDataProvider: this });
  private readonly subscriptions: vscode.Disposable;
  private roots: Node[] = [];

  constructor(
    private readonly session: Session,
    faults: Faults,
  ) {
    const refresh = coalesce(() => this.refresh().catch(faults.report));
    this.subscriptions = vscode.Disposable.from(
      session.onDidChange(refresh),
      this.view.onDidChangeVisibility(refresh),
      this.view,
      this.changes,
    );
  }

  getChildren(node?: Node): Node[] {
    return node?.children ?? this.roots;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return treeItem(node);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    if (!this.view.visible) return;
    const { run } = this.session;
    const tree = run && (await view(run.source, 'tree')).data;
    const state = run?.overview ? runState(run.overview, run.attended).text : '';
    const hasGains = tree?.candidates.some(({ gain }) => gain);
    this.view.message = hasGains ? vscode.l10n.t('{0}. Gains are against the parent.', state) : state || undefined;
    const roots = tree ? [lineage(tree, run.moving)] : [];
    // A redraw closes the hover that a person may be reading.
    if (isDeepStrictEqual(roots, this.roots)) return;
    this.roots = roots;
    this.changes.fire();
  }
}
