import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import type { AgentConfig } from '../config';
import type { Place } from '../json/place';
import { type Draft, readShape } from '../json/shape';
import { forwardSlashes, resolveWritten } from '../paths';
import { Command, Count, Environment, kindAmong, Milliseconds, Text, word } from './values';

export const DEFAULT_IMPLEMENTER_SLOTS = 4;

const agent = {
  kind: word('command').optional().describe('How it is reached.'),
  env: Environment.describe('Environment variables to set for it.'),
  model: Text.optional().describe('The name of a model, for the kinds that take one. "command" does not.'),
};

export const ImplementerInput = z
  .strictObject({
    ...agent,
    command: Command.describe('The program that edits a worktree, given the prompt on stdin.'),
    timeout_ms: Milliseconds.default(1_800_000).describe('The longest that one edit may take. 0 is no limit.'),
    slots: Count.default(DEFAULT_IMPLEMENTER_SLOTS).describe('How many candidates are implemented at once.'),
  })
  .describe('The implementer, which turns a hypothesis into edits.');
export type ImplementerInput = z.output<typeof ImplementerInput>;

export const ModelInput = z
  .strictObject({
    ...agent,
    command: Command.optional().describe('The program that answers a question given on stdin.'),
    timeout_ms: Milliseconds.default(600_000).describe('The longest that one answer may take. 0 is no limit.'),
  })
  .describe('The model, which plans, reviews, analyses and reflects.');
export type ModelInput = z.output<typeof ModelInput>;

export function readImplementer(place: Place): Draft<ImplementerInput> {
  if (!place.given || refuseKind(place, ['claude', 'codex', 'dsh', 'model'])) return undefined;
  return readShape(ImplementerInput, place);
}

export function readModel(place: Place): Draft<ModelInput> {
  if (!place.given || refuseKind(place, ['claude', 'codex', 'dsh', 'openai', 'editor'])) return undefined;
  const model = readShape(ModelInput, place);
  if ((model?.kind || model?.model) && !place.at('command').given) {
    place.at('command').report('missing', `is required. ${ModelInput.shape.command.description}`);
  }
  return model;
}

export function resolveAgent(input: ModelInput | undefined, launchDir: string): AgentConfig | null {
  if (!input?.command) return null;
  const command = input.command.map((argument, index) =>
    absolutise(argument.split('{launch_dir}').join(launchDir), index === 0, launchDir),
  );
  return { kind: 'command', command, timeout_ms: input.timeout_ms, env: input.env };
}

function refuseKind(place: Place, unavailable: string[]): boolean {
  const kind = kindAmong(place, unavailable);
  if (kind) place.at('kind').report('invalid', `"${kind}" is not available in this version; use "command"`);
  return kind !== undefined;
}

/** An agent starts in another directory, where a relative path would name nothing, or a candidate's copy. */
function absolutise(argument: string, isProgram: boolean, launchDir: string): string {
  const path = forwardSlashes(argument);
  // A program without a slash is looked up on PATH.
  const mayBePath = isProgram ? path.includes('/') : path !== '' && !path.startsWith('-');
  if (!mayBePath || isAbsolute(path)) return argument;
  const absolute = resolveWritten(launchDir, path);
  return existsSync(absolute) ? absolute : argument;
}
