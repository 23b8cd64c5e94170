// The life of the page that is open: it loads, renders, and loads again while it can be seen.

import {h, patch} from './dom.js';
import {banner, empty, failure} from './parts.js';

const REFRESH_MS = 5000;

export class Page {
  /** What `load` last gave. */
  data = undefined;
  closed = false;
  #root;
  #view;
  #problem = null;
  #timer = 0;
  #loads = 0;
  #states = new Map();

  /** `define(page)` gives `{title, load(), render(data), refreshMs?}`. */
  constructor(root, define) {
    this.#root = root;
    this.#view = define(this);
    document.title = `${this.#view.title} · Headrace`;
    root.replaceChildren();
    this.render();
    this.refresh();
  }

  close() {
    this.closed = true;
    clearTimeout(this.#timer);
  }

  async refresh() {
    clearTimeout(this.#timer);
    if (this.closed) return;
    const load = ++this.#loads;
    const outcome = await this.#view.load().then(data => ({data}), problem => ({problem}));
    if (this.closed || load !== this.#loads) return;
    this.#problem = outcome.problem ?? null;
    // What is gone, or may no longer be seen, must not linger. Through other failures the last state is of use.
    if (!outcome.problem || [403, 404].includes(outcome.problem.status)) this.data = outcome.data;
    this.#refreshLater();
    this.render();
  }

  #refreshLater() {
    this.#timer = setTimeout(() => document.hidden ? this.#refreshLater() : this.refresh(), this.#view.refreshMs ?? REFRESH_MS);
  }

  render() {
    if (this.closed) return;
    const problem = this.#problem;
    if (this.data !== undefined) {
      const stale = problem && banner('warn', h('p', {role: 'alert'}, `What you see is out of date. ${problem.message}`));
      stale?.setAttribute('data-key', 'stale');
      patch(this.#root, [stale, this.#view.render(this.data)]);
    } else {
      this.#root.replaceChildren(h('h1', this.#view.title), problem ? explain(problem) : h('p.faint', 'Loading…'));
    }
  }

  /** What some part of the page remembers from one rendering to the next. */
  state(name, initial) {
    if (!this.#states.has(name)) this.#states.set(name, initial);
    return this.#states.get(name);
  }

  /** A button whose action may change what the page shows. One of many alike says in `about` which it is. */
  button(label, action, {look = '', about} = {}) {
    const running = this.state('running', new Set());
    const name = about == null ? label : `${label} ${about}`;
    const onclick = async () => {
      if (running.has(name)) return;
      running.add(name);
      try {
        await action();
      } finally {
        running.delete(name);
        this.refresh();
      }
    };
    return h(`button.${look}`, {type: 'button', 'data-key': label, 'aria-label': about == null ? null : name, onclick}, label);
  }
}

function explain(problem) {
  const title = {403: 'You may not see this', 404: 'This is not here'}[problem.status];
  return title ? h('div.card', {role: 'alert'}, empty(title, h('p', problem.message))) : failure(problem);
}
