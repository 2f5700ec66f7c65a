// Keeps pages fresh and previews current. All HTML comes from the server, which escapes it.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const POLL_MS = { soon: 700, usual: 2500, idle: 8000, hidden: 10000 };
const MOVED_MS = 1200;

// [data-live] regions are replaced by their namesakes in a newer copy of the page.

const served = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));
let pollTag = "none";
let pollTimer;

function isInUse(region) {
  const selection = getSelection();
  return (
    document.querySelector(`[data-pause="${region.id}"]:checked`) ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

const rowPlaces = () => new Map(all("[data-row]").map((row) => [row.dataset.row, row.getBoundingClientRect().top]));

// A press on a row that has only just come under the finger was meant for another.
function holdMovedRows(before) {
  for (const row of all("[data-row]")) {
    if (Math.abs(before.get(row.dataset.row) - row.getBoundingClientRect().top) < 4) continue;
    for (const button of all("button", row)) {
      button.ariaDisabled = "true";
      setTimeout(() => (button.ariaDisabled = null), MOVED_MS);
    }
  }
}

function refresh(page) {
  const places = rowPlaces();
  let isWhole = true;
  for (const fresh of all("[data-live]", page)) {
    const region = document.getElementById(fresh.id);
    if (!region || served.get(fresh.id) === fresh.innerHTML) continue;
    if (isInUse(region)) {
      isWhole = false;
      continue;
    }
    served.set(fresh.id, fresh.innerHTML);
    const whatIs = (control) => [control.href, control.form?.getAttribute("action"), control.value].join();
    const focused = region.contains(document.activeElement) && whatIs(document.activeElement);
    region.replaceChildren(...fresh.childNodes);
    all("a, button", region).find((one) => whatIs(one) === focused)?.focus({ preventScroll: true });
  }
  const count = /^\(\d+\) /;
  document.title = (page.title.match(count)?.[0] ?? "") + document.title.replace(count, "");
  holdMovedRows(places);
  dispatchEvent(new Event("refreshed"));
  return isWhole;
}

function warn(words) {
  const notice = document.getElementById("offline");
  notice.textContent = words;
  notice.hidden = !words;
}

async function poll() {
  try {
    const request = { headers: { "X-Poll": pollTag }, signal: AbortSignal.timeout(30000) };
    const response = await fetch(document.body.dataset.poll, request);
    if ([401, 404].includes(response.status)) {
      // Signed out, or erased: people's words must leave the screen.
      isUnsaved = false;
      return location.replace(location.pathname + location.search);
    }
    if (response.status === 200) {
      pollTag = refresh(parse(await response.text())) ? response.headers.get("ETag") : "none";
    }
    warn(response.ok ? "" : "This page can no longer be kept up to date. Reload it.");
    dispatchEvent(new Event("polled"));
  } catch {
    warn("The server cannot be reached, so this page may be out of date. Trying again.");
  }
  schedulePoll();
}

function schedulePoll() {
  const isIdle = document.body.dataset.poll.includes("/pulse");
  const pace = document.querySelector("[data-soon]") ? "soon" : isIdle ? "idle" : "usual";
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, POLL_MS[document.hidden ? "hidden" : pace]);
}

// Parts of pages: [data-ask] fields post their form as it is typed, and [data-load] loads once.

async function fill(target, url, options = {}) {
  try {
    const response = await fetch(url, options);
    const page = parse(await response.text());
    const reason = page.querySelector("[data-reason]");
    target.replaceChildren(...(reason ? [reason] : page.body.childNodes));
  } catch (error) {
    if (error.name !== "AbortError") target.textContent = "The server cannot be reached.";
  }
}

let asking = new AbortController();

function ask(field) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  setTimeout(() => {
    const body = new URLSearchParams(new FormData(field.form));
    all("[data-unasked], [name=alternates]", field.form).forEach((large) => body.delete(large.name));
    const target = document.getElementById(field.dataset.into);
    if (!signal.aborted) fill(target, field.dataset.ask, { method: "POST", body, signal });
  }, 250);
}

async function searchOnward(link) {
  link.textContent = "Searching further back…";
  const page = parse(await (await fetch(link.href)).text());
  const [shown, older] = [document, page].map((one) => one.getElementById("turns"));
  if (!older) return;
  older.querySelector(".rows").prepend(...shown.querySelector(".rows").children);
  if (older.querySelector(".turn")) older.querySelector(".empty")?.remove();
  shown.replaceChildren(...older.childNodes);
  const next = all(".turn").length < 10 && document.querySelector("[data-onward]");
  if (next) searchOnward(next);
}

// Forms

let isUnsaved = false;

function showLatest() {
  const turn = document.querySelector("[data-in-view]");
  if (turn) turn.parentElement.scrollTop = turn.offsetTop - 90;
}

async function sendAndStay(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  try {
    const response = await fetch(location.href, { method: "POST", body });
    if (!response.ok) throw new Error();
    if (!button?.name && form.text.value === body.get("text")) form.text.value = "";
    refresh(parse(await response.text()));
    showLatest();
  } catch {
    warn("That was not sent. Try again, or reload the page.");
  }
  form.removeAttribute("aria-busy");
}

addEventListener("submit", (event) => {
  const [form, question] = [event.target, event.submitter?.dataset.confirm];
  if (form.ariaBusy || event.submitter?.ariaDisabled || (question && !confirm(question))) return event.preventDefault();
  form.ariaBusy = "true";
  isUnsaved = false;
  if ("stay" in form.dataset) {
    event.preventDefault();
    sendAndStay(form, event.submitter);
  } else {
    setTimeout(() => form.removeAttribute("aria-busy"), 15000); // in case the link dropped
  }
});

addEventListener("input", ({ target }) => {
  const reply = target.dataset.answer && target.form.elements.text;
  if (reply) {
    const own = reply.value.replace(reply.dataset.filled ?? "", "").trim();
    reply.dataset.filled = target.dataset.answer;
    reply.value = `${own}\n${target.dataset.answer}`.trim();
  }
  if (target.dataset.mostMb) {
    const isOver = target.files[0]?.size > target.dataset.mostMb * 2 ** 20;
    target.setCustomValidity(isOver ? `This file is over ${target.dataset.mostMb} MB.` : "");
  }
  const field = reply || target;
  if (field.dataset.ask) ask(field);
  if (field.matches("textarea, [name=question]") && !field.form?.dataset.draft) isUnsaved = true;
});

addEventListener("keydown", (event) => {
  // Enter in an entry's search box would press the form's first button, which sends or publishes.
  if (event.key === "Enter" && event.target.matches("[name=find], [name=entry]")) event.preventDefault();
});
addEventListener("focusin", ({ target }) => target.matches?.("[data-select]") && target.select());
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
addEventListener("pageshow", () => all("[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

// Back and Reload then fetch a page that answered a form, and do not post that form again.
history.replaceState(null, "");
if (document.body.dataset.poll) {
  schedulePoll();
  document.addEventListener("visibilitychange", () => document.hidden || poll());
}
all("[data-load]").forEach((target) => fill(target, target.dataset.load));
all("[data-onward]").forEach(searchOnward);
all(".tabs [aria-current]").forEach((tab) => (tab.parentElement.scrollLeft = tab.offsetLeft - 60));
showLatest();
if (document.querySelector("[data-moved]")) holdMovedRows(new Map());

const phone = matchMedia("(max-width: 46rem)");
all("[data-fold]").forEach((more) => (more.open = !phone.matches));
phone.onchange = () => all(".filters details").forEach((more) => (more.open ||= !phone.matches));
