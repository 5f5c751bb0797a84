// Stands in for a coding agent. Reprise starts it in a candidate's worktree, with the candidate's
// id as its argument and a prompt on stdin. Asked for a repair, it makes the same edit again.

import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { ROUNDS } from './story.mjs';

await text(process.stdin); // an agent would follow this prompt; here the id is enough

const candidate = process.argv[2];
const hypothesis = ROUNDS.flat().find(({ id }) => id === candidate.replace(/^r\d+-/, ''));
if (!hypothesis) throw new Error(`No edit is prepared for ${candidate}: a new hypothesis needs a real agent`);

const { file, find, replacement } = hypothesis.edit;
const source = readFileSync(file, 'utf8');
if (!find.test(source)) throw new Error(`The prepared edit for ${candidate} no longer fits ${file}`);

const lineEnd = source.includes('\r\n') ? '\r\n' : '\n';
writeFileSync(file, source.replace(find, replacement).replace(/\r?\n/g, lineEnd));
console.log(JSON.stringify({ files: [file] }));
