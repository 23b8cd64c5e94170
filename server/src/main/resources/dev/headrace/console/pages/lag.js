// Groups' lag, and what has been seen of it since the console was opened. Nodes keep no history of it.

import {getIfPossible, path} from '../lib/api.js';

const KEPT_MS = 15 * 60_000;
const MAX_GROUPS = 500;

const histories = new Map();

/** Each is `{timeMs, records, ageMs}`, the oldest first. */
export const lagHistory = group => histories.get(group) ?? [];

/** Null if it cannot be told. */
export async function measureLag(group) {
  const lag = await getIfPossible(path`/groups/${group}/lag`);
  const timeMs = Date.now();
  const known = lag?.partitions.length ? lag : {records: null, ageMs: null};
  const kept = lagHistory(group).filter(point => point.timeMs > timeMs - KEPT_MS);
  // Set anew, so that the map's first is the one that was measured longest ago.
  histories.delete(group);
  histories.set(group, [...kept, {timeMs, records: known.records, ageMs: known.ageMs}]);
  if (histories.size > MAX_GROUPS) histories.delete(histories.keys().next().value);
  return lag;
}
