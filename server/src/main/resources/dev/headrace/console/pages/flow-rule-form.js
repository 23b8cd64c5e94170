// The form that makes or changes a flow rule.

import {call, path} from '../lib/api.js';
import {ask} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {checkbox, field, numberField, offer, select, sideBySide} from '../lib/fields.js';
import {exactDuration, exactSize, parseDuration, parseSize} from '../lib/format.js';

const READERS = [['', 'Every reader'], ['group', 'A group'], ['user', 'A user'], ['clientId', 'A client id']];
const BLANK = {name: '', enabled: true, scope: {}, conditions: {}, effects: {}};

/** With null it makes a new one, which must not replace another. */
export function editRule(existing) {
  const {name, enabled, scope, conditions, effects} = existing ?? BLANK;
  const kind = ['group', 'user', 'clientId'].find(each => scope[each] != null) ?? '';
  const reader = offer(field('Its name', {name: 'reader', value: scope[kind], required: true}), kind !== '');
  const {window} = conditions;
  return ask({
    title: existing ? `Change the rule ${name}` : 'Create a flow rule',
    label: 'Save',
    body: [
      field('Name', {name: 'name', value: name, required: true, readonly: Boolean(existing)}),
      h('fieldset', h('legend', 'Who'), sideBySide(
        select('Applies to', READERS, {name: 'kind', value: kind, onchange: event => offer(reader, event.target.value !== '')}),
        reader,
        field('On topic', {name: 'topic', value: scope.topic, placeholder: 'All'}))),
      h('fieldset', h('legend', 'When; always, if left empty'),
        sideBySide(
          field('Behind by more than', {name: 'lagBytes', value: exactSize(conditions.lagOverBytes), placeholder: '1 GB'}),
          field('Or by longer than', {name: 'lagTime', value: exactDuration(conditions.lagOverMs), placeholder: '15 min'})),
        sideBySide(
          field('Daily from', {name: 'from', value: window?.from, placeholder: '22:00'}),
          field('Until', {name: 'to', value: window?.to, placeholder: '06:00'}),
          field('Time zone', {name: 'zone', value: window?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}))),
      h('fieldset', h('legend', 'Effect; with none, these readers are exempt from wider rules'),
        sideBySide(
          field('Each second, for each partition', {name: 'limit', value: exactSize(effects.bytesPerSecond), placeholder: '10 MB'}),
          field('Pause after a fetch with records', {name: 'pause', value: exactDuration(effects.pauseMs), placeholder: '200 ms'})),
        sideBySide(
          numberField('After this many empty fetches', {name: 'idleFetches', min: 1, value: effects.idle?.afterFetches}),
          field('Pause for', {name: 'idlePause', value: exactDuration(effects.idle?.pauseMs), placeholder: '5 s'})),
        checkbox('Serve them after other readers', {name: 'lowPriority', checked: effects.lowPriority})),
    ],
    async submit(values) {
      const chosen = values.name.trim();
      const put = dryRun => call('PUT', path`/flow-rules/${chosen}`, {enabled, ...ruleOf(values), dryRun});
      if (!existing && (await put(true)).existed) throw new Error(`There is a rule ${chosen} already. Edit it, or choose another name.`);
      await put(false);
      return `Saved ${chosen}.`;
    },
  });
}

function ruleOf(values) {
  const {kind, reader, from, to, zone, idleFetches, idlePause} = values;
  if (Boolean(idleFetches) !== Boolean(idlePause.trim())) throw new Error('Give both the number of empty fetches and their pause, or neither.');
  return {
    scope: {
      ...kind && {[kind]: kind === 'user' && !reader.startsWith('User:') ? `User:${reader}` : reader},
      topic: values.topic.trim() || null,
    },
    conditions: {
      lagOverBytes: parseSize(values.lagBytes),
      lagOverMs: parseDuration(values.lagTime),
      window: from || to ? {from: from.trim(), to: to.trim(), zone: zone.trim()} : null,
    },
    effects: {
      bytesPerSecond: parseSize(values.limit.replace(/\/s\s*$/, '')),
      pauseMs: parseDuration(values.pause),
      idle: idleFetches ? {afterFetches: Number(idleFetches), pauseMs: parseDuration(idlePause)} : null,
      lowPriority: 'lowPriority' in values,
    },
  };
}
