// Small pieces that every page uses.
import * as l10n from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import type { Action } from './contract';
import { type Loaded, useHost } from './host';
import { Button, Spinner } from './toolkit';
import type { Mark } from './wording/mark';

export function Icon({ icon, tone }: Pick<Mark, 'icon' | 'tone'>): VNode {
  const [name, modifier] = icon.split('~');
  return <span class={`codicon codicon-${name} ${modifier ?? ''} tone-${tone}`} aria-hidden="true" />;
}

export function Marked({ mark, note }: { mark: Mark; note?: string | null }): VNode {
  return (
    <span class="marked">
      <Icon {...mark} />
      <span>
        {mark.text}
        {note && <span class="muted"> {note}</span>}
      </span>
    </span>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

const CALLOUT_ICONS = { muted: 'info', warning: 'warning', bad: 'error' };

export function Callout(props: {
  tone: keyof typeof CALLOUT_ICONS;
  text: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class={`callout callout-${props.tone}`} role={props.tone === 'bad' ? 'alert' : 'note'}>
      <Icon icon={CALLOUT_ICONS[props.tone]} tone={props.tone} />
      <p>{props.text}</p>
      {props.children}
    </div>
  );
}

/** Shown only while the host offers the action. */
export function ActionButton({ action, primary }: { action: Action; primary?: boolean }): VNode | null {
  const { source, state } = useHost();
  if (!state.actions.includes(action)) return null;
  const labels = {
    runDemo: l10n.t('Run Demo'),
    startRun: l10n.t('Start Run'),
    pause: l10n.t('Pause'),
    resume: l10n.t('Resume'),
  };
  return <Button label={labels[action]} primary={primary} onClick={() => source.act(action)} />;
}

/** A view once it has arrived. If a later fetch fails, the error stands above what was last known. */
export function Await<Data>({ view, children }: { view: Loaded<Data>; children: (data: Data) => VNode }): VNode {
  return (
    <>
      {view.error && <Callout tone="bad" text={l10n.t('Could not read the run: {0}', view.error)} />}
      {view.data ? children(view.data) : !view.error && <Spinner label={l10n.t('Loading')} />}
    </>
  );
}
