// One call to the API, with no thought of logging in.

const TIMEOUT_MS = 40_000;

/** A refusal by the API; its message has the cause and the remedy. The status is 0 if there was no reply. */
export class Problem extends Error {
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

export async function send(method, path, body, authorization) {
  // With this header a 401 does not make the browser ask for a password in a dialog of its own.
  const headers = {'X-Requested-With': 'headrace-console'};
  if (body !== undefined) headers['Content-Type'] = 'application/json';
  if (authorization) headers.Authorization = authorization;
  let response, text;
  try {
    response = await fetch(`api/v1${path}`, {method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS)});
    text = await response.text();
  } catch {
    throw new Problem(0, 'NO_REPLY', 'This node does not answer. Check that it runs, or open the console on another node.'
      + (method === 'GET' ? '' : ' A change may have been made all the same.'));
  }
  if (!/^application\/(problem\+)?json/.test(response.headers.get('Content-Type'))) {
    throw new Problem(response.status, 'NOT_JSON', `Something other than Headrace answered, with status ${response.status}. Check the proxy.`);
  }
  const reply = JSON.parse(text);
  if (!response.ok) throw new Problem(response.status, reply.code, reply.detail);
  return reply;
}
