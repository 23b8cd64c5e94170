// Who is logged in. A password is exchanged for a token at once, and the token lasts no longer than the tab.

import {h, patch} from './dom.js';
import {ask} from './dialog.js';
import {field} from './fields.js';
import {send} from './http.js';

const TOKEN = 'headrace.token';
const LIFETIME_SECONDS = 3600;

let asking = null;
let principal = null;

export function authorization() {
  const token = sessionStorage.getItem(TOKEN);
  return token && `Bearer ${token}`;
}

/** Calls that fail together share one dialog. */
export function logIn() {
  asking ??= ask({
    title: 'Log in to Headrace',
    look: 'narrow',
    label: 'Log in',
    compulsory: true,
    body: [
      authorization() && h('p.faint', 'Your login has ended. What you were doing goes on afterwards.'),
      field('User', {name: 'user', autocomplete: 'username', hint: 'Leave it empty to log in with a token.'}),
      field('Password or token', {name: 'secret', type: 'password', autocomplete: 'current-password', required: true}),
    ],
    submit: ({user, secret}) => accept(user, secret),
  }).finally(() => asking = null);
  return asking;
}

async function accept(user, secret) {
  const pair = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${secret}`)));
  const token = user
    ? (await send('POST', '/tokens', {lifetimeSeconds: LIFETIME_SECONDS}, `Basic ${pair}`)).token
    : secret.trim();
  if (!/^[\w.~+/=-]+$/.test(token)) throw new Error('That is not a token. To log in with a password, give the user too.');
  const who = await send('GET', '/whoami', undefined, `Bearer ${token}`);
  sessionStorage.setItem(TOKEN, token);
  if (principal && principal !== who.principal) {
    // What the last user saw, or was about to change, is not for this one. The reload comes before anything resumes.
    location.reload();
    await new Promise(() => {});
  }
  showAccount(who.principal);
}

function logOut() {
  sessionStorage.removeItem(TOKEN);
  location.reload();
}

export function showAccount(name) {
  principal = name === 'User:ANONYMOUS' ? null : name;
  patch(document.getElementById('account'), principal
    ? [h('strong', principal.replace(/^User:/, '')), authorization() && h('button.small', {onclick: logOut}, 'Log out')]
    : 'No login is required');
}
