// Moving through the inbox, selecting, and the preview of an edit.
import { bound } from "./keys.js";
import { debounced, refresh } from "./parts.js";

const byId = (id) => document.getElementById(id);
const current = () => document.querySelector("#queue [aria-current]");
const boxes = [...document.querySelectorAll("#queue input")];
const whenNoneIsSelected = byId("selection")?.textContent;
// A form that comes back refused still holds what was typed.
let isEdited = byId("promotion")?.hasAttribute("data-edited");
let isAllSelected = false;
let lastTicked = null;

async function open(row) {
  if (isEdited && !confirm("Leave this submission and drop your edits?")) return;
  isEdited = false;
  const url = row.querySelector("a").href;
  current()?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
  row.scrollIntoView({ block: "nearest" });
  byId("review").inert = true; // No key may decide on the submission that is going out of sight.
  if (await refresh("review", url)) history.replaceState(null, "", url);
}

function move(sibling, otherPage) {
  const row = current() ? current()[sibling] : document.querySelector("#queue li");
  const link = document.querySelector(`.pager [rel=${otherPage}]`);
  if (row) open(row);
  else link?.click();
}

function showSelection() {
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
  const isPageSelected = ticked.length === boxes.length;
  isAllSelected &&= isPageSelected;
  const ids = isAllSelected ? byId("select-all").value.split(" ") : ticked;
  byId("select-page").checked = isPageSelected;
  byId("select-page").indeterminate = ids.length > 0 && !isPageSelected;
  byId("selection").textContent = ids.length ? `${ids.length} selected` : whenNoneIsSelected;
  byId("select-all")?.toggleAttribute("hidden", !isPageSelected || isAllSelected);
  for (const button of document.querySelectorAll("[data-bulk]")) {
    button.hidden = !ids.length;
    const dialog = byId(button.dataset.opens);
    dialog.querySelector("[name=ids]").value = ids.join(" ");
    dialog.querySelector("[data-selected]").textContent = `${ids.length} submission${ids.length === 1 ? "" : "s"}`;
  }
}

function tick(box, upFromTheLast) {
  const ends = [boxes.indexOf(upFromTheLast && lastTicked ? lastTicked : box), boxes.indexOf(box)];
  for (const each of boxes.slice(Math.min(...ends), Math.max(...ends) + 1)) each.checked = box.checked;
  lastTicked = box;
  showSelection();
}

const preview = debounced(() => {
  const form = byId("promotion");
  if (!isEdited || !form) return;
  refresh("change", form.dataset.preview, { method: "POST", body: new URLSearchParams(new FormData(form)) });
});

Object.assign(bound, {
  j: () => move("nextElementSibling", "next"),
  k: () => move("previousElementSibling", "prev"),
  x: () => current()?.querySelector("input")?.click(),
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (boxes.includes(target)) {
    tick(target, event.shiftKey);
  } else if (target.id === "select-page" || target.id === "select-all") {
    isAllSelected = target.id === "select-all";
    for (const box of boxes) box.checked = isAllSelected || target.checked;
    showSelection();
  } else if (target.closest("#queue a") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    open(target.closest("li"));
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "editing") {
    [...document.querySelectorAll(".editor textarea")].find((each) => each.checkVisibility())?.focus();
  } else if (target.closest("#promotion")) {
    isEdited = true;
    preview();
  }
});

document.addEventListener("submit", ({ target }) => (isEdited &&= !target.closest("#review")));
addEventListener("beforeunload", (event) => isEdited && event.preventDefault());

current()?.scrollIntoView({ block: "center" });
if (boxes.length) showSelection();
