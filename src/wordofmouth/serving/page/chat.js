import { answerCard } from "./answer.js";
import { byId, element, problem } from "./dom.js";
import { showOverview } from "./overview.js";
import { entityPicker } from "./picker.js";
import { post } from "./service.js";

const TURNS_KEPT = 200;
const thread = byId("thread");
const box = byId("question");

// The service keeps no state: the conversation lives here, and goes with each question.
let conversation = { turns: [], entity: undefined };
let answering = Promise.resolve();

function ask(question) {
  const asked = element("p", { className: "question", dir: "auto" }, question);
  const waiting = element("p", { className: "muted" }, "Reading the reviews…");
  thread.append(asked, waiting);
  asked.scrollIntoView();
  // A follow-up needs the answer before it, so questions take turns.
  const current = conversation;
  answering = answering.then(async () => {
    waiting.replaceWith(await reply(question, current).catch(problem));
    asked.scrollIntoView();
  });
}

// A suggestion is about the picked entity, even if the conversation has moved on to another.
function askAfresh(question) {
  conversation = { ...conversation, turns: [] };
  ask(question);
}

async function reply(question, current) {
  const turns = [...current.turns, { speaker: "U", text: question }];
  const request = { turns, entity: current.entity };
  const answer = await post("v1/answer", request);
  current.turns = [...turns, { speaker: "S", text: answer.text }].slice(-TURNS_KEPT);
  return answerCard(answer, request, (entity, hasNamesake) => {
    if (!hasNamesake) return ask(entity.name);
    // Only its id tells it apart, so it is picked and the question is put again.
    pick(entity);
    conversation = { entity: entity.id, turns: turns.slice(0, -1) };
    ask(question);
  });
}

// Earlier turns are dropped, or "it" would go on meaning whatever they were about.
function turnTo(entity) {
  conversation = { turns: [], entity: entity?.id };
  if (thread.hasChildNodes()) {
    const divider = element(
      "p",
      { className: "divider" },
      `Now about ${entity?.name ?? "anything"}`,
    );
    thread.append(divider);
    divider.scrollIntoView();
  }
  box.placeholder = entity ? `Ask about ${entity.name}` : "Ask a question";
  byId("suggestions").replaceChildren();
  showOverview(entity, { ask: askAfresh, pick });
}

const pick = entityPicker(turnTo);

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  if (box.value.trim()) ask(box.value.trim());
  box.value = "";
};

byId("restart").onclick = () => {
  thread.replaceChildren();
  conversation = { turns: [], entity: undefined };
  pick(null);
  box.focus();
};

turnTo(null);
