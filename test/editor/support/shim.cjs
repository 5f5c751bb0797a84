#!/usr/bin/env node
// Stands where @vscode/test-electron expects the desktop editor, and runs the same tests in code-server.
require('tsx/cjs');
const { parseArgs } = require('node:util');
const { startCodeServer } = require('./codeServer.ts');

async function main() {
  const { values, positionals } = parseArgs({ strict: false });
  const { url, page, stop } = await startCodeServer();
  try {
    // The workbench reports through these two hooks, which are not public: code-server is pinned for them.
    let exit;
    const exited = new Promise((resolve) => {
      exit = resolve;
    });
    await page.exposeFunction('codeAutomationLog', (_level, parts) => console.log(...parts));
    await page.exposeFunction('codeAutomationExit', exit);
    page.on('close', () => exit(1));
    const payload = JSON.stringify(
      ['extensionDevelopmentPath', 'extensionTestsPath'].map((name) => [
        name,
        `vscode-remote://${new URL(url).host}${values[name]}`,
      ]),
    );
    await page.goto(`${url}?${new URLSearchParams({ folder: positionals[0], payload })}`);
    setTimeout(() => {
      console.error('The extension host did not report back.');
      exit(1);
    }, 9 * 60_000).unref();
    process.exitCode = await exited;
  } finally {
    await stop();
  }
}

main();
