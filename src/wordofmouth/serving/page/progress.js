import { byId, element } from "./dom.js";
import { authorisation, fetchJson } from "./http.js";

const POLL_MS = 500;
let waiting = 0;
let timer;

// While any request is outstanding, shows the import, download or encoding that may be holding it up.
export async function withProgress(request) {
  if (!waiting++) timer = setInterval(poll, POLL_MS);
  try {
    return await request;
  } finally {
    if (!--waiting) {
      clearInterval(timer);
      byId("progress").replaceChildren();
    }
  }
}

async function poll() {
  const progress = await fetchJson("v1/progress", { headers: authorisation() }).catch(() => null);
  if (!waiting || !progress) return;
  const job = progress.jobs.at(-1) ?? (progress.ready ? null : { label: "Starting" });
  if (!job) return byId("progress").replaceChildren();
  const bar = element("progress", job.total ? { max: job.total, value: job.done } : {});
  byId("progress").replaceChildren(element("label", {}, element("bdi", {}, job.label), bar));
}
