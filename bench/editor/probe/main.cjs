// Shares the extension host with Reprise, and writes down each time that its timer is held up.
const { appendFileSync } = require('node:fs');
const { join } = require('node:path');
const vscode = require('vscode');

exports.activate = () => {
  const file = join(vscode.workspace.workspaceFolders[0].uri.fsPath, '.git', 'blocks');
  let last = Date.now();
  setInterval(() => {
    const now = Date.now();
    if (now - last > 5) appendFileSync(file, `${now} ${now - last}\n`);
    last = Date.now();
  }, 2);
};
