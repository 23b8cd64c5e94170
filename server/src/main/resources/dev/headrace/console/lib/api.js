// Calls to the API in the user's name.

import {send} from './http.js';
import {authorization, logIn} from './session.js';

/** A template tag, for paths and links: path`/groups/${name}` keeps any name within its segment. */
export function path(parts, ...names) {
  return parts.reduce((text, part, i) => text + encodeURIComponent(String(names[i - 1]).toWellFormed()) + part);
}

/** A 401 means that nothing was done, so the call is made again once the user has logged in. */
export async function call(method, target, body) {
  if (/\/\.\.?(\/|\?|$)/.test(target)) {
    throw new Error("A browser cannot put the name '.' or '..' in an address. Use the headrace command for it.");
  }
  for (;;) {
    const used = authorization();
    try {
      return await send(method, target, body, used);
    } catch (problem) {
      if (problem.status !== 401) throw problem;
      if (authorization() === used) await logIn();
    }
  }
}

export const get = target => call('GET', target);
export const post = (target, body = {}) => call('POST', target, body);

/** For a part of a page that the rest can do without: null if it is refused, or cannot be had just now. */
export const getIfPossible = target => get(target).catch(() => null);
