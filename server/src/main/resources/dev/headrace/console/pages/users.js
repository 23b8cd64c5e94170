// The users who log in with a password.

import {call, get, path} from '../lib/api.js';
import {ask, rehearse} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {field, sideBySide} from '../lib/fields.js';
import {badge, banner, empty, heading} from '../lib/parts.js';
import {actionsColumn, listCard} from '../lib/table.js';

export function openClusterNote() {
  return banner('info', h('p', 'This cluster asks for no login, so anyone who reaches it may do anything. To require logins, start a node with ',
    h('code', '--admin-password-file'), '.'));
}

export function usersPage(page) {
  return {
    title: 'Users',
    load: () => get('/users'),
    render: ({users, loginsRequired}) => [
      heading({
        title: 'Users',
        below: ['A new user has no rights until an ', h('a', {href: '#/acls'}, 'ACL'), ' grants some.'],
        actions: page.button('Create user', () => setPassword(null), {look: 'primary'}),
      }),
      !loginsRequired && openClusterNote(),
      listCard(page, 'All users', {
        rows: users,
        key: user => user.name,
        text: user => user.name,
        none: empty('No users yet', h('p', 'You can make them now, so that clients log in before it is required.')),
        columns: [
          {title: 'Name', order: user => user.name, cell: user => [h('strong', user.name), ' ', user.superUser && badge('super user', 'info')]},
          {title: 'Mechanisms', cell: user => user.mechanisms.join(', ')},
          actionsColumn(({name}) => [
            page.button('Change password', () => setPassword(name), {look: 'small', about: `of ${name}`}),
            name !== 'admin' && page.button('Delete', () => deleteUser(name), {look: 'small.bad', about: name}),
          ]),
        ],
      }),
    ],
  };
}

function setPassword(existing) {
  const secret = (label, name) => field(label, {name, type: 'password', autocomplete: 'new-password', required: true});
  return ask({
    title: existing ? `Change the password of ${existing}` : 'Create a user',
    label: 'Save',
    body: [!existing && field('Name', {name: 'name', required: true}), sideBySide(secret('New password', 'password'), secret('Once more', 'again'))],
    async submit({name = existing, password, again}) {
      if (password !== again) throw new Error('The two passwords differ. Type them again.');
      const put = dryRun => call('PUT', path`/users/${name}`, {password, dryRun});
      if (!existing && (await put(true)).existed) throw new Error(`There is a user ${name} already. Change its password, or choose another name.`);
      const {existed} = await put(false);
      return existed ? `Changed the password of ${name}.` : `Created ${name}.`;
    },
  });
}

function deleteUser(name) {
  return rehearse({
    title: `Delete the user ${name}`,
    label: 'Delete',
    change: dryRun => call('DELETE', path`/users/${name}?dryRun=${dryRun}`),
    show: () => h('p', 'Its connections end at once. Its ACLs stay, and would hold for a new user of that name.'),
    done: () => `Deleted ${name}.`,
  });
}
