// Replaces parts of the page with the server's HTML. No script here ever builds markup from text.

const SPANS = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");
const underWay = new Map();

export function showTimesAsAges(root) {
  for (const time of root.querySelectorAll("time:not([title])")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, span] = Object.entries(SPANS).find(([, length]) => Math.abs(seconds) >= length) ?? [];
    time.title = time.textContent;
    time.textContent = unit ? relative.format(Math.trunc(seconds / span), unit) : "just now";
  }
}

// Resolves to false if it failed, or if the part was replaced or asked for again meanwhile.
export async function refresh(id, url, options = {}) {
  const stale = document.getElementById(id);
  underWay.get(id)?.abort();
  const call = new AbortController();
  underWay.set(id, call);
  let page;
  try {
    const answer = await fetch(url, { ...options, signal: call.signal });
    page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    if (!call.signal.aborted) complain("The server does not answer. Start it again with curate web.");
    return false;
  }
  if (call.signal.aborted || !stale.isConnected) return false;
  const part = page.getElementById(id);
  if (!part) {
    // The answer is another kind of page, such as an error's.
    if (options.method) complain(page.querySelector("main")?.textContent ?? "Load the page again.");
    else location.assign(url);
    return false;
  }
  for (const fresh of [part, page.getElementById("notices"), page.getElementById("tabs")].filter(Boolean)) {
    showTimesAsAges(fresh);
    document.getElementById(fresh.id).replaceWith(fresh);
  }
  return true;
}

export function debounced(work, milliseconds = 150) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

function complain(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = text;
  document.getElementById("notices").replaceChildren(notice);
}
