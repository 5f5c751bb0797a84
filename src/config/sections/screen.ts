import type * as z from 'zod';
import type { Screen } from '../../core/screen/settings';
import { Command } from './values';

export const ScreenInput = Command;

export function resolveScreen(command: z.output<typeof ScreenInput>): Screen {
  return { command, score: null };
}
