// The list of topics, and making one.

import {get, path, post} from '../lib/api.js';
import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {checkbox, field, numberField, sideBySide, textArea} from '../lib/fields.js';
import {count, optionalNumber, plural, size} from '../lib/format.js';
import {badge, empty, heading, topicLink} from '../lib/parts.js';
import {listCard} from '../lib/table.js';

export function topicHealth({leaderless, underReplicated}) {
  if (leaderless) return badge(`${count(leaderless)} without a leader`, 'bad');
  return underReplicated ? badge(`${count(underReplicated)} under-replicated`, 'warn') : badge('in sync', 'good');
}

export const kindBadges = topic => [topic.source != null && badge('view', 'second'), topic.internal && badge('internal')];

export function topicsPage(page) {
  let showsInternal = false;
  const showInternal = event => {
    showsInternal = event.target.checked;
    page.render();
  };
  return {
    title: 'Topics',
    refreshMs: 10_000,
    load: () => get('/topics'),
    render({topics}) {
      const rows = topics.filter(topic => showsInternal || !topic.internal);
      const views = rows.filter(topic => topic.source != null).length;
      return [
        heading({
          title: 'Topics',
          below: `${plural(rows.length - views, 'topic')} and ${plural(views, 'view')}`,
          actions: page.button('Create topic', createTopic, {look: 'primary'}),
        }),
        listCard(page, 'All topics', {
          rows,
          key: topic => topic.name,
          text: topic => topic.name,
          tools: checkbox('Show internal', {onchange: showInternal}),
          none: empty('No topics yet', h('p', 'Create one here, or point a Kafka producer at this address. If you expected some, you may lack the right to describe them.')),
          columns: [
            {title: 'Name', order: topic => topic.name, cell: topic => h('div.row', topicLink(topic.name), kindBadges(topic))},
            {title: 'Health', order: topic => -1e6 * topic.leaderless - topic.underReplicated, cell: topicHealth},
            {title: 'Partitions', look: 'number', order: topic => topic.partitions, cell: topic => count(topic.partitions)},
            {title: 'Replicas', look: 'number', order: topic => topic.replicationFactor, cell: topic => topic.replicationFactor},
            {title: 'Size of one copy', look: 'number', order: topic => topic.sizeBytes, cell: topic => size(topic.sizeBytes)},
          ],
        }),
      ];
    },
  };
}

function createTopic() {
  return ask({
    title: 'Create a topic',
    label: 'Create',
    body: [
      field('Name', {name: 'name', required: true, hint: "Letters, digits, '.', '_' and '-'."}),
      sideBySide(
        numberField('Partitions', {name: 'partitions', min: 1, hint: "Empty for the cluster's default."}),
        numberField('Replicas', {name: 'replicas', min: 1, hint: 'Empty to gain replicas as nodes join.'})),
      textArea('Settings', {name: 'settings', rows: 3, placeholder: 'retention.ms=86400000', hint: 'One name=value on each line.'}),
    ],
    async submit(values) {
      const {name} = await post('/topics', {
        name: values.name.trim(),
        partitions: optionalNumber(values.partitions),
        replicationFactor: optionalNumber(values.replicas),
        settings: parseSettings(values.settings),
      });
      location.hash = path`#/topics/${name}`;
      return `Created ${name}.`;
    },
  });
}

function parseSettings(text) {
  const settings = new Map();
  for (const line of text.split('\n').filter(each => each.trim())) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`The line '${line}' is not a setting. Write it as name=value.`);
    if (settings.has(name.trim())) throw new Error(`${name.trim()} is given twice. Keep one.`);
    settings.set(name.trim(), value.trim());
  }
  return Object.fromEntries(settings);
}
