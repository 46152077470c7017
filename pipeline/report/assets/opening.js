{
  const { families, words, units, notes, shares, balances, oneOfMany } = DATA["opening"];
  // Each choice offers only what the run has for the choices before it.
  const KEYS = ["cards", "objective", "ordering", "ties", "lead"];
  const wanted = Object.fromEntries(KEYS.map((key) => [key, families[0][key]]));

  function chooseFamily() {
    let left = families;
    for (const key of KEYS) {
      const values = [...new Set(left.map((family) => family[key]))];
      if (!words[key]) values.sort((a, b) => a - b);
      const value = values.find((one) => String(one) === String(wanted[key])) ?? left[0][key];
      const option = (one) => new Option(words[key] ? capital(words[key][one]) : minus(one), one, false, one === value);
      byId(`bid-${key}`).replaceChildren(...values.map(option));
      left = left.filter((family) => family[key] === value);
    }
    return left[0];
  }

  /** The family's rows, as a list of bids for each game and first prize. */
  function openings({ rows, cards }) {
    const all = rows.bid.map((_, at) => Object.fromEntries(Object.keys(rows).map((name) => [name, rows[name][at]])));
    return Array.from({ length: all.length / cards }, (_, at) => all.slice(at * cards, (at + 1) * cards));
  }

  function percentage(probability) {
    if (probability < 1e-9) return "";
    const whole = Math.round(100 * probability);
    return whole === 0 ? "<1" : whole === 100 && probability < 1 - 1e-9 ? ">99" : String(whole);
  }

  function heatCell(text, colour, title) {
    const [red, green, blue] = colour.match(/\w\w/g).map((hex) => parseInt(hex, 16));
    const ink = 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? INK : "white";
    return element("td", text, { title, style: `background: ${colour}; color: ${ink}` });
  }

  function shareCell(bid) {
    const range = `; from ${digits(bid.probability_min ?? 0, 4)} to ${digits(bid.probability_max ?? 0, 4)} among the optima`;
    const title = `Probability ${digits(bid.probability, 6)}${bid.not_unique ? range : ""}`;
    const cell = heatCell(percentage(bid.probability), colourAt(shares, bid.probability ** 0.7), title);
    cell.classList.toggle("several", Boolean(bid.not_unique));
    return cell;
  }

  function head(corner, across, bids, more = []) {
    const tall = (text) => element("th", text, { rowSpan: 2, className: text === "Cost" ? "cost" : "" });
    return element("thead", [
      element("tr", [tall(corner), element("th", across, { colSpan: bids.length }), ...more.map(tall)]),
      element("tr", bids.map(({ bid }) => element("th", String(bid)))),
    ]);
  }

  function showPayoffs(family, bids) {
    const { prize, prizes } = bids[0];
    const reach = Math.max(1e-9, ...bids.flatMap((bid) => bid.payoffs.map(Math.abs)));
    const short = (value) => minus(Number(value.toFixed(reach < 10 ? 2 : 1)) + 0);
    const cell = (payoff) => heatCell(short(payoff), colourAt(balances, 0.5 + payoff / reach / 2), minus(payoff));
    const row = (bid) => element("tr", [
      element("th", String(bid.bid)),
      ...bid.payoffs.map(cell),
      element("td", bid.cost ? digits(bid.cost, 2) : "none", { title: bid.cost, className: "cost" }),
    ]);
    byId("bid-payoffs").replaceChildren(head("My bid", "The rival's bid", bids, ["Cost"]), element("tbody", bids.map(row)));
    byId("bid-payoffs-title").textContent = `The payoffs when the first prize is ${minus(prize)}`;
    byId("bid-payoffs-words").textContent = `Prizes ${minus(prizes).replaceAll(",", ", ")}. Each payoff is mine: ` +
      `${units[family.objective]}. A bid's cost is what it loses against the rival's optimal mix.`;
    byId("bid-payoffs-sql").textContent = family.payoffsSql.replace("<prizes>", prizes).replace("<prize>", prize);
  }

  function uniqueness({ not_unique: flags }) {
    if (flags.includes(null)) return oneOfMany;
    if (!flags.includes(true)) return "Every optimum shown is unique.";
    return "An orange corner marks a probability that differs among the optimal strategies; one is shown.";
  }

  function show() {
    const family = chooseFamily();
    const shuffled = family.ordering === "shuffled";
    const lines = openings(family);
    const rows = lines.map((bids) => {
      const label = element("button", minus(shuffled ? bids[0].prize : bids[0].prizes), { type: "button" });
      const row = element("tr", [element("th", label), ...bids.map(shareCell)]);
      row.onclick = () => {
        rows.forEach((other) => other.classList.toggle("chosen", other === row));
        showPayoffs(family, bids);
      };
      return row;
    });
    const corner = shuffled ? "First prize" : "Order of the prizes";
    byId("bid-opening").replaceChildren(head(corner, "My first bid", lines[0]), element("tbody", rows));
    byId("bid-notes").textContent = `${uniqueness(family.rows)} ${notes}`;
    byId("bid-opening-sql").textContent = family.openingSql;
    rows.at(shuffled ? -1 : 0).click();
  }

  reveal("opening");
  for (const key of KEYS) {
    const choice = byId(`bid-${key}`);
    choice.parentElement.hidden = key === "lead" && families.every((family) => family.lead === 0);
    choice.onchange = () => {
      wanted[key] = choice.value;
      show();
    };
  }
  show();
}
