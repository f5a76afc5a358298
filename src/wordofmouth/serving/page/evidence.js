import { button, day, element, foreign, note, problem, translation } from "./dom.js";

// The quotes behind an answer. `source.fetch(fields)` repeats its request with further fields, and
// `source.show(item, entityName)`, if there is one, opens a whole review.
export class Evidence {
  constructor(answer, source) {
    this.answer = answer;
    this.source = source;
    this.names = new Map(answer.entities.map((tally) => [tally.id, tally.name]));
  }

  async page(fields) {
    const page = await this.source.fetch(fields);
    const counts = ({ entities, themes = [] }) =>
      JSON.stringify([entities, themes.map(({ name, mentions }) => [name, mentions])]);
    if (counts(page) === counts(this.answer)) return page;
    throw new Error("The reviews have changed since this answer. Ask again.");
  }

  // A place in which one list of quotes at a time is shown.
  panel() {
    const place = element("div", { className: "quotes" });
    let opener = null;
    const show = (next, ...children) => {
      if (opener) opener.ariaExpanded = "false";
      if ((opener = next)) opener.ariaExpanded = "true";
      place.replaceChildren(...children);
    };
    const open =
      (narrowing, title) =>
      ({ currentTarget }) => {
        if (currentTarget === opener) return show(null);
        const heading = element("p", { className: "caption", dir: "auto" }, title);
        show(currentTarget, heading, this.list(narrowing));
      };
    const cite = (number, item = this.answer.evidence[number - 1]) =>
      this.citation(number, item, (child) => show(null, ...(child ? [child] : [])));
    return { place, open, cite };
  }

  // `report` gets a failure, or the quote itself where whole reviews cannot be opened.
  citation(number, known, report) {
    const open = async () => {
      try {
        const item = known ?? (await this.page({ offset: number - 1 })).evidence[0];
        if (!this.source.show) return report(this.quote(item));
        await this.source.show(item, this.names.get(item.entity));
      } catch (error) {
        report(problem(error));
      }
    };
    const made = button(`citation ${known?.polarity ?? "faq"}`, open, `${number}`);
    return Object.assign(made, { ariaLabel: `Open source ${number}` });
  }

  quote(item) {
    const language = foreign(item.language, this.answer);
    const notes = [
      this.names.size > 1 && this.names.get(item.entity),
      item.polarity ?? "FAQ",
      item.serious && "serious",
      item.date && day(item.date),
      language,
    ];
    const small = element("small", {}, notes.filter(Boolean).join(" · "));
    const words = element("bdi", { lang: item.language ?? "", dir: "auto" }, item.text);
    const text = element("p", {}, words, " ", small, language && translation(item));
    const mark = this.source.show
      ? this.citation(item.citation, item, (failure) => row.replaceWith(failure))
      : element("span", { className: `citation ${item.polarity ?? "faq"}` }, `${item.citation}`);
    const row = element("div", { className: "quote", tabIndex: -1 }, mark, text);
    return row;
  }

  // An item for each review, so that the list is as long as the count that opened it.
  list(narrowing) {
    const items = new Map();
    const list = element("ol", { className: "evidence" });
    const foot = element("div");
    const add = (item) => {
      const key = JSON.stringify([item.entity, item.kind, item.uid ?? item.doc_id]);
      if (!items.has(key)) items.set(key, list.appendChild(element("li")));
      return items.get(key).appendChild(this.quote(item));
    };
    const load = async (offset) => {
      foot.replaceChildren(note("Reading the reviews…"));
      try {
        const { evidence, next_offset } = await this.page({ ...narrowing, offset });
        const [first] = evidence.map(add);
        foot.replaceChildren();
        if (next_offset) foot.append(button("quiet", () => load(next_offset), "Show more"));
        if (!items.size) foot.append(note("This answer leaves those quotes out."));
        if (offset) first?.focus();
      } catch (error) {
        foot.replaceChildren(problem(error, () => load(offset)));
      }
    };
    load(0);
    return element("div", {}, list, foot);
  }
}
