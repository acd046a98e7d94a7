import { axis, colour, drawCharts, hoursAndMinutes, series } from "./charts.js";
import { text } from "./text.js";

function scatter(rows) {
  const dots = rows.map(([actual, predicted, bib, point]) => ({
    x: actual / 3600,
    y: predicted / 3600,
    bib,
    point,
  }));
  const hours = dots.flatMap((dot) => [dot.x, dot.y]);
  const range = { min: Math.floor(Math.min(...hours)), max: Math.ceil(Math.max(...hours)) };
  const points = [...new Set(dots.toSorted((a, b) => a.x - b.x).map((dot) => dot.point))];
  const perfect = {
    type: "line",
    data: [range.min, range.max].map((value) => ({ x: value, y: value })),
    borderColor: colour("muted"),
    borderDash: [4, 4],
    borderWidth: 1,
    pointRadius: 0,
    pointHitRadius: 0,
  };
  const datasets = points.map((point, index) => ({
    label: point,
    data: dots.filter((dot) => dot.point === point),
    backgroundColor: series(index),
    borderColor: colour("card"),
    pointRadius: dots.length > 300 ? 2.5 : 4.5,
  }));
  const describe = ({ raw }) =>
    text("dot", { bib: raw.bib, predicted: hoursAndMinutes(raw.y), actual: hoursAndMinutes(raw.x) });
  return {
    type: "scatter",
    data: { datasets: [...datasets, perfect] },
    options: {
      scales: { x: axis(text("actual"), range), y: axis(text("predicted"), range) },
      plugins: {
        legend: { labels: { filter: (item) => item.text } },
        tooltip: { filter: ({ raw }) => "bib" in raw, callbacks: { label: describe } },
      },
    },
  };
}

function quartiles(rows) {
  const bars = (label, column, backgroundColor) => ({
    label,
    data: rows.map((row) => Number(row[column].mae_minutes.toFixed(1))),
    backgroundColor,
    borderRadius: 4,
    maxBarThickness: 64,
  });
  return {
    type: "bar",
    data: {
      labels: rows.map((_, index) => `Q${index + 1}`),
      datasets: [bars(text("model"), 0, series(0)), bars(text("median"), 1, series(5))],
    },
    options: { scales: { x: { grid: { display: false } }, y: axis(text("mae")) } },
  };
}

drawCharts({ scatter, quartiles });
