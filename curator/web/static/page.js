// What every page has: keys, dialogs, forms, and filters that apply themselves.
import "./keys.js";
import "./sending.js";
import { debounced, enliven, refresh } from "./parts.js";

enliven(document);
if (location.hash === "#q") document.getElementById("q")?.focus();

document.addEventListener("click", ({ target }) => {
  const opened = document.getElementById(target.closest("[data-opens]")?.dataset.opens);
  if (opened?.showModal) {
    opened.showModal();
  } else if (opened) {
    opened.hidden = false;
    opened.querySelector("textarea").focus();
  }
  const closed = target.closest("[data-closes]");
  if (closed?.closest("dialog")) closed.closest("dialog").close();
  else if (closed) closed.form.hidden = true;
});

for (const form of document.querySelectorAll("form[data-updates]")) {
  const update = () => {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    refresh(form.dataset.updates.split(" "), `${form.action}?${query}`);
  };
  form.addEventListener("input", debounced(update));
}
