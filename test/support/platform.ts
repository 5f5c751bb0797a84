// For tests of what Windows lacks: a POSIX shell, process groups, and signals that another process can catch.
const isWindows = process.platform === 'win32';

export const describeOnPosix = (title, suite) => (isWindows ? describe.skip : describe)(title, suite);
export const itOnPosix = (title, test) => (isWindows ? it.skip : it)(title, test);

/** Runs `act` down the product's branches for Windows, on any system. */
export async function asOnWindows(act) {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  try {
    return await act();
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
}
