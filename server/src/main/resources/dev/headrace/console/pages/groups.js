// The list of consumer groups.

import {get} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {count, duration, plural, UNKNOWN} from '../lib/format.js';
import {badge, banner, empty, groupLink, heading} from '../lib/parts.js';
import {listCard} from '../lib/table.js';
import {lagHistory, measureLag} from './lag.js';

const LAG_FRESH_MS = 4000;

export const isPaused = ({pause}) => pause.wholeGroup || pause.topics.length > 0;

export function stateBadges(group) {
  const state = group.state?.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase() ?? 'not started';
  return [
    badge(state, state === 'stable' ? 'good' : ['empty', 'not started'].includes(state) ? '' : 'info'),
    isPaused(group) && badge('paused', 'warn'),
  ];
}

export function groupsPage(page) {
  const list = groupList(page);
  return {
    title: 'Groups',
    load: () => get('/groups'),
    render: listing => [
      heading({title: 'Groups', below: plural(listing.groups.length, 'consumer group')}),
      list(listing, 'All groups', {none: empty('No groups yet', h('p', 'One appears here when a consumer with a ', h('code', 'group.id'), ' starts.'))}),
    ],
  };
}

/** Gives what renders a listing of groups, and keeps their lag fresh. */
export function groupList(page) {
  const lagOf = ({group}) => lagHistory(group).at(-1);
  let shown = [];
  let measuring = false;

  /** Only of the groups that can be seen, and one at a time, so that thousands cost no more than a page. */
  async function measureShown(rows) {
    shown = rows;
    if (measuring) return;
    measuring = true;
    const beganMs = Date.now();
    const next = () => !page.closed && shown.find(row => (lagOf(row)?.timeMs ?? 0) < beganMs - LAG_FRESH_MS);
    for (let row = next(); row; row = next()) {
      await measureLag(row.group);
      page.render();
    }
    measuring = false;
  }

  return ({groups, complete}, title, {none, tools}) => [
    !complete && banner('warn', h('p', 'A coordinator did not answer, so some groups may be missing.')),
    listCard(page, title, {
      rows: groups,
      key: row => row.group,
      text: row => row.group,
      onShown: measureShown,
      none,
      tools,
      columns: [
        {title: 'Name', order: row => row.group, cell: row => groupLink(row.group)},
        {title: 'Kind', order: row => row.kind ?? '', cell: row => row.kind ?? UNKNOWN},
        {title: 'State', order: row => row.state ?? '', cell: row => h('div.row', stateBadges(row))},
        {title: 'Lag in records', look: 'number', cell: row => count(lagOf(row)?.records)},
        {title: 'Lag in time', look: 'number', cell: row => duration(lagOf(row)?.ageMs)},
      ],
    }),
  ];
}
