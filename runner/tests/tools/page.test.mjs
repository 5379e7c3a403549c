// The HTML page, used as a reader would. `runner/tests/cli/reports/page.rs` makes the pages and starts this.
// With `SCREENSHOTS` set to a folder, a picture of every view at each width goes there.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { browser, faults, misfits, texts, using, visit } from "./browser.mjs";

after(() => browser.close());

const LONG_FILE = "src/a_folder_with_a_long_name/and_another_inside_it/the_longest_file.rs";
const VIEWS = {
  overview: "#verdicts=caught,timeout,uncovered,unviable,not-built,skipped,flaky,pending",
  search: "#search=scale+c&path=src/a_folder_with_a_long_name&verdicts=missed",
  source: "#path=src/lib.rs&line=6&verdicts=caught,timeout,missed,uncovered,unviable",
  advice: "#mutant=b100",
  test: "#mutant=c100",
  proof: "#mutant=c200",
  analysis: "#analysis=matrix",
};
const LONG_VIEWS = { list: "#", long: `#path=${LONG_FILE}&line=225`, open: "#mutant=f00001" };

const see = async (page, selector, expected) => assert.deepEqual(await texts(page, selector), expected);
const scrollOf = (page, selector) => page.locator(selector).evaluate((node) => node.scrollTop);
const isInView = (page, selector) =>
  page.locator(selector).evaluate((node) => {
    const { left, top, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(left + 5, top + height / 2));
  });

for (const width of [360, 390, 768, 1280]) {
  for (const colorScheme of ["light", "dark"]) {
    test(`every view fits ${width} px and passes axe in the ${colorScheme} theme`, () =>
      using("crowded", { width, colorScheme }, async (page) => {
        const check = async (name) => {
          const { SCREENSHOTS } = process.env;
          if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${width}-${colorScheme}-${name}.png`) });
          assert.deepEqual(await misfits(page), [], name);
          // The long views hold nothing that the others lack, and axe is slow on them.
          if (!LONG_VIEWS[name]) assert.deepEqual(await faults(page), [], name);
        };
        for (const [name, hash] of Object.entries({ ...VIEWS, ...LONG_VIEWS })) {
          await visit(page, hash);
          await check(name);
        }
        if (width < 1000) await page.tap("#menu").then(() => check("menu"));
      }));
  }
}

test("a phone has room for the code, and goes from mutant to mutant by touch", () =>
  using("crowded", { width: 360, hash: `#path=${LONG_FILE}` }, async (page) => {
    assert.ok((await page.locator("#main").boundingBox()).height > 600);
    await page.tap(".pill >> nth=1");
    await page.tap("#next");
    await page.tap("#next");
    await page.tap("#previous");
    await see(page, ".id, #position", ["f00003", "3 of 226"]);
    await page.tap(".close");
    assert.ok(await isInView(page, '.focus[data-line="3"]'));
    await page.tap("#menu");
    await page.tap(".chip.missed");
    await page.tap("#tree .branch .entry >> nth=0");
    await see(page, ".mutants .uncovered", ["uncovered", "uncovered", "uncovered"]);
  }));

test("filters, keys and links lead to mutants", () =>
  using("crowded", { hash: "#path=src/lib.rs" }, async (page) => {
    await page.keyboard.press("j");
    await see(page, ".chosen", ["<"]);
    await see(page, ".pill", ["< → <=", "* → +", "* → /"]);
    await see(page, ".diff :is(.del, .ins)", ["    a < b", "    a <= b"]);
    await page.click(".chip.uncovered");
    await see(page, ".pill", ["< → <="]);
    await page.keyboard.press("u");
    await see(page, "#main h1", ["All files / src"]);
    await page.click("#tree > a");
    await page.click(".analysis a >> nth=2");
    await see(page, ".id", ["f00003"]);
    await visit(page, "#outcome=equivalent");
    await see(page, ".what", ["replace * with / in scale"]);
  }));

test("Esc takes the search away with its text", () =>
  using("crowded", {}, async (page) => {
    await page.keyboard.type("/SCALE c2");
    await see(page, ".what", ["replace * with / in scale"]);
    await page.keyboard.press("Escape");
    assert.equal(await page.inputValue("#search"), "");
    await see(page, "#position", ["226 shown"]);
  }));

test("a search tells of matches in other files and under verdicts that are off", () =>
  using("crowded", { hash: `#path=${LONG_FILE}` }, async (page) => {
    await page.fill("#search", "below");
    await see(page, ".unseen", ["1 match in other filesShow", "1 match under a verdict that is off (timeout)Show"]);
    await page.click(".unseen >> nth=1");
    await see(page, ".what", ["replace < with <= in below", "replace < with > in below"]);
    await see(page, ".unseen", []);
  }));

for (const width of [390, 1280]) {
  test(`the next mutant's panel starts at its top at ${width} px`, () =>
    using("crowded", { width, hash: "#mutant=f00001" }, async (page) => {
      await page.locator("#detail").evaluate((panel) => panel.scrollTo(0, 500));
      await page.click("#theme");
      assert.equal(await scrollOf(page, "#detail"), 500);
      await page.click("#next");
      assert.equal(await scrollOf(page, "#detail"), 0);
    }));

  test(`closing a mutant or going Back keeps the place at ${width} px`, () =>
    using("crowded", { width }, async (page) => {
      await page.click(".mutants a >> nth=57");
      await page.click("#next");
      await page.click(".close");
      await see(page, "#position", ["59 of 226"]);
      await page.click("#next");
      await see(page, ".id", ["f00060"]);
      for (let steps = 0; steps < 3; steps++) await page.goBack();
      await see(page, ".mutants .focus .where, #position", [`${LONG_FILE}:59:70`, "59 of 226"]);
      assert.ok(await isInView(page, ".mutants .focus"));
      await page.click("#next");
      await see(page, ".id", ["f00060"]);
    }));
}

test("PageDown scrolls the code, whatever was pressed last", () =>
  using("crowded", { hash: `#path=${LONG_FILE}` }, async (page) => {
    for (const pressed of [null, ".chip.caught", "#next", "#tree [aria-current]"]) {
      if (pressed) await page.click(pressed);
      const before = await scrollOf(page, "#main");
      await page.keyboard.press("PageDown");
      await page.waitForFunction((before) => document.getElementById("main").scrollTop > before + 500, before);
    }
  }));

test("the address holds the search, the switches, the order and the theme", () =>
  using("crowded", {}, async (page) => {
    await page.click("#sort-score");
    await page.click(".chip.caught");
    await page.selectOption("#operator", "binary");
    await page.click("#theme");
    await page.fill("#search", "sum +");
    await page.reload();
    await see(page, ".what", ["replace + with - in sum"]);
    assert.deepEqual([await page.inputValue("#search"), await page.inputValue("#operator")], ["sum +", "binary"]);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(15, 18, 22)");
    await page.fill("#search", "");
    await see(page, "[aria-sort]", ["score"]);
  }));

test("the files can be sorted, worst first", () =>
  using("crowded", { width: 360 }, async (page) => {
    await page.tap("#sort-survivors");
    await see(page, ".files .name, .files td:nth-child(2)", [LONG_FILE, "223", "src/lib.rs", "3"]);
    await page.tap("#sort-survivors");
    await see(page, ".files td:nth-child(2)", ["3", "223"]);
  }));

test("every survivor has advice in plain words, or a test or a proof in its place", () =>
  using("crowded", { hash: "#mutant=b100" }, async (page) => {
    const words = "#detail section:first-of-type :is(h2, p)";
    await see(page, words, ["What to do", "Both forms always gave the same value.", "Add a test in which a == b."]);
    await see(page, "#detail p code", ["a == b"]);
    await visit(page, "#mutant=f00005");
    assert.match((await texts(page, words)).join(), /^What to do,Add a test/);
    await visit(page, "#mutant=c200");
    assert.match((await texts(page, words)).join(), /^No test can catch it,a is never 0 here/);
    await visit(page, "#mutant=c100");
    await page.click(".copy");
    await page.getByText("Copied").waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^#\[test\]\nfn scales\(\) \{\n {4}assert_eq.*\n\}\n$/);
  }));

test("markup stays text", () =>
  using("markup", { hash: "#mutant=d100&search=<img+src=x>" }, async (page) => {
    for (const text of await Promise.all(["#detail .note", ".test"].map((place) => page.textContent(place)))) {
      assert.ok(text.startsWith("</script><img src=x> ]]> <!--"), text);
    }
    await see(page, "img", []);
    await visit(page, "#theme=</style>&verdicts=<img>&sort=<img>&line=x&from=<img>");
    await see(page, "img, #position", ["0 shown"]);
  }));

test("of 50,000 mutants only those near the reader's place are drawn", () =>
  using("large", { hash: "#mutant=f45000" }, async (page) => {
    await see(page, ".focus .line-number, .chosen, #position", ["45000", "<", "45,000 of 50,000"]);
    assert.ok((await page.locator(".pill").count()) < 1000);
    await page.keyboard.type("uu");
    assert.ok(await isInView(page, ".mutants .focus"));
    assert.ok((await page.locator(".what").count()) < 1000);
    await page.fill("#search", "f4999");
    await see(page, "#position", ["10 shown"]);
  }));
