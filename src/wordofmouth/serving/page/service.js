import { byId } from "./dom.js";
import { authorisation, fetchJson, posting } from "./http.js";
import { withProgress } from "./progress.js";

let unlocking = null;

export const get = (path, query) => call(`${path}?${new URLSearchParams(query)}`, {});

export const post = (path, body, signal) => call(path, posting(body, signal));

async function call(url, request) {
  const token = sessionStorage.getItem("token");
  const headers = { ...request.headers, ...authorisation() };
  try {
    return await withProgress(fetchJson(url, { ...request, headers }));
  } catch (error) {
    if (error.status !== 401) throw error;
    const isRenewed = token !== sessionStorage.getItem("token");
    if (isRenewed || (await (unlocking ??= askForToken(token)))) return call(url, request);
    throw error;
  }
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
