import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for a machine under load. */
export const PATIENCE_MS = 90_000;

/** Repeats an assertion until it holds, and fails with its last complaint. */
export async function until<T>(assertion: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
