// Numbers, sizes and times as people read and type them.

export const UNKNOWN = '–';

const NUMBER = new Intl.NumberFormat('en-US');
const SIZE_UNITS = {b: 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30, tib: 2 ** 40};
const TIME_UNITS = {ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5};
const SIZE_STEPS = [['TB', 1e12], ['GB', 1e9], ['MB', 1e6], ['kB', 1e3], ['B', 1]];
const TIME_STEPS = [['d', 864e5], ['h', 36e5], ['min', 6e4], ['s', 1e3], ['ms', 1]];

export const count = value => value == null ? UNKNOWN : NUMBER.format(value);
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
export const size = bytes => rounded(bytes, SIZE_STEPS);
export const rate = bytes => bytes == null ? UNKNOWN : `${size(bytes)}/s`;
export const duration = ms => ms === 0 ? '0 s' : rounded(ms, TIME_STEPS);
export const sum = values => values.reduce((total, value) => total + value, 0);

function rounded(value, steps) {
  if (value == null) return UNKNOWN;
  const [unit, factor] = steps.find(([, factor]) => value >= factor) ?? steps.at(-1);
  const scaled = value / factor;
  return `${NUMBER.format(Number(scaled.toFixed(scaled < 100 ? 1 : 0)))} ${unit}`;
}

/** For a form, which must give back just what it was given. */
export const exactSize = bytes => exact(bytes, SIZE_STEPS);
export const exactDuration = ms => exact(ms, TIME_STEPS);

function exact(value, steps) {
  if (value == null) return '';
  const [unit, factor] = steps.find(([, factor]) => value > 0 && value % factor === 0) ?? steps.at(-1);
  return `${value / factor} ${unit}`;
}

/** These give null for a field that was left empty, and throw for one that is wrong. */
export const parseSize = text => parse(text, SIZE_UNITS, 'a size, such as 500 kB or 10 MiB');
export const parseDuration = text => parse(text, TIME_UNITS, 'a length of time, such as 200 ms or 15 min');

function parse(text, units, expected) {
  if (!text.trim()) return null;
  const [, number, unit] = /^\s*(\d+(?:\.\d+)?)\s*([a-z]+)\s*$/i.exec(text) ?? [];
  if (!Object.hasOwn(units, unit?.toLowerCase())) throw new Error(`'${text}' is not ${expected}.`);
  return Math.round(number * units[unit.toLowerCase()]);
}

export const optionalNumber = text => text ? Number(text) : null;

const padded = (value, digits = 2) => String(value).padStart(digits, '0');

export function clock(ms) {
  const date = new Date(ms);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(part => padded(part)).join(':');
}

/** In the browser's time zone. A record's timestamp can be any number at all. */
export function time(ms, {millis = false} = {}) {
  const date = new Date(ms);
  if (ms < 0) return UNKNOWN;
  if (Number.isNaN(date.getTime())) return String(ms);
  return `${date.getFullYear()}-${padded(date.getMonth() + 1)}-${padded(date.getDate())} ${clock(ms)}`
    + (millis ? `.${padded(date.getMilliseconds(), 3)}` : '');
}

export function nodeNames(ids) {
  return `${ids.length === 1 ? 'node' : 'nodes'} ${new Intl.ListFormat('en-GB').format(ids.map(String))}`;
}

export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);
