"use strict";
document.body.classList.add("scripted");
// Once the style sheet has shrunk it, the text's width on A4, the narrower of the usual papers.
const PRINTED_WIDTH = 930;

for (const holder of document.querySelectorAll("figure")) {
  const chart = holder.querySelector(".chart");
  const { figure, config } = JSON.parse(holder.querySelector("script").textContent);
  const height = figure.layout.height;
  if (chart.clientWidth < 480) {
    figure.layout.font.size = 12;
    for (const axis of [figure.layout.xaxis, figure.layout.yaxis]) axis.title.font = { size: 11 };
  }
  Plotly.newPlot(chart, figure.data, figure.layout, { ...config, displayModeBar: false });
  for (const button of holder.querySelectorAll("button")) {
    const scale = button.value === "png" ? config.toImageButtonOptions.scale : 1;
    const image = { ...config.toImageButtonOptions, format: button.value, scale };
    button.addEventListener("click", () => Plotly.downloadImage(chart, image));
  }
  // Printing lays the page out anew without telling the charts.
  addEventListener("beforeprint", () => Plotly.relayout(chart, { width: PRINTED_WIDTH, height }));
  addEventListener("afterprint", () => Plotly.relayout(chart, { width: null, autosize: true }));
}
