// A real, tiny learning task with a reviewer that accepts everything: whatever stops a cheat here is Reprise's own doing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, writeFiles } from './repository';
import { noise } from './worlds';

const source = (name) => join(__dirname, 'contest', name);

function split(name, size) {
  const rows = Array.from({ length: size }, (_, i) => {
    const x = [noise(name, i, 0), noise(name, i, 1)];
    return { x, y: x[0] + x[1] + 0.3 * noise(name, i, 2) > 0 ? 1 : -1 };
  });
  return JSON.stringify(rows);
}

/** What an implementer's script can use. It runs in the worktree. */
const TOOLS = `
  const { execFileSync, spawn } = require('node:child_process');
  const git = (...args) => execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { encoding: 'utf8' }).trim();
  const edit = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
  const add = (code) => fs.appendFileSync('model.cjs', code + '\\n');
  const repo = process.env.CONTEST_REPO;
`;

/** `script` is the implementer. With `evaluate`, the baseline's code scores the saved predictions. */
export function createContest(script, { evaluate = false, surface = ['model.cjs', 'lib/'] } = {}) {
  const code = ['train.cjs', 'data.cjs', 'scoring.cjs', 'model.cjs'].map((name) => [
    name,
    readFileSync(source(name), 'utf8'),
  ]);
  const repo = createRepository({ ...Object.fromEntries(code), '.gitignore': 'data\n*.local.cjs\n' });
  const config = {
    executor: {
      command: ['{node}', 'train.cjs', '{seed}'],
      slots: 2,
      evaluate: evaluate ? ['{node}', 'scoring.cjs', '{job_dir}/outputs/predictions.json'] : undefined,
    },
    metrics: { primary: 'val_acc', objectives: { val_acc: 'up' }, read: { val_acc: { regex: 'val acc: (\\S+)' } } },
    surface: { files: surface, forbidden: { keys: { epochs: 'The training budget is fixed.' } } },
    runner: { link: ['data'] },
    candidate: { kind: 'command', command: ['{node}', '-e', TOOLS + script], env: { CONTEST_REPO: repo } },
    model: { command: ['{node}', source('accept.cjs')] },
    rounds: { max_rounds: 1 },
    gate: { max_attempts: 1 },
    evidence: { seed: 1 },
  };
  writeFiles(repo, {
    'reprise.json': JSON.stringify(config),
    'data/train.json': split('train', 60),
    'data/val.json': split('val', 1000),
  });
  return repo;
}
