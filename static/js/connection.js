// Calling the server over a connection that may drop or hang. Every call made here is safe to make twice.

import { warn, withdraw } from "./notices.js";

const SLOW = 1500; // milliseconds, as are the next two
const FIRST_TIMEOUT = 10000;
const LONGEST_PAUSE = 4000;
const PASSING_TROUBLE = [502, 503, 504];

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export let isSigningIn = false;

// Returns null if no whole response arrives in time.
async function attempt({ method = "POST", url, body, form }, timeout) {
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] };
  if (body) headers["Content-Type"] = "application/json";
  const content = body ? JSON.stringify(body) : form && new URLSearchParams(form);
  try {
    const response = await fetch(url, { method, headers, body: content, signal: AbortSignal.timeout(timeout) });
    return { ok: response.ok, status: response.status, redirected: response.redirected, text: await response.text() };
  } catch {
    return null;
  }
}

// Retries while the server is away, and says so, followed by `advice`. An expired session leads to the sign-in page
// and back here.
export async function call(request, advice = "Still trying.") {
  let warning = "";
  const report = (trouble) => {
    warning = `${trouble} ${advice}`;
    warn(warning);
  };
  const slowTimer = setTimeout(() => warning || report("The server is slow to respond."), SLOW);
  for (let failures = 0; ; failures++) {
    // The timeout grows, so that a server which is only slow gets to finish.
    const response = await attempt(request, FIRST_TIMEOUT * (failures + 1));
    if (response?.status === 401 || response?.redirected) {
      isSigningIn = true;
      location.reload();
      return new Promise(() => {});
    }
    if (response && !PASSING_TROUBLE.includes(response.status)) {
      clearTimeout(slowTimer);
      withdraw(warning);
      return response;
    }
    report(response ? "The server is unavailable for now." : "The server can't be reached.");
    await pause(Math.min(250 * 2 ** failures, LONGEST_PAUSE));
  }
}
