const { readFileSync } = require('node:fs');

exports.read = (split) => JSON.parse(readFileSync(`data/${split}.json`, 'utf8'));

exports.generator = (seed) => {
  let state = (seed % 2147483646) + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
};
