import { button, byId, counted, element, note, problem } from "./dom.js";
import { Evidence } from "./evidence.js";
import { offerChoices } from "./filters.js";
import { entityLabel } from "./picker.js";
import { get, post } from "./service.js";
import { showSource } from "./source.js";
import { themeList } from "./themes.js";

const LISTED = 10;
let latest = null;
let retry = null;

const heading = (text) => element("h2", { className: "caption" }, text);

// Fills the side panel and the suggestions: with an entity's themes, or else with the catalogue.
export async function showOverview(entity, filters, actions) {
  retry = null;
  byId("overview").replaceChildren(note("Reading the reviews…"));
  byId("suggestions").replaceChildren();
  const loading = entity ? ofEntity(entity, filters) : ofCatalogue(actions);
  const mine = (latest = loading.catch((error) => ({ error })));
  const { error, panel, questions, choices } = await mine;
  if (mine !== latest) return;
  if (error) {
    retry = () => showOverview(entity, filters, actions);
    return byId("overview").replaceChildren(problem(error, retry));
  }
  offerChoices(choices);
  byId("overview").replaceChildren(...panel);
  byId("suggestions").replaceChildren(
    ...questions.map((question) => button("chip", () => actions.ask(question), question)),
  );
}

export const retryOverview = () => retry?.();

async function ofEntity({ id }, filters) {
  const fetch = (fields) => get("v1/summary", { entity: id, limit: LISTED, ...filters, ...fields });
  const [summary, choices] = await Promise.all([fetch(), get("v1/filters", { entity: id })]);
  const title = heading(`Themes in ${counted(summary.entities[0].reviews, "review")}`);
  const evidence = new Evidence(summary, { fetch, show: showSource });
  const asked = summary.themes?.find(({ question }) => question.includes(" the "))?.question;
  const questions = [asked, "What are the main complaints?", choices.since && "Has it got better?"];
  return {
    panel: [title, summary.themes ? themeList(evidence) : note(summary.text)],
    questions: questions.filter(Boolean),
    choices,
  };
}

async function ofCatalogue({ pick }) {
  const [{ entities, total }, { suggestions = [] }] = await Promise.all([
    get("v1/entities", { limit: LISTED }),
    post("v1/answer", { question: "Help", style: "counted" }),
  ]);
  if (!total) throw new Error("There are no reviews yet. Add some with wom import.");
  const title = total > LISTED ? `First ${LISTED} of ${total.toLocaleString("en")}` : "Or pick one";
  const rows = entities.map((entity) => button("row", () => pick(entity), entityLabel(entity)));
  return { panel: [heading(title), ...rows], questions: suggestions.slice(0, 3) };
}
