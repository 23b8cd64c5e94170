// One record in the browser: a line, and under it, once opened, all of it.

import {bytesOf, hexDump, isJson, prettyJson, toBase64, toHex} from '../lib/bytes.js';
import {attempt} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {count, plural, size, time} from '../lib/format.js';
import {badge} from '../lib/parts.js';
import {plainTable} from '../lib/table.js';

const BRIEF_CHARS = 300;
const BRIEF_BASE64_CHARS = 64;

const FORMS = {
  JSON: {suits: data => isJson(data.text), show: data => prettyJson(data.text)},
  Text: {suits: data => data.text != null, show: data => data.text},
  Hex: {suits: () => true, show: data => hexDump(bytesOf(data))},
  Base64: {suits: () => true, show: data => toBase64(bytesOf(data))},
};

/** `opened` has, for each open record, the form that was chosen for its key and its value. */
export function recordRows(record, {opened, changed, loadWhole}) {
  const id = `${record.partition}/${record.offset}`;
  const chosen = opened.get(id);
  const toggle = () => {
    if (!opened.delete(id)) opened.set(id, {});
    changed();
  };
  const cut = [record.key, record.value, ...record.headers.map(header => header.value)].some(data => data?.cut)
    || record.headers.length < record.headerCount;
  return [
    h('tr.brief', {'data-key': id, onclick: toggle},
      h('td', h('button.bare', {'aria-expanded': String(Boolean(chosen)), 'aria-label': `Offset ${record.offset} of partition ${record.partition}`}, count(record.offset))),
      h('td', record.partition),
      h('td.faint', time(record.timestampMs, {millis: true})),
      h('td', brief(record.key)),
      h('td', brief(record.value))),
    chosen && h('tr.whole', {'data-key': `${id} whole`}, h('td', {colspan: 5}, h('div.stack',
      cut && h('div.row', {'data-key': 'cut'}, h('span.faint', 'Only the beginning is shown.'),
        !record.loadedWhole && h('button.small', {onclick: () => loadWhole(record)}, 'Load up to 1 MiB')),
      h('div.sides',
        part('Value', record.value, chosen, changed),
        h('div.stack', part('Key', record.key, chosen, changed), headers(record)))))),
  ];
}

function brief(data) {
  if (data == null) return h('span.faint', 'null');
  if (data.sizeBytes === 0) return h('span.faint', 'empty');
  if (data.text != null) return h('code', data.text.slice(0, BRIEF_CHARS));
  return [badge('binary'), ' ', h('code', toHex(bytesOf({base64: data.base64.slice(0, BRIEF_BASE64_CHARS)})))];
}

function part(title, data, chosen, changed) {
  if (data == null) return h('div.stack', h('h3', title), h('p.faint', 'null'));
  const forms = Object.keys(FORMS).filter(name => FORMS[name].suits(data));
  const form = forms.includes(chosen[title]) ? chosen[title] : forms[0];
  const choose = name => {
    chosen[title] = name;
    changed();
  };
  return h('div.stack', {role: 'group', 'aria-label': title},
    h('div.row.apart',
      h('h3', `${title}, ${size(data.sizeBytes)}`),
      h('div.row', forms.map(name => h('button.small', {'aria-pressed': String(name === form), onclick: () => choose(name)}, name)),
        // Browsers have no clipboard for a page on plain HTTP, except from localhost.
        navigator.clipboard && h('button.small', {onclick: () => copy(title, data, form)}, 'Copy'))),
    h(`pre.${form === 'Hex' ? 'dump' : ''}`, {tabindex: 0}, FORMS[form].show(data)));
}

/** In a form that the one for producing takes, so JSON goes as it was written, and hex without its margins. */
function copy(title, data, form) {
  return attempt(`Copy the ${title.toLowerCase()}`, async () => {
    await navigator.clipboard.writeText(form === 'Hex' ? toHex(bytesOf(data)) : form === 'Base64' ? toBase64(bytesOf(data)) : data.text);
    return data.cut ? 'Copied only the beginning.' : 'Copied.';
  });
}

function headers({headers, headerCount}) {
  const whole = data => data?.text ? h('code', data.text) : data?.base64 ? [badge('binary'), ' ', h('code', toHex(bytesOf(data)))] : brief(data);
  return h('div.stack', {role: 'group', 'aria-label': 'Headers', 'data-key': 'headers'},
    h('h3', headerCount ? plural(headerCount, 'header') : 'No headers'),
    headers.length > 0 && h('div.card', plainTable([
      {title: 'Name', cell: header => h('code', header.name)},
      {title: 'Value', cell: header => whole(header.value)},
    ], headers)));
}
