import { opinionBar } from "./bars.js";
import { button, byId, counted, element, problem } from "./dom.js";
import { entityLabel } from "./picker.js";
import { get } from "./service.js";

let latest = null;

// Fills the side panel and the suggestions: with an entity's topics, or else with the catalogue.
export async function showOverview(entity, actions) {
  const mine = (latest = (entity ? ofEntity(entity, actions) : ofCatalogue(actions)).catch(
    (error) => ({
      panel: [problem(error)],
      questions: [],
    }),
  ));
  const { panel, questions } = await mine;
  if (mine !== latest) return;
  byId("overview").replaceChildren(...panel);
  byId("suggestions").replaceChildren(
    ...questions.map((question) => button("chip", () => actions.ask(question), question)),
  );
}

async function ofEntity(entity, { ask }) {
  const summary = await get("v1/summary", { entity: entity.id, limit: 10 });
  const { themes: topics = [], entities: [{ reviews }] } = summary;
  const rows = topics.map((topic) => {
    const bar = opinionBar(topic);
    bar.style.width = `${(100 * topic.mentions) / topics[0].mentions}%`;
    const label = [
      element("bdi", {}, topic.name),
      element("small", {}, counted(topic.mentions, "review")),
    ];
    return button("row", () => ask(topic.question), label, bar);
  });
  return {
    panel: [
      element("h2", { className: "caption" }, `Topics in ${counted(reviews, "review")}`),
      ...rows,
    ],
    questions: topics.slice(0, 3).map((topic) => topic.question),
  };
}

async function ofCatalogue({ pick }) {
  const { entities, total } = await get("v1/entities", { limit: 10 });
  const heading =
    total > entities.length
      ? `First ${entities.length} of ${total.toLocaleString("en")}`
      : "Or pick one";
  if (!total) throw new Error("There are no reviews yet. Add some with wom import.");
  const rows = entities.map((entity) => button("row", () => pick(entity), entityLabel(entity)));
  return {
    panel: [element("h2", { className: "caption" }, heading), ...rows],
    questions: await openingQuestions(entities.filter((entity) => entity.reviews)),
  };
}

// Made from the topics of the first entity and of its likest neighbour, so that they have answers.
async function openingQuestions([first, ...others]) {
  if (!first) return [];
  const second = others.find((other) => other.kind === first.kind);
  const topicsOf = async (entity) => {
    const { themes = [] } = entity ? await get("v1/summary", { entity: entity.id }) : {};
    const things = themes.filter(({ name, question }) => question.includes(`the ${name}`));
    return things.map(({ name }) => name.split(" ").at(-1));
  };
  const [ours, theirs] = await Promise.all([first, second].map(topicsOf));
  const shared = ours.find((topic) => theirs.includes(topic));
  const own = ours.find((topic) => topic !== shared);
  return [
    own && `What do reviews of ${first.name} say about the ${own}?`,
    shared && `Which has the better ${shared}, ${first.name} or ${second.name}?`,
  ].filter(Boolean);
}
