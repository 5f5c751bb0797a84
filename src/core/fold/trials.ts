import { addCosts, trialCost } from '../budget';
import { BASELINE, type Payload } from '../facts';
import { proxySettings } from '../screen/settings';
import { armOf, candidateOf, openRound, type State, type Trial } from '../state';
import type { Folds } from './fold';

type Outcome = Payload<'trial_finished'>;

const LOSSES_BEFORE_PAUSE = 3;

function trialOf(state: State, submissionId: string): Trial {
  const trial = state.trials.get(submissionId);
  if (!trial) throw new Error(`The facts name a trial that is not in flight: ${submissionId}`);
  return trial;
}

function requeue(state: State, { subject, stage, draw, alone, losses }: Trial): void {
  state.queue.push({ subject, stage, draw, alone, losses });
}

function failCandidate(state: State, trial: Trial, outcome: Outcome): void {
  const candidate = candidateOf(state, trial.subject);
  candidate.failure ??= {
    serial: state.finished_jobs,
    first: candidate.phase === 'MEASURE' && candidate.results.race.length === 0,
    rejection: outcome.series?.rejection ?? trial.behind,
    message: `Seed ${trial.seed}: ${outcome.message ?? `the job reported no ${state.settings.metrics.primary}.`}`,
    log_tail: outcome.model_log_tail,
  };
  // A candidate that is DONE can still fail as the anchor or the finalist, and a rule must see that.
  state.active.add(candidate.id);
}

function succeed(state: State, trial: Trial, outcome: Outcome): void {
  const results = armOf(state, trial.subject).results[trial.stage];
  results.push({
    submission_id: trial.submission_id,
    serial: state.finished_jobs,
    trial: state.spend.trials,
    draw: trial.draw,
    values: outcome.metrics,
    wall_ms: outcome.wall_ms,
    series: outcome.series?.artifact ?? null,
  });
  results.sort((a, b) => a.draw - b.draw);
  if (trial.stage === 'screen') return;
  state.longest_series = Math.max(state.longest_series, outcome.series?.windows ?? 0);
  const round = openRound(state);
  if (round && trial.stage === 'race') round.trials += 1;
  if (trial.subject === BASELINE) state.baseline.output_bytes = outcome.output_bytes;
  else if (outcome.series?.rejection) failCandidate(state, trial, outcome);
}

function settle(state: State, trial: Trial, outcome: Outcome): void {
  const { primary } = (trial.stage === 'screen' ? proxySettings(state.settings) : state.settings).metrics;
  const isLost = outcome.status === 'lost' || outcome.error_class === 'canceled';
  if (outcome.status === 'succeeded' && primary in outcome.metrics) {
    succeed(state, trial, outcome);
  } else if (trial.behind) {
    failCandidate(state, trial, outcome);
  } else if (trial.stage === 'screen' && !isLost) {
    armOf(state, trial.subject).screen_failure = outcome.message ?? `The job reported no ${primary}.`;
  } else if (outcome.missing_program) {
    requeue(state, trial);
    state.alarm = { trial, outcome };
  } else if (isLost) {
    requeue(state, { ...trial, losses: trial.losses + 1 });
    if (trial.losses + 1 >= LOSSES_BEFORE_PAUSE) state.alarm = { trial, outcome };
  } else if (outcome.error_class === 'oom' && !trial.alone) {
    requeue(state, { ...trial, alone: true });
  } else if (trial.subject === BASELINE) {
    state.baseline.failed.push({ stage: trial.stage, draw: trial.draw });
    state.alarm = { trial, outcome };
  } else {
    failCandidate(state, trial, outcome);
  }
}

export const trialFolds = {
  trial_reserved(state, reserved, { candidate_id: subject, wall_clock_ms: since_ms }) {
    state.trials.set(reserved.submission_id, {
      ...reserved,
      subject,
      since_ms,
      submitted: false,
      queued: null,
      behind: null,
      stale: false,
    });
    state.queue = state.queue.filter(
      (order) => order.subject !== subject || order.stage !== reserved.stage || order.draw !== reserved.draw,
    );
    const commits = state.candidates.get(subject)?.trial_commits;
    if (commits && !commits.includes(reserved.commit)) commits.push(reserved.commit);
  },
  trial_submitted(state, { submission_id, queued = null }) {
    Object.assign(trialOf(state, submission_id), { submitted: true, queued });
  },
  trial_moved(state, { submission_id, queued }, { wall_clock_ms }) {
    const trial = trialOf(state, submission_id);
    if (trial.queued !== null && queued === null) trial.since_ms = wall_clock_ms;
    trial.queued = queued;
  },
  cluster_outage(state, { message }, { wall_clock_ms }) {
    state.outage = message === null ? null : { since_ms: state.outage?.since_ms ?? wall_clock_ms, message };
  },
  trial_fell_behind(state, { submission_id, rejection }) {
    trialOf(state, submission_id).behind = rejection;
  },
  trial_finished(state, outcome) {
    const trial = trialOf(state, outcome.submission_id);
    state.trials.delete(trial.submission_id);
    state.finished_jobs += 1;
    Object.assign(state.spend, addCosts(state.spend, trialCost(state.settings, outcome.wall_ms, trial.stage)));
    if (!trial.stale) settle(state, trial, outcome);
  },
} satisfies Folds;
