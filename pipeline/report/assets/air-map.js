{
  const { views, colours, reach, kinds, classic } = DATA["air-map"];
  const [plot, choice, slider] = ["air-plot", "air-view", "air-strong"].map(byId);
  const RANKS = { W: "weakest", M: "middle", S: "strongest" };
  const AXES = { W: "weak", M: "middle", S: "strong" };
  let slice;

  /** For colouring: never so small that it would blend with the other side's colour. */
  function gainAt(at) {
    const sign = { better: 1, worse: -1 }[slice.rows.verdict[at]];
    return sign ? sign * Math.max(Math.abs(slice.rows.air_gain[at]), reach / (colours.length - 1)) : null;
  }

  function seats(at) {
    const rows = slice.rows;
    return [...rows.lineup[at]].map((rank, seat) => {
      const [target, win] = [rows[`target${seat + 1}`][at], rows[`win${seat + 1}`][at]];
      return [
        `${seat + 1}, ${RANKS[rank]}`,
        digits(rows[AXES[rank]][at], 8),
        target === null ? "–" : target ? `seat ${target}` : "the air",
        win === null ? "–" : digits(win, 6),
      ];
    });
  }

  function verdict(at) {
    if (slice.rows.verdict[at] === "none") return "This point has no pure equilibrium.";
    if (slice.rows.verdict[at] === "indifferent") return "The weakest is exactly indifferent.";
    const gain = digits(slice.rows.air_gain[at], 6);
    return `The air is ${slice.rows.verdict[at]} for the weakest: his gain is ${gain}.`;
  }

  const tip = (at) =>
    seats(at).map(([seat, accuracy, target, win]) => `Seat ${seat}: ${accuracy} → ${target}, wins ${win}`).join("<br>");

  function read(at) {
    const row = (tag, cells) => element("tr", cells.map((cell) => element(tag, cell)));
    byId("air-point").replaceChildren(
      row("th", ["Seat", "Accuracy", "Fires at", "Wins"]),
      ...seats(at).map((cells) => row("td", cells)),
    );
    byId("air-verdict").textContent = verdict(at);
  }

  function cellTraces() {
    const { x, y, row, column } = slice.cells;
    const grid = (value) => {
      const z = y.slice(1).map(() => x.slice(1).fill(null));
      row.forEach((_, at) => (z[row[at]][column[at]] = value(at)));
      return z;
    };
    const layer = { type: "heatmap", x, y, showscale: false, hoverinfo: "skip" };
    const plain = (colour) => [[0, colour], [1, colour]];
    return [
      { ...layer, z: grid(gainAt), colorscale: colours, zmin: -reach, zmax: reach },
      ...Object.entries(kinds)
        .filter(([kind]) => slice.rows.verdict.includes(kind))
        .map(([kind, [colour]]) => ({
          ...layer,
          z: grid((at) => (slice.rows.verdict[at] === kind ? 1 : null)),
          colorscale: plain(colour),
        })),
      // A clear layer on top tells which row is pointed at.
      { ...layer, z: grid((at) => at), colorscale: plain("rgba(0,0,0,0)"), hoverinfo: "text", text: grid(tip), hoverongaps: false },
    ];
  }

  function dotTraces() {
    const { middle, weak, verdict } = slice.rows;
    const colour = (kind, at) => kinds[kind]?.[0] ?? colourAt(colours, 0.5 + gainAt(at) / reach / 2);
    const size = Math.min(18, slice.dot * plot.clientWidth * 0.85);
    const marker = { color: verdict.map(colour), size, opacity: 1, line: { width: size > 9 ? 0.7 : 0, color: INK } };
    return [{ x: middle, y: weak, mode: "markers", marker, hoverinfo: "text", text: weak.map((_, at) => tip(at)) }];
  }

  function guideTraces() {
    const lines = slice.frontiers.map(([x, y], lower) => ({
      x, y, mode: "lines", line: { color: INK, width: 2, dash: lower ? "dash" : "solid" },
    }));
    const star = {
      x: [classic.middle], y: [classic.weak], mode: "markers",
      marker: { symbol: "star", size: 15, color: "#f0e442", line: { color: INK, width: 1 } },
    };
    return [...lines, ...(slice.classic ? [star] : [])].map((trace) => ({ ...trace, hoverinfo: "skip" }));
  }

  function layout(view) {
    const axis = (text, range) => ({
      title: { text, standoff: 8 }, range: [...range], showgrid: false, zeroline: false, showline: true,
      ticks: "outside", automargin: true, showspikes: true, spikethickness: 1, spikedash: "dot", spikecolor: INK,
    });
    const top = slice.high;
    return {
      font: FONT, showlegend: false, hovermode: "closest", hoverlabel: { bgcolor: "white", align: "left", font: { size: 11 } },
      margin: { l: 52, r: 8, t: 8, b: 52 },
      xaxis: axis("Middle shot's accuracy", view.limits.middle),
      yaxis: axis("Weakest shot's accuracy", view.limits.weak),
      shapes: [{ type: "path", path: `M0,0 L${top},0 L${top},${top} Z`, layer: "below", line: { color: "#c5cad1", width: 1 } }],
    };
  }

  function legend() {
    const lines = slice.frontiers.length > 1 ? ["Frontier at the band's top", "Frontier at its bottom"] : ["Exact frontier"];
    return [
      ...slice.frontiers.map((_, lower) => legendItem(lines[lower], `height: .35em; border-top: 2px ${lower ? "dashed" : "solid"}`)),
      ...Object.entries(kinds)
        .filter(([kind]) => slice.rows.verdict.includes(kind))
        .map(([, [colour, words]]) => legendItem(words, `background: ${colour}`)),
      ...(slice.classic ? [legendItem("Classic puzzle (1/3, 2/3, 1)", "", "★")] : []),
    ];
  }

  /** The row nearest to the classic puzzle, to show until the reader points at one. */
  function firstRow() {
    const { middle, weak } = slice.rows;
    const away = (at) => Math.hypot(middle[at] - classic.middle * slice.high, weak[at] - classic.weak * slice.high);
    return middle.reduce((best, _, at) => (away(at) < away(best) ? at : best), 0);
  }

  function show() {
    const view = views[choice.selectedIndex];
    slice = view.slices[slider.value];
    byId("air-strong-value").textContent = slider.ariaValueText = slice.words;
    byId("air-legend").replaceChildren(...legend());
    byId("air-notes").textContent = view.notes;
    byId("air-sql").textContent = slice.sql;
    read(firstRow());
    const traces = [...(slice.cells ? cellTraces() : dotTraces()), ...guideTraces()];
    return Plotly.react(plot, traces, layout(view), PLOT_OPTIONS);
  }

  function chooseView() {
    const { slices } = views[choice.selectedIndex];
    const same = slices.findIndex(({ high }) => high >= slice?.high);
    Object.assign(slider, { max: slices.length - 1, hidden: slices.length < 2 });
    slider.value = same < 0 ? slices.length - 1 : same;
    return show();
  }

  reveal("air-map");
  choice.append(...views.map((view) => new Option(view.name)));
  byId("air-bar").style.background = `linear-gradient(to right, ${colours.map(([, colour]) => colour)})`;
  byId("air-ticks").append(...[-reach, 0, reach].map((value) => element("span", digits(value, 2))));
  choice.onchange = chooseView;
  slider.oninput = show;
  await chooseView();
  for (const event of ["plotly_hover", "plotly_click"]) {
    plot.on(event, ({ points: [point] }) => read(slice.cells ? point.z : point.pointIndex));
  }
}
