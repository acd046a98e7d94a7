// Filming in short files that come out a piece at a time, as ml/live/takes.py does for a stream.

export const PIECE_MS = 2_000;
const TAKE_MS = 100_000;
// The first slice may be a few bytes of header, which would be the same in every file.
const LEAST_FIRST_BYTES = 1_000;
// A page that has been asleep is handed minutes at once, which a weak signal would never get through.
const MOST_BYTES = 2_000_000;
const TYPES = ["video/webm;codecs=h264", "video/webm;codecs=vp8", "video/mp4"];

export const randomHex = () =>
  [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

function beginTake(stream, nowMs, onPiece) {
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(stream, {
    mimeType,
    videoBitsPerSecond: 3e6,
    videoKeyFrameIntervalDuration: PIECE_MS,
  });
  const take = `live-${randomHex()}.${mimeType === "video/mp4" ? "mp4" : "webm"}`;
  const startsMs = Math.round(nowMs());
  let [offset, waiting, isFinal] = [0, new Blob(), false];
  const handOver = (isLast) => {
    do {
      const content = waiting.slice(0, MOST_BYTES);
      waiting = waiting.slice(MOST_BYTES);
      const isAll = !waiting.size;
      onPiece({ take, startsMs, offset, content, isLast: isLast && isAll, isFinal: isFinal && isAll });
      offset += content.size;
    } while (waiting.size);
  };
  recorder.ondataavailable = ({ data }) => {
    waiting = new Blob([waiting, data]);
    if (recorder.state === "recording" && waiting.size >= (offset ? 1 : LEAST_FIRST_BYTES)) handOver(false);
  };
  recorder.onstop = () => (offset || waiting.size >= LEAST_FIRST_BYTES) && handOver(true);
  recorder.start(PIECE_MS);
  return (isTheEnd) => {
    isFinal = isTheEnd;
    recorder.stop();
  };
}

// Returns the function that stops it.
export function film(view, nowMs, onPiece) {
  const [track] = view.srcObject.getVideoTracks();
  let [end, timer] = [null, null];
  // The new take begins before the old one ends, so that no picture falls between them.
  function next() {
    const endFormer = end;
    end = track.muted || track.readyState === "ended" ? null : beginTake(view.srcObject, nowMs, onPiece);
    endFormer?.(false);
    clearTimeout(timer);
    timer = setTimeout(next, TAKE_MS);
  }
  // A turned phone changes the picture's size, and a muted camera leaves a gap in its time.
  view.onresize = track.onmute = track.onunmute = next;
  next();
  return () => {
    view.onresize = track.onmute = track.onunmute = null;
    clearTimeout(timer);
    end?.(true);
  };
}
