// The controls of forms. Each has its label, and gives its value under its name.

import {h} from './dom.js';

function labelled(label, control, hint, look = '') {
  // A page and the dialog over it may use the same name, but not with the same label.
  control.id = `${control.name}-${label}`.replace(/\W+/g, '-');
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h(`div.field.${look}`, {'data-key': control.id},
    h('label', {for: control.id}, label), control, hint && h('small', {id: `${control.id}-hint`}, hint));
}

export function field(label, {hint, look, code, ...attributes}) {
  return labelled(label, h(code ? 'input.code' : 'input', {autocomplete: 'off', spellcheck: 'false', ...attributes}), hint, look);
}

export const numberField = (label, attributes) => field(label, {type: 'number', min: 0, step: 1, ...attributes});

/** The browser's own zone, to the second. */
export const timeField = (label, attributes) => field(label, {type: 'datetime-local', step: 1, required: true, ...attributes});

export function textArea(label, {hint, value, ...attributes}) {
  return labelled(label, h('textarea', {rows: 4, spellcheck: 'false', ...attributes}, value), hint);
}

/** Each option is its value, or a pair of its value and its words. */
export function select(label, options, {hint, value, ...attributes}) {
  const choices = options.map(option => Array.isArray(option) ? option : [option, option])
    .map(([own, words]) => h('option', {value: String(own), selected: String(own) === String(value)}, words));
  return labelled(label, h('select', attributes, choices), hint);
}

export const checkbox = (label, attributes) => h('label.check', h('input', {type: 'checkbox', ...attributes}), label);

export const sideBySide = (...fields) => h('div.fields', fields);

/** Shows a field, or takes it out of its form. */
export function offer(part, wanted) {
  part.hidden = !wanted;
  part.querySelectorAll('input, select, textarea').forEach(control => control.disabled = !wanted);
  return part;
}

export const valuesOf = form => Object.fromEntries(new FormData(form));
