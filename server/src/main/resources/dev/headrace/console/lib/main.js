// Opens the page that the address names.

import {get} from './api.js';
import {h, patch} from './dom.js';
import {Page} from './page.js';
import {empty} from './parts.js';
import {showAccount} from './session.js';
import {aclsPage} from '../pages/acls.js';
import {auditPage} from '../pages/audit.js';
import {flowRulesPage} from '../pages/flow-rules.js';
import {groupPage} from '../pages/group.js';
import {groupsPage} from '../pages/groups.js';
import {overviewPage} from '../pages/overview.js';
import {clusterSettingsPage} from '../pages/settings.js';
import {topicPage} from '../pages/topic.js';
import {topicsPage} from '../pages/topics.js';
import {usersPage} from '../pages/users.js';
import {viewsPage} from '../pages/views.js';

const SECTIONS = [
  {segment: '', title: 'Overview', list: overviewPage},
  {segment: 'topics', title: 'Topics', list: topicsPage, one: topicPage},
  {segment: 'views', title: 'Views', list: viewsPage},
  {segment: 'groups', title: 'Groups', list: groupsPage, one: groupPage},
  {segment: 'flow-rules', title: 'Flow rules', list: flowRulesPage},
  {segment: 'users', title: 'Users', list: usersPage},
  {segment: 'acls', title: 'ACLs', list: aclsPage},
  {segment: 'audit', title: 'Audit log', list: auditPage},
  {segment: 'settings', title: 'Settings', list: clusterSettingsPage},
];

const main = document.querySelector('main');
let current = null;

function segments() {
  try {
    return location.hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

function missingPage() {
  return {
    title: 'Not found',
    load: async () => null,
    render: () => h('div.card', empty('There is no such page', h('a', {href: '#/'}, 'Go to the overview'))),
  };
}

function open() {
  const [segment = '', ...rest] = segments();
  const section = SECTIONS.find(each => each.segment === segment);
  const define = (rest[0] ? section?.one : section?.list) ?? missingPage;
  patch(document.querySelector('aside nav'), SECTIONS.map(each =>
    h('a', {href: `#/${each.segment}`, 'aria-current': each === section && 'page'}, each.title)));
  current?.close();
  current = new Page(main, page => define(page, ...rest));
}

addEventListener('hashchange', () => {
  open();
  scrollTo(0, 0);
  main.focus({preventScroll: true});
});

addEventListener('keydown', event => {
  const filter = main.querySelector('input[type=search], input[name=where]');
  if (event.key === '/' && filter && !event.ctrlKey && !event.metaKey && !event.target.closest('input, textarea, select, dialog')) {
    event.preventDefault();
    filter.focus();
  }
});

document.getElementById('skip').onclick = () => main.focus();

function identify() {
  // The page tells why a node does not answer.
  get('/whoami').then(who => showAccount(who.principal), () => setTimeout(identify, 2000));
}

identify();
open();
