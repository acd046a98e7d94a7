// Draws each <canvas data-chart="name"> from the JSON beside it, again after every htmx swap.

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const series = (index) => colour(`series-${index % 6}`);

export function hoursAndMinutes(hours) {
  const minutes = Math.round(hours * 60);
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
}

export const axis = (text, options = {}) => ({ title: { display: true, text }, ...options });

// `builders` maps a chart's name to a function from its data to a Chart.js configuration.
export function drawCharts(builders) {
  Object.assign(Chart.defaults, {
    animation: false,
    maintainAspectRatio: false,
    color: colour("muted"),
    borderColor: colour("line"),
  });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 8 });
  Chart.defaults.plugins.legend.position = "bottom";

  function draw() {
    for (const chart of Object.values(Chart.instances)) {
      if (!chart.canvas.isConnected) chart.destroy();
    }
    for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
      const build = builders[canvas.dataset.chart];
      if (build && !Chart.getChart(canvas)) {
        new Chart(canvas, build(JSON.parse(canvas.nextElementSibling.textContent)));
      }
    }
  }
  draw();
  document.addEventListener("htmx:afterSettle", draw);
}
