import { byId } from "./dom.js";
import { filterControls, showFilters } from "./filters.js";
import { retryOverview, showOverview } from "./overview.js";
import { entityPicker } from "./picker.js";
import { post } from "./service.js";
import { showSource } from "./source.js";
import { Thread } from "./thread.js";

const box = byId("question");
const blank = () => ({ entity: null, filters: {}, entries: [] });
let chat, thread;

const scope = () => ({ entity: chat.entity?.id, filters: { ...chat.filters } });

// The history has each chat, for reload and Back. The tab has the latest, for a link to the page.
function save() {
  try {
    history.replaceState(chat, "");
    sessionStorage.setItem("chat", JSON.stringify(chat));
  } catch {
    // Past the browser's quota, the chat goes on unsaved.
  }
}

function open(saved) {
  chat = saved ?? blank();
  thread?.close();
  thread = new Thread(byId("thread"), host, chat.entries);
  picker.show(chat.entity);
  showScope();
}

function showScope() {
  save();
  box.placeholder = chat.entity ? `Ask about ${chat.entity.name}` : "Ask a question";
  showFilters(chat.filters);
  // A suggestion is about the picked entity, even if the conversation has moved on to another.
  const ask = (question) => thread.ask(question, scope(), null);
  showOverview(chat.entity, chat.filters, { ask, pick: picker.pick });
}

// On a phone, the overview takes the conversation's place.
function unfold(isOpen) {
  document.body.classList.toggle("unfolded", isOpen);
  byId("unfold").ariaExpanded = String(isOpen);
}

const picker = entityPicker((entity) => {
  chat.entity = entity;
  thread.divide(`Now about ${entity?.name ?? "anything"}`);
  showScope();
});

const host = {
  async post(body, signal) {
    const answer = await post("v1/answer", body, signal);
    retryOverview();
    return answer;
  },
  paging: { style: "counted" },
  show: showSource,
  changed: save,
  picked: picker.pick,
  unfiltered(name) {
    if (name in chat.filters && delete chat.filters[name]) showScope();
  },
};

filterControls((filters) => {
  chat.filters = filters;
  thread.refilterLast({ ...filters });
  showScope();
});

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  if (box.value.trim()) thread.ask(box.value.trim(), scope());
  box.value = "";
};

byId("restart").onclick = () => {
  if (chat.entries.length) history.pushState(null, "");
  open(null);
  unfold(false);
  box.focus();
};

byId("unfold").onclick = () => unfold(!document.body.classList.contains("unfolded"));
window.onpopstate = ({ state }) => open(state);
open(history.state ?? JSON.parse(sessionStorage.getItem("chat")));
