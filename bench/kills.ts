// Whole searches under SIGKILLs of the engine, the supervisor and git: `npm run bench:kills -- [kills] [first seed]`.
import { searchUnderKills } from '../test/support/recovery/kills';

const KILLS_PER_SEARCH = 40;

async function main(): Promise<void> {
  const [wanted = 500, first = 0] = process.argv.slice(2).map(Number);
  const victims: Record<string, number> = {};
  let [kills, stops, seed] = [0, 0, first];
  for (; kills < wanted; seed++) {
    console.error(`Seed ${seed}, after ${kills} kills`);
    const search = await searchUnderKills(seed, KILLS_PER_SEARCH);
    for (const victim of search.killed) victims[victim] = (victims[victim] ?? 0) + 1;
    kills += search.killed.length;
    stops += search.stops;
  }
  console.table(Object.fromEntries(Object.entries(victims).sort()));
  console.log(`${kills} kills in ${seed - first} searches lost nothing. A run stopped with the cause ${stops} times.`);
}

void main();
