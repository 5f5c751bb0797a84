// What screening saves on ten changes to the MLP, really trained: `compare` with each proxy, and without one.

import { readFacts } from '../../src/store/history';
import { ledgerOf } from '../../src/views/ledger';
import { reprise } from '../../test/support/cli';
import { writeFiles } from '../../test/support/repository';
import { CHANGES, mlpProject, PROXIES } from './project';

const seeds = Number(process.argv[2] ?? 5);

async function explore(repo, proxy, seed) {
  const command = (script) => ['{node}', script, '--seed', '{seed}'];
  const executor = {
    command: command('train.mjs'),
    screen: proxy && { command: command(`${proxy}.mjs`), ...PROXIES[proxy].score },
  };
  const metrics = {
    primary: 'acc',
    objectives: { acc: 'up' },
    read: { acc: { regex: 'validation accuracy: (\\S+)' } },
  };
  writeFiles(repo, { 'reprise.json': JSON.stringify({ executor, metrics, evidence: { seed } }) });
  const { envelope, data, stderr } = await reprise(repo, 'compare', ...Object.keys(CHANGES), '--json');
  if (!data?.verdict) throw new Error(stderr);
  const facts = await readFacts(envelope.workspace);
  const rounds = facts.slice(facts.findIndex(({ event_type }) => event_type === 'round_started'));
  const jobs = ledgerOf(rounds).filter(({ stage }) => stage !== 'confirm');
  return {
    seconds: jobs.reduce((sum, { wall_ms }) => sum + wall_ms, 0) / 1000,
    trials: jobs.filter(({ stage }) => stage === 'race').length,
    winner: data.verdict === 'confirmed' ? data.best.candidate_id : data.verdict,
  };
}

async function main() {
  const repo = await mlpProject();
  const proxies = [undefined, ...Object.keys(PROXIES)];
  const runs = proxies.map(() => []);
  for (let seed = 1; seed <= seeds; seed++) {
    for (const [i, proxy] of proxies.entries()) runs[i].push(await explore(repo, proxy, seed));
  }
  const mean = (list, key) => list.reduce((sum, run) => sum + run[key], 0) / list.length;
  console.table(
    runs.map((list, i) => ({
      proxy: proxies[i] ?? 'none',
      'exploration, s': mean(list, 'seconds').toFixed(1),
      'of none': (mean(list, 'seconds') / mean(runs[0], 'seconds')).toFixed(2),
      'full trials': mean(list, 'trials').toFixed(1),
      winners: list.map(({ winner }) => winner).join(' '),
    })),
  );
}

void main();
