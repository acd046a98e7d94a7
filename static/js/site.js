// What every page does.

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A page that refreshes itself must say so when it no longer can.
document.addEventListener("htmx:afterRequest", (event) => {
  document.getElementById("offline").hidden = event.detail.successful === true;
});

// A refresh after the session has ended is answered with the sign-in page.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === "/sign-in/") {
    event.preventDefault();
    location.reload();
  }
});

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
