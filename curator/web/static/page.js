// What every page has: keys, dialogs, filters that apply themselves, and forms that are sent once.
import "./keys.js";
import { debounced, refresh, showTimesAsAges } from "./parts.js";

showTimesAsAges(document);
if (location.hash === "#q") document.getElementById("q")?.focus();

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  else if (event.target.method === "post") event.target.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

for (const form of document.querySelectorAll("form[data-applies]")) {
  form.addEventListener("change", () => form.submit());
}

for (const form of document.querySelectorAll("form[data-updates]")) {
  const update = async () => {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const url = `${form.action}?${query}`;
    if (await refresh(form.dataset.updates, url)) history.replaceState(null, "", url);
  };
  form.addEventListener("input", debounced(update));
}
