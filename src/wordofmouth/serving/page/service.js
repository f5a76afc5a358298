import { byId } from "./dom.js";

let unlocking = null;

export const get = (path, query) => call(`${path}?${new URLSearchParams(query)}`, {});

export const post = (path, body) => call(path, { method: "POST", body: JSON.stringify(body) });

async function call(url, request) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(url, { ...request, headers }).catch(() => {
    throw new Error("The service cannot be reached. Check that it is running.");
  });
  if (response.status === 401 && (await (unlocking ??= askForToken(token)))) {
    return call(url, request);
  }
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Error(body?.error?.message ?? `The service replied with ${response.status}.`);
}

// Resolves to whether a token was given.
function askForToken(refused) {
  const dialog = byId("lock");
  byId("lock-note").textContent = refused
    ? "That token was refused. Try again."
    : "It is kept until you close this tab.";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const given = dialog.returnValue === "unlock";
      if (given) sessionStorage.setItem("token", byId("token").value.trim());
      byId("token").value = "";
      unlocking = null;
      resolve(given);
    };
  });
}
