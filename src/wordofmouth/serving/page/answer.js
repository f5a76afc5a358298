import { tallyCard, trendChart } from "./bars.js";
import { button, counted, day, element } from "./dom.js";
import { Evidence } from "./evidence.js";
import { themeList } from "./themes.js";

// The counted wording cites only after a quote or a figure, so a "[2]" inside a quote is left alone.
const COUNTED_CITATION = /(?=\[)(?<="…? |^[^"]*(?:"[^"]*"[^"]*)*)\[(\d+)\]/g;
const CITATION = /\[(\d+)\]/g;

const rating = (bound) => `${bound}`.replace("/", " out of ");
const FILTERS = {
  since: (date) => `From ${day(date)}`,
  until: (date) => `To ${day(date)}`,
  min_rating: (bound) => `Rated at least ${rating(bound)}`,
  max_rating: (bound) => `Rated at most ${rating(bound)}`,
  traveller_type: (type) => `Traveller type: ${type}`,
  language: (code) => `Language: ${code}`,
};

// One answer. `source` is as for Evidence. `actions` has ask(question), choose(entity, hasNamesake)
// and unfilter(name).
export function answerCard(answer, source, actions) {
  const evidence = new Evidence(answer, source);
  const cited = evidence.panel();
  const whole = evidence.panel();
  const isAnswered = answer.status === "answered";
  const isListed = ["themes", "ranking"].includes(answer.kind);
  const drawn = isAnswered && (DRAWINGS[answer.kind] ?? topics)(evidence);
  const all = `Evidence: ${counted(answer.evidence_total, "passage")}`;
  const suggestions = answer.suggestions?.map((own) => button("chip", () => actions.ask(own), own));
  return element(
    "article",
    { className: `answer ${answer.status}` },
    answer.filters && filterChips(answer.filters, actions.unfilter),
    !isListed && drawn,
    answer.values && figures(evidence, cited.cite),
    element("p", { className: "wording", lang: answer.language }, citedText(answer, cited.cite)),
    cited.place,
    isListed && drawn,
    answer.fallback &&
      element("p", { className: "muted" }, `In the counted wording: ${answer.fallback}`),
    answer.candidates && candidates(answer.candidates, actions.choose),
    suggestions && chips("Questions to try", suggestions),
    answer.evidence_total &&
      element("div", {}, button("quiet reach", whole.open({}, "All evidence"), all), whole.place),
  );
}

const chips = (ariaLabel, children) =>
  element("div", { className: "chips", role: "group", ariaLabel }, children);

function citedText({ text, style, evidence_total }, cite) {
  const pieces = [];
  let from = 0;
  for (const found of text.matchAll(style === "counted" ? COUNTED_CITATION : CITATION)) {
    const number = Number(found[1]);
    if (number < 1 || number > evidence_total) continue;
    pieces.push(text.slice(from, found.index), cite(number));
    from = found.index + found[0].length;
  }
  return [...pieces, text.slice(from)].map((piece) => piece.replace?.(/^\. /, ".\n") ?? piece);
}

function filterChips(filters, unfilter) {
  const each = Object.entries(filters).map(([name, value]) => {
    const label = FILTERS[name](value);
    const chip = button("chip", () => unfilter(name), `${label} ×`);
    return Object.assign(chip, { ariaLabel: `Remove filter: ${label}` });
  });
  return chips("Filters applied", each);
}

function figures({ answer, names }, cite) {
  const each = answer.values.map(({ entity, text, citation }) =>
    element(
      "span",
      { className: "chip" },
      element("bdi", { className: "figure" }, text),
      names.size > 1 && element("small", {}, ` ${names.get(entity)}`),
      " ",
      cite(citation),
    ),
  );
  return chips("Figures", each);
}

function candidates(entities, choose) {
  const each = entities.map((entity) => {
    const hasNamesake = entities.some((other) => other !== entity && other.name === entity.name);
    const label = hasNamesake ? `${entity.name} (${entity.id})` : entity.name;
    return button("chip", () => choose(entity, hasNamesake), label);
  });
  return chips("Choices", each);
}

const card = (tally, open, of_part) =>
  tallyCard(tally, (side, title) => open({ ...side, of_entity: tally.id, of_part }, title));

function topics(evidence) {
  const { topics: several } = evidence.answer;
  return (several ?? [evidence.answer]).map(({ question, entities }, index) => {
    if (!entities.some((tally) => tally.mentions || tally.verdict)) return null;
    const { place, open } = evidence.panel();
    const cards = entities.map((tally) => card(tally, open, several && index));
    return element(
      "section",
      {},
      several && element("p", { className: "caption" }, question),
      element("div", { className: "tallies" }, cards),
      place,
    );
  });
}

function ranking(evidence) {
  const items = evidence.answer.entities.map((tally) => {
    const { place, open } = evidence.panel();
    return element("li", {}, card(tally, open), place);
  });
  return element("ol", { className: "ranking" }, items);
}

function trend(evidence) {
  const { entities, periods = [] } = evidence.answer;
  return entities.map((tally) => {
    const { place, open } = evidence.panel();
    const own = periods.filter((period) => period.entity === tally.id);
    const opening = (period, title) => open({ of_part: periods.indexOf(period) }, title);
    return element("section", {}, card(tally, open), trendChart(own, opening), place);
  });
}

const DRAWINGS = { themes: themeList, ranking, trend };
