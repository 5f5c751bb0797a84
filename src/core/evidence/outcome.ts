// The run's verdict.
import type { Gain, Payload } from '../facts';
import type { Arm, Candidate, State } from '../state';
import { Comparison, contractMetrics, minimumDelta, reachesDelta, signOf, trailsBeyondNoise } from './comparison';
import { CONFIRM_RULE, confirmedGains, pairedDifference, pairsOf } from './confirmation';
import { isTestable, untestableReason } from './mode';

type Outcome = Payload<'run_finished'>;
type Verdict = Pick<Outcome, 'verdict' | 'reason'>;

/** The gain, in units of seed noise, that the race and the test together find about nine times in ten. */
const DETECTABLE_SDS = 1.5;

const missed = (reason: string): Verdict => ({ verdict: 'no_improvement', reason });

/** From the race, which chose the finalist for looking good: no interval would be honest unless there is no noise. */
function raceGains(state: State, finalist: Arm): Record<string, Gain> {
  const comparison = new Comparison(state);
  const { metrics } = state.settings;
  const gains = contractMetrics(metrics).map((metric) => {
    const mean = signOf(metrics, metric) * comparison.difference(finalist, state.baseline, metric).mean + 0;
    const bound = metrics.deterministic ? mean : null;
    return [metric, { mean, low: bound, high: bound }] as const;
  });
  return Object.fromEntries(gains.filter(([, gain]) => !Number.isNaN(gain.mean)));
}

function verdictOf(state: State, finalist: Candidate, gain: Record<string, Gain>): Verdict {
  const { metrics } = state.settings;
  if (finalist.rejection) return missed(finalist.rejection.reason);
  if (isTestable(state)) {
    const decision = state.looks.at(-1)?.decision ?? 'continue';
    if (decision === 'continue') return { verdict: 'unconfirmed', reason: 'budget' };
    if (decision === 'give_up') return missed('test_failed');
    const guarded = metrics.guardrail?.metric;
    const pairs = pairsOf(state, finalist);
    if (guarded && trailsBeyondNoise(pairedDifference(state, pairs, guarded), minimumDelta(metrics, guarded))) {
      return missed('guardrail');
    }
  }
  const primaryGain = signOf(metrics, metrics.primary) * (gain[metrics.primary]?.mean ?? 0);
  if (!reachesDelta(primaryGain, minimumDelta(metrics, metrics.primary))) return missed('below_minimum_delta');
  const reason = untestableReason(state);
  return reason ? { verdict: 'unconfirmed', reason } : { verdict: 'confirmed', reason: null };
}

export function outcomeOf(state: State, finalist: Candidate | undefined): Outcome {
  const noise = new Comparison(state).noise(state.settings.metrics.primary);
  const detectable_gain = isTestable(state) && noise.df > 0 ? DETECTABLE_SDS * Math.sqrt(noise.variance) : null;
  if (!finalist) return { rule: CONFIRM_RULE, ...missed('no_finalist'), gain: {}, pairs: 0, detectable_gain };

  const pairs = pairsOf(state, finalist);
  const tested = state.looks.length > 0 ? pairs.finalist.length : 0;
  const gain = tested > 0 ? confirmedGains(state, pairs) : raceGains(state, finalist);
  return { rule: CONFIRM_RULE, ...verdictOf(state, finalist, gain), gain, pairs: tested, detectable_gain };
}
