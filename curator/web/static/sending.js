// Sends each form without leaving it, so that neither a refusal nor a stopped server takes away what was typed.
import { NO_ANSWER, complain } from "./parts.js";
import { forget } from "./unsent.js";

// Of a claim's fields only the changed ones are sent: a browser would not give the others back exactly.
export function bodyOf(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  for (const control of form.querySelectorAll(".editor [name]:not(.changed)")) body.delete(control.name);
  return body;
}

async function send(form, submitter) {
  const address = form.getAttribute("action") ?? location.href;
  const answer = await fetch(address, { method: "POST", body: bodyOf(form, submitter) }).catch(() => null);
  if (answer?.ok) {
    forget(form);
    form.dispatchEvent(new Event("sent", { bubbles: true }));
    return location.assign(answer.headers.get("location"));
  }
  const page = new DOMParser().parseFromString((await answer?.text()) ?? NO_ANSWER, "text/html");
  const lines = [...page.querySelectorAll("main h1, main .hint")].map((each) => each.textContent.trim());
  const refusal = lines.join(" ") || page.body.textContent;
  if (answer?.status === 409) {
    // What was shown no longer stands.
    sessionStorage.refusal = `${refusal} This is how things stand now.`;
    return location.reload();
  }
  form.ariaBusy = null;
  complain(refusal, form.querySelector(".refusal"));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  send(form, event.submitter);
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

if (sessionStorage.refusal) complain(sessionStorage.refusal);
sessionStorage.removeItem("refusal");
