import * as z from 'zod';
import type { Screen } from '../../core/screen/settings';
import { Command, Direction, remarks, Text } from './values';

const Written = z
  .strictObject({
    command: Command.describe('The proxy, such as ["python", "train.py", "--epochs", "2"].'),
    metric: Text.optional().describe('The score that it reports. Default: the primary metric.'),
    direction: Direction.optional().describe('Which way "metric" is better.'),
    ...remarks,
  })
  .refine(({ metric, direction }) => (metric === undefined) === (direction === undefined), {
    error: 'give "metric" and "direction" together, or neither to use the primary metric',
  });

export const ScreenInput = z
  .union([Command, Written])
  .describe('A cheap proxy command that can drop candidates before a full trial.');

export function resolveScreen(input: z.output<typeof ScreenInput>): Screen {
  if (Array.isArray(input)) return { command: input, score: null };
  const { command, metric, direction } = input;
  return { command, score: metric && direction ? { metric, direction } : null };
}
