// The only way in which the page makes elements. Strings become text nodes, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const day = (date, style = { dateStyle: "medium" }) =>
  new Date(date).toLocaleDateString("en-GB", { ...style, timeZone: "UTC" });

// The name of a language, unless it is that of the answer.
export const foreign = (code, answer) =>
  code && code !== answer.language && new Intl.DisplayNames("en", { type: "language" }).of(code);

// The platform's own English for a whole review.
export const translation = ({ translation: text }) =>
  text && element("small", { className: "translation", lang: "en", dir: "auto" }, text);

export const note = (text, retry, label = "Try again") =>
  element("p", { className: "muted note" }, text, retry && button("quiet", retry, label));

// To have closed the token dialog is no fault.
export function problem(error, retry) {
  if (error.status === 401) return note("This service needs a token.", retry, "Enter token");
  return Object.assign(note(error.message, retry), { className: "problem note", role: "alert" });
}
