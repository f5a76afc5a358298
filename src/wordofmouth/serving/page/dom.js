// The only way in which the page makes elements. Strings become text nodes, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const problem = (error) =>
  element("p", { className: "problem", role: "alert" }, error.message);
