import { CsvError, parse } from 'csv-parse/sync';
import { Readings, wholeNumber } from './numbers';

const SEPARATORS = [',', ';', '\t', '|', ' '];
// Titles and comments may stand above the header.
const HEADER_WITHIN_LINES = 100;

interface Header {
  line: number;
  delimiter: string;
  names: string[];
  /** Where the wanted name stands. */
  places: number[];
}

/** The cells of `column`, from the top down. */
export function readColumn(text: string, column: string): Readings {
  const readings = new Readings();
  const lines = text.split(/\r\n?|\n/);
  const header = findHeader(lines, column);
  if (!header) return readings;
  const [place = 0, ...others] = header.places;
  if (others.length > 0) {
    readings.add({ problem: 'has more than one column of that name' });
    return readings;
  }

  let measured: string[] | undefined;
  const take = (row: string[]) => {
    const cell = row[place];
    if (row.every((other) => other === '') || cell === header.names[place]) return;
    if (row.slice(header.names.length).some(Boolean)) {
      readings.add({ problem: 'is in a row with more cells than the header' });
    } else if (cell) {
      readings.add(wholeNumber(cell));
      measured = row;
    } else if (measured && !row.some((other, index) => other && !measured?.[index])) {
      // A row that fills other columns is another kind of record, such as a training step. This one is a gap,
      // which is how pandas writes NaN.
      readings.add({ problem: 'is empty in the last row' });
    }
  };
  if (!eachRow(lines.slice(header.line + 1), header.delimiter, take)) {
    readings.add({ problem: 'is in a table that is cut off or malformed' });
  }
  return readings;
}

/** The separator is the one that makes the wanted name a cell of its own. */
function findHeader(lines: string[], column: string): Header | undefined {
  const headers = SEPARATORS.flatMap((delimiter) =>
    lines.slice(0, HEADER_WITHIN_LINES).flatMap((text, line) => {
      let names: string[] = [];
      if (!text.toLowerCase().includes(column.toLowerCase())) return [];
      eachRow([text.replace(/^#\s*/, '')], delimiter, (row) => (names = row));
      const where = (matches: (name: string) => boolean) => names.flatMap((name, at) => (matches(name) ? at : []));
      const exact = where((name) => name === column);
      const places = exact.length > 0 ? exact : where((name) => name.toLowerCase() === column.toLowerCase());
      return places.length > 0 ? { line, delimiter, names, places } : [];
    }),
  );
  // Spaces also split a title that holds the name. A lone column has no separator, so its commas are decimal.
  const wide = headers.filter(({ names }) => names.length > 1);
  return (
    wide.find(({ delimiter }) => delimiter !== ' ') ?? headers.find(({ delimiter }) => delimiter === ';') ?? wide.at(-1)
  );
}

/** False if the rows end in something that is not a table. */
function eachRow(lines: string[], delimiter: string, take: (row: string[]) => void): boolean {
  const aligned = delimiter === ' ' ? lines.map((line) => line.trim().replace(/\s+/g, ' ')) : lines;
  try {
    parse(aligned.join('\n'), {
      delimiter,
      comment: '#',
      comment_no_infix: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (row: string[]) => void take(row.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'))),
    });
    return true;
  } catch (error) {
    if (error instanceof CsvError) return false;
    throw error;
  }
}
