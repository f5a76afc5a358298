import { tallyCard } from "./bars.js";
import { element, foreign, translation } from "./dom.js";

// Each theme with its bar and best quote. Its counts open their quotes beneath it.
export function themeList(evidence) {
  const { themes = [] } = evidence.answer;
  const most = Math.max(...themes.map((theme) => theme.mentions));
  const items = themes.map((theme, of_part) => {
    const { place, open, cite } = evidence.panel();
    const owner = evidence.names.size > 1 ? ` (${evidence.names.get(theme.entity)})` : "";
    const opening = (narrowing, title) => open({ ...narrowing, of_part }, title);
    const [best] = theme.evidence;
    return element(
      "li",
      {},
      tallyCard({ ...theme, name: theme.name + owner }, opening, most),
      best && bestQuote(best, evidence.answer, cite),
      place,
    );
  });
  return element("ul", { className: "themes" }, items);
}

function bestQuote(item, answer, cite) {
  const language = foreign(item.language, answer);
  return element(
    "p",
    {},
    element("q", { lang: item.language ?? "", dir: "auto" }, item.text),
    " ",
    cite(item.citation),
    language && [" ", element("small", {}, language), translation(item)],
  );
}
