// A volunteer's phone as a live camera.
import { load, save } from "../station/store.js";
import { text } from "../text.js";
import { heldAt } from "./held.js";
import { PIECE_MS, film, randomHex } from "./takes.js";

const ASK_MS = 4_000;
const AGAIN_MS = 2_000;
const SEND_WITHIN_MS = 120_000;
// A measurement of the server's clock is off by up to half its round trip, and ages as clocks drift.
const DRIFT = 2e-4;
const CAMERA = { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1080 }, frameRate: { ideal: 25 } };

const { place, stateUrl, pieceUrl } = document.getElementById("filming").dataset;
const view = document.getElementById("view");
const button = document.getElementById("switch");
const phone = load("phone") ?? randomHex();
save("phone", phone);

let held, clock, stopFilming, wakeLock;
let state = { warnings: [], bibs: [] };
let wakeSender = () => {};

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function show(id, sentence) {
  Object.assign(document.getElementById(id), { textContent: sentence || "", hidden: !sentence });
}

async function render() {
  const isOn = Boolean(stopFilming);
  show("state", text(isOn ? "on" : "off"));
  document.getElementById("state").classList.toggle("good", isOn);
  button.textContent = text(isOn ? "stop" : "start");
  view.hidden = !isOn;
  show("advice", isOn && state.advice);
  document.getElementById("advice").classList.toggle("good", state.framing === "good");
  const own = [view.videoHeight > view.videoWidth && text("upright"), (!wakeLock || wakeLock.released) && text("may-sleep")];
  show("warnings", isOn && [...own.filter(Boolean), ...state.warnings].join(" "));
  show("bibs", state.bibs.length && text("bibs", { bibs: state.bibs.join(", ") }));
  const count = await held.count();
  const seconds = (count * PIECE_MS) / 1000;
  const time = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  // One or two are always on their way.
  show("held", count > (isOn ? 2 : 0) ? text("held", { time }) : text("all-sent"));
}

function stop(failure) {
  stopFilming?.();
  stopFilming = null;
  for (const track of view.srcObject?.getTracks() ?? []) track.stop();
  wakeLock?.release();
  show("failure", failure);
  render();
}

async function askServer() {
  const askedMs = Date.now();
  const response = await fetch(`${stateUrl}?phone=${phone}`, { signal: AbortSignal.timeout(ASK_MS) });
  if (response.status === 404) return stop(text("dead"));
  const errorMs = (Date.now() - askedMs) / 2;
  state = await response.json();
  const offsetMs = state.now_ms - askedMs - errorMs;
  const formerErrorMs = clock ? clock.errorMs + DRIFT * (askedMs - clock.askedMs) : Infinity;
  // Two that cannot both be true mean that a clock has been set.
  if (errorMs <= formerErrorMs || Math.abs(offsetMs - clock.offsetMs) > errorMs + formerErrorMs) {
    clock = { offsetMs, errorMs, askedMs };
  }
}

// Whether the server has dealt with it.
async function send({ take, startsMs, offset, content, isLast, isFinal }) {
  const query = { phone, take, offset, size: content.size, starts_ms: startsMs, is_last: isLast, is_final: isFinal };
  const response = await fetch(`${pieceUrl}?${new URLSearchParams(query)}`, {
    method: "POST",
    body: content,
    headers: { "Content-Type": "application/octet-stream" },
    signal: AbortSignal.timeout(SEND_WITHIN_MS),
  });
  if ([409, 422].includes(response.status)) show("failure", await response.text());
  // A portal that answers for the whole network says 200.
  return [204, 422].includes(response.status);
}

async function keepSending() {
  for (;;) {
    const woken = new Promise((resolve) => (wakeSender = resolve));
    const piece = await held.oldest();
    if (!piece) await woken;
    else if (await send(piece).catch(() => false)) await held.remove(piece);
    else await pause(AGAIN_MS);
    render();
  }
}

async function keepAsking() {
  for (;;) {
    await askServer().catch(() => {});
    await render();
    await pause(ASK_MS);
  }
}

async function keepScreenOn() {
  if (stopFilming && !document.hidden) wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

async function start() {
  if (!clock) await askServer().catch(() => {});
  if (!clock) return stop(text("no-clock"));
  try {
    view.srcObject = await navigator.mediaDevices.getUserMedia({ video: CAMERA, audio: false });
    await view.play();
  } catch {
    return stop(text("no-camera"));
  }
  const keep = (piece) => held.add(piece).then(() => wakeSender(), () => stop(text("full")));
  stopFilming = film(view, () => Date.now() + clock.offsetMs, keep);
  show("failure", "");
  navigator.storage?.persist?.();
  await keepScreenOn();
  render();
}

// Held for as long as it films, since two tabs would be one camera with two pictures.
const startAlone = () =>
  navigator.locks.request("splitsight-filming", { ifAvailable: true }, async (lock) => {
    if (!lock) return show("failure", text("other-tab"));
    button.disabled = true;
    await start();
    button.disabled = false;
    while (stopFilming) {
      await pause(250);
      // A phone takes its camera away for a call, or while the page is hidden.
      if (stopFilming && !document.hidden && !view.srcObject.active) {
        stop();
        await start();
      }
    }
  });

if (navigator.mediaDevices && window.MediaRecorder && navigator.locks) {
  held = await heldAt(place);
  button.addEventListener("click", () => (stopFilming ? stop() : startAlone()));
  document.addEventListener("visibilitychange", keepScreenOn);
  addEventListener("beforeunload", (event) => stopFilming && event.preventDefault());
  button.disabled = false;
  keepSending();
  keepAsking();
} else {
  show("failure", text("unsupported"));
}
