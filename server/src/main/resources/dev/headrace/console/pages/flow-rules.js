// The flow rules, and what each holds back.

import {call, get, path, post} from '../lib/api.js';
import {attempt, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {count, duration, plural, rate, size} from '../lib/format.js';
import {badge, banner, empty, groupLink, heading, topicLink} from '../lib/parts.js';
import {actionsColumn, listCard} from '../lib/table.js';
import {editRule} from './flow-rule-form.js';

export function flowRulesPage(page) {
  const button = (label, rule, action, tone = '') => page.button(label, () => action(rule), {look: `small.${tone}`, about: rule.name});
  return {
    title: 'Flow rules',
    load: () => get('/flow-rules'),
    render: ({rules, complete}) => [
      heading({
        title: 'Flow rules',
        below: 'They slow chosen readers down, so that the others stay fast. The most specific comes first, and wins.',
        actions: page.button('Create rule', () => editRule(null), {look: 'primary'}),
      }),
      !complete && banner('warn', h('p', 'A node did not answer, so more may be held back than is shown.')),
      listCard(page, 'All rules', {
        rows: rules,
        key: ({rule}) => rule.name,
        text: ({rule}) => [rule.name, ...Object.values(rule.scope)].join(' '),
        none: empty('No flow rules', h('p', 'A first one might hold every reader that is more than 1 GB behind to 20 MB a second.')),
        columns: [
          {title: 'Name', cell: ({rule}) => [h('strong', rule.name), ' ', !rule.enabled && badge('disabled')]},
          {title: 'Who', cell: ({rule}) => who(rule.scope)},
          {title: 'When', cell: ({rule}) => when(rule.conditions)},
          {title: 'Effect', cell: ({rule}) => effect(rule.effects)},
          {title: 'Holds back', cell: ({heldBack}) => heldBack.readers
            ? `${plural(heldBack.readers, 'reader')} at ${rate(heldBack.bytesPerSecond)}, ${count(heldBack.waitingRecords)} waiting`
            : h('span.faint', 'nobody')},
          actionsColumn(({rule}) => [
            button(rule.enabled ? 'Disable' : 'Enable', rule, toggle), button('Edit', rule, editRule), button('Delete', rule, deleteRule, 'bad'),
          ]),
        ],
      }),
    ],
  };
}

function who({group, user, clientId, topic}) {
  const reader = group != null ? ['Group ', groupLink(group)] : clientId != null ? ['Client ', h('code', clientId)] : user ?? 'Every reader';
  return [reader, topic != null && [' on ', topicLink(topic)]];
}

function when({lagOverBytes, lagOverMs, window}) {
  const lags = [lagOverBytes != null && size(lagOverBytes), lagOverMs != null && duration(lagOverMs)].filter(Boolean);
  return [lags.length && `over ${lags.join(' or ')} behind`, window && `${window.from} to ${window.to} ${window.zone}`]
    .filter(Boolean).join(', ') || 'always';
}

function effect({bytesPerSecond, pauseMs, idle, lowPriority}) {
  return [
    bytesPerSecond != null && `at most ${rate(bytesPerSecond)}`,
    pauseMs != null && `${duration(pauseMs)} between fetches`,
    idle && `${duration(idle.pauseMs)} after ${count(idle.afterFetches)} empty fetches`,
    lowPriority && 'served last',
  ].filter(Boolean).join(', ') || 'exempt';
}

function toggle({name, enabled}) {
  const verb = enabled ? 'disable' : 'enable';
  return attempt(`Cannot ${verb} ${name}`, async () => {
    await post(path`/flow-rules/${name}/${verb}`);
    return `${name} is ${verb}d.`;
  });
}

function deleteRule({name}) {
  return rehearse({
    title: `Delete the rule ${name}`,
    label: 'Delete',
    change: dryRun => call('DELETE', path`/flow-rules/${name}?dryRun=${dryRun}`),
    show: () => h('p', 'Its readers fall under the next rule that covers them, if there is one.'),
    done: () => `Deleted ${name}.`,
  });
}
