// The commands under the figures, and the buttons that copy them.

import { choose } from "page/address.js";
import { byId } from "page/dom.js";

/** Escape a text for a shell's double quotes, as the macro `query` in parts.html does. */
export const inQuotes = (text) => text.replace(/["$`\\]/g, "\\$&").replaceAll("!", `"'!'"`);

export function showQuery(id, sql, rows) {
  byId(id).textContent = inQuotes(sql);
  byId(id).closest("details").querySelector(".rows").textContent = `${rows.toLocaleString("en")} row${rows === 1 ? "" : "s"}`;
}

/** Where the clipboard is closed to the page, the text is left selected, to be copied by hand. */
async function copy(holder) {
  try {
    await navigator.clipboard.writeText(holder.textContent);
    return true;
  } catch {
    holder.hidden = false;
    getSelection().selectAllChildren(holder);
    return document.execCommand("copy");
  }
}

for (const button of document.querySelectorAll("button.copy")) {
  const [holder, sign] = [button.previousElementSibling, button.nextElementSibling];
  let fading;
  button.onclick = async () => {
    if (button.dataset.at) {
      choose({ at: button.dataset.at }, { inPlace: true });
      holder.textContent = location.href;
    }
    sign.textContent = (await copy(holder)) ? "Copied." : "Selected. Copy it with your browser.";
    clearTimeout(fading);
    fading = setTimeout(() => (sign.textContent = ""), 4000);
  };
}
