/* The tree of scopes: arrow keys, and its links to the charted table. Names are only set as text. */
/* global addElement */
/* exported Tree */

const MOST_PLACES_OPENED = 12;

class Tree {
  /** @param {HTMLElement} box @param {() => void} onPick */
  constructor(box, onPick) {
    this.box = box;
    this.onPick = onPick;
    this.lines = [...box.querySelectorAll(".node, .fold")];
    this.linked = [...box.querySelectorAll("[data-rows]")];
    this.isLinked = this.linked.length > 0;
    /** @type {Set<string> | undefined} The positions of the chosen node's rows. */
    this.picked = undefined;
    this.status = Object.assign(document.createElement("p"), { className: "tree-status", ariaLive: "polite", hidden: !this.isLinked });
    box.before(this.status);
    this.tell();

    // One stop for the Tab key; the arrows move within it.
    for (const line of this.lines) line.tabIndex = -1;
    this.current = this.lines[0];
    this.current.tabIndex = 0;
    box.addEventListener("focusin", (event) => {
      if (!event.target.matches(".node, .fold")) return;
      this.current.tabIndex = -1;
      this.current = event.target;
      this.current.tabIndex = 0;
    });
    box.onclick = (event) => this.onClick(event);
    box.onkeydown = (event) => this.onKey(event);
  }

  /** @param {Element} line @returns {HTMLDetailsElement | undefined} What it unfolds. */
  foldOf(line) {
    return line.tagName === "SUMMARY" ? line.parentElement : undefined;
  }

  /** @param {Element} line @returns {HTMLElement[]} The lines that it is within, the nearest first. */
  around(line) {
    const lines = [];
    for (let fold = (this.foldOf(line) ?? line).parentElement; fold !== this.box; fold = fold.parentElement) lines.push(fold.firstElementChild);
    return lines;
  }

  /** @param {Element} node */
  pathOf(node) {
    const nodes = [node, ...this.around(node)].filter((line) => line.matches(".node"));
    return nodes.reverse().map((line) => line.firstChild.textContent).join(" > ");
  }

  /** @param {string} [text] */
  tell(text) {
    this.status.textContent = text ?? "Choose a scope to pick out its operators, or an operator to see where it runs.";
    if (this.picked) addElement(this.status, "button", { textContent: "Show all", onclick: () => this.choose() });
  }

  /** @param {HTMLElement} [node] */
  choose(node) {
    this.box.querySelector(".chosen")?.classList.remove("chosen");
    node?.classList.add("chosen");
    const within = node && this.linked.filter((other) => (this.foldOf(node) ?? node).contains(other));
    this.picked = within && new Set(within.flatMap((other) => other.dataset.rows.split(" ")));
    const count = this.picked?.size;
    this.tell(node && `${node.firstChild.textContent}: ${count} ${count === 1 ? "operator" : "operators"}. Their points and rows cover all their calls, in other scopes too.`);
    this.onPick();
  }

  /**
   * Marks the nodes in which a row runs, and unfolds the tree to the first of them.
   * @param {string | undefined} position @param {string | undefined} name @returns {string[]} Their paths.
   */
  reveal(position, name) {
    const nodes = this.linked.filter((node) => node.dataset.rows.split(" ").includes(position));
    for (const node of this.box.querySelectorAll(".runs")) node.classList.remove("runs");
    for (const node of nodes) node.classList.add("runs");
    for (const node of nodes.slice(0, MOST_PLACES_OPENED)) for (const line of this.around(node)) line.parentElement.open = true;
    if (nodes.length > 0) this.box.scrollTop = nodes[0].offsetTop - this.box.clientHeight / 2;
    this.tell(name && `${name.slice(0, 100)} runs in ${nodes.length} ${nodes.length === 1 ? "place" : "places"}, marked below.`);
    return nodes.map((node) => this.pathOf(node));
  }

  /** @param {MouseEvent} event A click on the triangle only folds. One on the rest chooses, and unfolds. */
  onClick(event) {
    const node = event.target.closest(".node");
    if (!node || !this.isLinked) return;
    const name = node.firstChild;
    const nameStart = name.getBoundingClientRect().left + parseFloat(getComputedStyle(name).paddingLeft);
    const fold = this.foldOf(node);
    if (fold && event.detail > 0 && event.clientX < nameStart) return;
    event.preventDefault();
    const isChosen = node.classList.contains("chosen");
    if (fold && !isChosen) fold.open = true;
    this.choose(isChosen ? undefined : node);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const line = event.target.closest(".node, .fold");
    if (!line || event.altKey || event.ctrlKey || event.metaKey) return;
    const fold = this.foldOf(line);
    const shown = this.lines.filter((other) => this.around(other).every((outer) => outer.parentElement.open));
    const step = (by) => shown[shown.indexOf(line) + by]?.focus();
    const action = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      ArrowRight: () => (fold?.open ? step(1) : fold && (fold.open = true)),
      ArrowLeft: () => (fold?.open ? (fold.open = false) : this.around(line)[0]?.focus()),
      Home: () => shown[0].focus(),
      End: () => shown.at(-1).focus(),
      Enter: () => line.click(),
      " ": () => line.click(),
      Escape: () => this.picked && this.choose(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
