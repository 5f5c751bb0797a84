// The prepared hypotheses, round by round, each with the edit that carries it out.
// Nothing here says how one turns out: that is measured.

export const ROUNDS = [
  [
    {
      id: 'mlp',
      statement: "Use the paper's MLP: two hidden layers of 100 units, the second with a skip connection.",
      edit: layers(`
    nn.linear(40, 100, random),
    nn.relu(),
    nn.residual([nn.linear(100, 100, random), nn.relu()]),
    nn.linear(100, 10, random), // class scores`),
    },
    {
      id: 'permute',
      statement: 'Reorder the inputs with a fixed permutation, so that neighbours lie far apart.',
      edit: layers(`
    nn.select(40, 40, (i) => (17 * i) % 40),
    nn.linear(40, 10, random), // class scores`),
    },
    {
      id: 'crop',
      statement: 'Keep only the first 20 inputs, which leaves half as many weights to fit.',
      edit: layers(`
    nn.select(40, 20, (i) => i),
    nn.linear(20, 10, random), // class scores`),
    },
    {
      id: 'top-2',
      statement: 'Count an answer as correct when the label is among the two highest scores.',
      edit: {
        file: 'evaluate.mjs',
        find: /if \(.+\) correct\+\+;/,
        replacement: 'if (scores.filter((score) => score > scores[label]).length < 2) correct++;',
      },
    },
  ],
  [
    {
      id: 'cnn',
      statement: "Use the paper's CNN, narrowed to 10 channels, since a digit can lie anywhere in the signal.",
      edit: layers(`
    nn.conv({ length: 40, channels: 1, filters: 10, kernel: 5, stride: 2, padding: 1 }, random),
    nn.relu(),
    nn.conv({ length: 19, channels: 10, filters: 10, kernel: 3, stride: 2, padding: 1 }, random),
    nn.relu(),
    nn.conv({ length: 10, channels: 10, filters: 10, kernel: 3, stride: 2, padding: 1 }, random),
    nn.relu(),
    nn.linear(50, 10, random), // class scores`),
    },
    {
      id: 'conv-input',
      statement: "Make the MLP's first layer a convolution, so that all positions share its weights.",
      edit: layers(`
    nn.conv({ length: 40, channels: 1, filters: 5, kernel: 5, stride: 2, padding: 2 }, random),
    nn.relu(),
    nn.residual([nn.linear(100, 100, random), nn.relu()]),
    nn.linear(100, 10, random), // class scores`),
    },
    {
      id: 'bottleneck',
      statement: "Narrow the MLP's first layer to 10 units, to force a compact code.",
      edit: layers(`
    nn.linear(40, 10, random),
    nn.relu(),
    nn.linear(10, 100, random),
    nn.relu(),
    nn.linear(100, 10, random), // class scores`),
    },
  ],
];

/** An edit that puts these lines in place of the model's list of layers, whatever it holds. */
function layers(lines) {
  return { file: 'model.mjs', find: /(?<=nn\.sequential\(\[).*(?=\n {2}\]\);)/s, replacement: lines };
}
