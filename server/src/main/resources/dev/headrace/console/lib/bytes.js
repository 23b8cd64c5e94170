// Keys and values as people can read and type them. The API gives one as `{text}` or as `{base64}`.

import {h} from './dom.js';

/** Colouring more would cost more than it gives. */
const MAX_JSON_CHARS = 100_000;
const MAX_INDENT = 30;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

const hex = byte => byte.toString(16).padStart(2, '0');

export function bytesOf({text, base64}) {
  return text != null ? new TextEncoder().encode(text) : Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
}

export const toBase64 = bytes => btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));

export const toHex = bytes => Array.from(bytes, hex).join(' ');

export function fromHex(text) {
  const digits = text.replace(/\s/g, '');
  if (!/^[0-9a-f]*$/i.test(digits) || digits.length % 2) throw new Error('That is not hex. Give two digits for each byte, such as 00 ff.');
  return Uint8Array.from(digits.match(/../g) ?? [], pair => parseInt(pair, 16));
}

export function hexDump(bytes) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16) {
    const line = bytes.subarray(at, at + 16);
    const letters = Array.from(line, byte => byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·').join('');
    lines.push(`${at.toString(16).padStart(6, '0')}  ${toHex(line).padEnd(47)}  ${letters}`);
  }
  return lines.join('\n');
}

export function isJson(text) {
  if (text == null || text.length > MAX_JSON_CHARS || !/^\s*[{[]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Indents the text itself. Parsing it would round long numbers, reorder fields and drop repeated ones. */
export function prettyJson(text) {
  const tokens = text.match(JSON_TOKEN);
  const result = document.createDocumentFragment();
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  tokens.forEach((token, i) => {
    if (token === '{' || token === '[') {
      depth++;
      result.append(token + newLine());
    } else if (token === '}' || token === ']') {
      depth--;
      result.append(newLine() + token);
    } else if (token === ',' || token === ':') {
      result.append(token === ',' ? `,${newLine()}` : ': ');
    } else {
      result.append(h(`span.json-${tokens[i + 1] === ':' ? 'name' : token.startsWith('"') ? 'string' : 'plain'}`, token));
    }
  });
  return result;
}
