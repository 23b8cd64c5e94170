// Small pieces that every page uses. A tone is good, warn, bad, info or none.

import {path} from './api.js';
import {h} from './dom.js';

export const badge = (text, tone = '') => h(`span.badge.${tone}`, text);

export const banner = (tone, ...content) => h(`div.banner.${tone}`, content);

export const failure = problem => h('div.banner.bad', {role: 'alert'}, h('p.verbatim', problem.message));

export const empty = (title, ...advice) => h('div.empty', h('strong', title), advice);

export const topicLink = name => h('a', {href: path`#/topics/${name}`}, name);

export const groupLink = name => h('a', {href: path`#/groups/${name}`}, name);

export function heading({title, badges, above, below, actions}) {
  return h('header.heading',
    h('div', above, h('h1', h('span', title), badges), below && h('p.faint', below)),
    h('div.row', actions));
}

export function card(title, {tools, inside, flush}) {
  return h('section.card', {'aria-label': title, 'data-key': title},
    h('header', h('h2', title), tools), inside && h('div.inside', inside), flush);
}

export function figures(valuesByName) {
  return h('dl.figures', Object.entries(valuesByName).map(([name, value]) => h('div.card', h('dt', name), h('dd', value))));
}

export function meter(label, part, whole, tone = '') {
  const percent = whole > 0 ? Math.min(100, Math.round(100 * part / whole)) : 0;
  return h(`div.meter.${tone}`, {role: 'meter', 'aria-label': label, 'aria-valuenow': percent}, h('div', {widthPercent: percent}));
}
