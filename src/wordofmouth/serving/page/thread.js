import { answerCard } from "./answer.js";
import { element, note, problem } from "./dom.js";

const EXCHANGES_SENT = 100;
const EVIDENCE_PAGE = 20;
const SLOW_MS = 8000;

// A conversation, drawn in `root`. The service keeps none, so it is all in `entries`: plain JSON that
// can be saved. An entry is a `divider`, or a `question` with the index of the one it comes `after`.
//
// `host` has post(body, signal). It may have show(item, name), changed(), picked(entity),
// unfiltered(name), the most `exchanges` to send, and fields for `paging` through evidence.
export class Thread {
  #rows = [];
  #running = new Map();

  constructor(root, host, entries = []) {
    Object.assign(this, { root, host, entries });
    root.replaceChildren();
    entries.forEach((_, index) => this.#draw(index));
    const last = entries.at(-1);
    if (last?.question && !last.answer) this.#send(entries.length - 1);
    this.#reveal(entries.length - 1);
  }

  // `scope` has the `entity` and `filters`. A null `after` starts afresh.
  ask(question, scope, after = this.entries.length - 1) {
    this.#send(this.#add({ question, scope, after }));
  }

  divide(divider) {
    if (this.entries.length) this.#add({ divider });
  }

  refilterLast(filters) {
    const last = this.entries.at(-1);
    if (last?.question) this.#rescope(this.entries.length - 1, { ...last.scope, filters });
  }

  close() {
    for (const { controller } of this.#running.values()) controller.abort();
  }

  #add(entry) {
    const index = this.entries.push(entry) - 1;
    this.#draw(index);
    this.#reveal(index);
    this.host.changed?.();
    return index;
  }

  #reveal(index) {
    this.#rows[index]?.scrollIntoView({ block: "nearest" });
  }

  #rescope(index, scope) {
    Object.assign(this.entries[index], { scope, answer: undefined });
    this.host.changed?.();
    this.#send(index);
  }

  #draw(index, state) {
    const { divider, question, answer } = this.entries[index];
    const row = (this.#rows[index] ??= this.root.appendChild(
      element("div", { className: "turn", tabIndex: -1 }),
    ));
    if (divider) return row.replaceChildren(element("p", { className: "divider" }, divider));
    state ??= answer ? this.#card(index) : note("Not answered.", () => this.#send(index));
    const hadFocus = row.matches(":focus-within");
    if (!row.firstChild) row.append(element("p", { className: "question", dir: "auto" }, question));
    row.children[1]?.remove();
    row.append(state);
    if (hadFocus) row.focus({ preventScroll: true });
  }

  // A failure is news only until the next attempt at any question.
  #clearFailures() {
    this.#rows.forEach((row, index) => row.lastChild.matches(".problem") && this.#draw(index));
  }

  #send(index) {
    this.#clearFailures();
    this.#running.get(index)?.controller.abort();
    const controller = new AbortController();
    this.#running.set(index, { controller, done: this.#answer(index, controller.signal) });
  }

  async #answer(index, signal) {
    const entry = this.entries[index];
    const retry = () => this.#send(index);
    const saySlow = () => signal.aborted || this.#draw(index, note("Still reading…", retry));
    this.#draw(index, note("Reading the reviews…"));
    const timer = setTimeout(saySlow, SLOW_MS);
    // A follow-up needs the answer before it, and passes over a question that got none.
    for (let before; (before = this.entries[entry.after])?.question && !before.answer; ) {
      if (signal.aborted) return;
      if (this.#running.has(entry.after)) await this.#running.get(entry.after).done;
      else entry.after = before.after;
    }
    let failure;
    const answer = await this.host.post(this.#request(index), signal).catch((error) => {
      failure = problem(error, retry);
    });
    clearTimeout(timer);
    if (signal.aborted) return;
    this.#running.delete(index);
    entry.answer = answer;
    this.#draw(index, failure);
    this.#reveal(index);
    this.host.changed?.();
  }

  #request(index) {
    const { question, scope, after } = this.entries[index];
    const turns = [{ speaker: "U", text: question }];
    let before = this.entries[after];
    for (let sent = 0; before?.answer && sent < (this.host.exchanges ?? EXCHANGES_SENT); sent++) {
      const asked = { speaker: "U", text: before.question };
      turns.unshift(asked, { speaker: "S", text: before.answer.text });
      before = this.entries[before.after];
    }
    return { ...scope, turns, limit: EVIDENCE_PAGE };
  }

  #card(index) {
    const { question, scope, after, answer } = this.entries[index];
    const request = this.#request(index);
    const fetch = (fields) => this.host.post({ ...request, ...this.host.paging, ...fields });
    const ask = (text) => this.ask(text, scope, index);
    const choose = (entity, hasNamesake) => {
      if (!hasNamesake) return ask(entity.name);
      // Only its id tells it apart, so it is picked and the question is put again.
      this.host.picked?.(entity);
      this.ask(question, { ...scope, entity: entity.id }, after);
    };
    const unfilter = (name) => {
      const filters = { ...answer.filters, [name]: undefined };
      this.#rescope(index, { ...scope, filters, implied_filters: false });
      this.host.unfiltered?.(name);
    };
    return answerCard(answer, { fetch, show: this.host.show }, { ask, choose, unfilter });
  }
}
