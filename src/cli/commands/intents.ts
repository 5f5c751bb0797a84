import { Command, Option } from 'commander';
import * as z from 'zod';
import { Intent } from '../../core/intent';
import { awaitIntent, listIntents, placeIntent } from '../../operations/intents';
import { currentWorkspace } from '../../operations/workspace';
import { openReader } from '../../store/reader';
import { envelope } from '../../views/view';
import { openRun, optionsOf, positiveNumber } from '../options';
import { inert, oneLine, print } from '../output';
import { table } from '../text/table';

const PURPOSES: Record<Intent['kind'], string> = {
  proposal: 'add a hypothesis of your own, or a git ref that holds one',
  approval: 'approve or refuse a held intent',
  grant: 'raise a limit of the budget',
  anchor: 'choose the commit that new candidates branch from',
  pause: 'start nothing new',
  resume: 'lift a pause',
  finish: 'stop exploring, and confirm the leader',
  cancel: 'reject a candidate that has not ended',
  experience: 'record a lesson for later rounds and runs',
};

/** A flag for one field of an intent, typed as its schema says. */
function optionFor(field: string, { type, enum: choices }: z.core.JSONSchema.JSONSchema): Option {
  const flag = `--${field.replaceAll('_', '-')}`;
  if (type === 'boolean')
    return new Option(`${flag} [true|false]`).argParser((text) => ({ true: true, false: false })[text] ?? text);
  if (type === 'number' || type === 'integer') return new Option(`${flag} <number>`).argParser(positiveNumber);
  const option = new Option(`${flag} <text>`);
  return choices ? option.choices(choices.map(String)) : option;
}

function placeCommand(schema: (typeof Intent.options)[number]): Command {
  const kind = schema.shape.kind.value;
  const { kind: _kind, placed_at_ms: _time, ...properties } = z.toJSONSchema(schema).properties ?? {};
  const flags = Object.entries(properties).map(([field, shape]) => ({
    field,
    option: optionFor(field, shape as z.core.JSONSchema.JSONSchema),
  }));
  const command = new Command(kind).description(PURPOSES[kind]);
  for (const { option } of flags) command.addOption(option);

  return command.action(async () => {
    const options = optionsOf<Record<string, unknown>>(command);
    const given = flags
      .map(({ field, option }) => [field, options[option.attributeName()]])
      .filter(([, value]) => value !== undefined);
    const source = await openReader(await currentWorkspace(options));
    const intent = await placeIntent(source.workspace, { kind, ...Object.fromEntries(given) });
    const { status, reason } = (await awaitIntent(source, intent.intent_id)) ?? { status: 'pending', reason: null };
    const waits = source.state
      ? '"reprise run" applies it.'
      : `No run has started in ${source.workspace}: it waits for one.`;
    const note = status === 'pending' ? waits : inert(reason ?? '');
    print(options.json, envelope(source, 'intent', { ...intent, status, reason }), () =>
      `${intent.intent_id}: ${status}. ${note}`.trim(),
    );
  });
}

export function addIntentCommands(program: Command): void {
  const intents = program.command('intents').description('steer a run');
  const place = intents.command('place').description('ask the run for something');
  for (const schema of Intent.options) place.addCommand(placeCommand(schema).copyInheritedSettings(place));

  intents
    .command('list')
    .description('list the intents, and what became of each')
    .action(async (_, command: Command) => {
      const options = optionsOf(command);
      const source = await openRun(options);
      const rows = await listIntents(source);
      const cells = rows.map(({ intent_id, kind, status, reason }) =>
        [intent_id, kind, status, reason ?? ''].map(oneLine),
      );
      print(
        options.json,
        envelope(source, 'intents', { intents: rows }),
        () => table(cells) || 'No intent has been placed.',
      );
    });
}
