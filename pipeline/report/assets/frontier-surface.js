// Without WebGL the printed figure stays in its place.
if (document.createElement("canvas").getContext("webgl")) {
  const { cycles, colour, edges, sides, classic } = DATA["frontier-surface"];
  const [plot, choice] = ["surface-plot", "surface-cycle"].map(byId);
  const axis = (text) => ({ title: { text, font: { size: 12 } }, range: [-0.01, 1.01], tickvals: [0, 0.5, 1], tickfont: { size: 11 } });

  function through(points, style) {
    const [x, y, z] = [0, 1, 2].map((at) => points.map((point) => point[at]));
    return { type: "scatter3d", x, y, z, hoverinfo: "skip", ...style };
  }

  function fan([color, points]) {
    const j = points.slice(2).map((_, at) => at + 1);
    const triangles = { i: j.map(() => 0), j, k: j.map((at) => at + 1) };
    return through(points, { type: "mesh3d", ...triangles, color, opacity: 0.8, lighting: { ambient: 1, diffuse: 0, specular: 0 } });
  }

  function show() {
    const { sheet: [x, y, z], faces, hasClassic } = cycles[choice.value];
    const lines = { show: true, color: "#5e3c99", start: 0, end: 1, size: 0.05 };
    const surface = {
      type: "surface", x, y, z, showscale: false, colorscale: [[0, colour], [1, colour]],
      contours: { y: lines, z: lines }, lighting: { ambient: 0.9, diffuse: 0.25, specular: 0 },
      hovertemplate: "Strongest %{y:.3f}<br>Middle %{x:.3f}<br>Weakest %{z:.3f}<extra></extra>",
    };
    const star = {
      mode: "markers", hoverinfo: "text", text: ["Classic puzzle"],
      marker: { size: 6, color: "#f0e442", line: { color: INK, width: 1 } },
    };
    const traces = [
      surface,
      ...edges.map((edge) => through(edge, { mode: "lines", line: { color: INK, width: 2 } })),
      ...faces.map(fan),
      ...(hasClassic ? [through([[classic.middle, classic.strong, classic.weak]], star)] : []),
    ];
    const away = plot.clientWidth < 600 ? 1.4 : 1;
    const scene = {
      xaxis: axis("Middle's accuracy"),
      yaxis: axis("Strongest's accuracy"),
      zaxis: { ...axis("Weakest's accuracy"), tickvals: [0.5, 1] },
      aspectmode: "cube",
      camera: { eye: { x: 0.4 * away, y: -1.8 * away, z: 0.95 * away }, center: { x: 0, y: 0, z: -0.18 } },
    };
    const layout = { font: FONT, scene, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: "kept" };
    return Plotly.react(plot, traces, layout, PLOT_OPTIONS);
  }

  reveal("frontier-surface");
  choice.append(...Object.keys(cycles).map((name) => new Option(name)));
  const keys = Object.entries({ Frontier: colour, ...sides, "Classic puzzle": "#f0e442" });
  byId("surface-legend").append(...keys.map(([words, fill]) => legendItem(words, `background: ${fill}`)));
  choice.onchange = show;
  await show();
}
