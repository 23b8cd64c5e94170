// Who may do what.

import {get, post} from '../lib/api.js';
import {ask, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {checkbox, field, offer, select, sideBySide} from '../lib/fields.js';
import {plural} from '../lib/format.js';
import {badge, empty, heading} from '../lib/parts.js';
import {actionsColumn, listCard} from '../lib/table.js';
import {openClusterNote} from './users.js';

const OPERATIONS = {
  'topic': ['read', 'write', 'create', 'delete', 'alter', 'describe', 'describe-configs', 'alter-configs', 'all'],
  'group': ['read', 'delete', 'describe', 'describe-configs', 'alter-configs', 'all'],
  'cluster': ['create', 'alter', 'describe', 'describe-configs', 'alter-configs', 'cluster-action', 'idempotent-write', 'all'],
  'transactional-id': ['write', 'describe', 'all'],
};

const words = name => name.replaceAll('-', ' ');

function resourceOf({resourceType, resourceName, prefixed}) {
  if (resourceType === 'cluster') return 'the cluster';
  if (prefixed) return `${words(resourceType)}s beginning with ${resourceName}`;
  return resourceName === '*' ? `every ${words(resourceType)}` : `${words(resourceType)} ${resourceName}`;
}

const sentence = acl => `${acl.effect} ${acl.principal} to ${words(acl.operation)} ${resourceOf(acl)}${acl.host === '*' ? '' : ` from ${acl.host}`}`;

export function aclsPage(page) {
  return {
    title: 'ACLs',
    refreshMs: 10_000,
    load: () => get('/acls'),
    render: ({acls, loginsRequired}) => [
      heading({
        title: 'ACLs',
        below: 'Nothing is allowed unless an ACL allows it, and none denies it. Super users need none.',
        actions: loginsRequired && page.button('Add ACLs', addAcls, {look: 'primary'}),
      }),
      !loginsRequired && openClusterNote(),
      listCard(page, 'All ACLs', {
        rows: acls,
        key: acl => JSON.stringify(acl),
        text: sentence,
        none: empty('No ACLs', h('p', 'A consumer needs to read its topics and its group. A producer needs to write its topics.')),
        columns: [
          {title: 'Principal', order: acl => acl.principal, cell: acl => acl.principal},
          {title: 'Effect', order: acl => acl.effect, cell: acl => badge(acl.effect, acl.effect === 'allow' ? 'good' : 'bad')},
          {title: 'Operation', order: acl => acl.operation, cell: acl => words(acl.operation)},
          {title: 'On', order: resourceOf, cell: resourceOf},
          {title: 'From', cell: acl => acl.host === '*' ? h('span.faint', 'anywhere') : acl.host},
          actionsColumn(acl => page.button('Delete', () => deleteAcl(acl), {look: 'small.bad', about: sentence(acl)})),
        ],
      }),
    ],
  };
}

function addAcls() {
  const named = sideBySide(
    field('Resource name', {name: 'resourceName', required: true, hint: '* stands for all.'}),
    select('Match', [['', 'Exactly this name'], ['prefix', 'Every name that begins so']], {name: 'prefixed'}));
  const operations = h('div.row');
  const choose = type => {
    offer(named, type !== 'cluster');
    operations.replaceChildren(...OPERATIONS[type].map(value => checkbox(words(value), {name: 'operation', value})));
  };
  choose('topic');
  return ask({
    title: 'Add ACLs',
    label: 'Add',
    body: [
      sideBySide(
        field('User', {name: 'user', required: true, hint: '* stands for all.'}),
        field('From address', {name: 'host', placeholder: 'Anywhere', hint: 'Such as 10.0.0.7 or 10.0.0.0/24.'})),
      sideBySide(
        select('Effect', ['allow', 'deny'], {name: 'effect'}),
        select('Kind of resource', Object.keys(OPERATIONS).map(type => [type, words(type)]), {name: 'resourceType', onchange: event => choose(event.target.value)})),
      named,
      h('fieldset', h('legend', 'Operations'), operations),
    ],
    async submit({user, host, effect, resourceType, resourceName = 'kafka-cluster', prefixed}, form) {
      const chosen = new FormData(form).getAll('operation');
      if (!chosen.length) throw new Error('Tick at least one operation.');
      const principal = user.startsWith('User:') ? user : `User:${user}`;
      const {acls} = await post('/acls', {
        acls: chosen.map(operation => ({principal, host: host.trim() || '*', effect, operation, resourceType, resourceName, prefixed: Boolean(prefixed)})),
      });
      return `Added ${plural(acls.length, 'ACL')}.`;
    },
  });
}

function deleteAcl(acl) {
  return rehearse({
    title: 'Delete an ACL',
    label: 'Delete',
    change: dryRun => post('/acls/delete', {acls: [acl], dryRun}),
    show: plan => h('p', plan.acls.length ? `The cluster will no longer ${sentence(acl)}.` : 'It is gone already.'),
    done: () => 'Deleted the ACL.',
  });
}
