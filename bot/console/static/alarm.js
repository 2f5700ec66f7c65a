// A sound and a notification for each new emergency, and each minute until it is read.
// Neither holds anything that a sender wrote.
(() => {
  "use strict";

  const HEARD = "botsa alarm"; // shared by tabs, so that only one of them sounds
  const REPEAT_MS = 60000;
  let audio;

  // Browsers allow sound only after a click or a key press.
  const unlock = () => (audio ??= new AudioContext()).resume();

  function beep() {
    unlock();
    if (audio.state !== "running") return false;
    for (const delay of [0, 0.35, 0.7]) {
      const tone = new OscillatorNode(audio, { frequency: 880 });
      tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
      tone.start(audio.currentTime + delay);
      tone.stop(audio.currentTime + delay + 0.2);
    }
    return true;
  }

  function notify(words) {
    if (window.Notification?.permission !== "granted") return false;
    try {
      new Notification("Botsa", { body: words, tag: HEARD, renotify: true }).onclick = () => focus();
      return true;
    } catch {
      return false; // phones allow this only to a service worker
    }
  }

  function check() {
    const banner = document.querySelector("[data-alarm]");
    const [heard, at] = (localStorage.getItem(HEARD) ?? "").split(" ").map(Number);
    if (!banner || (Number(banner.dataset.alarm) <= heard && Math.abs(Date.now() - at) < REPEAT_MS)) return;
    const mayMakeSound = navigator.userActivation?.hasBeenActive ?? true;
    const told = [notify(banner.textContent.trim()), mayMakeSound && beep()];
    if (told.includes(true)) localStorage.setItem(HEARD, `${banner.dataset.alarm} ${Date.now()}`);
  }

  addEventListener("pointerup", unlock, { once: true });
  addEventListener("keydown", unlock, { once: true });
  addEventListener("polled", check);
  for (const button of document.querySelectorAll("[data-notify]")) {
    button.hidden = window.Notification?.permission !== "default";
    button.onclick = async () => (button.hidden = (await Notification.requestPermission()) !== "default");
  }
})();
