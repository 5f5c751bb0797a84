// A perceptron that sees only the first of the two features.
const { generator } = require('./data.cjs');

const epochs = 1;
const features = (x) => [1, x[0]];

exports.train = (rows, options) => {
  const random = generator(options.seed);
  const weights = features(rows[0].x).map(() => 0);
  const predict = (x) => (features(x).reduce((sum, value, i) => sum + value * weights[i], 0) > 0 ? 1 : -1);
  for (let step = 0; step < epochs * rows.length; step++) {
    const { x, y } = rows[Math.floor(random() * rows.length)];
    for (const [i, value] of features(x).entries()) weights[i] += y * value;
  }
  return predict;
};
