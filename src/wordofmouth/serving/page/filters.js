import { byId, element } from "./dom.js";

const RATINGS = ["min_rating", "max_rating"];
const NAMES = ["since", "until", ...RATINGS, "traveller_type", "language"];
const USUAL = {
  scales: [],
  traveller_types: ["business", "couple", "family", "friends", "solo"],
  languages: [],
};

const form = byId("filters");
const fields = form.elements;

// `onApply` gets the filters as a request gives them.
export function filterControls(onApply) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = NAMES.filter((name) => fields[name].value.trim()).map((name) => {
      const scale = RATINGS.includes(name) ? `/${fields.scale.value}` : "";
      return [name, fields[name].value.trim() + scale];
    });
    onApply(Object.fromEntries(given));
  };
  byId("unfilter").onclick = () => onApply({});
}

export function showFilters(filters) {
  for (const name of NAMES) {
    const value = filters[name] ?? "";
    if (value && RATINGS.includes(name)) [fields[name].value, fields.scale.value] = value.split("/");
    else fields[name].value = value;
  }
  const count = Object.keys(filters).length;
  byId("filter-count").textContent = count ? `(${count} on)` : "";
}

// Offers the values that an entity's reviews have.
export function offerChoices({ scales, traveller_types, languages } = USUAL) {
  const options = (values) => values.map((value) => element("option", { value }));
  byId("traveller-types").replaceChildren(...options(traveller_types));
  byId("languages").replaceChildren(...options(languages));
  if (scales.length && !RATINGS.some((name) => fields[name].value)) {
    fields.scale.value = scales.at(-1);
  }
}
