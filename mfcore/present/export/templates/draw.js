const { figures, config } = JSON.parse(document.getElementById("figures").textContent);
for (const [name, { data, layout }] of Object.entries(figures)) {
  Plotly.newPlot(`chart-${name}`, data, layout, config);
}
