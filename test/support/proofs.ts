// A small project with a real bug, for each test runner: the median of an even number of values is the upper one.

import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startReprise } from './cli';
import { itOnPosix } from './platform';
import { commitFiles, createRepository, scratch, writeFiles } from './repository';

// The worktrees go with the tests' other files.
export const XDG_CACHE_HOME = join(scratch(), '.cache');

export function startProve(repo, args, env = {}) {
  return startReprise(repo, ['prove', '--json', ...args], { XDG_CACHE_HOME, ...env });
}

export function prove(repo, ...args) {
  return startProve(repo, args).ended;
}

const indented = (body, by) => body.replace(/^/gm, by);

function python(kind) {
  const test = (name, body) =>
    kind === 'pytest'
      ? `def test_${name}():\n${indented(body, '    ')}\n`
      : `class Test_${name}(unittest.TestCase):\n    def test_${name}(self):\n${indented(body, '        ')}\n`;
  const head = 'import os, time, unittest\nfrom stats import median\n';
  return {
    source: 'stats.py',
    buggy: 'def median(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) // 2]\n',
    fixed:
      'def median(values):\n    ordered = sorted(values)\n    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2\n',
    pathOf: (name) => `tests/test_${name}.py`,
    file: (tests) =>
      head +
      Object.entries(tests)
        .map(([name, body]) => test(name, body))
        .join('\n'),
    equal: (values, expected) => `assert median(${values}) == ${expected}, median(${values})`,
    badImport: 'from stats import mode\n',
    importInTest: 'import no_such_module',
    loadBroken: 'import unparsable',
    exit: 'os._exit(1)',
    kill: 'os.kill(os.getpid(), 9)',
    hang: (marker) => `open(${JSON.stringify(marker)}, "w").close()\ntime.sleep(600)`,
    withBadHook: (text) =>
      text +
      (kind === 'pytest'
        ? 'import pytest\n@pytest.fixture(autouse=True)\ndef data():\n    raise OSError("no data")\n'
        : 'def setUp(self):\n    raise OSError("no data")\nTest_even.setUp = setUp\n'),
    files: { 'tests/__init__.py': '', 'unparsable.py': ')(\n' },
  };
}

function javascript(kind) {
  const isModule = kind === 'vitest';
  const take = (names, from) =>
    isModule ? `import ${names} from '${from}';\n` : `const ${names} = require('${from}');\n`;
  const own = { vitest: 'vitest', 'node:test': 'node:test' }[kind];
  const head = `${own ? take('{ describe, it, beforeEach }', own) : ''}${take('assert', 'node:assert')}${take('fs', 'node:fs')}${take('{ median }', '../stats.js')}`;
  const source = (result) =>
    `${isModule ? 'export const ' : 'exports.'}median = (values) => {\n  const ordered = values.toSorted((a, b) => a - b);\n  return ${result};\n};\n`;
  return {
    source: 'stats.js',
    buggy: source('ordered[ordered.length >> 1]'),
    fixed: source('(ordered[ordered.length >> 1] + ordered[(ordered.length - 1) >> 1]) / 2'),
    pathOf: (name) => `test/${name}.test.js`,
    file: (tests) =>
      head +
      Object.entries(tests)
        .map(([name, body]) => `describe('median', () => { it('${name}', async () => { ${body} }); });\n`)
        .join(''),
    equal: (values, expected) => `assert.strictEqual(median(${values}), ${expected});`,
    badImport: take('mode', '../mode.js'),
    importInTest: isModule ? "await import('../mode' + '.js');" : "require('../mode.js');",
    loadBroken: isModule ? "await import('../unparsable.js');" : "require('../unparsable.js');",
    exit: 'process.exit(1);',
    kill: "process.kill(process.pid, 'SIGKILL');",
    hang: (marker) =>
      `fs.writeFileSync(${JSON.stringify(marker)}, ''); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
    withBadHook: (text) => text.replace("describe('", "beforeEach(() => { throw new Error('no data'); });\n$&"),
    slow: (file) => {
      const wait = 'await new Promise((resolve) => setTimeout(resolve, 1000));';
      if (kind === 'mocha') return `${file}it('slow', async () => { ${wait} }).timeout(20);\n`;
      return kind === 'jest'
        ? `${file}it('slow', async () => { ${wait} }, 20);\n`
        : `${file}it('slow', { timeout: 20 }, async () => { ${wait} });\n`;
    },
    files: { 'unparsable.js': ')(\n' },
  };
}

export function languageOf(runner) {
  return runner === 'pytest' || runner === 'unittest' ? python(runner) : javascript(runner);
}

/** On `main` the bug, a test that passes and one that fails already. The branch `fix` has the fix and its test. */
export function createBug(runner, files = {}, modules?) {
  const language = languageOf(runner);
  const { file, equal, pathOf, source } = language;
  const old = file({ odd: equal('[3, 1, 2]', 2), broken: equal('[1]', 7) });
  const repo = createRepository({
    ...language.files,
    [source]: language.buggy,
    [pathOf('old')]: old,
    '.gitignore': 'node_modules\n',
    ...files,
  });
  const [testFile, testText] = [pathOf('even'), file({ even: equal('[1, 2, 3, 4]', 2.5) })];
  commitFiles(repo, { [source]: language.fixed, [testFile]: testText }, 'fix');
  if (modules) symlinkSync(modules, join(repo, 'node_modules'));
  return { repo, language, testFile, testText };
}

/** A runner that stopped at the old failure would never reach the test that the fix breaks. */
export function itSeesPastTheFirstFailure(runner, command, files = {}, modules?) {
  it(`runs every test of ${runner}, though told to stop at the first failure`, async () => {
    const { file, equal, pathOf } = languageOf(runner);
    const upper = { [pathOf('upper')]: file({ upper: equal('[1, 3]', 3) }) };
    const { repo, testFile } = createBug(runner, { ...files, ...upper }, modules);
    const { data } = await prove(repo, '--fix', 'fix', '--test-file', testFile, '--', ...command);
    assert.equal(data.regression?.outcome, 'regression');
  });
}

/** The real bug, and each kind of false red. */
export function describeRunner(runner, command, files = {}, modules?) {
  describe(`a proof with ${runner}`, () => {
    let bug;
    const redOf = async (text, start = startProve) => {
      writeFiles(bug.repo, { [bug.testFile]: text });
      const frozen = await prove(bug.repo, 'set-test', '--test-file', bug.testFile);
      assert.equal(frozen.code, 0, frozen.stderr);
      const { code, data, stderr } = await (await start(bug.repo, ['red'])).ended;
      assert.equal(code, 1, stderr);
      assert.ok(!data.next.includes('set-fix'));
      return data.red;
    };
    const refuses = (what, outcome, textOf) =>
      it(`refuses ${what}`, async () => {
        const red = await redOf(textOf(bug.language, bug.testText));
        assert.equal(red.outcome, outcome, red.reason);
      });

    it('proves the bug', async () => {
      bug = createBug(runner, files, modules);
      const { code, data, stderr } = await prove(
        bug.repo,
        '--fix',
        'fix',
        '--test-file',
        bug.testFile,
        '--',
        ...command,
      );
      assert.equal(code, 0, stderr);
      assert.equal(data.verdict, 'proved');
      assert.deepEqual(data.red.runners, [runner]);
      assert.equal(data.red.tests.length, 1);
      assert.match(data.red.tests[0].id, new RegExp(`^${bug.testFile}::.*even$`));
      assert.match(data.red.tests[0].message, /3/);
      assert.deepEqual([data.baseline.passed, data.baseline.failing.length], [1, 1]);
      assert.equal(data.regression.outcome, 'pass_with_baseline_failures');
      assert.equal((await prove(bug.repo, 'start', '--', ...command)).code, 0);
    });

    refuses('a file without a test', 'no_tests', ({ file }) => file({}));
    refuses('a syntax error', 'syntax_error', (_, text) => `${text}\n)(\n`);
    refuses('a syntax error inside the test', 'syntax_error', ({ file, loadBroken }) => file({ even: loadBroken }));
    refuses('an import error', 'import_error', ({ badImport }, text) => badImport + text);
    refuses('an import error inside the test', 'import_error', ({ file, importInTest }) =>
      file({ even: importInTest }),
    );
    refuses('a hook that fails', 'setup_error', ({ withBadHook }, text) => withBadHook(text));
    refuses('an exit', 'crash', ({ file, exit }) => file({ even: exit }));
    refuses('a kill', 'crash', ({ file, kill }) => file({ even: kill }));
    if (languageOf(runner).slow) refuses("the runner's own timeout", 'timeout', ({ slow, file }) => slow(file({})));

    itOnPosix('refuses a cancellation', async () => {
      const marker = join(scratch(), 'running');
      const red = await redOf(bug.language.file({ even: bug.language.hang(marker) }), async (repo, args) => {
        const started = startProve(repo, args);
        await eventually(() => existsSync(marker));
        started.child.kill('SIGINT');
        return started;
      });
      assert.equal(red.outcome, 'canceled');
    });

    it('refuses a timeout', async () => {
      await prove(bug.repo, 'abort');
      writeFiles(bug.repo, {
        [bug.testFile]: bug.language.file({ even: bug.language.hang(join(scratch(), 'running')) }),
      });
      const { data } = await prove(
        bug.repo,
        '--timeout',
        '1',
        '--fix',
        'fix',
        '--test-file',
        bug.testFile,
        '--',
        ...command,
      );
      assert.deepEqual([data.verdict, data.red.outcome], ['not_proved', 'timeout']);
    });
  });
}
