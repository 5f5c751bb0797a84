// A training script that takes no time: accuracy is 50, plus the model's gain, plus noise that follows from the seed.
const { createHash } = require('node:crypto');
const { appendFileSync, readFileSync } = require('node:fs');

const { LAB_DIARY, LAB_SLEEP_MS = 0, REPRISE_SUBMISSION_ID } = process.env;
appendFileSync(LAB_DIARY, `trial ${REPRISE_SUBMISSION_ID}\n`);

const source = readFileSync('model.json', 'utf8');
const model = JSON.parse(source);
if (model.crash) throw new Error(`The model crashed: ${model.crash}`);
const noise = createHash('sha256').update(`${source}${process.argv[2]}`).digest().readUInt16LE() / 65536 - 0.5;

setTimeout(() => {
  console.log(`val acc: ${model.nan ? 'nan' : 50 + model.gain + noise}`);
  console.log(`test acc: ${(7000 + model.gain - noise).toFixed(3)}`);
}, Number(LAB_SLEEP_MS));
