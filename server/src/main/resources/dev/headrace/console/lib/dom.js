// Builds and updates elements. A string only ever becomes a text node or an attribute's value, never markup.

const SVG_TAGS = new Set(['svg', 'path', 'rect', 'title']);
const HANDLERS = ['onclick', 'oninput', 'onchange', 'onsubmit'];

/** `h('a.badge.good', {href}, 'text', child)`. The attributes may be left out, and so may any child. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  classes.filter(Boolean).forEach(name => element.classList.add(name));
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) {
      element[name] = value;
    } else if (name === 'widthPercent') {
      // The security policy forbids a style attribute, but not this.
      element.style.width = `${value}%`;
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...nodesOf(rest));
  return element;
}

export function nodesOf(children) {
  return [children].flat(Infinity)
    .filter(child => child != null && child !== false)
    .map(child => child instanceof Node ? child : document.createTextNode(child));
}

/**
 * Makes the parent's children look like these, and keeps the elements that it can, so that a refresh disturbs neither the
 * focus, a selection nor what is being typed. One with a `data-key` is only ever matched with one of the same key.
 */
export function patch(parent, children) {
  const spare = new Map();
  for (const old of parent.childNodes) {
    const kind = kindOf(old);
    spare.has(kind) ? spare.get(kind).push(old) : spare.set(kind, [old]);
  }
  const next = nodesOf(children).map(wanted => {
    const old = spare.get(kindOf(wanted))?.shift();
    return old ? update(old, wanted) : wanted;
  });
  spare.forEach(unused => unused.forEach(old => old.remove()));
  let place = parent.firstChild;
  for (const node of next) {
    if (node === place) {
      place = place.nextSibling;
    } else {
      parent.insertBefore(node, place);
    }
  }
}

function kindOf(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ''}`;
}

function update(old, wanted) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return old;
  }
  old.getAttributeNames().filter(name => !wanted.hasAttribute(name)).forEach(name => old.removeAttribute(name));
  for (const {name, value} of wanted.attributes) {
    if (name === 'style') {
      old.style.width = wanted.style.width;
    } else if (old.getAttribute(name) !== value) {
      old.setAttribute(name, value);
    }
  }
  HANDLERS.forEach(name => old[name] = wanted[name]);
  patch(old, [...wanted.childNodes]);
  return old;
}
