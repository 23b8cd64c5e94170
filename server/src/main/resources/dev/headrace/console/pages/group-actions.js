// Steering a group.

import {call, path, post} from '../lib/api.js';
import {ask, attempt, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {numberField, offer, select, timeField} from '../lib/fields.js';
import {count, optionalNumber, plural} from '../lib/format.js';
import {plainTable} from '../lib/table.js';

const POSITIONS = [['earliest', 'The earliest record'], ['latest', 'The end'], ['offset', 'An offset'], ['time', 'A time']];
const MAX_PARTITIONS_SHOWN = 200;

const topicChoice = topics => select('Topic', [['', 'All of its topics'], ...topics], {name: 'topic'});
const topicsOf = values => values.topic ? [values.topic] : null;

export function seek(group, topics) {
  const offset = offer(numberField('Offset', {name: 'offset', required: true, max: Number.MAX_SAFE_INTEGER}), false);
  const time = offer(timeField('Time', {name: 'time'}), false);
  const choose = ({target}) => {
    offer(offset, target.value === 'offset');
    offer(time, target.value === 'time');
  };
  return ask({
    title: `Seek ${group}`,
    label: 'Preview',
    body: [topicChoice(topics), select('Move to', POSITIONS, {name: 'to', onchange: choose}), offset, time],
    submit: values => rehearse({
      title: `Move the offsets of ${group}`,
      label: 'Move',
      change: dryRun => post(path`/groups/${group}/seek`, {
        to: values.to,
        offset: optionalNumber(values.offset),
        timeMs: values.time ? new Date(values.time).getTime() : null,
        topics: topicsOf(values),
        dryRun,
      }),
      show: plan => [
        h('p', `${plural(plan.partitions.length, 'offset')} will move.`, plan.running && ' The members go on from there without a restart.'),
        plainTable([
          {title: 'Partition', cell: row => `${row.topic} / ${row.partition}`},
          {title: 'Committed now', look: 'number', cell: row => count(row.committedOffset)},
          {title: 'Moves to', look: 'number', cell: row => count(row.offset)},
        ], plan.partitions.slice(0, MAX_PARTITIONS_SHOWN)),
      ],
      done: moved => `Moved ${plural(moved.partitions.length, 'offset')}.`,
    }),
  });
}

export function pause(group, topics) {
  return ask({
    title: `Pause ${group}`,
    label: 'Pause',
    body: [h('p', 'Its members stay in the group, and get no records until you resume it.'), topicChoice(topics)],
    async submit(values) {
      const {confirmed} = await post(path`/groups/${group}/pause`, {topics: topicsOf(values)});
      return confirmed ? 'The group is paused.' : 'The pause is stored, but a node has yet to confirm it.';
    },
  });
}

export function resume(group) {
  return attempt(`Resume ${group}`, async () => {
    await post(path`/groups/${group}/resume`);
    return 'The group reads again.';
  });
}

export function deleteGroup(group) {
  return rehearse({
    title: `Delete ${group}`,
    label: 'Delete',
    change: dryRun => call('DELETE', path`/groups/${group}?dryRun=${dryRun}`),
    show: plan => h('p', `The group and its ${plural(plan.offsets, 'offset')} are deleted. A consumer that returns starts afresh.`),
    done() {
      location.hash = '#/groups';
      return 'Deleted the group.';
    },
  });
}
