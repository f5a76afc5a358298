import { byId, counted, element } from "./dom.js";
import { get } from "./service.js";

const PAGE = 30;

export const entityLabel = (entity) => [
  element("bdi", {}, entity.name),
  element(
    "small",
    {},
    [entity.kind, counted(entity.reviews, "review")].filter(Boolean).join(" · "),
  ),
];

// A search box with a list of matches. `onPick` gets an entity, or null when the box is emptied.
// Returns functions that pick one from outside, and that only show one as picked.
export function entityPicker(onPick) {
  const input = byId("entity");
  const list = byId("choices");
  let matches = [];
  let active = 0;
  let picked = null;
  let searching = null;
  let searchOn = null;

  // The list grows as its end comes into view.
  async function search(q, offset = 0) {
    searchOn = null;
    const query = { q, offset, limit: PAGE };
    const mine = (searching = get("v1/entities", query).catch((error) => ({ error })));
    const { entities = [], error } = await mine;
    if (mine !== searching) return;
    if (entities.length === PAGE) searchOn = () => search(q, offset + PAGE);
    if (offset) {
      const fresh = entities.filter(({ id }) => !matches.some((known) => known.id === id));
      list.append(...fresh.map((entity, index) => option(entity, matches.length + index)));
      matches.push(...fresh);
      return;
    }
    matches = entities;
    const unusable = { className: "muted", role: "option", ariaDisabled: "true" };
    const note = element("li", unusable, error?.message ?? "No name matches.");
    list.replaceChildren(...(matches.length ? matches.map(option) : [note]));
    setOpen(true);
    activate(0);
  }

  function option(entity, index) {
    const properties = { id: `choice-${index}`, role: "option", title: entity.id };
    return element("li", { ...properties, onclick: () => pick(entity) }, entityLabel(entity));
  }

  function activate(index) {
    if (!matches.length) return;
    active = (index + matches.length) % matches.length;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === active)));
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }

  function setOpen(open) {
    list.hidden = !open;
    input.ariaExpanded = String(open);
    input.removeAttribute("aria-activedescendant");
  }

  function close() {
    searching = null;
    input.value = picked?.name ?? "";
    setOpen(false);
  }

  function show(entity) {
    picked = entity;
    close();
  }

  function pick(entity) {
    const changed = entity?.id !== picked?.id;
    show(entity);
    if (changed) onPick(entity);
    if (entity) byId("question").focus();
  }

  const browse = () => search(input.value === picked?.name ? "" : input.value);

  input.onclick = browse;
  input.onfocus = () => input.select();
  input.onblur = close;
  input.oninput = () => {
    if (!input.value) pick(null);
    search(input.value);
  };
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") return close();
    if (step) return list.hidden ? browse() : activate(active + step);
    await searching; // Enter means the matches of what is typed, even if they are still on their way.
    if (!list.hidden && matches.length) pick(matches[active]);
  };
  list.onmousedown = (event) => event.preventDefault(); // Keeps the focus in the box.
  list.onscroll = () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && searchOn?.();
  return { pick, show };
}
