// What a metric's name tells: the data that it is measured on, what it measures, and which way is better.
import type { Direction } from './dialog';

export type Split = 'validation' | 'test' | 'train';

const SPLITS: [Split, RegExp][] = [
  ['validation', /^(va|val|vali|valid|validation|validate|validating|dev|eval|evaluation|cv|oof)$/],
  ['test', /^(te|tst|test|testing|holdout|heldout|predict)$/],
  ['train', /^(tr|train|training|trn)$/],
];
const MEASURES: [Direction, RegExp][] = [
  ['down', /^(loss|err|error|nll|ppl|perplexity|r?ms[l]?e|mae|mape|[wc]er|fid|bp[bcd]|ece|brier|logloss|lpips|eer)$/],
  [
    'up',
    /^(acc|accuracy|f1|(roc|pr)?auc|auroc|auprc|m?ap|m?iou|dice|bleu|rouge[l\d]?|ndcg|mrr|hr|hits?|recall|prec|precision|r2|psnr|ssim|mcc|reward|rew|return|em|matthews|spearman|pearson)\d*$/,
  ],
];
const SYNONYMS: Record<string, string> = { accuracy: 'acc', error: 'err', perplexity: 'ppl', precision: 'prec' };
const BOOKKEEPING =
  /^(epochs?|ep|steps?|iters?|iterations?|batch(es)?|lr|learning|time|runtime|elapsed|eta|took|secs?|seconds?|seed|size|samples|examples|params|parameters|count|n|num|fold|run|episodes|fps|std|stderr|mem|memory|norm|support|id|index|weight|coef|scale|ratio|split|frac|fraction|every|interval|freq|frequency|patience|dropout)$/;
const FILLER =
  /^(the|a|an|of|on|at|in|is|was|for|to|and|with|after|over|set|data|network|images|info|debug|warning|root|main|metrics?|results?|tensor|np|array|float\d*|average|avg)$/;

/** `valAcc`, `val/acc` and `Val Acc` all give `val` and `acc`. `Acc@1` gives `acc1`. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z]{2})([A-Z])/g, '$1 $2').toLowerCase();
  return spaced.replace(/[@-](?<=\p{L}\d*.)(?=\d)|(?<=\btop) (?=\d)/gu, '').match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function splitOf(word: string): Split | undefined {
  return SPLITS.find(([, pattern]) => pattern.test(word))?.[0];
}

/** `eval_test_acc` is measured on the test data. */
export function splitIn(name: string): Split | undefined {
  const splits = wordsOf(name).map(splitOf);
  return (['test', 'train', 'validation'] as const).find((split) => splits.includes(split));
}

export function isMeasure(word: string): boolean {
  return MEASURES.some(([, pattern]) => pattern.test(word));
}

/** Only for a well-known name that leaves no doubt: `dice_loss` is a loss, and `acc_drop` may be anything. */
export function directionOf(name: string): Direction | undefined {
  const words = wordsOf(name);
  if (isBookkeeping(name) || words.some((word) => /^(neg|negative|minus|drop|gap|diff|delta|inv)$/.test(word))) return;
  return MEASURES.find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0];
}

export function isBookkeeping(name: string): boolean {
  const words = wordsOf(name);
  // In "epoch loss" the measure has the last word, and in "loss weight" it has not.
  return words.findLastIndex((word) => BOOKKEEPING.test(word)) > words.findLastIndex(isMeasure);
}

/** The same for `val_acc` and `Test Accuracy`. */
export function measureOf(name: string): string[] {
  return wordsOf(name).flatMap((word) => (splitOf(word) || word === 'final' ? [] : (SYNONYMS[word] ?? word)));
}

/** A name for a label. `split` is the word for the data that its surroundings speak of. */
export function nameOf(written: string, split: string | undefined): string {
  const label = written.replace(/\(\d+ [^()]*\)|\b(at|after) (step|epoch|iter\w*) \d+/gi, '');
  let words = wordsOf(label).filter((word) => !FILLER.test(word) && !/^\d+$/.test(word));
  const telling = words.filter((word) => splitOf(word) || isMeasure(word) || /^(best|final|top\d+)$/.test(word));
  if (words.length > 3) words = telling.some(isMeasure) && !isBookkeeping(label) ? telling : words.slice(-3);
  if (words.length === 0) return '';
  const own = words.find(splitOf) ?? split;
  return [...new Set([...(own ? [own] : []), ...words])].join('_');
}
