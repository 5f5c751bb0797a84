import * as vscode from 'vscode';
import { ConfigError, type Problem } from '../config/problems';
import { messageOf, UsageError } from '../system/errors';

/** Shows what went wrong, with its cause. A config's problems also go to their lines, in the Problems panel. */
export class Faults implements vscode.Disposable {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection('reprise');
  // Saving a file is taken as an attempt to mend it; the next start checks again.
  private readonly saves = vscode.workspace.onDidSaveTextDocument(({ uri }) => this.diagnostics.delete(uri));

  readonly report = (error: unknown): void => {
    if (!(error instanceof UsageError)) console.error(error);
    const message = withoutLinks(messageOf(error));
    if (!(error instanceof ConfigError)) return void vscode.window.showErrorMessage(message);

    this.clear();
    this.diagnostics.set(error.problems.map((problem) => [vscode.Uri.file(problem.file), [diagnostic(problem)]]));
    vscode.window.showErrorMessage(message, vscode.l10n.t('Show Problems')).then((chosen) => {
      if (chosen) vscode.commands.executeCommand('workbench.actions.view.problems');
    });
  };

  clear(): void {
    this.diagnostics.clear();
  }

  dispose(): void {
    this.saves.dispose();
    this.diagnostics.dispose();
  }
}

function diagnostic({ line, key, message }: Problem): vscode.Diagnostic {
  const row = line - 1;
  const result = new vscode.Diagnostic(
    new vscode.Range(row, 0, row, Number.MAX_SAFE_INTEGER),
    key ? `${key}: ${message}` : message,
  );
  result.source = 'Reprise';
  return result;
}

/** A notification turns `[text](command:…)` into a link, and has no way to escape one. */
function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
