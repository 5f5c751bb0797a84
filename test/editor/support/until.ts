import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats an assertion until it holds, and fails with its last complaint. */
export async function until<T>(assertion: () => T | Promise<T>, timeoutMs = 60_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
