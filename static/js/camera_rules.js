// Drawing a line and areas to ignore on a camera's still. Coordinates are shares of the picture.

const form = document.getElementById("rules");
const canvas = form.querySelector("canvas");
const EMPTY = { line: null, both_ways: false, ignored: [] };
const ARROW_PX = 34;
let rules = { ...EMPTY, ...JSON.parse(document.getElementById("stored-rules").textContent) };
let dragged = null;

function arrow(pen, x, y, angle) {
  const [tipX, tipY] = [x + ARROW_PX * Math.cos(angle), y + ARROW_PX * Math.sin(angle)];
  pen.moveTo(x, y);
  pen.lineTo(tipX, tipY);
  for (const barb of [-0.5, 0.5]) {
    pen.moveTo(tipX, tipY);
    pen.lineTo(tipX - 12 * Math.cos(angle + barb), tipY - 12 * Math.sin(angle + barb));
  }
}

function withDrag() {
  if (!dragged) return rules;
  if (form.tool.value === "line") return { ...rules, line: dragged };
  return { ...rules, ignored: [...rules.ignored, dragged] };
}

function draw() {
  const { line, both_ways: bothWays, ignored } = withDrag();
  [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = (quad) => quad.map((share, index) => share * (index % 2 ? canvas.height : canvas.width));
  const pen = canvas.getContext("2d");
  Object.assign(pen, { fillStyle: "#000a", strokeStyle: "#ffc400", lineWidth: 3, lineCap: "round" });
  for (const [left, top, right, bottom] of ignored.map(pixels)) pen.fillRect(left, top, right - left, bottom - top);
  if (line) {
    const [x0, y0, x1, y1] = pixels(line);
    const across = Math.atan2(y1 - y0, x1 - x0) + Math.PI / 2;
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    for (const angle of bothWays ? [across, across + Math.PI] : [across]) arrow(pen, (x0 + x1) / 2, (y0 + y1) / 2, angle);
    pen.stroke();
  }
  form.elements.rules.value = JSON.stringify(rules);
}

function spot({ offsetX, offsetY }) {
  return [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight].map((share) => Math.min(1, Math.max(0, share)));
}

// One way, the other way, then both.
let turns = 0;
const ACTIONS = {
  clear: () => EMPTY,
  turn() {
    if (!rules.line) return rules;
    if (!rules.both_ways && turns++ % 2) return { ...rules, both_ways: true };
    return { ...rules, both_ways: false, line: [...rules.line.slice(2), ...rules.line.slice(0, 2)] };
  },
};

if (form.tool) {
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragged = [...spot(event), ...spot(event)];
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!dragged) return;
    dragged = [...dragged.slice(0, 2), ...spot(event)];
    draw();
  });
  canvas.addEventListener("pointerup", () => {
    const isDrag = dragged && Math.hypot(dragged[2] - dragged[0], dragged[3] - dragged[1]) > 0.02;
    if (isDrag) rules = withDrag();
    dragged = null;
    draw();
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.dataset.does) return;
    rules = ACTIONS[target.dataset.does]();
    draw();
  });
}
new ResizeObserver(draw).observe(canvas);
