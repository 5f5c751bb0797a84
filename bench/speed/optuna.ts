// Optuna with its SQLite storage, on studies of finished trials with one parameter each.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../test/support/repository';
import { timed } from './measure';

const OPEN = `
import sys, time, optuna
optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(study_name="bench", storage="sqlite:///" + sys.argv[1], load_if_exists=True,
                            sampler=optuna.samplers.RandomSampler())
`;
const LIST = `${OPEN}
print([(trial.number, trial.value, trial.params) for trial in study.trials])
`;
const recording = (statement: string) => `${OPEN}
study.trials
count, start = int(sys.argv[2]), time.process_time()
${statement}
print((time.process_time() - start) * 1000 / count)
`;
/** A trial from its start to its result, as a search records it; and one that is handed in finished. */
const RECORD = {
  optimize: recording('study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=count)'),
  add_trial: recording(`
shape = {"x": optuna.distributions.FloatDistribution(0, 1)}
for i in range(count):
    study.add_trial(optuna.trial.create_trial(params={"x": i / count}, distributions=shape, value=i))`),
};
type Way = keyof typeof RECORD;

const prefix = () =>
  execFileSync('bash', [join(__dirname, '..', '..', '.ci', 'conda.sh'), 'optuna', 'optuna', '4.8.0', 'python=3.12'], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  }).trim();
const python = () => join(prefix(), 'bin', 'python');
const record = (way: Way, file: string, trials: number) =>
  Number(execFileSync(python(), ['-c', RECORD[way], file, `${trials}`]));

/** A copy. The study itself is kept beside Optuna, since the largest takes minutes to make. */
function studyOf(trials: number): string {
  const [kept, copy] = [join(prefix(), `study-${trials}.db`), join(scratch(), 'study.db')];
  if (!existsSync(kept)) {
    rmSync(`${kept}.tmp`, { force: true });
    record('add_trial', `${kept}.tmp`, trials);
    renameSync(`${kept}.tmp`, kept);
  }
  copyFileSync(kept, copy);
  return copy;
}

export function optunaListing(trials: number): () => number {
  const [program, study] = [python(), studyOf(trials)];
  return () => timed(program, ['-c', LIST, study]);
}

/** To add one more to a study of this size. */
export function optunaCpuMsPerTrial(way: Way, trials: number, added: number): number {
  return record(way, studyOf(trials), added);
}
