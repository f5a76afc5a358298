import { byId, day, element, translation } from "./dom.js";
import { get } from "./service.js";

// Opens the whole review or FAQ behind a piece of evidence, with its sentence marked.
export async function showSource(item, entityName) {
  const isFaq = item.kind === "faq";
  const source = isFaq
    ? item
    : await get("v1/reviews", { entity_id: item.entity, review_id: item.uid ?? item.doc_id });
  const letters = [...source.text]; // Spans count code points; strings here count UTF-16 units.
  const [start, end] = item.span;
  const [before, marked, after] = [[0, start], [start, end], [end]].map((range) =>
    letters.slice(...range).join(""),
  );
  if (!isFaq && marked !== item.text) throw new Error("That review has changed. Ask again.");
  const mark = element("mark", { className: item.polarity ?? "faq" }, marked);
  byId("source-title").textContent = `${isFaq ? "FAQ" : "Review"} of ${entityName}`;
  byId("source-details").textContent = details(source);
  byId("source-text").lang = item.language ?? "";
  byId("source-text").replaceChildren(before, mark, after, translation(item) || "");
  byId("source").showModal();
  mark.scrollIntoView({ block: "nearest" });
}

function details({ date, rating, scale, traveller_type }) {
  const rated = rating != null && `rated ${rating}${scale ? ` out of ${scale}` : ""}`;
  return [date && day(date), rated, traveller_type].filter(Boolean).join(" · ");
}
