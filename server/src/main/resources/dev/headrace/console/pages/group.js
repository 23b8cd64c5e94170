// One consumer group: its lag, members, and partitions or claims.

import {get, getIfPossible, path} from '../lib/api.js';
import {chartCard} from '../lib/chart.js';
import {h} from '../lib/dom.js';
import {count, duration, plural, UNKNOWN} from '../lib/format.js';
import {badge, banner, empty, groupLink, heading, topicLink} from '../lib/parts.js';
import {listCard} from '../lib/table.js';
import {deleteGroup, pause, resume, seek} from './group-actions.js';
import {isPaused, stateBadges} from './groups.js';
import {lagHistory, measureLag} from './lag.js';

const SECONDS = [2, 4, 10, 20, 40, 120, 240, 600, 1200, 2400, 7200, 14_400, 43_200, 172_800, 345_600, 864_000];
const keyOf = row => `${row.topic}/${row.partition}`;

export function groupPage(page, name) {
  const target = path`/groups/${name}`;
  return {
    title: name,
    refreshMs: 2500,
    async load() {
      const [group, lag, flow] = await Promise.all([get(target), measureLag(name), getIfPossible(`${target}/flow`)]);
      return {group, lag, flow, claims: group.summary.kind === 'claimed' ? await getIfPossible(`${target}/partitions`) : null};
    },
    render({group, lag, flow, claims}) {
      const {summary} = group;
      const rows = joined(group.partitions, claims?.partitions, lag?.partitions, flow?.inForce);
      const topics = [...new Set(rows.map(row => row.topic))];
      const series = figure => lagHistory(name).map(point => ({timeMs: point.timeMs, value: point[figure]}));
      return [
        heading({
          above: h('a', {href: '#/groups'}, 'Groups'),
          title: name,
          badges: [summary.kind && badge(summary.kind, 'second'), stateBadges(summary)],
          actions: [
            page.button('Seek', () => seek(name, topics)),
            !summary.pause.wholeGroup && page.button('Pause', () => pause(name, topics)),
            isPaused(summary) && page.button('Resume', () => resume(name), {look: 'primary'}),
            page.button('Delete', () => deleteGroup(name), {look: 'bad'}),
          ],
        }),
        notes(group, flow),
        h('div.halves', {'data-key': 'charts'},
          chartCard('Lag in records', series('records'), {format: count, tone: 'info', note: 'as seen from this tab'}),
          chartCard('Lag in time', series('ageMs'), {format: duration, tone: 'second', tops: SECONDS.map(seconds => seconds * 1000)})),
        membersCard(page, group.members, rows, claims),
        partitionsCard(page, rows, summary.kind === 'claimed'),
      ];
    },
  };
}

function joined(...lists) {
  const rows = new Map();
  lists.flatMap(list => list ?? []).forEach(row => rows.set(keyOf(row), {...rows.get(keyOf(row)), ...row}));
  return [...rows.values()].sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
}

function notes({summary, indistinguishableFrom}, flow) {
  const twins = [...new Set([...indistinguishableFrom, ...flow?.indistinguishableFrom ?? []].map(twin => twin.group))];
  return [
    isPaused(summary) && banner('warn', h('p',
      `Its members get no records${summary.pause.wholeGroup ? '' : ` of ${summary.pause.topics.join(', ')}`} until you resume it.`)),
    twins.length > 0 && banner('warn', h('p', 'Leaders cannot tell it from ', twins.map((twin, i) => [i > 0 && ', ', groupLink(twin)]),
      ', so the looser rule holds for both. Give them distinct client ids.')),
  ];
}

function membersCard(page, members, rows, claims) {
  const held = Map.groupBy(rows, row => row.member);
  const slots = new Map(claims?.members.map(seat => [seat.member, seat.slot]));
  const holds = row => held.get(row.member)?.length ?? 0;
  return listCard(page, 'Members', {
    rows: members,
    key: row => row.member,
    text: row => `${row.member} ${row.clientId} ${row.host}`,
    none: empty('No members', h('p', 'Nothing reads in this group just now. Its offsets are kept until they expire.')),
    columns: [
      {title: 'Client id', order: row => row.clientId, cell: row => row.clientId},
      {title: 'Member', cell: row => h('code', row.member)},
      {title: 'Address', look: 'tight', order: row => row.host, cell: row => row.host.replace(/^\//, '')},
      claims?.slots != null && {title: 'Slot', look: 'number', cell: row => slots.get(row.member) ?? UNKNOWN},
      {title: 'Holds', look: 'number', order: holds, cell: row => plural(holds(row), 'partition')},
    ].filter(Boolean),
  });
}

function partitionsCard(page, rows, claimed) {
  const number = (title, figure, format) => ({title, look: 'number', order: row => row[figure], cell: row => format(row[figure])});
  return listCard(page, claimed ? 'Claims' : 'Partitions', {
    rows,
    key: keyOf,
    text: row => `${keyOf(row)} ${row.member ?? ''}`,
    none: empty('No partitions', h('p', 'The group holds none, and has committed no offsets.')),
    columns: [
      {title: 'Partition', look: 'value', cell: row => [topicLink(row.topic), ` / ${row.partition} `, row.rule && badge(`held back by ${row.rule}`, 'warn')]},
      {title: claimed ? 'Holder' : 'Member', order: row => row.member ?? '', cell: row => row.member == null ? UNKNOWN : h('code', row.member)},
      claimed && number('Token', 'token', count),
      number('Committed', 'committedOffset', count),
      number('Lag in records', 'records', count),
      number('Lag in time', 'ageMs', duration),
    ].filter(Boolean),
  });
}
