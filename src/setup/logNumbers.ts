// The labelled numbers of a log, as programs print them.
import { eachLine } from '../executors/metrics/lines';
import { isMeasure, nameOf, splitOf, wordsOf } from './names';

const LONGEST_LINE = 2000;
const MOST_SHAPES = 500;
/** Not the digits of a name, such as `f1`, `acc@5` or `top-1`. */
export const NUMBER =
  /(?<![\w@.]|[a-z]\d*-|\btop )(?:[-+−]?(?:\d+(?:,\d{3})+(?:\.\d+)?\b|\d+,\d+\b(?![.,]\d)|\d*\.\d+|\d+)(?:e[-+]?\d+)?|-?\b(?:nan|inf)\b)/gi;
/** All that may stand between a label and its number. */
const SEPARATOR = /(?:[\s:=|│┃>~≈"'*[(]|->|%\)|%\]|(?:np\.\w+|tensor|array)\()*$/i;
const BEFORE_LABEL = /^.*(?:[,;|│\t{}[\]]|[:=]\s|\s-+\s|\s\s|\.\s|%|\((?![^()]*\)))/s;
/** The words before a count that is part of a label, as in "accuracy on 500 test images". */
const BEFORE_COUNT = /\b(?:the|on|after|over|at (?:epoch|step|iteration))\s$/i;
/** Or a remark before the real number, as in "return (10 episodes): 8.9". */
const IN_REMARK = /^[^()[\]]*[a-z=][^()[\]]*[)\]]\s*[:=]\s*-?\d/i;
/** A script's settings, printed at its start. */
const ARGUMENTS =
  /\bNamespace\(|\w(Config|Arguments)\(|^\W*(args|arguments|config|options|opts?|hparams|hyper-?parameters)\s*[:=]/i;

export interface Sighting {
  name: string;
  /** Where the number stands, and where its label starts. */
  start: number;
  end: number;
  labelStart: number;
}

export interface LogLine {
  text: string;
  sightings: Sighting[];
}

/** What earlier lines say of this one. */
interface Surroundings {
  /** The data that a heading such as "Validation:" named. */
  split?: string;
  columns?: string[];
}

/** The last line of each shape, in the order of the log. */
export async function logLines(path: string): Promise<LogLine[]> {
  const shapes = new Map<string, [string, Surroundings]>();
  let above: Surroundings = {};
  let followsNumbers = false;
  await eachLine(path, (text) => {
    if (text.length > LONGEST_LINE || ARGUMENTS.test(text)) return;
    const shape = text.replace(NUMBER, '0').replace(/[\s▀-▟━#=>.]+/g, ' ');
    const hasNumbers = text.search(NUMBER) >= 0;
    // A heading holds until the next epoch, or until a rule is drawn under its numbers.
    const endsSection = hasNumbers ? /^\W*(epoch|step|iter)\b/i.test(text) : followsNumbers && /^[-=*]{4,}$/.test(text);
    if (endsSection) above = { columns: above.columns };
    else if (!hasNumbers) above = afterHeading(text, above);
    followsNumbers = hasNumbers;
    const key = `${above.split} ${shape}`;
    shapes.delete(key);
    shapes.set(key, [text, above]);
    if (shapes.size > MOST_SHAPES) shapes.delete(shapes.keys().next().value ?? '');
  });
  return [...shapes.values()].map(([text, surroundings]) => ({ text, sightings: sightingsIn(text, surroundings) }));
}

function afterHeading(text: string, above: Surroundings): Surroundings {
  const words = wordsOf(text);
  const splits = words.filter(splitOf);
  const cells = text.trim().split(/[|│┃\t,]/.test(text) ? /[|│┃\t,]/ : /\s\s/.test(text.trim()) ? /\s\s+/ : /\s/);
  const columns = cells.map((cell) => cell.trim()).filter(Boolean);
  // "Test Error:" is a heading.
  const isHeader = columns.length > 1 && !/:\s*$/.test(text);
  if (isHeader && (words.some(isMeasure) || splits.length > 1)) return { ...above, columns };
  const isHeading = splits.length > 0 && !/load|read|prepar|sav|warn/i.test(text);
  return isHeading ? { ...above, split: splits.at(-1) } : above;
}

/** Whether a percentage is that of a fraction, with too few digits to show each step of it. */
function hidesChanges(percentage: string, numerator: string, denominator: string): boolean {
  const step = 10 ** -(percentage.split('.')[1]?.length ?? 0);
  const exact = (100 * Number(numerator)) / Number(denominator);
  return Math.abs(exact - Number(percentage)) <= step && step * Number(denominator) > 100.001;
}

function sightingsIn(text: string, above: Surroundings): Sighting[] {
  const numbers = [...text.matchAll(NUMBER)]
    .map(({ 0: digits, index }) => ({ digits, start: index, end: index + digits.length }))
    .filter(({ end }) => !IN_REMARK.test(text.slice(end)))
    .filter(({ digits, start }) => !(/^\d+$/.test(digits) && BEFORE_COUNT.test(text.slice(0, start))));
  const gaps = numbers.map(({ start }, index) => text.slice(numbers[index - 1]?.end ?? 0, start));
  const isRow = numbers.length > 1 && gaps.slice(1).every((gap) => /^%?[\s|│┃,]+$/.test(gap));
  if (isRow && above.columns && !wordsOf(gaps[0] ?? '').some(isMeasure)) {
    const row = gaps[0] ?? '';
    const names = above.columns.slice(-numbers.length);
    return numbers.slice(-names.length).map(({ start, end }, index) => {
      return { name: nameOf(`${row} ${names[index]}`, above.split), start, end, labelStart: 0 };
    });
  }

  const sightings: Sighting[] = [];
  let { split } = above;
  /** The measure of "acc: train 0.9, val 0.8", and the names still to come of "val/test acc: 0.8/0.7". */
  let [measure, listed] = ['', [] as string[]];
  for (const [index, { start, end }] of numbers.entries()) {
    const gap = gaps[index] ?? '';
    const labelled = gap.replace(SEPARATOR, '');
    let label = labelled.replace(BEFORE_LABEL, '').trimStart();
    const labelStart = start - gap.length + labelled.length - label.length;
    const before = wordsOf(labelled.slice(0, labelled.length - label.length));
    const words = wordsOf(label);
    split = before.findLast(splitOf) ?? split;
    measure = before.findLast(isMeasure) ?? measure;
    const add = (name: string | undefined) => name && sightings.push({ name, start, end, labelStart });

    const previous = sightings.at(-1);
    const isAfterFraction = /^\s*[(=]\s*$/.test(gap) && gaps[index - 1]?.trim() === '/';
    const isBeforeFraction = /^\s?%\s*\(\s*$/.test(gap) && gaps[index + 1]?.trim() === '/';
    const digitsAt = (offset: number) => numbers[index + offset]?.digits ?? '';
    if (/^%?\s*\/\s*$/.test(gap)) add(listed.shift());
    else if (previous && isAfterFraction && /^\s*%/.test(text.slice(end))) {
      // "Accuracy: 9123/10000 (91.23%)" is 91.23, but "9123/10000 (91%)" is 9123.
      if (hidesChanges(digitsAt(0), digitsAt(-2), digitsAt(-1))) continue;
      sightings.push({ ...previous, start, end });
      previous.name += '_count';
    } else if (previous && isBeforeFraction && hidesChanges(digitsAt(-1), digitsAt(0), digitsAt(1))) {
      Object.assign(previous, { start, end });
    } else if (/\w\s*\/\s*\w/.test(label) && words.filter(splitOf).length > 1) {
      const rest = [measure, ...words.filter((word) => !splitOf(word))].join(' ');
      listed = words.filter(splitOf).map((word) => nameOf(`${word} ${rest}`, undefined));
      add(listed.shift());
    } else {
      const after = text.slice(end, numbers[index + 1]?.start);
      const isLast = index === numbers.length - 1;
      const [, noun = ''] = /^\s?%?\s+((?:\w+ )?\w+)/.exec(after) ?? [];
      // "reached 91.2% accuracy"
      if (isLast && !words.some(isMeasure) && wordsOf(noun).some(isMeasure)) label = noun;
      else if (words.length > 0 && words.every(splitOf)) label += ` ${measure}`;
      const [, ownSplit] = /^\s?%?\s*(?:\(|on (?:the )?)(\w+)(?:\)|(?: set| data)?(?:[,.;]|$))/i.exec(after) ?? [];
      split = words.findLast(splitOf) ?? wordsOf(ownSplit ?? '').find(splitOf) ?? split;
      // "test loss 2.21 is the best so far" is not this epoch's test loss.
      const isBest = before.includes('best') || (isLast && /\bbest\b/i.test(after));
      add(nameOf(label, split) && nameOf(isBest ? `best ${label}` : label, split));
    }
  }
  return sightings;
}
