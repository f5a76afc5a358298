import { button, counted, day, element } from "./dom.js";

const OPINIONS = ["positive", "mixed", "neutral", "negative"];
const STANCES = ["yes", "no"];
const BADGES = {
  yes: ["yes", "Yes"],
  no: ["no", "No"],
  mixed: ["mixed", "Mixed"],
  better: ["positive", "Got better"],
  worse: ["negative", "Got worse"],
};

const sidesOf = (tally) => (tally.yes || tally.no ? STANCES : OPINIONS).filter((s) => tally[s]);

const share = (tally, side) =>
  `${tally[side].toLocaleString("en")} ${STANCES.includes(side) ? "said " : ""}${side}`;

const shares = (tally) => sidesOf(tally).map((side) => share(tally, side));

function bar(tally) {
  const segments = sidesOf(tally).map((side) => {
    const segment = element("span", { className: side });
    segment.style.flexGrow = tally[side];
    return segment;
  });
  const ariaLabel = shares(tally).join(", ") || "no mentions";
  return element("span", { className: "bar", role: "img", ariaLabel }, segments);
}

// `open(narrowing, title)` makes the click handler that shows a count's quotes.
export function tallyCard(tally, open, most = tally.mentions) {
  const legend = sidesOf(tally).map((side) => {
    const opener = open({ of_side: side }, `${tally.name}: ${share(tally, side)}`);
    return element("li", { className: side }, button("", opener, share(tally, side)));
  });
  const [className, verdict] = BADGES[tally.verdict ?? tally.change] ?? [];
  const badge = verdict && element("span", { className: `verdict ${className}` }, verdict);
  const reach = tally.reviews
    ? `${tally.mentions.toLocaleString("en")} of ${counted(tally.reviews, "review")}`
    : counted(tally.mentions, "review");
  const drawn = bar(tally);
  if (most) drawn.style.width = `${(100 * tally.mentions) / most}%`;
  return element(
    "figure",
    { className: "tally" },
    element(
      "figcaption",
      {},
      element("span", {}, element("bdi", {}, tally.name), badge),
      tally.mentions && button("quiet reach", open({}, `${tally.name}: ${reach}`), reach),
    ),
    drawn,
    element("ul", { className: "legend" }, legend),
  );
}

// A column for each period, as tall as its mentions. `open(period, title)` makes its click handler.
export function trendChart(periods, open) {
  const most = Math.max(1, ...periods.map((period) => period.mentions));
  const columns = periods.map((period) => {
    const dates = `${day(period.since)} to ${day(period.until)}`;
    const title = `${dates}: ${shares(period).join(", ") || "no mentions"}`;
    const drawn = bar(period);
    drawn.style.height = `${(7 * period.mentions) / most}rem`;
    const count = element("small", {}, period.mentions.toLocaleString("en"));
    const column = button(
      "",
      open(period, title),
      element("span", { className: "column" }, count, drawn),
      element("small", {}, day(period.since, { month: "short", year: "numeric" })),
    );
    return Object.assign(column, { title, disabled: !period.mentions });
  });
  return element("div", { className: "trend", role: "group", ariaLabel: "By period" }, columns);
}
