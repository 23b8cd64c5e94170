// Questions to the user, and word of what has been done.

import {h, patch} from './dom.js';
import {field, valuesOf} from './fields.js';
import {failure} from './parts.js';

const NOTICE_MS = 6000;

export function notify(text) {
  const notice = h('p', text);
  document.getElementById('notices').append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

/**
 * Shows a form, and resolves to whether it was submitted. While `submit` fails, the form stays with the reason and all
 * that was typed; if it gives false, with no reason. Text that it gives is shown as a notice. Without `submit`, the
 * dialog only tells.
 */
export function ask({title, body, label, submit, danger = false, compulsory = false, look = ''}) {
  const reason = h('div', {hidden: true});
  const button = submit && h(`button.primary.${danger ? 'bad' : ''}`, label);
  const cancel = !compulsory && h('button', {type: 'button', onclick: () => busy || dialog.close()}, submit ? 'Cancel' : 'Close');
  const form = h('form', h('h2', title), body, reason, h('footer', cancel, button));
  const dialog = h(`dialog.${look}`, {'aria-label': title}, form);
  let busy = false;
  let done = false;

  form.onsubmit = async event => {
    event.preventDefault();
    if (busy || !submit) return;
    button.ariaDisabled = busy = true;
    reason.hidden = true;
    try {
      const outcome = await submit(valuesOf(form), form);
      if (typeof outcome === 'string') notify(outcome);
      done = outcome !== false;
    } catch (problem) {
      patch(reason, failure(problem));
      reason.hidden = false;
      // Escape twice closes any dialog, and the outcome must still be told.
      if (!dialog.open) notify(problem.message);
    }
    button.ariaDisabled = busy = false;
    if (done) dialog.close();
  };
  dialog.oncancel = event => {
    if (busy || compulsory) event.preventDefault();
  };
  // Over another page, such as after the browser's Back, it would seem to be about that one.
  const leave = () => compulsory || dialog.close();
  addEventListener('hashchange', leave);
  document.body.append(dialog);
  dialog.showModal();
  if (danger && !form.querySelector('input')) cancel.focus();
  return new Promise(resolve => dialog.onclose = () => {
    if (compulsory && !done) return dialog.showModal();
    removeEventListener('hashchange', leave);
    dialog.remove();
    resolve(done);
  });
}

/**
 * Runs a change as a dry run, shows what came of that, and only then offers to make it.
 *
 * `change(dryRun, plan)` calls the API, `show(plan)` describes the dry run's reply, and `done(reply)` the real one.
 * `typed(plan)` may give a text that the user has to type first.
 */
export async function rehearse({title, label, change, show, done, typed = () => null, danger = true}) {
  let plan;
  try {
    plan = await change(true);
  } catch (problem) {
    return ask({title, body: [failure(problem), h('p.faint', 'This was a dry run. Nothing was changed.')]});
  }
  const word = typed(plan);
  return ask({
    title, label, danger,
    body: [
      h('p.faint', 'This is a dry run. Nothing has changed yet.'),
      show(plan),
      word && field(`Type '${word}' to confirm`, {name: 'typed', required: true}),
    ],
    submit: async values => {
      if (word && values.typed !== word) throw new Error(`That is not '${word}'. Nothing was changed.`);
      return done(await change(false, plan));
    },
  });
}

/** For a change that needs no question. */
export async function attempt(title, change) {
  try {
    notify(await change());
    return true;
  } catch (problem) {
    return ask({title, body: failure(problem)});
  }
}
