// For tests of what Windows lacks: a POSIX shell, process groups, and signals that another process can catch.
const isWindows = process.platform === 'win32';

export const describeOnPosix = (title, suite) => (isWindows ? describe.skip : describe)(title, suite);
export const itOnPosix = (title, test) => (isWindows ? it.skip : it)(title, test);
