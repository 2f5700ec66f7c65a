// The thread: what it shows first, and which messages the counsellor has had on the screen.
(() => {
  "use strict";

  const [form, thread, unseenButton] = ["chat", "thread", "unseen"].map((id) => document.getElementById(id));
  const READING_MS = 1500; // a message that comes as Send is pressed has not been read
  const TYPING_MS = 5000;
  const messages = new Map(); // by id: when it may count as read, and which edges were in view
  let anchor; // what was last scrolled to, until the counsellor scrolls away
  let lastItem;

  const unread = () => all("[data-unread]", thread);
  const stateOf = (said) => messages.get(said.dataset.unread);
  const unseen = () => unread().filter((said) => !(stateOf(said).top && stateOf(said).bottom));
  const isAlarm = (said) => said.classList.contains("alarm");
  const items = () => all(".said:not([data-bot]), .note", thread);

  function isOnScreen(bubble, y) {
    const { offsetTop, height } = visualViewport; // less than the page's, under a keyboard
    const { left, width } = bubble.getBoundingClientRect();
    return y >= offsetTop && y <= offsetTop + height && bubble.contains(document.elementFromPoint(left + width / 2, y));
  }

  function look() {
    for (const said of document.hidden ? [] : unseen()) {
      const bubble = said.querySelector(".bubble");
      const { top, bottom } = bubble.getBoundingClientRect();
      stateOf(said).top ||= isOnScreen(bubble, top + 6);
      stateOf(said).bottom ||= isOnScreen(bubble, bottom - 6);
    }
    const count = unseen().length;
    unseenButton.hidden = !count;
    unseenButton.textContent = `Show ${count} unread message${count === 1 ? "" : "s"}`;
  }

  // It goes to the top of the thread, or as near as the thread's end allows.
  function show(item) {
    if (!item) return;
    thread.scrollTop = item.offsetTop - 8;
    anchor = { place: items().indexOf(item), scrollTop: thread.scrollTop };
  }

  function showNewMessages(isLoad) {
    const fresh = unread().filter((said) => !stateOf(said));
    for (const said of fresh) {
      // An emergency that came while they typed needs its own button.
      const readAt = isLoad ? 0 : isAlarm(said) ? Infinity : Date.now() + READING_MS;
      messages.set(said.dataset.unread, { readAt });
    }
    // They may have changed their mind, or a colleague may have them now.
    const numbers = document.getElementById("numbers");
    if (numbers && !isLoad && (fresh.length || !form.querySelector("[value=reveal]"))) {
      numbers.remove();
      scrollTo(0, 0);
    }
    const [newest, before] = [items().at(-1), lastItem];
    lastItem = `${items().length} ${newest?.firstElementChild.textContent}`;
    const wasUpToDate = unseen().length === fresh.length && (anchor || isLoad);
    show(fresh.find(isAlarm) ?? (wasUpToDate && lastItem !== before && (fresh[0] ?? newest)));
    look();
  }

  function fitToScreen() {
    const top = thread.parentElement.getBoundingClientRect().top + scrollY;
    form.style.setProperty("--top", `${top}px`);
    if (anchor) show(items()[anchor.place]);
  }

  thread.addEventListener("scroll", () => {
    const isAtEnd = thread.scrollHeight - thread.scrollTop - thread.clientHeight < 10;
    if (thread.scrollTop !== anchor?.scrollTop) anchor = isAtEnd && { place: items().length - 1 };
    look();
  });

  unseenButton.onclick = () => {
    const [said] = unseen();
    scrollTo(0, 0);
    if (!stateOf(said).top) return show(said);
    anchor = null; // it is taller than the thread
    const bottom = said.offsetTop + said.offsetHeight - thread.clientHeight;
    thread.scrollTop = Math.min(bottom, thread.scrollTop + thread.clientHeight - 40);
  };

  form.addEventListener("submit", ({ submitter }) => {
    const waiting = unseen();
    const read = unread().filter((said) => !waiting.includes(said) && stateOf(said).readAt <= Date.now());
    const pressed = submitter?.closest("[data-unread]") ?? [];
    form.elements.seen.value = read.concat(pressed).map((said) => said.dataset.unread).join(" ");
  });

  let typedAt = 0;
  form.addEventListener("input", ({ isTrusted }) => {
    if (!isTrusted || Date.now() - typedAt < TYPING_MS) return;
    typedAt = Date.now();
    const body = new URLSearchParams({ csrf: form.elements.csrf.value });
    fetch(`${form.getAttribute("action")}/typing`, { method: "POST", body }).catch(() => {});
  });

  const resizing = new ResizeObserver(() => requestAnimationFrame(fitToScreen));
  [thread, document.getElementById("main")].forEach((one) => resizing.observe(one));
  addEventListener("refreshed", () => (fitToScreen(), showNewMessages(false)));
  fitToScreen();
  showNewMessages(true);
  setInterval(look, 300);
})();
