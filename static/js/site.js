// What every page does.

import "./refreshing.js";
import "./tables.js";

// The answer to a double click's second request would be the one shown, such as "Not found".
const DOUBLE_CLICK_MS = 1000;
let lastSent = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const isRepeat = lastSent?.form === form && lastSent.submitter === submitter;
  const isDoubleClick = isRepeat && performance.now() - lastSent.atMs < DOUBLE_CLICK_MS;
  if (isDoubleClick || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  if (!event.defaultPrevented) lastSent = { form, submitter, atMs: performance.now() };
});

document.querySelector("[data-print]")?.addEventListener("click", () => print());

document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

const zones = document.querySelector("[data-browser-zone] [name=time_zone]");
const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones && [...zones.options].some((option) => option.value === browserZone)) {
  zones.value = browserZone;
}

// The masked view keeps step with the video beside it. Media events do not bubble.
for (const name of ["play", "pause", "seeked", "ratechange"]) {
  document.addEventListener(
    name,
    ({ target: leader }) => {
      if (!leader.matches("video[data-leads]")) return;
      const follower = leader.closest(".players").querySelector("[data-follows]");
      follower.currentTime = leader.currentTime;
      follower.playbackRate = leader.playbackRate;
      if (leader.paused) follower.pause();
      else follower.play().catch(() => {});
    },
    true,
  );
}
const playing = document.querySelector("video[data-leads]");
if (playing && !playing.paused) playing.dispatchEvent(new Event("play"));
