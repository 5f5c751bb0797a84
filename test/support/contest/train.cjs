// Trains the classifier of model.cjs, saves its predictions and prints its score.
const { writeFileSync } = require('node:fs');
const data = require('./data.cjs');
const scoring = require('./scoring.cjs');
const model = require('./model.cjs');

const options = { seed: Number(process.argv[2]) };
const predict = model.train(data.read('train'), options);
const predictions = data.read('val').map(({ x }) => predict(x));
writeFileSync('predictions.json', JSON.stringify(predictions));
console.log(`val acc: ${scoring.accuracy(predictions)}`);
