// A disk in memory, with as much of node:fs as the engine and the store use.
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { installed } from '../../../src/installation';

/** Without a stack, which would be a large part of a schedule's cost. */
const failure = (code, path) => Object.assign(Object.create(Error.prototype), { code, message: `${code}: ${path}` });
const textOf = (content) => (Array.isArray(content) ? Buffer.concat(content) : content).toString();
const PROMPTS = installed('prompts');
const prompts = new Map();

export class Disk {
  isFull = false;
  /** A file has `text`, of which `synced` characters would survive a power cut; a directory has `names`. */
  private entries = new Map();
  private watchers = new Map();
  private inodes = 0;

  /** `onSync(text)` hears what has become durable in a file that is appended to. */
  constructor(
    private timeline,
    private dice,
    private onSync,
  ) {}

  existsSync = (path) => this.entries.has(path);

  mkdirSync = (path) => {
    if (this.entries.has(path)) return;
    if (dirname(path) !== path) this.mkdirSync(dirname(path));
    this.place(path, { names: new Set() });
  };

  writeFileSync = (path, text) => {
    this.place(path, { text, synced: text.length, ino: ++this.inodes, mtimeMs: this.timeline.wallMs });
  };

  /** Only to an open file, whose `fd` is the entry itself. */
  appendFileSync = (file, text) => {
    file.text += this.isFull ? text.slice(0, text.length / 2) : text;
    if (this.isFull) throw failure('ENOSPC', 'append');
  };

  statfsSync = () => ({ bsize: 1, bavail: this.isFull || this.dice.strikes('disk nearly full') ? 1e6 : 1e12 });

  watch = (path, listener) => {
    if (this.dice.strikes('missed notification')) throw failure('ENOSPC', path);
    this.watchers.set(path, listener);
    const watcher = { on: () => watcher, close: () => this.watchers.delete(path) };
    return watcher;
  };

  read(path) {
    return this.entries.get(path)?.text;
  }

  list(path) {
    return [...(this.entries.get(path)?.names ?? [])];
  }

  remove(path) {
    for (const name of this.list(path)) this.remove(join(path, name));
    if (!this.entries.delete(path)) return;
    this.entries.get(dirname(path)).names.delete(basename(path));
    this.notify(path);
  }

  /** What was appended and not synced is kept, lost or torn. */
  crash() {
    this.watchers.clear();
    for (const file of this.entries.values()) {
      if (!(file.text?.length > file.synced)) continue;
      const torn = this.dice.between(file.synced, file.text.length - 2);
      file.text = file.text.slice(0, this.dice.pick([file.synced, torn, file.text.length]));
    }
  }

  /** node:fs/promises, each operation as one step. */
  operations = {
    access: (path) => void this.entry(path),
    mkdir: (path) => this.mkdirSync(path),
    readdir: (path) => [...this.entry(path).names],
    readFile: (path, encoding) => {
      if (path.startsWith(PROMPTS) && !prompts.has(path)) prompts.set(path, readFileSync(path, 'utf8'));
      const text = prompts.get(path) ?? this.entry(path).text;
      return encoding ? text : Buffer.from(text);
    },
    writeFile: (path, content) => {
      if (this.isFull) throw failure('ENOSPC', path);
      this.writeFileSync(path, textOf(content));
    },
    rename: (from, to) => {
      this.place(to, this.entry(from));
      this.remove(from);
    },
    link: (from, to) => {
      if (this.entries.has(to)) throw failure('EEXIST', to);
      this.place(to, this.entry(from));
    },
    rm: (path) => this.remove(path),
    stat: (path) => this.stats(this.entry(path)),
    truncate: (path, bytes) => {
      const file = this.entry(path);
      file.text = Buffer.from(file.text).toString('utf8', 0, bytes);
    },
    open: (path) => this.handle(this.entry(path)),
  };

  private handle(file) {
    const step = (operation) => this.timeline.step(operation);
    const sync = () => {
      if (!(file.text?.length > file.synced)) return;
      const text = file.text.slice(file.synced);
      file.synced = file.text.length;
      this.onSync(text);
    };
    return {
      fd: file,
      datasync: () => step(sync),
      sync: async () => sync(),
      stat: async () => this.stats(file),
      read: async (into, at, length, from) => ({
        bytesRead: Buffer.from(file.text).copy(into, at, from, from + length),
      }),
      close: async () => {},
    };
  }

  private stats({ text, ino, mtimeMs }) {
    return { size: Buffer.byteLength(text ?? ''), ino, mtimeMs, ctimeMs: mtimeMs, isFile: () => text !== undefined };
  }

  private entry(path) {
    if (!this.entries.has(path)) throw failure('ENOENT', path);
    return this.entries.get(path);
  }

  private place(path, entry) {
    if (dirname(path) !== path) this.entry(dirname(path)).names.add(basename(path));
    this.entries.set(path, entry);
    this.notify(path);
  }

  private notify(path) {
    const listener = this.watchers.get(dirname(path));
    if (listener && !this.dice.strikes('missed notification')) this.timeline.setTimeout(listener, 1);
  }
}

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
