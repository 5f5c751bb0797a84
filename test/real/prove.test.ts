// Proofs with the runners that .ci/runners.sh installs. unittest is in test/cli/proveRunners.test.ts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { installed } from '../../src/installation';
import { createBug, describeRunner, itSeesPastTheFirstFailure, languageOf, prove, startProve } from '../support/proofs';
import { commitFiles, createRepository, writeFiles } from '../support/repository';

const runners = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'reprise', 'runners');
const [modules, bin] = [join(runners, 'node_modules'), join(runners, 'python', 'bin')];
const manifest = (fields) => ({ 'package.json': JSON.stringify({ name: 'stats', ...fields }) });

// Each has a reporter of the user's own.
describeRunner('pytest', [join(bin, 'python'), '-m', 'pytest', '-q'], {
  'pytest.ini': '[pytest]\naddopts = --junitxml=junit.xml --strict-config -W error\n',
});
describeRunner('node:test', ['node', '--test', '--test-reporter=dot']);
describeRunner(
  'jest',
  ['npm', 'test'],
  manifest({ scripts: { test: 'jest --reporters summary --runInBand' } }),
  modules,
);
describeRunner('vitest', ['npx', 'vitest', '--watch', '--reporter', 'dot'], manifest({ type: 'module' }), modules);
describeRunner(
  'mocha',
  ['npm', 'test'],
  manifest({ scripts: { test: 'mocha -R dot' }, mocha: { reporter: 'tap' } }),
  installed('node_modules'),
);

describe('a proof with a runner that bails', () => {
  itSeesPastTheFirstFailure('pytest', [join(bin, 'python'), '-m', 'pytest'], {
    'pytest.ini': '[pytest]\naddopts = -x\n',
  });
  itSeesPastTheFirstFailure('jest', ['npx', 'jest', '-i', '--bail', '1'], manifest({ jest: { bail: 1 } }), modules);
  itSeesPastTheFirstFailure('vitest', ['npx', 'vitest', '--bail', '1'], manifest({ type: 'module' }), modules);
  itSeesPastTheFirstFailure(
    'mocha',
    ['npx', 'mocha', '-b'],
    manifest({ mocha: { bail: true } }),
    installed('node_modules'),
  );
});

describe('a proof in a Python project', () => {
  it('takes a fix to a module that has doctests', async () => {
    const { buggy, fixed } = languageOf('pytest');
    const doctest = '"""\n>>> median([1]) == 1\nTrue\n"""\n';
    const { repo, testFile, testText } = createBug('pytest', { 'stats.py': doctest + buggy });
    commitFiles(repo, { 'stats.py': doctest + fixed, [testFile]: testText }, 'documented');
    const command = [join(bin, 'python'), '-m', 'pytest', '--doctest-modules', '--ignore=unparsable.py'];
    const { data } = await prove(repo, '--fix', 'documented', '--test-file', testFile, '--', ...command);
    assert.deepEqual([data.refusal, data.verdict, data.baseline.passed], [null, 'proved', 2]);
  });

  it('takes no false red from a pytest that a script hides', async () => {
    const script = `PYTHONPATH=. ${join(bin, 'python')} -m pytest -q tests/test_even.py\n`;
    const { repo, testFile, testText, language } = createBug('pytest', { 'run.sh': script });
    await prove(repo, 'start', '--', 'sh', 'run.sh');
    const outcomes = [];
    for (const text of [`${testText}median.mode\n`, language.withBadHook(testText), language.file({}), testText]) {
      writeFiles(repo, { [testFile]: text });
      await prove(repo, 'set-test', '--test-file', testFile);
      outcomes.push((await prove(repo, 'red')).data.red.outcome);
    }
    assert.deepEqual(outcomes, ['crash', 'setup_error', 'no_tests', 'red']);
  });

  it('follows the workers of pytest-xdist, and a command that names the new file', async () => {
    const { repo, testFile } = createBug('pytest');
    const command = [join(bin, 'python'), '-m', 'pytest', '-n', '2', testFile, 'tests/test_old.py'];
    const { data } = await prove(repo, '--fix', 'fix', '--test-file', testFile, '--', ...command);
    assert.deepEqual(
      data.red.tests.map(({ id }) => id),
      [`${testFile}::test_even`],
    );
    assert.equal(data.regression.outcome, 'pass_with_baseline_failures');
  });

  it("imports the worktree's code under uv and an editable install, and leaves the environment as it is", async () => {
    const { buggy, fixed, file, equal } = languageOf('pytest');
    const repo = createRepository({
      'pyproject.toml': '[project]\nname = "stats"\nversion = "1"\n[build-system]\nrequires = ["setuptools"]\n',
      'src/stats/__init__.py': buggy,
      '.gitignore': '.venv\n*.egg-info\n',
    });
    commitFiles(
      repo,
      { 'src/stats/__init__.py': fixed, 'tests/test_even.py': file({ even: equal('[1, 2]', 1.5) }) },
      'fix',
    );
    execFileSync(join(bin, 'python'), ['-m', 'venv', '--system-site-packages', '--without-pip', '.venv'], {
      cwd: repo,
    });
    const install = ['-m', 'pip', 'install', '--quiet', '--no-index', '--no-build-isolation', '--editable', '.'];
    execFileSync(join(repo, '.venv/bin/python'), install, { cwd: repo });
    const site = join(repo, '.venv/lib/python3.13/site-packages');
    const pointers = () =>
      readdirSync(site)
        .filter((name) => name.endsWith('.pth'))
        .map((name) => readFileSync(join(site, name), 'utf8'));
    assert.deepEqual(pointers(), [`${repo}/src\n`]);

    const args = ['--fix', 'fix', '--test-file', 'tests', '--', join(bin, 'uv'), 'run', 'python', '-m', 'pytest'];
    const { data, stderr } = await startProve(repo, args, { UV_OFFLINE: '1' }).ended;
    assert.equal(data.verdict, 'proved', stderr);
    assert.deepEqual(pointers(), [`${repo}/src\n`]);
  });

  it("refuses a fix that changes pytest's settings, and takes one that changes others in the same file", async () => {
    const settings = '[tool.pytest.ini_options]\npythonpath = "."\n';
    const { repo, testFile, language } = createBug('pytest', { 'pyproject.toml': settings });
    const withSettings = (branch, text) => {
      commitFiles(repo, { 'stats.py': language.fixed, 'pyproject.toml': text }, branch);
      return prove(repo, 'set-fix', '--fix', branch);
    };
    await prove(repo, 'start', '--', join(bin, 'pytest'));
    await prove(repo, 'set-test', '--from', 'fix', '--test-file', testFile);
    assert.equal((await prove(repo, 'red')).code, 0);
    assert.match((await withSettings('a', `${settings}addopts = "-k odd"\n`)).data.refusal, /pyproject.toml/);
    assert.equal((await withSettings('b', `${settings}[tool.other]\nx = 1\n`)).code, 0);
  });
});
