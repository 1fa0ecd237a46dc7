// Logging in, and which page is shown.

import { forget, hasCredentials, query, remember } from "./api.js";
import { clusterPage } from "./cluster.js";
import { byId, errorText } from "./dom.js";
import { showSchema } from "./editor.js";
import { profilePage } from "./profile.js";
import { queriesPage } from "./queries.js";

const [navigation, login, editor, page] = ["navigation", "login", "editor", "page"].map((id) => byId(id, HTMLElement));
const [user, password] = ["user", "password"].map((id) => byId(id, HTMLInputElement));

/** @type {Map<string, {make: (argument: string) => Promise<Node[]>, everyMs: number}>} */
const PAGES = new Map([
  ["queries", { make: queriesPage, everyMs: 1000 }],
  ["profile", { make: profilePage, everyMs: 1000 }],
  ["cluster", { make: clusterPage, everyMs: 5000 }],
]);

let visits = 0;

async function route() {
  const visit = ++visits;
  const [name, argument] = location.hash.slice(1).split("/");
  const wanted = PAGES.get(name);
  [editor.hidden, page.hidden] = [wanted !== undefined, wanted === undefined];
  for (const link of navigation.querySelectorAll("a")) link.toggleAttribute("aria-current", link.hash === `#${name || "editor"}`);
  page.replaceChildren();
  for (let last = ""; wanted && visit === visits; await new Promise((resume) => setTimeout(resume, wanted.everyMs))) {
    if (document.hidden) continue;
    const nodes = await wanted.make(argument ?? "").catch((error) => [errorText(error)]);
    // What has not changed stays, with whatever the user has opened or selected in it.
    const text = nodes.map((node) => node.textContent).join();
    if (visit === visits && text !== last) page.replaceChildren(...nodes);
    last = text;
  }
}

async function enter() {
  try {
    byId("account", HTMLElement).textContent = (await query("SELECT current_user()")).rows[0][0];
  } catch (error) {
    forget();
    byId("login-error", HTMLElement).textContent = errorText(error).textContent;
    login.hidden = false;
    return;
  }
  [login.hidden, navigation.hidden, password.value] = [true, false, ""];
  onhashchange = route;
  await Promise.all([showSchema(), route()]);
}

login.addEventListener("submit", (event) => {
  event.preventDefault();
  remember(user.value, password.value);
  enter();
});
byId("log-out", HTMLElement).onclick = () => {
  forget();
  location.reload();
};

login.hidden = hasCredentials();
if (hasCredentials()) enter();
