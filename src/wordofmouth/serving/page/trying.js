import { byId, element } from "./dom.js";
import { authorisation } from "./http.js";

byId("token").value = sessionStorage.getItem("token") ?? "";

// Sends a real request to a route, and shows the reply.
export function requestForm(method, path, parameters, example) {
  const inputs = parameters.map(({ name, required }) => element("input", { name, required }));
  const body =
    example &&
    element("textarea", { rows: 5, spellcheck: false, value: JSON.stringify(example, null, 2) });
  const reply = element("pre", { role: "status", tabIndex: 0, hidden: true });

  async function send() {
    const given = inputs.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    const token = authorisation(byId("token").value.trim());
    const response = await fetch(`.${path}?${new URLSearchParams(given)}`, {
      method,
      headers: { "Content-Type": "application/json", ...token },
      body: body?.value,
    });
    const text = await response.text();
    const isJson = text && response.headers.get("Content-Type")?.includes("json");
    const shown = isJson ? JSON.stringify(JSON.parse(text), null, 2) : text;
    return `${response.status} ${response.statusText}\n${shown}`;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (method === "DELETE" && !confirm("Delete this for good?")) return;
    Object.assign(reply, { hidden: false, textContent: "Sending…" });
    reply.textContent = await send().catch((error) => `Not sent: ${error.message}`);
  }

  const form = element(
    "form",
    { onsubmit },
    inputs.map((input) => element("label", {}, input.name, input)),
    body && element("label", {}, "Body", body),
    element("button", { className: "solid" }, "Send"),
    reply,
  );
  return element("details", {}, element("summary", {}, "Try it"), form);
}
