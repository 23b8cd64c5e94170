// One search through a topic's records, taken step by step until it has a page of them. A live one never ends.

import {path, post} from '../lib/api.js';

const PAGE_RECORDS = 50;
const LIVE_STEP_RECORDS = 200;
const PAUSE_MS = 700;
/** Leaders move in a healthy cluster, and each is back within moments. */
const FIRST_STEP_RETRIES = 3;
/** No more are kept. A live search drops the oldest, and another those of its first pages. */
export const MAX_KEPT = 500;

const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

export class Search {
  records = [];
  searched = 0;
  failed = 0;
  dropped = 0;
  unavailable = [];
  finished = false;
  running = false;
  problem = null;
  #page;
  #target;
  #request;
  #partitionCount;
  #knownPartitions;
  #positions = null;
  #runs = 0;

  /** The request is the API's. `partitionCount()` tells how many the topic has by now. */
  constructor(page, topic, request, {live, partitionCount}) {
    this.#page = page;
    this.#target = path`/topics/${topic}/records/search`;
    this.#request = request;
    this.#partitionCount = partitionCount;
    this.#knownPartitions = partitionCount();
    this.live = live;
  }

  /** Whether it knows where each partition stood when it began. */
  get begun() {
    return this.#positions !== null;
  }

  stop() {
    this.#runs++;
    this.running = false;
  }

  async run() {
    const run = ++this.#runs;
    const wanted = () => run === this.#runs && !this.#page.closed;
    this.running = true;
    for (let missing = PAGE_RECORDS, retries = FIRST_STEP_RETRIES; wanted();) {
      const reply = await post(this.#target, this.#step(missing)).catch(problem => problem);
      if (!wanted()) return;
      if (!this.begun && reply.unavailable?.length && retries-- > 0) {
        await pause(PAUSE_MS);
        continue;
      }
      this.problem = reply instanceof Error ? reply : null;
      if (!this.problem) missing -= this.#take(reply);
      // A live search outlasts a node that is busy or restarts, but not a refusal.
      const passing = this.problem && [0, 429, 503].includes(this.problem.status);
      this.running = this.problem ? this.live && passing : this.live || (missing > 0 && !this.finished);
      this.#page.render();
      if (!this.running) return;
      if (this.live) await pause(this.finished || this.problem ? PAUSE_MS : 100);
      while (document.hidden && wanted()) await pause(PAUSE_MS);
    }
  }

  #step(missing) {
    const request = {...this.#request, limit: this.live ? LIVE_STEP_RECORDS : missing};
    if (!this.begun) return request;
    for (; this.live && this.#knownPartitions < this.#partitionCount(); this.#knownPartitions++) {
      if (!this.#positions.has(this.#knownPartitions)) this.#positions.set(this.#knownPartitions, 0);
    }
    const positions = [...this.#positions].map(([partition, offset]) => ({partition, offset}));
    return {...request, from: 'positions', positions, offset: null, timeMs: null};
  }

  #take({records, next, finished, searched, failed, unavailable}) {
    this.#positions ??= new Map();
    next.forEach(({partition, offset}) => this.#positions.set(partition, offset));
    // One that has never answered begins at whatever is its end when it does. Where a time falls in it stays unknown.
    const lost = new Set([...unavailable, ...this.unavailable].filter(partition => !this.#positions.has(partition)));
    if (this.#request.from === 'latest') lost.forEach(partition => this.#positions.set(partition, Number.MAX_SAFE_INTEGER));
    this.unavailable = [...new Set([...unavailable, ...lost])].sort((a, b) => a - b);
    this.finished = finished;
    this.searched += searched;
    this.failed += failed;
    const all = this.live ? [...records.toReversed(), ...this.records] : [...this.records, ...records];
    this.records = this.live ? all.slice(0, MAX_KEPT) : all.slice(-MAX_KEPT);
    this.dropped += all.length - this.records.length;
    return records.length;
  }

  /** Replaces a record that was cut with as much of it as the API gives. */
  async loadWhole(record) {
    const {partition, offset} = record;
    const {records: [whole]} = await post(this.#target, {from: 'offset', partition, offset, limit: 1, maxFieldBytes: 1 << 20, uncommitted: true});
    if (whole?.offset !== offset) throw new Error('The record cannot be read any more. Search again.');
    this.records = this.records.map(each => each === record ? {...whole, loadedWhole: true} : each);
  }
}
