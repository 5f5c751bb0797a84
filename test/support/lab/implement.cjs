// An implementer whose hypothesis is JSON: the files to write, or a list of them with one entry for each attempt.
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');

const prompt = readFileSync(0, 'utf8');
const facts = JSON.parse(prompt.slice(prompt.indexOf('\n{\n'), prompt.lastIndexOf('\n}\n') + 2));
const attempt = facts.repair?.attempt ?? 1;
appendFileSync(process.env.LAB_DIARY, `land ${facts.candidate_id} ${attempt}\n`);

const attempts = [JSON.parse(facts.hypothesis.statement)].flat();
const { hang, ...files } = attempts[Math.min(attempt, attempts.length) - 1];
for (const [name, content] of Object.entries(files)) writeFileSync(name, JSON.stringify(content));
setTimeout(() => {}, hang ? 60_000 : Number(process.env.LAB_SLEEP_MS ?? 0));
