// Matrices are flat Float64Arrays, row after row. Nearly all of the training time is spent here.

/** Adds a × b to `out`. `a` has `inner` columns and `b` has `inner` rows. */
export function addProduct(out, a, b, inner) {
  const rows = a.length / inner;
  const columns = b.length / inner;
  const factors = new Float64Array(inner);
  const offsets = new Int32Array(inner);
  for (let row = 0; row < rows; row++) {
    // After a ReLU most of a row is zero, so keep only the terms that count.
    let terms = 0;
    for (let k = 0; k < inner; k++) {
      const factor = a[row * inner + k];
      factors[terms] = factor;
      offsets[terms] = k * columns;
      terms += Number(factor !== 0);
    }
    // Five sums at a time stay in registers, which is several times faster than one by one.
    let column = 0;
    for (; column + 5 <= columns; column += 5) {
      const at = row * columns + column;
      let sum0 = out[at];
      let sum1 = out[at + 1];
      let sum2 = out[at + 2];
      let sum3 = out[at + 3];
      let sum4 = out[at + 4];
      for (let term = 0; term < terms; term++) {
        const factor = factors[term];
        const from = offsets[term] + column;
        sum0 += factor * b[from];
        sum1 += factor * b[from + 1];
        sum2 += factor * b[from + 2];
        sum3 += factor * b[from + 3];
        sum4 += factor * b[from + 4];
      }
      out[at] = sum0;
      out[at + 1] = sum1;
      out[at + 2] = sum2;
      out[at + 3] = sum3;
      out[at + 4] = sum4;
    }
    for (; column < columns; column++) {
      let sum = 0;
      for (let term = 0; term < terms; term++) sum += factors[term] * b[offsets[term] + column];
      out[row * columns + column] += sum;
    }
  }
}

export function transpose(matrix, columns) {
  const rows = matrix.length / columns;
  const result = new Float64Array(matrix.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      result[column * rows + row] = matrix[row * columns + column];
    }
  }
  return result;
}
