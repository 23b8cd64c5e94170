// The list of views, and making one.

import {get, path, post} from '../lib/api.js';
import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {field, offer, select, sideBySide, textArea} from '../lib/fields.js';
import {count} from '../lib/format.js';
import {empty, groupLink, heading, topicLink} from '../lib/parts.js';
import {listCard} from '../lib/table.js';

export const filterOf = view => h('code', view.where ?? `header ${view.tagHeader} is ${view.tags.join(' or ')}`);

export function viewsPage(page) {
  return {
    title: 'Views',
    load: () => get('/views'),
    render: ({views}) => [
      heading({
        title: 'Views',
        below: 'Read-only topics that show part of another. Any Kafka client reads one by its name.',
        actions: page.button('Create view', () => createView({}), {look: 'primary'}),
      }),
      listCard(page, 'All views', {
        rows: views,
        key: view => view.name,
        text: view => `${view.name} ${view.source}`,
        none: empty('No views yet', h('p', "Try a filter on a topic's records, such as ", h('code', 'value.amount > 100'), ', and save it as a view.')),
        columns: [
          {title: 'Name', order: view => view.name, cell: view => [topicLink(view.name), view.group != null && h('p.faint', 'For the group ', groupLink(view.group))]},
          {title: 'Source', order: view => view.source, cell: view => topicLink(view.source)},
          {title: 'Shows records where', cell: filterOf},
          {title: 'Partitions', look: 'number', cell: view => count(view.partitions)},
        ],
      }),
    ],
  };
}

export function createView({source, where}) {
  const expression = textArea('Expression', {name: 'where', value: where, rows: 2, required: true, hint: 'CEL, over key, value (as JSON), headers, timestamp and partition.'});
  const tags = offer(sideBySide(
    field('Tags', {name: 'tags', required: true, hint: 'With commas between them.'}),
    field('Header', {name: 'tagHeader', hint: "Empty for the source's view.tag.header."})), false);
  const choose = event => {
    offer(expression, event.target.value === 'where');
    offer(tags, event.target.value === 'tags');
  };
  return ask({
    title: 'Create a view',
    label: 'Create',
    body: [
      sideBySide(field('Name', {name: 'name', required: true}), field('Source topic', {name: 'source', value: source, required: true})),
      select('Choose records', [['where', 'By an expression'], ['tags', 'By a tag in a header, which is faster']], {name: 'kind', onchange: choose}),
      expression,
      tags,
    ],
    async submit(values) {
      const {view} = await post('/views', {
        name: values.name.trim(),
        source: values.source.trim(),
        where: values.where,
        tags: values.tags?.split(',').map(tag => tag.trim()),
        tagHeader: values.tagHeader || null,
      });
      location.hash = path`#/topics/${view.name}`;
      return `Created the view ${view.name}.`;
    },
  });
}
