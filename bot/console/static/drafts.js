// Keeps what is typed in a form[data-draft="KEY"] in this browser, until the server has taken it.
//   data-draft-private   on the form: kept for this browser tab only, and not past signing out.
//                        Its value is the address of a page, with which it is deleted
//   data-draft-keep      on the form or a button: sending does not end the draft
//   data-draft-sends     on the form or a button: sending ends only these fields of the draft
//   data-draft-ends=KEY  on a form or button: sending ends that other draft
//   data-draft-unsaved   on the form: the values that it came with were typed too, so all are
//                        kept. Its value is the address of the form as it is stored
//   data-draft-field     on a hidden field: kept too. Others, such as the CSRF token, are not
// A form that is sent by script dispatches "draftsent" once the server has taken it.
(() => {
  "use strict";

  const owner = document.currentScript.dataset.owner; // empty while signed out
  const PREFIX = "botsa draft ";
  const SENDING = "botsa sending";
  const LIFE_MS = 7 * 24 * 3600 * 1000;

  const keyOf = (name) => PREFIX + JSON.stringify([owner, name]);
  const storageOf = (form) => ("draftPrivate" in form.dataset ? sessionStorage : localStorage);
  const draftKeys = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));
  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  const isKept = (field) =>
    field.matches("input[name], textarea[name], select[name]") &&
    (!["hidden", "password", "file"].includes(field.type) || "draftField" in field.dataset);
  const fieldsOf = (form) => [...form.elements].filter(isKept);
  const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
  const valueOf = (field) => (isTick(field) ? field.checked : field.value);

  function servedValue(field) {
    if (isTick(field)) return field.defaultChecked;
    if (!field.options) return field.defaultValue;
    return ([...field.options].find((one) => one.defaultSelected) ?? field.options[0])?.value ?? "";
  }

  const isChanged = (field) => valueOf(field) !== servedValue(field);

  function forget(key) {
    localStorage.removeItem(key);
    sessionStorage.removeItem(key);
  }

  function forgetSent(key, fields) {
    const draft = fields && JSON.parse(sessionStorage.getItem(key));
    if (!draft) return forget(key);
    const left = Object.entries(draft.values).filter(([name]) => !fields.includes(name.split("=")[0]));
    sessionStorage.setItem(key, JSON.stringify({ ...draft, values: Object.fromEntries(left) }));
    if (!left.some(([, value]) => value)) forget(key);
  }

  async function forgetIfErased(key) {
    const { page } = JSON.parse(sessionStorage.getItem(key));
    const response = await fetch(page, { headers: { "X-Poll": "none" } }).catch(() => null);
    if (response?.status === 404) forget(key);
  }

  function save(form) {
    const [key, fields] = [keyOf(form.dataset.draft), fieldsOf(form)];
    // Only what was typed, so that a colleague's change to another field shows when it is restored.
    const typed = fields.filter((field) => "draftUnsaved" in form.dataset || isChanged(field));
    if (!typed.length) return forget(key);
    const kept = [...typed, ...fields.filter((field) => field.type === "hidden")];
    const values = Object.fromEntries(kept.map((field) => [nameOf(field), valueOf(field)]));
    try {
      storageOf(form).setItem(key, JSON.stringify({ at: Date.now(), values, page: form.dataset.draftPrivate }));
    } catch {
      announce(form, "This browser has no room to keep what you type. Do not leave this page.");
    }
  }

  function restore(form) {
    const draft = JSON.parse(storageOf(form).getItem(keyOf(form.dataset.draft)));
    if (!draft) return;
    const fields = fieldsOf(form).filter((field) => Object.hasOwn(draft.values, nameOf(field)));
    const differs = (field) => draft.values[nameOf(field)] !== servedValue(field);
    const changed = fields.filter((field) => field.type !== "hidden" && differs(field));
    if (!changed.length) return;
    for (const field of fields) field[isTick(field) ? "checked" : "value"] = draft.values[nameOf(field)];
    for (const field of changed) {
      field.closest("details")?.setAttribute("open", "");
      if (!isTick(field)) field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if ("draftPrivate" in form.dataset) return;
    const discard = Object.assign(document.createElement("button"), {
      type: "button",
      className: "small",
      textContent: "Throw it away",
      onclick() {
        forget(keyOf(form.dataset.draft));
        form.reset();
        location.replace(form.dataset.draftUnsaved || location.href.split("#")[0]);
      },
    });
    announce(form, "What you typed earlier is still here. ", discard);
  }

  function announce(form, ...content) {
    form.querySelector("[data-draft-notice]")?.remove();
    const notice = Object.assign(document.createElement("p"), { className: "notice top", role: "status" });
    notice.dataset.draftNotice = "";
    notice.append(...content);
    (form.querySelector(":scope > fieldset") ?? form).prepend(notice);
  }

  // The server answers a form that it has taken with a redirect, and one that it refused with a page.
  const [arrival] = performance.getEntriesByType("navigation");
  const sent = JSON.parse(sessionStorage.getItem(SENDING));
  sessionStorage.removeItem(SENDING);
  if (!owner) return;
  if (sent && arrival.type === "navigate" && arrival.redirectCount) forgetSent(...sent);
  draftKeys(sessionStorage).forEach(forgetIfErased);
  for (const key of draftKeys(localStorage)) {
    if (JSON.parse(localStorage.getItem(key)).at < Date.now() - LIFE_MS) forget(key);
  }

  addEventListener("input", ({ target }) => target.form?.dataset.draft && save(target.form));
  addEventListener("draftsent", ({ target }) => forget(keyOf(target.dataset.draft)), true);
  addEventListener("submit", ({ target: form, submitter, defaultPrevented }) => {
    if (defaultPrevented) return;
    if (form.getAttribute("action")?.endsWith("/sign-out")) draftKeys(sessionStorage).forEach(forget);
    const marks = { ...form.dataset, ...submitter?.dataset };
    const ended = marks.draftEnds ?? ("draftKeep" in marks ? "" : marks.draft);
    if (ended) sessionStorage.setItem(SENDING, JSON.stringify([keyOf(ended), marks.draftSends?.split(" ")]));
  });
  for (const form of document.querySelectorAll("form[data-draft]")) {
    restore(form);
    if ("draftUnsaved" in form.dataset) save(form);
  }
})();
