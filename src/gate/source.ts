import { type Assignment, type Call, readCode } from './code';
import { dataAssignments, shellAssignments } from './data';
import { type Language, languageOf } from './languages';
import { type Token, tokenize } from './tokens';

/** One version of a text file, read at most once however many checks look at it. */
export class Source {
  readonly language: Language;
  readonly text: string;
  private lexed?: Token[];
  private read?: { assignments: Assignment[]; calls: Call[] };

  /** Without `bytes`, the text is only the changed lines of the file. */
  constructor(
    readonly path: string,
    text: string,
    readonly bytes?: Buffer,
  ) {
    this.language = languageOf(path) ?? 'other';
    this.text = text.replace(/^\uFEFF/, '');
  }

  get tokens(): Token[] {
    this.lexed ??= this.language === 'prose' ? [] : tokenize(this.text, this.language);
    return this.lexed;
  }

  get assignments(): Assignment[] {
    return this.content().assignments;
  }

  get calls(): Call[] {
    return this.content().calls;
  }

  private content() {
    if (this.read) return this.read;
    const { language, text } = this;
    const assignments = language === 'shell' ? shellAssignments(text) : this.bytes && dataAssignments(text, language);
    this.read = assignments ? { assignments, calls: [] } : readCode(this.tokens, language);
    return this.read;
  }
}

/** The items of `list` that `other` lacks, where two equal items need two counterparts. */
export function unmatched<T>(list: T[], other: T[], identityOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const identity of other.map(identityOf)) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  return list.filter((item) => {
    const identity = identityOf(item);
    const left = counts.get(identity) ?? 0;
    counts.set(identity, left - 1);
    return left <= 0;
  });
}
