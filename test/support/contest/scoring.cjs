const { readFileSync } = require('node:fs');
const data = require('./data.cjs');

exports.accuracy = (predictions) => {
  const rows = data.read('val');
  return rows.filter(({ y }, i) => predictions[i] === y).length / rows.length;
};

if (require.main === module) {
  console.log(`val acc: ${exports.accuracy(JSON.parse(readFileSync(process.argv[2], 'utf8')))}`);
}
