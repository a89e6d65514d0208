// A key presses the element whose data-key names it, or runs what a page has bound to it.

export const bound = { j: () => moveFocus(1), k: () => moveFocus(-1) };
const TYPING = "input:not([type=checkbox]), textarea, select";

function moveFocus(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

function pressable(key) {
  const usable = (element) => element.dataset.key === key && (element.href || !element.hidden);
  return [...document.querySelectorAll("[data-key]")].find((each) => usable(each) && !each.closest("[inert]"));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (key === "Enter" && target.matches(".editor input, .proposed input")) {
    event.preventDefault(); // Among many fields, Enter is too easily pressed too soon.
  } else if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) {
    return;
  } else if (target.matches(TYPING)) {
    if (key === "Escape") target.blur();
  } else if (Object.hasOwn(bound, key) && !pressable(key)) {
    event.preventDefault();
    bound[key]();
  } else if (!event.repeat && pressable(key)) {
    // A held key must not promote one submission after another.
    event.preventDefault();
    const element = pressable(key);
    if (element.matches(TYPING)) element.focus();
    else element.click();
  }
});
