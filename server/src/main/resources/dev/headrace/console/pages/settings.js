// The settings of a topic or of the cluster.

import {get, post} from '../lib/api.js';
import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {field} from '../lib/fields.js';
import {badge, heading} from '../lib/parts.js';
import {actionsColumn, listCard} from '../lib/table.js';

const withCode = text => text.split('`').map((part, i) => i % 2 ? h('code', part) : part);

export function clusterSettingsPage(page) {
  const target = '/cluster/settings';
  return {
    title: 'Settings',
    load: () => get(target),
    render: ({settings, answeredBy}) => [
      heading({title: 'Settings', below: `Those of the cluster, and those of node ${answeredBy}, which only its command line can change`}),
      settingsCard(page, {settings, target, ownSource: 'cluster', editable: setting => setting.scope === 'cluster'}),
    ],
  };
}

/** Those that were set at this level come first, and can be reset. */
export function settingsCard(page, {settings, target, ownSource, editable}) {
  const isOwn = setting => setting.source === ownSource;
  return listCard(page, 'Settings in force', {
    rows: [...settings.filter(isOwn), ...settings.filter(setting => !isOwn(setting))],
    key: setting => setting.name,
    text: setting => `${setting.name} ${setting.description}`,
    columns: [
      {title: 'Setting', order: setting => setting.name, cell: setting => [h('code', setting.name), h('p.faint', withCode(setting.description))]},
      {title: 'Value', look: 'value', cell: setting => h('code', setting.value)},
      {title: 'Set by', look: 'tight', order: setting => setting.source, cell: setting => badge(setting.source, isOwn(setting) ? 'info' : '')},
      actionsColumn(setting => editable(setting) && [
        isOwn(setting) && page.button('Reset', () => reset(target, setting), {look: 'small', about: setting.name}),
        page.button('Edit', () => edit(target, setting), {look: 'small', about: setting.name}),
      ]),
    ],
  });
}

function edit(target, {name, value, allowed, description}) {
  return ask({
    title: `Change ${name}`,
    label: 'Save',
    body: [h('p', withCode(description)), field('Value', {name: 'value', value, code: true, hint: allowed && `It must be ${allowed}.`})],
    async submit(values) {
      await post(target, {set: {[name]: values.value}});
      return `Changed ${name}.`;
    },
  });
}

/** It asks, since a shorter retention deletes records. */
function reset(target, {name, givenAs = name, value}) {
  return ask({
    title: `Reset ${name}`,
    label: 'Reset',
    body: h('p', 'It is now ', h('code', value), '. The default takes its place at once.'),
    async submit() {
      await post(target, {unset: [givenAs]});
      return `Reset ${name}.`;
    },
  });
}
