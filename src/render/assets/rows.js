/* The charted table: sorting, searching, and a row's details. Names are only ever set as text. */
/* exported Rows */

/** @param {Element} parent @param {string} tag @param {object} properties */
function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Rows {
  /** @param {HTMLElement} section @param {() => void} onSearch */
  constructor(section, onSearch) {
    this.body = section.querySelector("tbody");
    this.headings = [...section.querySelectorAll("th")];
    this.all = [...this.body.rows];
    this.byPosition = new Map(this.all.map((row) => [row.dataset.row, row]));
    this.matching = this.all;
    this.firstLimit = this.all.filter((row) => !row.hidden).length;
    this.limit = this.firstLimit;
    this.nameColumn = this.headings.findIndex((heading) => ["Kernel", "Operator", "Probe", "Host"].includes(heading.textContent));
    const prompt = `Search ${this.headings[this.nameColumn]?.textContent.toLowerCase() ?? "row"}s`;

    const controls = Object.assign(document.createElement("div"), { className: "controls" });
    section.querySelector("h2").after(controls);
    this.search = addElement(controls, "input", { type: "search", placeholder: prompt, ariaLabel: prompt, oninput: onSearch });
    this.count = addElement(controls, "span");
    this.more = addElement(controls, "button", { textContent: "Show more", onclick: () => this.show(4 * this.limit) });
    this.headings.forEach((heading, column) => {
      heading.tabIndex = 0;
      heading.onclick = () => this.sortBy(column);
      heading.onkeydown = (event) => event.key === "Enter" && this.sortBy(column);
    });
    this.tell(Math.min(this.limit, this.all.length));
  }

  /** @param {HTMLTableRowElement} row */
  nameOf(row) {
    return row.cells[this.nameColumn]?.title ?? "";
  }

  /** @param {(row: HTMLTableRowElement) => boolean} isWanted */
  filter(isWanted) {
    const wanted = this.search.value.trim().toLowerCase();
    this.matching = this.all.filter((row) => isWanted(row) && this.nameOf(row).toLowerCase().includes(wanted));
    this.show(this.firstLimit);
  }

  /** @param {number} column Unknown cells come last, either way. */
  sortBy(column) {
    const heading = this.headings[column];
    const isNumeric = heading.classList.contains("n");
    const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    const keyOf = (cell) => (isNumeric ? Number(cell.dataset.v) : cell.title || cell.textContent);
    const keys = new Map(this.all.map((row) => [row, keyOf(row.cells[column])]));
    const isUnknown = (key) => key === "-" || Number.isNaN(key);
    const compare = (first, second) => {
      const [a, b] = [keys.get(first), keys.get(second)];
      return isUnknown(a) - isUnknown(b) || ((a > b) - (a < b)) * (descends ? -1 : 1);
    };
    this.all.sort(compare);
    this.matching = [...this.matching].sort(compare);
    this.show(this.limit);
  }

  /** @param {number} limit @param {HTMLTableRowElement} [first] Shown on top if it is past the limit. */
  show(limit, first) {
    const shown = this.matching.slice(0, limit);
    if (first && !shown.includes(first)) shown.unshift(first);
    for (const row of shown) row.hidden = false;
    this.limit = limit;
    this.body.replaceChildren(...shown);
    this.tell(shown.length);
  }

  /** @param {number} shown */
  tell(shown) {
    this.count.textContent = `${shown.toLocaleString("en")} of ${this.all.length.toLocaleString("en")} rows. Choose one for its details.`;
    this.more.hidden = shown >= this.matching.length;
  }

  /** @param {Element} parent @param {HTMLTableRowElement} row @param {boolean} isBrief */
  describe(parent, row, isBrief) {
    const name = this.nameOf(row);
    addElement(addElement(parent, "p"), "code", { textContent: isBrief && name.length > 160 ? `${name.slice(0, 160)}...` : name });
    const figures = [...row.cells]
      .map((cell, column) => `${this.headings[column].textContent}\u00A0${cell.textContent}`)
      .filter((_, column) => column !== this.nameColumn && row.cells[column].textContent !== "-");
    for (const text of [isBrief ? figures.join(" \u00B7 ") : "", row.dataset.advice, row.dataset.notes])
      if (text) addElement(parent, "p", { textContent: text });
  }

  /** @param {HTMLTableRowElement | undefined} row @param {string[]} places Where in the tree it runs. */
  open(row, places) {
    for (const other of this.all) other.classList.toggle("chosen", other === row);
    this.show(this.limit, row);
    if (!row) return;
    const details = Object.assign(document.createElement("tr"), { className: "details" });
    const cell = addElement(details, "td", { colSpan: this.headings.length });
    this.describe(cell, row, false);
    for (const place of places.slice(0, 3)) addElement(cell, "p", { textContent: `In ${place}` });
    if (places.length > 3) addElement(cell, "p", { textContent: `The tree marks ${places.length - 3} more.` });
    row.after(details);
  }
}
