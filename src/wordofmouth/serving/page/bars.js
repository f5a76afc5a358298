import { counted, element } from "./dom.js";

const SIDES = ["positive", "mixed", "neutral", "negative"];

const sidesOf = (tally) => SIDES.filter((side) => tally[side]);

const share = (tally, side) => `${tally[side].toLocaleString("en")} ${side}`;

export function opinionBar(tally) {
  const sides = sidesOf(tally);
  const segments = sides.map((side) => {
    const segment = element("span", { className: side });
    segment.style.flexGrow = tally[side];
    return segment;
  });
  const ariaLabel = sides.map((side) => share(tally, side)).join(", ") || "no mentions";
  return element("span", { className: "bar", role: "img", ariaLabel }, segments);
}

export function tallyCard(tally) {
  const legend = sidesOf(tally).map((side) =>
    element("li", { className: side }, share(tally, side)),
  );
  const reach = `${tally.mentions.toLocaleString("en")} of ${counted(tally.reviews, "review")}`;
  return element(
    "figure",
    { className: "tally" },
    element("figcaption", {}, element("bdi", {}, tally.name), element("small", {}, reach)),
    opinionBar(tally),
    element("ul", { className: "legend", ariaHidden: "true" }, legend),
  );
}
