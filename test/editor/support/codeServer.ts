// A real workbench: code-server on loopback, shown in Chromium, with a profile of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { scratch, writeFiles } from '../../support/repository';

/** The conda environment that holds code-server. */
export const CODE_SERVER = process.env.REPRISE_CODE_SERVER;

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export interface CodeServer {
  url: string;
  page: Page;
  /** Where extensions keep their own files. */
  globalStorage: string;
  stop(): Promise<void>;
}

export async function startCodeServer({ vsix = '', askForTrust = false } = {}): Promise<CodeServer> {
  if (!CODE_SERVER) throw new Error('Set REPRISE_CODE_SERVER to the directory that code-server is installed in.');
  const home = scratch();
  const data = join(home, 'data');
  writeFiles(data, { 'User/settings.json': JSON.stringify(SETTINGS) });

  // Its launcher would take `node` from PATH, and no extension activates on Node 20.
  const node = join(CODE_SERVER, 'bin', 'node');
  const command = [
    join(CODE_SERVER, 'share', 'code-server', 'out', 'node', 'entry.js'),
    ...['--config', join(home, 'config.yaml'), '--user-data-dir', data, '--extensions-dir', join(home, 'extensions')],
  ];
  // VSCODE_CLI keeps it from asking a login shell for PATH.
  const env = { HOME: home, PATH: pathWithOnly(['git', 'ps', 'sh']), EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' };
  if (vsix) execFileSync(node, [...command, '--install-extension', vsix], { env });

  const flags = [
    '--auth',
    'none',
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  if (!askForTrust) flags.push('--disable-workspace-trust');
  const browser = await chromium.launch({
    executablePath: onPath('chromium'),
    args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const server = spawn(node, [...command, ...flags], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(server, 'exit');
  const kill = () =>
    server.exitCode === null && server.signalCode === null && process.kill(-Number(server.pid), 'SIGKILL');
  process.prependListener('exit', kill);

  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    server.stdout.on('data', (chunk) => {
      output += chunk;
      const announced = /listening on (http:\S+)\s/.exec(output)?.[1];
      if (announced) resolve(announced);
    });
    exited.then(() => reject(new Error(`code-server ended before it listened:\n${output}`)));
  });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(90_000);
  return {
    url,
    page,
    globalStorage: join(data, 'User', 'globalStorage'),
    async stop() {
      await browser.close();
      kill();
      await exited;
    },
  };
}

function onPath(program: string): string {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, program))
    .find(existsSync);
  if (!found) throw new Error(`The editor tests need ${program} on PATH.`);
  return found;
}

function pathWithOnly(programs: string[]): string {
  const directory = scratch();
  for (const program of programs) symlinkSync(onPath(program), join(directory, program));
  return directory;
}
