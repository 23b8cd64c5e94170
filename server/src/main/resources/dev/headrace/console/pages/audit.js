// Who changed what.

import {get} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {field, select, valuesOf} from '../lib/fields.js';
import {count, time} from '../lib/format.js';
import {badge, banner, empty, heading} from '../lib/parts.js';
import {plainTable} from '../lib/table.js';

const TONES = {done: 'good', refused: 'bad', unknown: 'warn'};

const COLUMNS = [
  {title: 'Time', look: 'tight', cell: entry => h('span.faint', time(entry.timeMs))},
  {title: 'Who', look: 'name', cell: entry => [entry.principal, h('p.faint', {title: entry.client}, entry.address)]},
  {title: 'Action', look: 'tight', cell: entry => h('code', entry.action)},
  {title: 'What', cell: entry => [h('strong', entry.target), ' ', entry.detail, entry.message && h('p.faint', entry.message)]},
  {title: 'Result', look: 'tight', cell: entry => badge(entry.count > 1 ? `${entry.result} ${count(entry.count)} times` : entry.result, TONES[entry.result])},
];

export function auditPage(page) {
  let filters = {};
  /** The entry before which each page that has been turned to ends. */
  let turned = [];

  function turn(to) {
    turned = to;
    page.refresh();
  }

  function filter(event) {
    event.preventDefault();
    filters = valuesOf(event.target);
    if (filters.principal && !filters.principal.includes(':')) filters.principal = `User:${filters.principal}`;
    turn([]);
  }

  const pagerButton = (label, possible, to) =>
    h('button.small', {'aria-disabled': String(!possible), onclick: () => possible && turn(to())}, label);

  return {
    title: 'Audit log',
    load: () => get(`/audit?${new URLSearchParams(Object.entries({...filters, before: turned.at(-1)}).filter(([, value]) => value))}`),
    render: ({entries, older, quorum}) => [
      heading({title: 'Audit log', below: 'Every administrative change and refusal, the newest first'}),
      !quorum && banner('warn', h('p', 'There is no quorum, so this node may lack the latest entries.')),
      h('section.card', {'aria-label': 'Entries'},
        h('form.toolbar', {onsubmit: filter},
          field('Action', {name: 'action', type: 'search', placeholder: 'topic, or topic.create'}),
          field('Target', {name: 'target'}),
          field('User', {name: 'principal'}),
          select('Result', [['', 'Any'], ...Object.keys(TONES)], {name: 'result'}),
          h('button.primary', 'Filter')),
        entries.length
          ? plainTable(COLUMNS, entries.toReversed(), {key: entry => entry.number})
          : empty('No entries', h('p', 'None matches, or nothing has been changed yet.')),
        (older > 0 || turned.length > 0) && h('div.pager.row.apart', {'data-key': 'pager'},
          `${count(older)} older`,
          h('div.row',
            pagerButton('Newer', turned.length > 0, () => turned.slice(0, -1)),
            pagerButton('Older', older > 0, () => [...turned, entries[0].number])))),
    ],
  };
}
