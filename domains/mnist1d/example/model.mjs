// The model: the only file that a candidate may change.

import * as nn from './layers.mjs';

/** Maps the 40 inputs of an example to 10 class scores. `random` draws the first weights. */
export function buildModel(random) {
  return nn.sequential([
    nn.linear(40, 10, random), // class scores
  ]);
}
