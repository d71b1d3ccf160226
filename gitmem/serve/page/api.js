// Calls to the server. The token comes in the URL's fragment, which a browser never sends.

export class Locked extends Error {}

export const unlock = (token) => sessionStorage.setItem("token", token.trim());

export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  unlock(token);
  history.replaceState(null, "", location.pathname + location.search);
}

export async function api(name, parameters = {}) {
  const token = sessionStorage.getItem("token");
  if (!token || /[^ -~]/.test(token)) throw new Locked();
  const reply = await fetch(`/api/${name}?${new URLSearchParams(parameters)}`, {
    headers: { Authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new Error("The server does not answer. Is git mem serve still running?");
  });
  if (reply.status === 401) throw new Locked("That token is not this server's.");
  const data = await reply.json();
  if (!reply.ok) throw new Error(data.error);
  return data;
}
