import { tallyCard } from "./bars.js";
import { element } from "./dom.js";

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
      best && element("p", {}, element("q", { dir: "auto" }, best.text), " ", cite(best.citation)),
      place,
    );
  });
  return element("ul", { className: "themes" }, items);
}
