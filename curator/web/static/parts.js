// Replaces parts of the page with the server's HTML. No script here ever builds markup from text.
import { restoreUnsent } from "./unsent.js";

export const NO_ANSWER = "The server does not answer. Start it again with curate web: what you typed is kept.";
const SPANS = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");
const underWay = new Map();

function showTimesAsAges(root) {
  for (const time of root.querySelectorAll("time:not([title])")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, span] = Object.entries(SPANS).find(([, length]) => Math.abs(seconds) >= length) ?? [];
    time.title = time.textContent;
    time.textContent = unit ? relative.format(Math.trunc(seconds / span), unit) : "just now";
  }
}

// Brings new markup to life. The address names what is shown, so that loading it again shows the same.
export function enliven(root) {
  showTimesAsAges(root);
  restoreUnsent(root);
  const address = root.querySelector("[data-address]")?.dataset.address;
  if (address) history.replaceState(null, "", address);
}

// Nothing happens if the last of the parts was replaced, or asked for again, meanwhile.
export async function refresh(ids, url, options = {}) {
  const id = ids.at(-1);
  const stale = document.getElementById(id);
  underWay.get(id)?.abort();
  const call = new AbortController();
  underWay.set(id, call);
  const html = await fetch(url, { ...options, signal: call.signal }).then((answer) => answer.text()).catch(() => null);
  if (call.signal.aborted || !stale.isConnected) return;
  if (html === null) return complain(NO_ANSWER);
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById(id)) {
    // The answer is another kind of page, such as an error's.
    return options.method ? complain(page.querySelector("main")?.textContent ?? html) : location.assign(url);
  }
  if (!options.method) history.replaceState(null, "", url);
  for (const fresh of [...ids, "notices", "tabs"].map((each) => page.getElementById(each)).filter(Boolean)) {
    document.getElementById(fresh.id).replaceWith(fresh);
    enliven(fresh);
  }
  document.dispatchEvent(new Event("refreshed"));
}

export function debounced(work, milliseconds = 150) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

export function complain(text, place) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = text;
  (place ?? document.getElementById("notices")).replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}
