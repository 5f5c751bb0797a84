import { statfs } from 'node:fs/promises';
import { BASELINE, draft, type Payload } from '../../core/facts';
import { clip, formatBytes } from '../../core/format';
import type { State, Trial } from '../../core/state';
import { judgeSeries, pairingNote, Series } from '../../core/windows';
import { absenceText, absentPaths, namedInLog } from '../../doctor/absent';
import { outsideNotes } from '../../doctor/outside';
import type { JobRequest, JobResult } from '../../executors/executor';
import { readArtifact, writeArtifact } from '../../store/artifacts';
import type { Completion, Context } from '../context';

/** Enough to go on recording facts after the pause. */
const LEAST_FREE_BYTES = 100e6;

function requestOf(state: State, trial: Trial): JobRequest {
  const { submission_id, subject, commit, seed, stage, slot, max_wall_ms } = trial;
  const { max_idle_ms } = state.settings.limits;
  return {
    submission_id,
    candidate_id: subject,
    commit,
    baseline_commit: state.base.commit,
    seed,
    stage,
    slot,
    max_wall_ms,
    max_idle_ms,
  };
}

async function requireDiskSpace(workspace: string, outputBytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(workspace);
  if (bavail * bsize >= LEAST_FREE_BYTES + 2 * outputBytes) return;
  const message = `Only ${formatBytes(bavail * bsize)} is free on the disk of ${workspace}.`;
  throw Object.assign(new Error(message), { code: 'ENOSPC' });
}

export async function submitTrial(
  context: Context,
  state: State,
  trial: Trial,
  _signal: AbortSignal,
): Promise<Completion> {
  const { submission_id } = trial;
  const submitted = (job_id: string) => ({
    facts: () => [draft(trial.subject, 'trial_submitted', { submission_id, job_id })],
  });
  // Whatever kept it from starting must not keep the run from going on without it. Collecting it settles it.
  if (trial.stale) return submitted(submission_id);
  await requireDiskSpace(context.workspace, state.baseline.output_bytes);
  return submitted((await context.executor.submit(requestOf(state, trial))).job_id);
}

async function fileSeries(
  { workspace }: Context,
  state: State,
  trial: Trial,
  series: Series,
): Promise<{ filed: Payload<'trial_finished'>['series']; note?: string }> {
  const artifact = await writeArtifact(workspace, `series/${trial.submission_id}.json`, JSON.stringify(series));
  const filed = { artifact, windows: series.windows.length, rejection: null };
  if (trial.subject === BASELINE) return { filed };
  const isCompared = state.settings.stop.regression_windows > 0 || !series.derived;
  const frozen = state.baseline.results.race.slice(0, isCompared ? state.baseline.frozen?.trials : 0);
  const texts = await Promise.all(
    frozen.flatMap((result) => (result.series ? readArtifact(workspace, result.series) : [])),
  );
  const baseline = texts.map((text) => Series.parse(JSON.parse(text)));
  return {
    filed: { ...filed, rejection: judgeSeries(state.settings, series, baseline) },
    note: pairingNote(series, baseline),
  };
}

/** A baseline often fails for a file that the user has and no trial does. */
async function absenceNotes(
  { repo }: Context,
  { settings }: State,
  trial: Trial,
  result: JobResult,
): Promise<string[]> {
  if (trial.subject !== BASELINE || result.status !== 'failed') return [];
  const absent = await absentPaths(repo, settings.runner.link);
  const [log, { cwd }] = [`${result.message}\n${result.log_tail}`, settings.executor];
  return [absenceText(namedInLog(absent, log, cwd)), ...outsideNotes(repo, cwd, log)].filter(Boolean);
}

export async function collectTrial(
  context: Context,
  state: State,
  trial: Trial,
  signal: AbortSignal,
): Promise<Completion> {
  await context.executor.poll(trial.submission_id, signal);
  const result = await context.executor.collect(requestOf(state, trial));
  const hasSucceeded = result.status === 'succeeded';
  const isFiled = hasSucceeded && trial.stage !== 'screen';
  const series = isFiled && result.series ? await fileSeries(context, state, trial, result.series) : undefined;
  const notes = [...(await absenceNotes(context, state, trial, result)), ...result.notes.slice(0, 8)];
  const finished = draft(trial.subject, 'trial_finished', {
    submission_id: trial.submission_id,
    status: result.status,
    error_class: result.error_class,
    message: result.message && clip(result.message, 2000),
    missing_program: result.missing_program,
    metrics: result.metrics,
    wall_ms: result.wall_ms,
    output_bytes: result.output_bytes,
    series: series?.filed ?? null,
    notes: [...notes, ...(series?.note ? [series.note] : [])].map((note) => clip(note, 1000)),
    log_tail: hasSucceeded ? '' : result.log_tail,
    model_log_tail: hasSucceeded ? '' : result.model_log_tail,
  });
  return { facts: () => [finished] };
}

export async function cancelTrial(context: Context, trial: Trial, _signal: AbortSignal): Promise<Completion> {
  await context.executor.cancel(trial.submission_id);
  return { facts: () => [] };
}
