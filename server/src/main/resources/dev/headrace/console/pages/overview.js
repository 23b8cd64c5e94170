// The cluster at a glance.

import {get, getIfPossible} from '../lib/api.js';
import {chartCard} from '../lib/chart.js';
import {h} from '../lib/dom.js';
import {count, plural, rate, size, sum, UNKNOWN} from '../lib/format.js';
import {badge, card, figures, heading, meter, topicLink} from '../lib/parts.js';
import {listCard} from '../lib/table.js';
import {healthBanner} from './health.js';
import {nodesCard} from './nodes.js';

const partitionColumn = {title: 'Partition', cell: row => [topicLink(row.topic), ` / ${row.partition}`]};
const keyOf = row => `${row.topic}/${row.partition}`;

export function overviewPage(page) {
  return {
    title: 'Overview',
    refreshMs: 2500,
    load: () => Promise.all([get('/cluster'), getIfPossible('/cluster/usage')]),
    render([cluster, usage]) {
      const usages = usage?.nodes ?? [];
      const total = figure => usages.length ? sum(usages.map(figure)) : null;
      return [
        heading({title: 'Overview', below: `Cluster ${cluster.name}, as node ${cluster.answeredBy} sees it`}),
        healthBanner(cluster, usages),
        figures({
          'Nodes up': `${cluster.nodes.filter(node => node.reachable).length} of ${cluster.nodes.length}`,
          'Partitions': count(cluster.partitions.total),
          'Stored, with all copies': size(total(node => node.storedBytes)),
          'Client connections': count(total(node => node.connections)),
        }),
        h('div.halves',
          chartCard('From clients', traffic(usages, 'receivedBytesPerSecond'), {format: rate, tone: 'info'}),
          chartCard('To clients', traffic(usages, 'sentBytesPerSecond'), {format: rate, tone: 'second'})),
        nodesCard(page, cluster, usages),
        movesCard(page, cluster.balancing),
        cluster.troubled.length > 0 && troubledCard(page, cluster.troubled),
      ];
    },
  };
}

function traffic(usages, figure) {
  const totals = new Map();
  usages.flatMap(node => node.traffic).forEach(step => totals.set(step.timeMs, (totals.get(step.timeMs) ?? 0) + step[figure]));
  // A step that only some nodes have finished would look like a drop.
  const finishedMs = Math.min(...usages.map(node => node.traffic.at(-1)?.timeMs ?? Infinity));
  return [...totals].map(([timeMs, value]) => ({timeMs, value}))
    .filter(point => point.timeMs <= finishedMs)
    .sort((a, b) => a.timeMs - b.timeMs);
}

function movesCard(page, {moving, underWay, waiting, paused, measured}) {
  if (!moving.length) {
    return card('Moves', {inside: h('p.faint', paused
      ? 'No replica is moving, and balancing is paused.'
      : 'No replica is moving. The cluster moves them by itself when nodes come, go or fill up.')});
  }
  return listCard(page, 'Moves', {
    rows: moving,
    key: keyOf,
    tools: h('span.faint', `${plural(underWay.moves, 'move')} under way`,
      measured && `, ${count(waiting.moves)} waiting, ${size(underWay.bytesLeft + waiting.bytesLeft)} to copy`),
    columns: [
      partitionColumn,
      {title: 'From nodes', cell: move => move.from.join(', ')},
      {title: 'To nodes', cell: move => [move.to.join(', '), ' ', move.manual && badge('by hand')]},
      {title: 'Progress', cell: move => meter(`Move of ${keyOf(move)}`, move.copiedBytes, move.totalBytes)},
      {title: 'Copied', look: 'number', cell: move => measured ? `${size(move.copiedBytes)} of ${size(move.totalBytes)}` : UNKNOWN},
    ],
  });
}

function troubledCard(page, troubled) {
  return listCard(page, 'Partitions in trouble', {
    rows: troubled,
    key: keyOf,
    text: row => `${row.topic} ${row.problem}`,
    columns: [
      partitionColumn,
      {title: 'Problem', cell: row => badge(row.problem.replace('-', ' '), row.problem === 'under-replicated' ? 'warn' : 'bad')},
      {title: 'Leader', cell: row => row.leader ?? UNKNOWN},
      {title: 'Replicas', cell: row => row.replicas.join(', ')},
      {title: 'In sync', cell: row => row.inSync.join(', ') || UNKNOWN},
      {title: 'Waits for', cell: row => row.waitingFor.join(', ') || UNKNOWN},
    ],
  });
}
