// Without WebGL the printed figure stays in its place.
if (document.createElement("canvas").getContext("webgl")) {
  const { cycles, colour, edges, sides, classic } = DATA["frontier-surface"];
  const [plot, choice] = ["surface-plot", "surface-cycle"].map(byId);
  const axis = (text) => ({ title: { text }, range: [0, 1.02], dtick: 0.25, tickfont: { size: 11 } });

  function through(points, style) {
    const [x, y, z] = [0, 1, 2].map((at) => points.map((point) => point[at]));
    return { type: "scatter3d", x, y, z, hoverinfo: "skip", ...style };
  }

  function show() {
    const { sheet: [x, y, z], hasClassic } = cycles[choice.value];
    const lines = { show: true, color: "#5e3c99", start: 0, end: 1, size: 0.05 };
    const surface = {
      type: "surface", x, y, z, showscale: false, colorscale: [[0, colour], [1, colour]],
      contours: { y: lines, z: lines }, lighting: { ambient: 0.9, diffuse: 0.25, specular: 0 },
      hovertemplate: "Strongest %{y:.3f}<br>Middle %{x:.3f}<br>Weakest %{z:.3f}<extra></extra>",
    };
    const star = {
      mode: "markers+text", text: ["Classic puzzle"],
      marker: { size: 5, color: "#f0e442", line: { color: INK, width: 1 } },
    };
    const traces = [
      surface,
      ...edges.map((edge) => through(edge, { mode: "lines", line: { color: INK, width: 2 } })),
      ...Object.entries(sides).map(([words, [place, color]]) =>
        through([place], { mode: "text", text: [words], textfont: { color, size: 18 } })),
      ...(hasClassic ? [through([[classic.middle, classic.strong, classic.weak]], star)] : []),
    ];
    const away = plot.clientWidth < 600 ? 1.3 : 1;
    const scene = {
      xaxis: axis("Middle's accuracy"),
      yaxis: axis("Strongest's accuracy"),
      zaxis: axis("Weakest's accuracy"),
      aspectmode: "cube",
      camera: { eye: { x: -0.55 * away, y: -1.9 * away, z: 0.65 * away }, center: { x: 0, y: 0, z: -0.18 } },
    };
    const layout = { font: FONT, scene, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: "kept" };
    return Plotly.react(plot, traces, layout, PLOT_OPTIONS);
  }

  reveal("frontier-surface");
  choice.append(...Object.keys(cycles).map((name) => new Option(name)));
  choice.onchange = show;
  await show();
}
