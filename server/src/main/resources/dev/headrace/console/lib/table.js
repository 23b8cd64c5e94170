// Tables. A column is `{title, cell(row), order?(row), look?}`; one with an order can be sorted by it.

import {h} from './dom.js';
import {count} from './format.js';
import {card, empty} from './parts.js';

/** Only this many rows are ever in the document, however many there are. */
const PAGE_ROWS = 50;
const COLLATOR = new Intl.Collator('en', {numeric: true});

export function plainTable(columns, rows, {key, header = column => h(`th.${column.look ?? ''}`, column.title)} = {}) {
  return h('div.scroll', h('table',
    h('thead', h('tr', columns.map(header))),
    h('tbody', rows.map(row => h('tr', {'data-key': key?.(row)},
      columns.map(column => h(`td.${column.look ?? ''}`, column.cell(row))))))));
}

export const actionsColumn = cell => ({title: h('span.unseen', 'Actions'), look: 'tight', cell: row => h('div.row', cell(row))});

/**
 * A card with a table that is paged and sorted, and filtered by `text(row)` if that is given. `none` stands in for it
 * while there are no rows, and `onShown` hears which rows are on its page.
 */
export function listCard(page, title, {columns, rows, key, text, none, tools, onShown}) {
  const state = page.state(title, {filter: '', column: -1, descending: false, first: 0});
  const change = changes => {
    Object.assign(state, {first: 0}, changes);
    page.render();
  };
  const words = state.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = sorted(words.length ? rows.filter(row => hasAll(text(row), words)) : rows, columns[state.column], state.descending);
  state.first = Math.min(state.first, Math.max(0, Math.ceil(matching.length / PAGE_ROWS) - 1) * PAGE_ROWS);
  const shown = matching.slice(state.first, state.first + PAGE_ROWS);
  onShown?.(shown);

  const header = (column, index) => h(`th.${column.look ?? ''}`,
    {'aria-sort': state.column === index && (state.descending ? 'descending' : 'ascending')},
    column.order
      ? h('button.bare', {onclick: () => change({column: index, descending: state.column === index ? !state.descending : column.look === 'number'})}, column.title)
      : column.title);
  const filter = text && (rows.length > 0 || state.filter) && h('input', {
    type: 'search', value: state.filter, placeholder: 'Filter (press /)', 'aria-label': `Filter ${title.toLowerCase()}`,
    oninput: event => change({filter: event.target.value}),
  });
  const instead = rows.length ? empty('Nothing matches the filter', h('p', 'Change it, or clear it to see all.')) : none;
  return card(title, {
    tools: h('div.row', tools, filter || null),
    flush: shown.length ? [plainTable(columns, shown, {key, header}), pager(state.first, matching.length, change)] : instead,
  });
}

function hasAll(text, words) {
  const lower = text.toLowerCase();
  return words.every(word => lower.includes(word));
}

function sorted(rows, column, descending) {
  if (!column) return rows;
  const compare = (a, b) => typeof a === 'string' ? COLLATOR.compare(a, b) : (a ?? -1) - (b ?? -1);
  return rows.toSorted((a, b) => (descending ? -1 : 1) * compare(column.order(a), column.order(b)));
}

function pager(first, total, change) {
  // Not disabled outright, which would drop the focus on reaching the last page.
  const turn = (label, to) => {
    const possible = to >= 0 && to < total;
    return h('button.small', {'aria-disabled': String(!possible), onclick: () => possible && change({first: to})}, label);
  };
  return total > PAGE_ROWS && h('div.pager.row.apart', {'data-key': 'pager'},
    `${count(first + 1)} to ${count(Math.min(total, first + PAGE_ROWS))} of ${count(total)}`,
    h('div.row', turn('Previous', first - PAGE_ROWS), turn('Next', first + PAGE_ROWS)));
}
