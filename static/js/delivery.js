// Sending to the server so that nothing is lost. Every call made here is safe to send twice.

const KEPT = `agq.unsent.${document.body.dataset.user}`;
const LONGEST_PAUSE = 4000;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function warn(message) {
  document.getElementById("problem").textContent = message;
}

// Retries until the server answers. An expired session leads to the sign-in page and back here.
export async function call({ method = "POST", url, body, form }) {
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
    const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] };
    if (body) headers["Content-Type"] = "application/json";
    const content = body ? JSON.stringify(body) : form && new URLSearchParams(form);
    const response = await fetch(url, { method, headers, body: content }).catch(() => null);
    if (response?.status === 401 || response?.redirected) {
      location.reload();
      return new Promise(() => {});
    }
    if (response && response.status < 500) {
      if (wait > 250) warn("");
      return response;
    }
    warn("The server can't be reached. Keep this tab open: what you entered is kept, and sent as soon as it is back.");
    await pause(wait);
  }
}

// Returns the reply, or null after showing why it was refused. Until then the request outlasts a reload or a sign-in.
export async function deliver(request) {
  sessionStorage.setItem(KEPT, JSON.stringify(request));
  const response = await call(request);
  sessionStorage.removeItem(KEPT);
  const reply = await response.json().catch(() => ({}));
  warn(response.ok ? "" : (reply.detail ?? Object.values(reply).flat().join(" ")) || "That was refused. Reload the page.");
  return response.ok ? reply : null;
}

export function unsent() {
  return JSON.parse(sessionStorage.getItem(KEPT));
}
