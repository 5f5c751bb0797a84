// What `executor.flags` may say to sbatch.

const RESERVED =
  /^(-[JoeiDaWMH]|--(job-name|output|error|input|chdir|array|wrap|wait|clusters?|requeue|test-only|hold)(=|$))/;

/** Reprise sets it, or could not follow a job that had it. */
export function isReserved(flag: string): boolean {
  return RESERVED.test(flag);
}

export function asksForGpus(flags: string[]): boolean {
  return /(^| )(-G|--gpus|--gres[= ]\S*gpu)/.test(flags.join(' '));
}
