// One topic or view: its records, partitions, groups and settings.

import {call, get, getIfPossible, path, post} from '../lib/api.js';
import {ask, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {numberField} from '../lib/fields.js';
import {count, plural, size, sum} from '../lib/format.js';
import {badge, empty, failure, figures, heading, topicLink} from '../lib/parts.js';
import {listCard} from '../lib/table.js';
import {groupList} from './groups.js';
import {produce} from './produce.js';
import {recordBrowser} from './records.js';
import {settingsCard} from './settings.js';
import {kindBadges, topicHealth} from './topics.js';
import {filterOf} from './views.js';

const TABS = {records: 'Records', partitions: 'Partitions', groups: 'Groups', settings: 'Settings'};

export function topicPage(page, name, wantedTab) {
  const tab = Object.hasOwn(TABS, wantedTab) ? wantedTab : 'records';
  const target = path`/topics/${name}`;
  const browser = tab === 'records' && recordBrowser(page, name);
  const list = groupList(page);
  /** These need rights of their own, so the rest is shown without them. */
  const targetOfTab = {groups: path`/groups?topic=${name}`, settings: `${target}/settings`}[tab];
  return {
    title: name,
    async load() {
      const [topic, ofTab] = await Promise.all([get(target), targetOfTab && get(targetOfTab).catch(problem => problem)]);
      return {topic, ofTab, view: topic.summary.source != null && await getIfPossible(path`/views/${name}`)};
    },
    render({topic, ofTab, view}) {
      const {summary} = topic;
      const stores = summary.source == null;
      return [
        heading({
          above: h('a', {href: '#/topics'}, 'Topics'),
          title: name,
          badges: [kindBadges(summary), topicHealth(summary)],
          below: relations(topic, view),
          actions: !summary.internal && [
            stores && page.button('Produce', async () => await produce(summary) && browser && browser.showWritten(), {look: 'primary'}),
            stores && page.button('Add partitions', () => grow(summary)),
            page.button('Delete', () => deleteTopic(summary), {look: 'bad'}),
          ],
        }),
        figures({
          'Partitions': count(summary.partitions),
          'Replicas': `${summary.replicationFactor}${summary.elastic ? ', elastic' : ''}`,
          [stores ? 'Offsets held' : 'Offsets in the source']: count(offsetsHeld(topic.partitions)),
          'Size of one copy': stores ? size(summary.sizeBytes) : 'none',
        }),
        h('nav.tabs', {'aria-label': 'Parts of the topic'}, Object.entries(TABS).map(([segment, title]) =>
          h('a', {href: `#${target}/${segment}`, 'aria-current': segment === tab && 'page'}, title))),
        browser && browser.render(summary),
        tab === 'partitions' && partitionsCard(page, topic.partitions),
        ofTab instanceof Error && failure(ofTab),
        ofTab?.groups && list(ofTab, 'Groups that read it', {
          tools: h('small.faint', "Lag is of all of a group's topics"),
          none: empty('No group reads it', h('p', 'One appears here once it holds a partition, or has committed an offset.')),
        }),
        ofTab?.settings && settingsCard(page, {settings: ofTab.settings, target: targetOfTab, ownSource: 'topic', editable: () => stores}),
      ];
    },
  };
}

function relations({summary, views}, view) {
  if (summary.source != null) return ['Shows the records of ', topicLink(summary.source), view && [' where ', filterOf(view)]];
  return views.length > 0 && ['Views: ', views.map((each, i) => [i > 0 && ', ', topicLink(each)])];
}

function offsetsHeld(partitions) {
  return partitions.some(partition => partition.endOffset == null)
    ? null
    : sum(partitions.map(partition => partition.endOffset - partition.startOffset));
}

function partitionsCard(page, partitions) {
  const bytesOf = partition => partition.replicas.find(replica => replica.node === partition.leader)?.sizeBytes;
  const replica = ({node, inSync, sizeBytes}) =>
    h('span', {title: size(sizeBytes)}, inSync ? badge(node, 'good') : badge(`${node} out of sync`, 'warn'));
  return listCard(page, 'Partitions', {
    rows: partitions,
    key: row => row.partition,
    columns: [
      {title: 'Partition', order: row => row.partition, cell: row => row.partition},
      {title: 'Leader', order: row => row.leader, cell: row => row.leader == null ? badge('none', 'bad') : `node ${row.leader}`},
      {title: 'Replicas', cell: row => h('div.row', row.replicas.map(replica))},
      {title: 'Minimum in sync', look: 'number', cell: row => row.minInSync},
      {title: 'Start', look: 'number', order: row => row.startOffset, cell: row => count(row.startOffset)},
      {title: 'End', look: 'number', order: row => row.endOffset, cell: row => count(row.endOffset)},
      {title: 'Size', look: 'number', order: bytesOf, cell: row => size(bytesOf(row))},
    ],
  });
}

function grow({name, partitions}) {
  return ask({
    title: `Add partitions to ${name}`,
    label: 'Add',
    body: [
      h('p', `It has ${plural(partitions, 'partition')}. They cannot be taken away again, and keys will map to other partitions than before.`),
      numberField('New total', {name: 'total', min: partitions + 1, value: partitions + 1, required: true}),
    ],
    submit: async ({total}) => `${name} has ${plural((await post(path`/topics/${name}/partitions`, {total: Number(total)})).partitions, 'partition')}.`,
  });
}

/** By id, so that a topic which has taken its name meanwhile is safe. */
function deleteTopic({name, id, source, sizeBytes}) {
  return rehearse({
    title: `Delete ${name}`,
    label: 'Delete',
    change: dryRun => call('DELETE', path`/topics/${name}?id=${id}&dryRun=${dryRun}`),
    show: plan => h('p', source != null
      ? `The view goes, and its readers fail. ${source} keeps the records.`
      : `Its ${plural(plan.partitions, 'partition')} and all their records${sizeBytes == null ? '' : `, ${size(sizeBytes)},`} are deleted for good.`),
    typed: () => source == null ? name : null,
    done() {
      location.hash = '#/topics';
      return `Deleted ${name}.`;
    },
  });
}
