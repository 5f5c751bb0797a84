import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { hasCode, messageOf, UsageError } from '../system/errors';
import { addAdoptCommand } from './commands/adopt';
import { addDoctorCommand } from './commands/doctor';
import { addDumpCommand } from './commands/dump';
import { addInitCommand } from './commands/init';
import { addIntentCommands } from './commands/intents';
import { addJobCommands } from './commands/jobs';
import { addMcpCommand } from './commands/mcp';
import { addProveCommands } from './commands/prove';
import { addReportCommands } from './commands/report';
import { addRunCommands } from './commands/run';
import { addServeCommand } from './commands/serve';
import { addWorktreeCommands } from './commands/worktrees';
import { chooseColour, inert, say } from './output';

const program = new Command('reprise')
  .description(description)
  .version(version)
  .option('--config <file>', 'the config (default: the nearest reprise.json)')
  .option('--workspace <dir>', 'the run (default: the newest)')
  .option('--json', 'print the result as JSON')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

for (const add of [
  addInitCommand,
  addDoctorCommand,
  addRunCommands,
  addAdoptCommand,
  addReportCommands,
  addProveCommands,
  addDumpCommand,
  addServeCommand,
  addMcpCommand,
  addIntentCommands,
  addJobCommands,
  addWorktreeCommands,
])
  add(program);

chooseColour();
// A reader such as `head` may leave early; that must not end a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    say(inert(messageOf(error)));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
});
