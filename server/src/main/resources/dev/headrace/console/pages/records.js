// The record browser.

import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {checkbox, field, numberField, select, timeField, valuesOf} from '../lib/fields.js';
import {count, optionalNumber, plural} from '../lib/format.js';
import {badge, banner, empty, failure} from '../lib/parts.js';
import {recordRows} from './record.js';
import {MAX_KEPT, Search} from './search.js';
import {createView} from './views.js';

const STARTS = [['newest', 'Newest first'], ['live', 'Live tail'], ['oldest', 'Oldest first'], ['offset', 'From an offset'], ['time', 'From a time']];

function requestOf({start, partition, offset, time, contains, where, uncommitted}) {
  return {
    from: {newest: 'latest', live: 'latest', oldest: 'earliest'}[start] ?? start,
    backward: start === 'newest',
    offset: optionalNumber(offset),
    timeMs: time ? new Date(time).getTime() : null,
    partition: optionalNumber(partition),
    contains: contains || null,
    where: where?.trim() || null,
    uncommitted: Boolean(uncommitted),
  };
}

export function recordBrowser(page, topic) {
  let start = 'newest';
  let asked = {start};
  let search = null;
  let opened = new Map();

  function begin(values) {
    search?.stop();
    asked = values;
    opened = new Map();
    search = new Search(page, topic, requestOf(values), {live: values.start === 'live', partitionCount: () => page.data?.topic.summary.partitions ?? 0});
    search.run();
  }

  function form(summary) {
    const submit = event => {
      event.preventDefault();
      begin(valuesOf(event.target));
      page.render();
    };
    const chooseStart = ({target}) => {
      start = target.value;
      page.render();
      if (!['offset', 'time'].includes(start)) target.form.requestSubmit();
    };
    const saveAsView = ({target}) => createView({source: topic, where: target.form.elements.where.value});
    return h('form.toolbar', {onsubmit: submit},
      select('Show', STARTS, {name: 'start', value: start, onchange: chooseStart}),
      start === 'offset' && numberField('Offset', {name: 'offset', required: true, max: Number.MAX_SAFE_INTEGER, look: 'short'}),
      start === 'time' && timeField('Time', {name: 'time'}),
      numberField('Partition', {name: 'partition', max: summary.partitions - 1, placeholder: 'All', look: 'short'}),
      field('Contains', {name: 'contains', maxlength: 256, look: 'short', placeholder: 'Any text'}),
      field('Filter', {name: 'where', code: true, look: 'wide', placeholder: 'value.amount > 100 && headers.tag == "eu"'}),
      h('button.primary', 'Search'),
      summary.source == null && !summary.internal && h('button', {type: 'button', onclick: saveAsView}, 'Save as view'),
      checkbox('Uncommitted too', {name: 'uncommitted', title: 'Also show the records of open and aborted transactions'}));
  }

  function loadWhole(record) {
    search.loadWhole(record).then(() => page.render(), problem => ask({title: 'Load the whole record', body: failure(problem)}));
  }

  function table() {
    return h('div.scroll', {'data-key': 'records'}, h('table.records',
      h('thead', h('tr', ['Offset', 'Partition', 'Time', 'Key', 'Value'].map(title => h('th', title)))),
      h('tbody', search.records.map(record => recordRows(record, {opened, changed: () => page.render(), loadWhole})))));
  }

  const filtered = () => Boolean(asked.contains || asked.where?.trim());

  function nothing() {
    if (search.live && search.begun) return empty('Waiting for records', h('p', 'Those that are written from now on appear here.'));
    if (search.running || search.problem || !search.finished) return null;
    if (search.unavailable.length) return empty('No records here', h('p', 'Search again once every partition has a leader.'));
    if (filtered()) {
      return empty('No record matches', h('p', 'Contains tells capitals apart. The filter is CEL, over key, value (as JSON), headers, timestamp and partition.'));
    }
    return empty('No records here', h('p', 'Produce one, or choose Live tail to see them arrive.'));
  }

  function footer() {
    const button = (label, action) => h('button.small', {onclick: () => { action(); page.render(); }}, label);
    return h('div.pager.row.apart', {'data-key': 'footer'},
      h('div.row',
        search.live && search.running && search.begun && badge(search.finished ? 'live' : 'live, but behind', search.finished ? 'good' : 'warn'),
        !search.live && search.running && badge('searching', 'info'),
        h('span',
          `${plural(search.records.length, 'record')} shown`,
          search.dropped > 0 && `, the last ${MAX_KEPT} that were found`,
          filtered() && `; ${count(search.searched)} looked at`,
          search.failed > 0 && `; the filter has no answer for ${count(search.failed)}, which lack a field or are not JSON`)),
      search.running
        ? button(search.live ? 'Pause' : 'Stop', () => search.stop())
        : (search.live || !search.finished) && button(search.live ? 'Resume' : 'Load more', () => search.run()));
  }

  return {
    /** A live search finds a new record by itself. */
    showWritten() {
      if (!search.live) begin(asked);
    },
    render(summary) {
      if (!search) begin(asked);
      const notes = [
        search.problem && failure(search.problem),
        search.unavailable.length > 0 && banner('warn', h('p',
          `The records of ${plural(search.unavailable.length, 'partition')} are missing, since no leader answered: ${search.unavailable.slice(0, 20).join(', ')}.`)),
      ].filter(Boolean);
      return h('section.card', {'aria-label': 'Records', 'data-key': 'browser'},
        form(summary),
        notes.length > 0 && h('div.inside.stack', {'data-key': 'notes'}, notes),
        search.live && footer(),
        search.records.length ? table() : nothing(),
        !search.live && footer());
    },
  };
}
