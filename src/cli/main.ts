import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { hasCode, messageOf, UsageError } from '../system/errors';
import { chooseColour, inert, say } from './output';

const program = new Command('reprise')
  .description(description)
  .version(version)
  .option('--config <file>', 'the config (default: the nearest reprise.json)')
  .option('--workspace <dir>', 'the run (default: the newest)')
  .option('--json', 'print the result as JSON')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

// In the order of the help. Loading them all takes longer than most commands do.
const GROUPS: Record<string, () => Promise<(program: Command) => void>> = {
  init: async () => (await import('./commands/init')).addInitCommand,
  doctor: async () => (await import('./commands/doctor')).addDoctorCommand,
  run: async () => (await import('./commands/run')).addRunCommands,
  adopt: async () => (await import('./commands/adopt')).addAdoptCommand,
  report: async () => (await import('./commands/report')).addReportCommands,
  prove: async () => (await import('./commands/prove')).addProveCommands,
  dump: async () => (await import('./commands/dump')).addDumpCommand,
  serve: async () => (await import('./commands/serve')).addServeCommand,
  mcp: async () => (await import('./commands/mcp')).addMcpCommand,
  intents: async () => (await import('./commands/intents')).addIntentCommands,
  jobs: async () => (await import('./commands/jobs')).addJobCommands,
  worktrees: async () => (await import('./commands/worktrees')).addWorktreeCommands,
};

async function main(): Promise<void> {
  const [asked] = program.parseOptions(process.argv.slice(2)).operands;
  for (const [name, load] of Object.entries(GROUPS)) {
    if (name === asked || !Object.hasOwn(GROUPS, asked ?? '')) (await load())(program);
  }
  await program.parseAsync();
}

chooseColour();
// A reader such as `head` may leave early; that must not end a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    say(inert(messageOf(error)));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
});
