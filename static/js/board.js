// The board's controls. The address holds their state, and each refresh asks for that address.
import { drawCharts, series } from "./charts.js";
import { text } from "./text.js";

const PLAY_STEP_SECONDS = 600;
const PLAY_PAUSE_MS = 500;

const [board, slider, play, latest, find] = ["board", "instant", "play", "latest", "find"].map((id) =>
  document.getElementById(id),
);
let playing = false;
let nextStep;

function show(name, value) {
  const address = new URL(location);
  address.searchParams.delete("page");
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
  htmx.trigger(board, "refresh");
}

const isAtEnd = () => slider.valueAsNumber >= Number(slider.max);

// The end of a race under way is now. A replay left there would look current and never change.
function showSliderTime() {
  const endsLive = "endsLive" in document.getElementById("shown").dataset;
  show("at", endsLive && isAtEnd() ? "now" : slider.value);
}

function step() {
  slider.valueAsNumber += PLAY_STEP_SECONDS;
  showSliderTime();
}

function setPlaying(value) {
  playing = value;
  play.textContent = text(playing ? "pause" : "play");
  clearTimeout(nextStep);
  if (!playing) return;
  if (isAtEnd()) slider.value = slider.min;
  step();
}

// Safari refuses more than a few changes of address a second, and a drag makes hundreds.
let pendingDrag;
slider.addEventListener("input", () => {
  setPlaying(false);
  pendingDrag ??= setTimeout(() => {
    pendingDrag = undefined;
    showSliderTime();
  }, 300);
});

// The slider counts seconds, so that it can rest anywhere, but one second is no use as a key step.
slider.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (direction) slider.valueAsNumber += direction * (PLAY_STEP_SECONDS - 1);
});

play.addEventListener("click", () => setPlaying(!playing));
latest.addEventListener("click", () => {
  setPlaying(false);
  slider.value = slider.max;
  showSliderTime();
});
find.addEventListener("input", () => show("q", find.value.trim()));
find.form.addEventListener("submit", (event) => event.preventDefault());

// Without the anchor, to which htmx would scroll again on every refresh.
board.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.path = location.pathname + location.search;
});

board.addEventListener("htmx:afterSettle", () => {
  const { seconds, end, text: shownTime } = document.getElementById("shown").dataset;
  slider.max = end;
  slider.ariaValueText = shownTime;
  // A refresh that lands in the middle of a drag must not take the slider back.
  const isReplay = /^-?\d+$/.test(new URL(location).searchParams.get("at"));
  if (!isReplay && !pendingDrag) slider.value = seconds;
  if (playing && isAtEnd()) setPlaying(false);
  clearTimeout(nextStep);
  if (playing) nextStep = setTimeout(step, PLAY_PAUSE_MS);
});

// A laptop that wakes must not show an old board as live.
document.addEventListener("visibilitychange", () => document.hidden || htmx.trigger(board, "refresh"));

drawCharts({
  arrivals: (bars) => ({
    type: "bar",
    data: {
      labels: bars.map(([time]) => time),
      datasets: [
        { label: text("runners"), data: bars.map(([, count]) => count), backgroundColor: series(0), borderRadius: 4 },
      ],
    },
    options: {
      scales: { x: { grid: { display: false }, ticks: { maxRotation: 0 } }, y: { ticks: { precision: 0 } } },
      plugins: { legend: { display: false } },
    },
  }),
});
