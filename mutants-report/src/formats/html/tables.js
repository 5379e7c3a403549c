// Long lists and tables, drawn a page at a time.

/**
 * Fills `holder` with the page of `items` that holds the one at `focus`, and gives it buttons for the other pages.
 * @template T
 * @param {HTMLElement} whole What to show. @param {HTMLElement} holder The part of it that takes the rows.
 * @param {T[]} items @param {(item: T) => HTMLElement} row @param {number} size @param {number} focus
 */
function paged(whole, holder, items, row, size, focus = 0) {
  let first = Math.max(focus, 0) - (Math.max(focus, 0) % size);
  let end = first;
  const earlier = button("more", () => {
    first -= size;
    holder.prepend(...items.slice(first, first + size).map(row));
    label();
  });
  const later = button("more", () => {
    holder.append(...items.slice(end, end + size).map(row));
    end = Math.min(end + size, items.length);
    label();
  });
  const label = () => {
    earlier.textContent = `Show earlier (${numeral(first)} left)`;
    later.textContent = `Show more (${numeral(items.length - end)} left)`;
    [earlier.hidden, later.hidden] = [first === 0, end === items.length];
  };
  later.click();
  return element("div", "card", earlier, whole, later);
}

/**
 * @template T
 * @param {string} className @param {T[]} items @param {(item: T) => Child} content @param {number} size
 */
function list(className, items, content, size, focus = 0) {
  const holder = element("ul", className);
  return paged(holder, holder, items, (item) => element("li", "", content(item)), size, focus);
}

/**
 * @template T
 * @param {string} className @param {HTMLElement[]} headings @param {T[]} items
 * @param {(item: T) => HTMLElement[]} cells @param {number} size
 */
function table(className, headings, items, cells, size, focus = 0) {
  const body = element("tbody", "");
  const whole = element("table", className, element("thead", "", element("tr", "", ...headings)), body);
  return paged(whole, body, items, (item) => element("tr", "", ...cells(item)), size, focus);
}
