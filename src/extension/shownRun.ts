// The run that the tree and the dashboard show, and what a person can do with it.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { coalesce } from '../../webview/coalesce';
import type { Action } from '../../webview/contract';
import type { RunSource } from '../store/history';
import type { Overview } from '../views/contract';
import { view } from '../views/view';
import type { Feed } from './feed';

// Facts come in bursts; the first shows at once, and the rest of a burst together.
const REDRAW_GAP_MS = 100;

export class ShownRun implements vscode.Disposable {
  /** Null before the first fact. */
  overview: Overview | null = null;
  attended = false;
  private cursor = -1;
  private unwatch: (() => void) | undefined;

  constructor(
    readonly cwd: string,
    readonly name: string,
    private readonly feed: Feed,
  ) {}

  get source(): RunSource {
    return this.feed.source;
  }

  /** Whether new work is being started. */
  get moving(): boolean {
    return this.attended && this.overview?.conclusion.status === 'running';
  }

  get actions(): Action[] {
    if (this.overview?.conclusion.status === 'finished') return ['startRun'];
    return this.moving ? ['pause'] : ['resume'];
  }

  /** Reads the run again, and says whether anything has changed. */
  async update(): Promise<boolean> {
    const attended = await this.feed.isAttended();
    if (attended === this.attended && this.source.cursor === this.cursor) return false;
    const { data, cursor } = await view(this.source, 'overview');
    this.overview = data;
    this.attended = attended;
    this.cursor = cursor;
    return true;
  }

  follow(onChange: () => void, onError: () => void): void {
    const redraw = coalesce(async () => {
      if (!(await this.update())) return;
      onChange();
      await sleep(REDRAW_GAP_MS);
    });
    const check = (): void => void redraw().catch(onError);
    this.unwatch = this.feed.watch(check, onError);
    check();
  }

  dispose(): void {
    this.unwatch?.();
  }
}
