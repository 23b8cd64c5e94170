// The form that writes one record.

import {path, post} from '../lib/api.js';
import {fromHex, toBase64} from '../lib/bytes.js';
import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {field, numberField, offer, select, sideBySide, textArea} from '../lib/fields.js';
import {optionalNumber} from '../lib/format.js';

const FORMS = [['text', 'Text'], ['json', 'JSON, checked first'], ['hex', 'Hex'], ['base64', 'Base64']];

export function produce({name, partitions}) {
  const value = textArea('Value', {name: 'value', rows: 6});
  const headers = h('div.stack');
  const addHeader = () => {
    const number = headers.children.length + 1;
    headers.append(sideBySide(field(`Header ${number}`, {name: 'headerName'}), field(`Value of header ${number}`, {name: 'headerValue'})));
    headers.lastChild.querySelector('input').focus();
  };
  return ask({
    title: `Produce to ${name}`,
    label: 'Produce',
    body: [
      sideBySide(field('Key', {name: 'key', code: true, placeholder: 'None'}), select('The key is', FORMS, {name: 'keyForm'})),
      value,
      sideBySide(
        select('The value is', [...FORMS, ['null', 'Null, a tombstone']], {name: 'valueForm', onchange: event => offer(value, event.target.value !== 'null')}),
        numberField('To partition', {name: 'partition', max: partitions - 1, placeholder: 'By its key'})),
      headers,
      h('div', h('button.small', {type: 'button', onclick: addHeader}, 'Add a header')),
    ],
    async submit(values, form) {
      const written = await post(path`/topics/${name}/records`, {
        partition: optionalNumber(values.partition),
        key: values.key ? given(values.key, values.keyForm, 'key') : null,
        value: values.valueForm === 'null' ? null : given(values.value, values.valueForm, 'value'),
        headers: headersOf(new FormData(form)),
      });
      return `Written to partition ${written.partition} at offset ${written.offset}.`;
    },
  });
}

function given(text, form, what) {
  if (form === 'json') {
    try {
      JSON.parse(text);
    } catch (fault) {
      throw new Error(`The ${what} is not JSON, so nothing was written. ${fault.message}`);
    }
  }
  return form === 'hex' ? {base64: toBase64(fromHex(text))} : form === 'base64' ? {base64: text.replace(/\s/g, '')} : {text};
}

function headersOf(data) {
  const texts = data.getAll('headerValue');
  return data.getAll('headerName').map((name, i) => ({name, value: {text: texts[i]}})).filter(header => header.name || header.value.text);
}
