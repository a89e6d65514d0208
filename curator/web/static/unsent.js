// Keeps what is typed into a form until the server has taken it. A form's data-keeps is its subject and name.

const KEPT_FOR = 30 * 86400 * 1000;
const PREFIX = "unsent ";
const keyOf = (form) => PREFIX + form.dataset.keeps;
const read = (key) => JSON.parse(localStorage.getItem(key)) ?? { fields: {} };
const keys = (start) => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
const isTick = (control) => control.type === "checkbox";
const nameOf = (control) => (isTick(control) ? `${control.name}=${control.value}` : control.name);
const controlsOf = (form) => form.querySelectorAll("input[name]:not([type=hidden]), select, textarea");
const valueOf = (control) => (isTick(control) ? control.checked : control.value);
const labelOf = (control) => control.ariaLabel ?? control.labels[0]?.firstChild.textContent.trim();
const announce = (form) => form.dispatchEvent(new Event("input", { bubbles: true }));
const shown = new WeakMap(); // Each control's value as the server sent it.

export const hasUnsent = (name) => PREFIX + name in localStorage;

export function forget(form) {
  localStorage.removeItem(keyOf(form));
}

function keep(form) {
  const fields = {};
  for (const control of controlsOf(form)) {
    const isChanged = control.classList.toggle("changed", valueOf(control) !== shown.get(control));
    if (isChanged) fields[nameOf(control)] = { label: labelOf(control), value: valueOf(control) };
  }
  if (Object.keys(fields).length) localStorage.setItem(keyOf(form), JSON.stringify({ at: Date.now(), fields }));
  else forget(form);
}

function fill(form) {
  const { fields } = read(keyOf(form));
  for (const control of controlsOf(form)) {
    shown.set(control, valueOf(control));
    const kept = fields[nameOf(control)];
    if (!kept) continue;
    control[isTick(control) ? "checked" : "value"] = kept.value;
    form.hidden = false;
  }
  if (Object.keys(fields).length) announce(form);
  for (const each of form.querySelectorAll("details:has(.changed)")) each.open = true;
}

// Text whose form is gone, because somebody else has decided, is shown to be copied.
function showLeftOver(box) {
  const present = [...document.querySelectorAll("form[data-keeps]")].map(keyOf);
  const gone = keys(`${box.dataset.leftOver} `).filter((key) => !present.includes(key));
  const texts = gone.flatMap((key) => Object.values(read(key).fields)).filter(({ value }) => value?.length);
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  box.querySelector("dl").append(...texts.flatMap(({ label, value }) => [element("dt", label), element("dd", value)]));
  box.hidden = !texts.length;
  box.querySelector("button").addEventListener("click", () => {
    for (const key of gone) localStorage.removeItem(key);
    box.hidden = true;
  });
}

export function restoreUnsent(root) {
  root.querySelectorAll("form[data-keeps]").forEach(fill);
  root.querySelectorAll("[data-left-over]").forEach(showLeftOver);
}

for (const key of keys("")) if (read(key).at < Date.now() - KEPT_FOR) localStorage.removeItem(key);

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-keeps]");
  if (form) keep(form);
});

// The fields get their first values back only after this event.
document.addEventListener("reset", ({ target }) => setTimeout(() => announce(target)));
