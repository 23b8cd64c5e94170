// A figure over time.

import {h} from './dom.js';
import {clock} from './format.js';
import {card} from './parts.js';

const MIN_SPAN_MS = 60_000;
/** Between points that are further apart nothing is known, so no line is drawn. */
const MAX_GAP_MS = 20_000;

/** The points are `{timeMs, value}` in order, with null for a value that is not known. `tops` are the scale's choices. */
export function chartCard(title, points, {format, tone, note, tops = decimalTops()}) {
  const known = points.filter(point => point.value != null);
  const highest = Math.max(0, ...known.map(point => point.value));
  const top = tops.find(each => each >= highest) ?? highest;
  const endMs = points.at(-1)?.timeMs ?? Date.now();
  const startMs = Math.min(points[0]?.timeMs ?? endMs, endMs - MIN_SPAN_MS);
  const x = point => (100 * (point.timeMs - startMs) / (endMs - startMs)).toFixed(2);
  const y = point => (100 - 100 * point.value / top).toFixed(2);
  const line = run => `M${run.map(point => `${x(point)},${y(point)}`).join('L')}h0`;
  const runs = runsOf(points);
  const latest = format(points.at(-1)?.value);
  const width = Math.min(5, 100 / Math.max(1, points.length));

  return card(title, {
    tools: h('div.row', note && h('small.faint', note), h(`strong.latest.${tone}`, latest)),
    inside: h(`div.chart.${tone}`,
      h('div.scale', [top, top / 2, 0].map(value => h('span', format(value)))),
      h('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title}: now ${latest}, at most ${format(highest)}`},
        h('path.grid', {d: 'M0,0H100M0,50H100M0,100H100'}),
        h('path.area', {d: runs.map(run => `${line(run)}V100H${x(run[0])}Z`).join('')}),
        h('path.line', {d: runs.map(line).join('')}),
        h('path.dot', {d: known.length ? line(known.slice(-1)) : ''}),
        known.map(point => h('rect', {x: x(point) - width / 2, width, height: 100}, h('title', `${clock(point.timeMs)}  ${format(point.value)}`)))),
      h('div.times', [startMs, (startMs + endMs) / 2, endMs].map(ms => h('span', clock(ms))))),
  });
}

function decimalTops() {
  return Array.from({length: 15}, (_, power) => [2, 4, 6, 10].map(digit => digit * 10 ** power)).flat();
}

function runsOf(points) {
  const runs = [];
  points.forEach((point, i) => {
    if (point.value == null) return;
    const before = points[i - 1];
    if (before?.value == null || point.timeMs - before.timeMs > MAX_GAP_MS) runs.push([]);
    runs.at(-1).push(point);
  });
  return runs;
}
