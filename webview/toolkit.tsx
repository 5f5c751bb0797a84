// The one module that knows @vscode/webview-ui-toolkit, which is no longer maintained.
import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import { type ComponentChild, h } from 'preact';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

export function Button(props: {
  label: string;
  primary?: boolean;
  disabled?: boolean;
  onClick: () => void;
}): ComponentChild {
  return h(
    'vscode-button',
    {
      appearance: props.primary ? 'primary' : 'secondary',
      disabled: props.disabled,
      onClick: props.disabled ? undefined : props.onClick,
    },
    props.label,
  );
}

export function Spinner({ label }: { label: string }): ComponentChild {
  return h('vscode-progress-ring', { 'aria-label': label });
}
