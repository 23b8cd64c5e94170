// Changes to nodes. Each shows its dry run first, and is then made only on the cluster that gave it.

import {path, post} from '../lib/api.js';
import {ask, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {checkbox} from '../lib/fields.js';
import {count, plural} from '../lib/format.js';
import {badge, banner, failure} from '../lib/parts.js';
import {plainTable} from '../lib/table.js';

const MAX_PARTITIONS_SHOWN = 200;

function change(id, {verb, target, body, meaning, done, danger = false}) {
  return rehearse({
    title: `${verb} node ${id}`,
    label: verb,
    danger,
    change: (dryRun, plan) => post(target, {...body, dryRun, cluster: plan?.cluster}),
    show: plan => [
      h('p', meaning),
      plainTable([
        {title: 'Node', cell: node => node.id},
        {title: 'Will be', cell: node => node.standing.replaceAll('-', ' ')},
        {title: 'Replicas', look: 'number', cell: node => count(node.replicas)},
        {title: 'Leads now', look: 'number', cell: node => count(node.leadersBefore)},
        {title: 'Leads then', look: 'number', cell: node => count(node.leaders)},
      ], plan.nodes),
      !plan.changed && h('p', 'It is so already.'),
    ],
    done: () => `Node ${id} ${done}.`,
  });
}

export const drain = id => change(id, {
  verb: 'Drain', target: path`/nodes/${id}/drain`, done: 'is drained',
  meaning: 'It hands over its leaderships and gets no new replicas until you resume it. It keeps its records.',
});

export const resume = id => change(id, {
  verb: 'Resume', target: path`/nodes/${id}/resume`, done: 'is back in service',
  meaning: 'It gets its leaderships back, and new replicas again.',
});

export const remove = id => change(id, {
  verb: 'Remove', target: '/nodes/remove', body: {nodes: [String(id)]}, done: 'is being removed', danger: true,
  meaning: 'Its replicas are copied to the other nodes, and then it leaves the cluster. Until then you can keep it after all.',
});

export const keep = id => change(id, {
  verb: 'Keep', target: '/nodes/cancel-removal', body: {nodes: [String(id)]}, done: 'stays',
  meaning: 'Its removal is cancelled.',
});

export const heal = id => change(id, {
  verb: 'Heal', target: '/nodes/heal', body: {nodes: [String(id)]}, done: 'is being healed',
  meaning: 'Its replicas are rebuilt on the other nodes now. It stays a member, and may come back.',
});

/** A plain attempt comes first. Only if the cluster refuses that are the waivers offered, and none is ticked. */
export async function forget(id) {
  const request = (waivers, dryRun, plan) => post('/nodes/forget', {
    nodes: [String(id)], ...waivers, dryRun, cluster: plan?.cluster,
    // So that a node which has run since the dry run is not forgotten.
    epochs: plan && Object.fromEntries(plan.nodes.map(node => [node.id, node.epoch])),
  });
  // Another node may fail while the dialog is open. Only the loss that was shown has been accepted.
  const forgetAsShown = async (waivers, plan) => {
    const shown = {...waivers, acceptDataLoss: plan.dataLossCount > 0};
    if (shown.acceptDataLoss && (await request(shown, true, plan)).dataLossCount > plan.dataLossCount) {
      throw new Error('By now more records would be lost, so nothing was changed. Cancel, and try a new dry run.');
    }
    return request(shown, false, plan);
  };
  const confirm = (waivers, rehearsed) => rehearse({
    title: `Forget node ${id}`,
    label: 'Forget',
    change: (dryRun, plan) => dryRun ? rehearsed : forgetAsShown(waivers, plan),
    show: showForgetting,
    typed: plan => plan.dataLossCount ? 'lose data' : null,
    done: () => `Node ${id} is forgotten.`,
  });
  let plain;
  try {
    plain = await request({}, true);
  } catch (problem) {
    return problem.status === 409
      ? offerWaivers(id, problem, async waivers => confirm(waivers, await request(waivers, true)))
      : ask({title: `Forget node ${id}`, body: failure(problem)});
  }
  return confirm({}, plain);
}

function offerWaivers(id, problem, retry) {
  return ask({
    title: `Node ${id} cannot simply be forgotten`,
    label: 'Try a dry run',
    body: [
      banner('warn', h('p', problem.message)),
      checkbox('Force it, though it was seen in the last minute (--force)', {name: 'force'}),
      checkbox('Accept that records with no other copy are lost (--accept-data-loss)', {name: 'acceptDataLoss'}),
    ],
    submit: values => retry({force: 'force' in values, acceptDataLoss: 'acceptDataLoss' in values}),
  });
}

function showForgetting(plan) {
  const layout = ({replicas, leader}) => [replicas.join(', ') || 'none', ' ', h('span.faint', leader == null ? '(no leader)' : `(led by ${leader})`)];
  return [
    h('p', `The node can never return with its data. ${plural(plan.partitionCount, 'partition')} will change.`),
    plan.dataLossCount
      ? banner('bad', h('h2', `Records of ${plural(plan.dataLossCount, 'partition')} will be lost`), h('p', 'It held their last good copy.'))
      : banner('good', h('p', 'No record will be lost.')),
    plan.partitions.length > 0 && plainTable([
      {title: 'Partition', cell: row => [`${row.topic} / ${row.partition} `, row.dataLoss && badge('loses records', 'bad')]},
      {title: 'Replicas now', cell: row => layout(row.before)},
      {title: 'Replicas then', cell: row => layout(row.after)},
    ], plan.partitions.slice(0, MAX_PARTITIONS_SHOWN)),
    plan.partitionCount > MAX_PARTITIONS_SHOWN && h('p.faint', `These are the first ${MAX_PARTITIONS_SHOWN}.`),
  ];
}
