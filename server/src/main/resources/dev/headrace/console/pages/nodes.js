// The nodes, rack by rack.

import {h} from '../lib/dom.js';
import {count, plural, size} from '../lib/format.js';
import {badge, card, meter} from '../lib/parts.js';
import {diskTone, fullness} from './health.js';
import {drain, forget, heal, keep, remove, resume} from './node-actions.js';

export function nodesCard(page, cluster, usages) {
  const racks = [...Map.groupBy(cluster.nodes, node => node.rack ?? '')].sort(([a], [b]) => a.localeCompare(b));
  return card('Nodes', {
    inside: h('div.racks', racks.map(([rack, nodes]) =>
      h(`div.rack.stack.${racks.length === 1 ? 'whole' : ''}`, {'data-key': rack},
        (rack || racks.length > 1) && h('h3', rack ? `Rack ${rack}` : 'No rack'),
        h('div', nodes.map(node => tile(page, cluster, node, usages.find(usage => usage.id === node.id))))))),
  });
}

function tile(page, cluster, node, usage) {
  const role = node.id === cluster.controller ? 'controller' : node.voter ? 'voter' : 'listener';
  const emptying = cluster.balancing.emptying.find(each => each.nodeId === node.id);
  return h('article.node.stack', {'data-key': node.id, 'aria-label': `Node ${node.id}`},
    h('div.row.apart',
      h('strong', `Node ${node.id}`),
      h('div.row',
        badge(role, role === 'controller' ? 'info' : ''),
        node.standing !== 'in-service' && badge(node.standing.replaceAll('-', ' '), 'warn'),
        node.reachable ? badge(node.state === 'alive' ? 'up' : node.state === 'dead' ? 'starting' : node.state, 'good') : badge('down', 'bad'))),
    h('p.faint', h('code', node.address ?? node.peerAddress), h('br'), `${plural(node.replicas, 'replica')}, leads ${count(node.leaders)}`),
    usage && disk(node, usage),
    emptying && h('p', `${plural(emptying.replicasLeft, 'replica')} and ${size(emptying.bytesLeft)} still to move away`),
    h('div.row', {'data-key': 'actions'}, actions(page, node)));
}

function disk(node, usage) {
  return [
    meter(`Disk of node ${node.id}`, fullness(usage), 1, diskTone(usage)),
    h('p.faint', `${size(usage.storedBytes)} stored`,
      usage.diskTotalBytes > 0 && `, ${size(usage.diskUsableBytes)} of ${size(usage.diskTotalBytes)} free`),
  ];
}

function actions(page, node) {
  const button = (label, action, tone = '') => page.button(label, () => action(node.id), {look: `small.${tone}`, about: `node ${node.id}`});
  const resumable = ['drained', 'disk-errors'].includes(node.standing);
  if (!node.reachable) {
    return [resumable && button('Resume', resume), node.standing !== 'healing' && button('Heal', heal), button('Forget', forget, 'bad')];
  }
  return node.standing === 'leaving'
    ? button('Keep', keep)
    : [resumable ? button('Resume', resume) : button('Drain', drain), button('Remove', remove, 'bad')];
}
