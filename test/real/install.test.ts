// Installs the package outside the checkout, in each way that a person can, and uses it from there.
import assert from 'node:assert/strict';
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { createBug, XDG_CACHE_HOME } from '../support/proofs';
import { gitIn, scratch, writeFiles } from '../support/repository';

const root = resolve(__dirname, '..', '..');

// `npm run` passes on its settings and this checkout's programs, which a person's shell would not have.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)));
env.XDG_CACHE_HOME = XDG_CACHE_HOME;
env.PATH = env.PATH.split(delimiter)
  .filter((directory) => !directory.includes('node_modules'))
  .join(delimiter);

function shell(command, cwd) {
  return execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: 8 * 60_000 });
}

/** A repository of the working tree as it is now, with nothing installed or built. */
function freshClone() {
  const clone = scratch();
  const files = gitIn(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((file) => file && existsSync(join(root, file))))
    cpSync(join(root, file), join(clone, file));
  gitIn(clone, 'init', '--quiet');
  gitIn(clone, 'add', '--all');
  gitIn(clone, 'commit', '--quiet', '--message', 'Reprise');
  return clone;
}

function installGlobally(source) {
  const prefix = scratch();
  shell(`npm install --global --prefer-offline --prefix "${prefix}" ${source}`, scratch());
  return join(prefix, process.platform === 'win32' ? '' : 'bin', 'reprise');
}

function assertDemoConfirms(reprise, directory = scratch()) {
  const { data } = JSON.parse(shell(`"${reprise}" demo . --json`, directory));
  assert.deepEqual([data.reproduction.verdict, data.verdict], ['reproduced', 'confirmed']);
}

describe('the installed package', function () {
  this.timeout(15 * 60_000);
  let clone: string;
  let url: string;

  before(() => {
    clone = freshClone();
    url = `git+${pathToFileURL(clone)}`;
  });

  describe('from the tarball of `npm pack`', () => {
    const demo = scratch();
    let reprise: string;
    const ask = (args, cwd = demo) => JSON.parse(shell(`"${reprise}" --json ${args}`, cwd)).data;

    before(() => {
      const [{ filename }] = JSON.parse(shell('npm pack --json', clone));
      reprise = installGlobally(`"${join(clone, filename)}"`);
    });

    it('runs the demo', () => assertDemoConfirms(reprise, demo));

    it('writes a report, which replays', () => {
      assert.equal(ask(`replay "${ask('report').directory}"`).result, 'holds');
    });

    it('serves the dashboard, also in Chinese', async () => {
      const server = spawn(reprise, ['serve'], { cwd: demo, env });
      try {
        const [url] = /http:\S+/.exec(await once(server.stderr, 'data'));
        for (const path of ['dashboard.js', 'dashboard.css', 'codicon.ttf', 'translations.json']) {
          const response = await fetch(new URL(path, url), { headers: { 'accept-language': 'zh-CN' } });
          assert.ok(response.ok && (await response.text()).length > 1000, path);
        }
      } finally {
        server.kill();
      }
    });

    it("answers an agent's tool", async () => {
      const client = new Client({ name: 'test-client', version: '1' });
      await client.connect(new StdioClientTransport({ command: reprise, args: ['mcp'], cwd: demo, env }));
      const reply = await client.callTool({ name: 'reprise_status', arguments: {} }).finally(() => client.close());
      assert.match(reply.content[0].text, /"confirmed"/);
    });

    for (const [runner, command] of Object.entries({ unittest: 'python3 -m unittest', 'node:test': 'node --test' })) {
      it(`proves a fix by the results of ${runner}`, () => {
        const { repo, testFile } = createBug(runner);
        assert.equal(ask(`prove --fix fix --test-file ${testFile} -- ${command}`, repo).verdict, 'proved');
      });
    }
  });

  it('runs the demo from a git URL, as a dependency', () => {
    const project = scratch();
    writeFiles(project, { 'package.json': '{}' });
    shell(`npm install --prefer-offline "${url}"`, project);
    assertDemoConfirms(join(project, 'node_modules', '.bin', 'reprise'));
  });

  it('runs the demo from a git URL, globally', () => {
    assertDemoConfirms(installGlobally(`--install-links "${url}"`));
  });
});
