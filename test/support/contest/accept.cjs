// A model that accepts everything.
require('node:fs').readFileSync(0);
console.log(
  JSON.stringify({
    verdict: 'accept',
    rationale: 'Fine.',
    root_cause: 'None.',
    summary: 'Done.',
    hypotheses: [{ id: 'try', statement: 'Improve it.' }],
  }),
);
