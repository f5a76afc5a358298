import { tallyCard } from "./bars.js";
import { button, counted, element, problem } from "./dom.js";
import { post } from "./service.js";
import { showSource } from "./source.js";

// The counted wording cites only after a quote, so a "[2]" that a reviewer typed is left alone.
const CITATION_AFTER_QUOTE = /(?<="…? )\[(\d+)\]/;
const CITATION = /\[(\d+)\]/;

// One answer. `request` fetches further evidence, and `onCandidate` hears which entity was meant.
export function answerCard(answer, request, onCandidate) {
  const card = element("article", { className: `answer ${answer.status}` });
  const names = new Map(answer.entities.map((tally) => [tally.id, tally.name]));

  const reporting = (action) => async (event) => {
    card.querySelector(".problem")?.remove();
    await action(event).catch((error) => card.append(problem(error)));
  };

  async function evidenceFrom(offset) {
    const page = await post("v1/answer", { ...request, style: "counted", offset });
    if (page.evidence_total === answer.evidence_total) return page;
    throw new Error("The reviews have changed since this answer. Ask again.");
  }

  function citation(number) {
    const open = reporting(async () => {
      const item = answer.evidence[number - 1] ?? (await evidenceFrom(number - 1)).evidence[0];
      await showSource(item, names.get(item.entity));
    });
    const made = button(
      `citation ${answer.evidence[number - 1]?.polarity ?? "faq"}`,
      open,
      `${number}`,
    );
    return Object.assign(made, { ariaLabel: `Open source ${number}` });
  }

  function citedText() {
    const pieces = answer.text.split(answer.style === "counted" ? CITATION_AFTER_QUOTE : CITATION);
    return pieces.map((piece, index) => {
      if (index % 2 === 0) return piece.replace(/^\. /, ".\n");
      return piece >= 1 && piece <= answer.evidence_total ? citation(Number(piece)) : `[${piece}]`;
    });
  }

  function evidenceRows(page) {
    const rows = page.evidence.map((item) => {
      const notes = [names.size > 1 && names.get(item.entity), item.polarity ?? "FAQ"];
      const note = element("small", {}, notes.filter(Boolean).join(" · "));
      const cite = citation(item.citation);
      cite.className = `citation ${item.polarity ?? "faq"}`;
      return element("li", {}, cite, element("p", {}, element("bdi", {}, item.text), " ", note));
    });
    if (page.next_offset === undefined) return rows;
    const showMore = reporting(async () => {
      const next = evidenceRows(await evidenceFrom(page.next_offset));
      more.replaceWith(...next);
      next[0].firstChild.focus();
    });
    const more = element("li", {}, button("quiet", showMore, "Show more"));
    return [...rows, more];
  }

  const parts = [
    answer.status === "answered" && (answer.topics ?? [answer]).map(tallies),
    element("p", { className: "wording" }, citedText()),
    answer.fallback &&
      element("p", { className: "muted" }, `In the counted wording: ${answer.fallback}`),
    answer.candidates && candidates(answer.candidates, onCandidate),
    answer.evidence_total &&
      element(
        "details",
        {},
        element("summary", {}, `Evidence: ${counted(answer.evidence_total, "passage")}`),
        element("ol", { className: "evidence" }, evidenceRows(answer)),
      ),
  ];
  card.append(...parts.flat().filter(Boolean));
  return card;
}

function tallies({ question, entities }) {
  if (!entities.some((tally) => tally.mentions)) return null;
  return element(
    "section",
    {},
    question && element("h3", { className: "caption" }, question),
    element("div", { className: "tallies" }, entities.map(tallyCard)),
  );
}

function candidates(entities, onCandidate) {
  const choices = entities.map((entity) => {
    const hasNamesake = entities.some((other) => other !== entity && other.name === entity.name);
    const label = hasNamesake ? `${entity.name} (${entity.id})` : entity.name;
    return button("chip", () => onCandidate(entity, hasNamesake), label);
  });
  return element("div", { className: "candidates" }, choices);
}
