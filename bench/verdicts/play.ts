// One run of the real decision code in a world whose truth is known.
import { BASELINE } from '../../src/core/facts';
import { Simulation } from '../../test/support/simulation';
import { Dice, normal } from './noise';

/**
 * A truth has `rounds`, each a list of what its hypotheses add to their parent's `acc`. It may have `noise`,
 * `settings`, `others(dice, gain, deviation)`, which gives a trial's other metrics, and `proxy(dice, gain, subject)`,
 * which gives a score in a tenth of a trial's time.
 */
export function play(truth, seed) {
  const { noise = normal, settings = {}, others, proxy } = truth;
  const dice = new Dice(Math.imul(seed, 0x2545f491));
  const sign = settings.metrics?.objectives?.acc === 'down' ? -1 : 1;
  const adds = new Map();
  const gainOf = (lineage) => lineage.reduce((sum, id) => sum + adds.get(id), 0);

  const plan = (round) => {
    const gains = truth.rounds[round - 1];
    const first = Math.floor(dice.uniform() * gains.length);
    return gains.map((_, i) => {
      adds.set(`h${round}-${i}`, gains[(first + i) % gains.length]);
      return `h${round}-${i}`;
    });
  };
  const trial = ({ subject, lineage, seed, stage, nowMs }) => {
    const gain = gainOf(lineage);
    if (stage === 'screen') return { metrics: { acc: proxy(dice, gain, subject) }, wall_ms: 6000 };
    const value = noise(dice, { gain, subject, isBaseline: subject === BASELINE, seed, minutes: nowMs / 60_000 });
    return { metrics: { acc: 100 + sign * value, ...others?.(dice, gain, value - gain) } };
  };
  const run = new Simulation({ plan, trial }, { ...settings, stop: { max_rounds: truth.rounds.length } }, { seed });
  const { state } = run.run();
  const trueGain = (id) => gainOf(run.lineage(id));
  const { verdict, gain, pairs, detectable_gain } = state.outcome;
  const { mean, low, high } = gain.acc ?? {};
  return {
    state,
    trueGain,
    won: verdict === 'confirmed',
    /** The finalist's true gain. */
    gain: trueGain(state.finalist_id),
    trials: state.spend.trials,
    /** The rounds' jobs, in trials' worth of time. */
    exploration: run
      .payloads('trial_reserved')
      .reduce((sum, { stage }) => sum + ({ race: 1, screen: 0.1 }[stage] ?? 0), -state.baseline.frozen.trials),
    tested: pairs > 0,
    error: sign * mean - trueGain(state.finalist_id),
    covered: low <= sign * trueGain(state.finalist_id) && sign * trueGain(state.finalist_id) <= high,
    detectable: detectable_gain,
  };
}
