import { createInterface } from 'node:readline/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { Direction } from '../../config/sections/values';
import { type SetUpRequest, setUp } from '../../operations/setUp';
import { noRun } from '../../operations/workspace';
import type { Dialog, Finding, Question } from '../../setup/dialog';
import { stoppedBySignals } from '../../system/signals';
import { envelope } from '../../views/view';
import { optionsOf } from '../options';
import { inert, oneLine, print, say, styled } from '../output';
import { table } from '../text/table';
import { findingText, questionText } from './initText';

/** Undefined once the person presses Ctrl-C or Ctrl-D. */
async function choose(question: Question): Promise<string | undefined> {
  const { options } = question;
  const rows = options.map(({ value, detail }, at) => [
    `  ${at + 1}`,
    oneLine(value),
    styled('dim', oneLine(detail ?? '')),
  ]);
  say(`\n${styled('bold', inert(questionText(question)))}\n${table(rows)}`);
  const suggestion = question.id === 'direction' ? '' : '1';
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.setPrompt(suggestion ? `Number or name [${suggestion}]: ` : 'Number or name: ');
  terminal.prompt();
  try {
    for await (const line of terminal) {
      const answer = line.trim().toLowerCase() || suggestion;
      const chosen = options.find(({ value }, at) => answer === `${at + 1}` || answer === value.toLowerCase());
      if (chosen) return chosen.value;
      terminal.prompt();
    }
    return undefined;
  } finally {
    terminal.close();
    say('');
  }
}

function direction(text: string): 'up' | 'down' {
  const { data } = Direction.safeParse(text);
  if (!data) throw new InvalidArgumentError('It must be up or down.');
  return data;
}

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('run a training command once, and write reprise.json for it')
    .usage('[options] -- <command...>')
    .argument('[command...]', 'what trains and scores, such as: python train.py')
    .option('--metric <name>', 'the metric that decides')
    .option('--direction <up|down>', 'which way is better', direction)
    .option('--surface <glob>', 'what a candidate may change; may be repeated', (glob, all: string[] = []) => [
      ...all,
      glob,
    ])
    .option('--log <file>', "read an earlier run's log or result file, and run nothing")
    .option('-y, --yes', 'ask nothing, and take each suggestion')
    .option('--force', 'replace an existing config')
    .action(async (argv: string[], _, command: Command) => {
      const options = optionsOf<Omit<SetUpRequest, 'argv'>>(command);
      const stopping = stoppedBySignals(undefined, ['SIGINT', 'SIGTERM', 'SIGHUP']);
      const findings: Finding[] = [];
      const dialog: Dialog = {
        choose,
        show(finding) {
          findings.push(finding);
          say(inert(findingText(finding)));
        },
        output: (text) => process.stderr.write(styled('dim', text)),
      };
      const yes = options.yes || !process.stdin.isTTY || !process.stderr.isTTY;
      const result = await setUp({ ...options, argv, yes, signal: stopping.signal }, dialog);
      const next = result.agent ? '"reprise run" starts the search' : '"reprise compare <branch>" tests a branch';
      print(
        options.json,
        envelope(noRun(options), 'init', { ...result, findings }),
        () => `Wrote ${result.file}. Commit it. Then ${next}.`,
      );
    });
}
