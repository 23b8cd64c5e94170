// Puts the cluster's status into plain words, with the next step to take.

import {h} from '../lib/dom.js';
import {capital, count, nodeNames, plural} from '../lib/format.js';
import {banner} from '../lib/parts.js';

const FULL_SOON = 0.9;

export const fullness = usage => usage.diskTotalBytes ? 1 - usage.diskUsableBytes / usage.diskTotalBytes : 0;
export const diskTone = usage => fullness(usage) === 1 ? 'bad' : fullness(usage) > FULL_SOON ? 'warn' : '';

export function healthBanner(cluster, usages) {
  const {tone, title, meaning, next} = verdict(cluster, usages);
  const tasks = cluster.awaitingOperator.map(task => [task.message, task.command && [' ', h('code', task.command)]]);
  return h('section', {'aria-label': 'Health', 'data-key': 'health'}, banner(tone,
    h('h2', title),
    h('p', meaning),
    [next, ...tasks].filter(Boolean).map((step, i) => h('p', h('strong', i ? 'Also: ' : 'Next: '), step))));
}

/** The worst that is true. */
function verdict(cluster, usages) {
  const {leaderless, belowMinimum, underReplicated} = cluster.partitions;
  const down = cluster.nodes.filter(node => !node.reachable).map(node => node.id);
  const disks = tone => usages.filter(usage => diskTone(usage) === tone).map(usage => usage.id);
  const start = down.length ? `Start ${nodeNames(down)}. Forget a node only if it is gone for good.` : null;
  const makeRoom = "Free some space, shorten a large topic's retention, or add a node.";

  if (!cluster.quorum) {
    return {tone: 'bad', title: 'The cluster has lost its quorum',
      meaning: 'Too few voters answer. Nothing can be changed, and a leader that fails is not replaced.'};
  }
  if (leaderless) {
    const awaited = [...new Set(cluster.troubled.flatMap(partition => partition.waitingFor))];
    return {tone: 'bad', title: `${plural(leaderless, 'partition')} cannot be read or written`,
      meaning: 'No node that is known to have all the records is running.',
      next: awaited.length ? `Start ${nodeNames(awaited)}, whose records are needed.` : start ?? 'Wait while their replicas are compared.'};
  }
  if (belowMinimum) {
    return {tone: 'bad', title: `${plural(belowMinimum, 'partition')} cannot take writes`,
      meaning: 'Too few replicas are in sync to keep new records safe. Reading works.', next: start ?? 'Wait for the replicas to catch up.'};
  }
  if (disks('bad').length) {
    return {tone: 'bad', title: `The disk is full on ${nodeNames(disks('bad'))}`,
      meaning: 'Records are refused there until there is room. Reading works.', next: makeRoom};
  }
  if (down.length) {
    return {tone: 'warn', title: `${capital(nodeNames(down))} ${down.length === 1 ? 'is' : 'are'} down`,
      meaning: `Every partition can still be read and written. ${tolerance(cluster)}`, next: start};
  }
  if (underReplicated) {
    return {tone: 'warn', title: `${plural(underReplicated, 'partition')} with too few replicas in sync`,
      meaning: 'All can be read and written.', next: 'Wait while the replicas catch up. If the number does not fall, look at the logs of their nodes.'};
  }
  if (disks('warn').length) {
    return {tone: 'warn', title: `The disk is nearly full on ${nodeNames(disks('warn'))}`, meaning: `Everything works for now. ${tolerance(cluster)}`, next: makeRoom};
  }
  if (cluster.awaitingOperator.length) {
    return {tone: 'warn', title: 'Working, and waiting for you', meaning: `Every partition can be read and written. ${tolerance(cluster)}`};
  }
  const missing = 3 - cluster.nodes.length;
  return {tone: 'good', title: 'Healthy', meaning: `Every partition can be read and written, and all replicas are in sync. ${tolerance(cluster)}`,
    next: missing > 0 && [`To outlast a failure, add ${plural(missing, 'more node')}. When a node starts, it prints the whole `,
      h('code', 'headrace start --join'), ' command for the next.']};
}

function tolerance({nodes, failuresTolerated: {writes, metadata, weakestTopic}}) {
  if (writes > 0) return `${writes === 1 ? 'Any one node' : `Any ${count(writes)} nodes`} can fail without stopping writes.`;
  if (nodes.length === 1) return 'There is one node, so each record has one copy.';
  return `One failure could stop writes${metadata > 0 && weakestTopic ? ` to ${weakestTopic}` : ''}.`;
}
