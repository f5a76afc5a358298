// <wom-box entity="ID">: the question box for a shop's own pages.
import { element } from "./dom.js";
import { fetchJson, posting } from "./http.js";
import { Thread } from "./thread.js";

const beside = (path) => new URL(path, import.meta.url);

const host = {
  post: (body, signal) => fetchJson(beside("../v1/embed/answer"), posting(body, signal)),
  exchanges: 12, // The route takes small bodies.
};

class QuestionBox extends HTMLElement {
  static observedAttributes = ["entity"];
  #log = element("div", { className: "log", role: "log", ariaLabel: "Conversation" });
  #thread = new Thread(this.#log, host);

  constructor() {
    super();
    const label = "Ask what the reviews say";
    const input = element("input", { ariaLabel: label, placeholder: label, maxLength: 1000 });
    const onsubmit = (event) => {
      event.preventDefault();
      const question = input.value.trim();
      if (question) this.#thread.ask(question, { entity: this.getAttribute("entity") });
      input.value = "";
    };
    const ask = element("button", { className: "solid" }, "Ask");
    this.attachShadow({ mode: "open" }).append(
      ...["base.css", "answer.css", "box.css"].map((name) =>
        element("link", { rel: "stylesheet", href: beside(name) }),
      ),
      element("div", { className: "box" }, this.#log, element("form", { onsubmit }, input, ask)),
    );
  }

  attributeChangedCallback(_name, before, after) {
    if (before === after) return;
    this.#thread.close();
    this.#thread = new Thread(this.#log, host);
  }
}

if (!customElements.get("wom-box")) customElements.define("wom-box", QuestionBox);
