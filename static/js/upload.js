// Sends dropped files and folders by tus, a few at a time, and resumes them after a break.

import { text } from "./text.js";

const AT_ONCE = 3;
// Small enough for the body limit of most proxies.
const CHUNK_BYTES = 8 * 1024 * 1024;
// A checkpoint's link may be down for an hour.
const RETRY_MILLISECONDS = [0, 1000, 3000, 5000, ...Array(360).fill(10000)];
const PAUSE_MILLISECONDS = 5000;
const DISK_FULL = 507;
// The server knows which of a card's files are proxies, thumbnails and the like.
const NOT_FOOTAGE = 415;

const zone = document.getElementById("upload");
const outlook = zone.querySelector(".outlook");
const waiting = [];
let batch = null;

const listItem = (textContent, className) =>
  Object.assign(document.createElement("li"), { textContent, className });
const pausedNote = listItem(text("upload-full"), "failure");
const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));

function note(sentence, className) {
  return zone.querySelector(".upload-notes").appendChild(listItem(sentence, className));
}

// One line for each reason, however many files it applies to.
function noteLeftOut(name, reason) {
  if (!batch.leftOut.has(reason)) batch.leftOut.set(reason, { line: note("", "muted"), count: 0 });
  const entry = batch.leftOut.get(reason);
  entry.count += 1;
  entry.line.textContent = text("upload-left-out", { name, reason, count: entry.count });
}

function show() {
  const { files, done, failed, totalBytes, sentBytes, movedBytes, startedAt, stalled, paused } = batch;
  const parts = [text("upload-done", { done: done - failed, files })];
  const bytesPerSecond = movedBytes / ((performance.now() - startedAt) / 1000);
  if (failed) parts.push(text("upload-failed", { count: failed }));
  if (!paused.size) pausedNote.remove();
  else if (!pausedNote.isConnected) zone.querySelector(".upload-notes").prepend(pausedNote);
  if (paused.size) {
    parts.push(text("upload-paused"));
  } else if (stalled) {
    parts.push(text("upload-stalled"));
  } else if (done < files && bytesPerSecond) {
    const seconds = (totalBytes - sentBytes) / bytesPerSecond;
    const left = seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
    parts.push(`${(bytesPerSecond / 1e6).toFixed(1)} MB/s`, text("upload-left", { time: left }));
  }
  outlook.hidden = false;
  outlook.querySelector("progress").value = done < files ? sentBytes / (totalBytes || 1) : 1;
  outlook.querySelector("small").textContent = parts.join(" · ");
}

let refreshTimer = null;
function refreshTable() {
  refreshTimer ??= setTimeout(() => {
    refreshTimer = null;
    // Not under someone's fingers.
    if (document.activeElement.matches("#table :is(input, select)")) refreshTable();
    else htmx.trigger(document.body, "uploaded");
  }, 1000);
}

function reasonFor(error) {
  const response = error.originalResponse;
  if (!response) return text("upload-lost");
  if (response.getHeader("Content-Type")?.startsWith("text/plain")) return response.getBody();
  if (response.getStatus() === 413) return text("upload-proxy");
  return text("upload-refused", { status: response.getStatus() });
}

// A large file goes into the storage after its last byte, with or without this page.
async function tellOutcome(url, name) {
  let storing = null;
  for (;;) {
    const response = await fetch(url, { headers: { Prefer: "respond-async" } }).catch(() => null);
    const isOver = response?.redirected || (response && !response.ok && response.status < 500);
    const outcome = response?.ok ? await response.json().catch(() => ({})) : {};
    if (outcome.note) note(`${name}: ${outcome.note}`, "muted");
    else if (outcome.duplicate_of) note(text("upload-duplicate", { name, other: outcome.duplicate_of }), "muted");
    if (outcome.recording || isOver) break;
    storing ??= note(text("upload-storing", { name }), "muted");
    await pause();
  }
  storing?.remove();
  refreshTable();
}

async function send({ file, name }) {
  let sent = null;
  const advance = (bytes) => {
    batch.sentBytes += bytes - (sent ?? 0);
    // What an earlier visit sent says nothing about today's speed.
    batch.movedBytes += bytes - (sent ?? bytes);
    batch.stalled = false;
    sent = bytes;
    show();
  };
  let resolve, reject;
  const promise = new Promise((...settlers) => ([resolve, reject] = settlers));
  const upload = new tus.Upload(file, {
    endpoint: zone.dataset.endpoint,
    headers: { "X-CSRFToken": zone.dataset.csrf },
    metadata: { filename: name, kind: zone.dataset.kind },
    chunkSize: CHUNK_BYTES,
    retryDelays: RETRY_MILLISECONDS,
    // The default leaves out the folder, and 417.mp4 is in every one of them.
    fingerprint: async () => [zone.dataset.endpoint, name, file.size, file.lastModified].join("|"),
    removeFingerprintOnSuccess: true,
    onShouldRetry(error) {
      const status = error.originalResponse?.getStatus() ?? 0;
      batch.stalled = [0, 409, 423, 500, 502, 503, 504].includes(status);
      show();
      return batch.stalled;
    },
    onAfterResponse(request, response) {
      // tus-js-client would take a failed HEAD for a lost upload, and send the file from its start.
      if (request.getMethod() === "HEAD" && response.getStatus() >= 500) throw new Error("HEAD failed");
    },
    onChunkComplete() {
      batch.paused.delete(upload);
      show();
    },
    onProgress: advance,
    onSuccess: resolve,
    onError(error) {
      if (error.originalResponse?.getStatus() !== DISK_FULL) return reject(error);
      // For as long as it takes, which the client's own retries would not.
      batch.paused.add(upload);
      show();
      pause().then(() => upload.start());
    },
  });
  try {
    const [earlier] = await upload.findPreviousUploads();
    if (earlier) upload.resumeFromPreviousUpload(earlier);
    upload.start();
    await promise;
    if (!file.size) note(`${name}: ${text("upload-empty")}`, "failure");
    tellOutcome(upload.url, name);
  } catch (error) {
    if (error.originalResponse?.getStatus() === NOT_FOOTAGE) {
      noteLeftOut(name, reasonFor(error));
      batch.files -= 1;
      batch.totalBytes -= file.size;
      return show();
    }
    batch.failed += 1;
    note(`${name}: ${reasonFor(error)}`, "failure");
  }
  batch.paused.delete(upload);
  batch.done += 1;
  advance(file.size);
}

async function drain() {
  batch.senders += 1;
  while (waiting.length) await send(waiting.shift());
  batch.senders -= 1;
}

function add(items) {
  if (!items.length) return;
  if (!batch?.senders) {
    batch = { files: 0, done: 0, failed: 0, totalBytes: 0, sentBytes: 0, movedBytes: 0, senders: 0 };
    batch.startedAt = performance.now();
    batch.paused = new Set();
    batch.leftOut = new Map();
  }
  batch.files += items.length;
  batch.totalBytes += items.reduce((sum, { file }) => sum + file.size, 0);
  waiting.push(...items);
  show();
  while (batch.senders < AT_ONCE && waiting.length) drain();
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives at most a hundred entries a call.
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found;
    found.push(...(await Promise.all(entries.map(filesUnder))).flat());
  }
}

zone.addEventListener("change", ({ target }) => {
  add([...target.files].map((file) => ({ file, name: file.webkitRelativePath || file.name })));
  target.value = "";
});

// The whole page takes a drop: one that missed the box would open the video and end the uploads.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const files = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = files.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : { file, name: file.name };
  });
  add((await Promise.all(found)).flat());
});

window.addEventListener("beforeunload", (event) => {
  if (batch?.senders) event.preventDefault();
});
