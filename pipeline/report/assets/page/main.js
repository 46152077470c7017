// Unpack the data, and start each interactive view.

import { scrollToChoice } from "page/address.js";
import "page/commands.js";
import { byId, element } from "page/dom.js";
import { decompress } from "page/packing.js";

/** While a box's table is wider than the box, say so above it, and let the keyboard scroll it. */
function hintAtScrolling(box) {
  const hint = element("p", "← Scroll sideways for the other columns. →", { className: "note wider", hidden: true });
  box.before(hint);
  const sizes = new ResizeObserver(() => requestAnimationFrame(() => {
    hint.hidden = box.scrollWidth <= box.clientWidth + 1;
    box.tabIndex = hint.hidden ? -1 : 0;
  }));
  for (const part of [box, box.firstElementChild]) sizes.observe(part);
}

for (const [name, { code, data }] of Object.entries(await decompress(byId("data").textContent).json())) {
  const { start } = await import(`${code}/main.js`);
  try {
    await start(data, name);
  } catch (error) {
    reportError(error); // The other views can still work.
  }
}
document.querySelectorAll("div.scroll").forEach(hintAtScrolling);
scrollToChoice();
document.body.dataset.ready = "yes";
