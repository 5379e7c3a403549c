// What the steps in page.rs are written with.

/** @type {unknown[]} */
const seen = [];
addEventListener("error", (event) => seen.push(event.message));

const settled = () => new Promise((resolve) => setTimeout(resolve, 50));

/** @param {string} selector */
const first = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** Records the text of each match. @param {string} selector */
const see = (selector) => seen.push([...document.querySelectorAll(selector)].map((node) => node.textContent));

/** @param {string} selector */
function click(selector) {
  first(selector).click();
  return settled();
}

/** @param {string} key */
function press(key) {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  return settled();
}

/** @param {string} text */
function type(text) {
  first("#search").value = text;
  first("#search").dispatchEvent(new Event("input"));
  return settled();
}

/** Runs the steps, then leaves only what they saw on the page. @param {() => Promise<void>} steps */
async function drive(steps) {
  await steps().catch((error) => seen.push(String(error)));
  const result = document.createElement("xmp");
  result.textContent = JSON.stringify(seen);
  document.documentElement.replaceChildren(result);
}
