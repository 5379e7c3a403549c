// Chromium, and what the tests of the page ask of it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const browser = await chromium.launch({
  executablePath: process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync),
  // Chromium's sandbox does not start for root.
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});

/** Runs `steps` on a page of the folder `$PAGES`. A narrow screen is a touch screen. */
export async function using(name, { width = 1280, colorScheme = "light", hash = "" }, steps) {
  const viewport = { width, height: 720 };
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport, colorScheme, hasTouch: width < 1000, permissions });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(pathToFileURL(join(process.env.PAGES, `${name}.html`)) + hash);
  await steps(page).finally(() => context.close());
  assert.deepEqual(errors, []);
}

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** Gives the open page another address, as typing one does. */
export const visit = (page, hash) => page.evaluate((hash) => void (location.hash = hash), hash);

/** The rules of axe that the page breaks, each with its first place. */
export async function faults(page) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], rules: { "target-size": { enabled: true } } };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

/** What runs off the screen or out of its box, is squeezed to a few letters a line, or is too small to touch. */
export const misfits = (page) =>
  page.evaluate(() => {
    const isTouched = matchMedia("(pointer: coarse)").matches;
    const fault = (node) => {
      const { left, right, width, height } = node.getBoundingClientRect();
      const style = getComputedStyle(node);
      if (left < -0.5 || right > innerWidth + 0.5) return "off the screen";
      if (style.display !== "inline" && node.scrollWidth > node.clientWidth + 1) return "cut off";
      if (node.matches("td, .what, .where") && node.textContent.length > 30 && width < 90) return "squeezed";
      if (isTouched && node.matches("a, button, input, select") && Math.min(width, height) < 44) return "too small";
    };
    const nodes = [...document.body.querySelectorAll("*")].filter((node) => node.checkVisibility());
    return nodes.filter(fault).slice(0, 3).map((node) => `${fault(node)}: ${node.outerHTML.slice(0, 200)}`);
  });
