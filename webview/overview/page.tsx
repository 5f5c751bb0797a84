import './style.css';
import * as l10n from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Overview } from '../../src/views/contract';
import { useHost, useView } from '../host';
import { Await, Section } from '../parts';
import { caveats } from '../wording/run';
import { Candidates } from './candidates';
import { Figures } from './figures';
import { Alerts, Verdict } from './verdict';

export function OverviewPage(): VNode {
  const attended = useHost().state.run?.attended ?? false;
  const overviewView = useView({ view: 'overview' });
  const treeView = useView({ view: 'tree' });
  return (
    <Await view={overviewView}>
      {(overview) => (
        <>
          <Verdict overview={overview} attended={attended} />
          <Alerts overview={overview} attended={attended} />
          <Figures overview={overview} />
          <Await view={treeView}>
            {(tree) => <Candidates tree={tree} moving={attended && overview.conclusion.status === 'running'} />}
          </Await>
          {overview.conclusion.status === 'finished' && <Caveats overview={overview} />}
        </>
      )}
    </Await>
  );
}

function Caveats({ overview }: { overview: Overview }): VNode | null {
  const lines = caveats(overview.conclusion);
  if (lines.length === 0) return null;
  return (
    <Section title={l10n.t('How sure this is')}>
      <ul class="caveats">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Section>
  );
}
