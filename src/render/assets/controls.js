/* Ties the charts, their buttons, the tree and the table together. */
/* global Roofline, Rows, Tree, LEVEL_TITLES, PRECISIONS, addElement, addShape, setAll */

const section = document.querySelector(".charted");
const charts = [...document.querySelectorAll("figure svg")].map((svg) => new Roofline(svg));
const points = new Map([...document.querySelectorAll("figure circle")].map((point) => [point.dataset.row, point]));
const hiddenPrecisions = new Set();
const showsPrecision = (precision) => !hiddenPrecisions.has(precision);
const rows = section && new Rows(section, applyFilters);
const tree = document.querySelector(".tree") && new Tree(document.querySelector(".tree"), applyFilters);
const tip = addElement(document.body, "div", { className: "tip", hidden: true });

function applyFilters() {
  // The points of other scopes fade, and do not go, so that the chosen ones are seen among them.
  const isInScope = (position) => tree?.picked?.has(position) ?? true;
  rows?.filter((row) => showsPrecision(row.dataset.precision));
  const matching = new Set(rows?.matching.map((row) => row.dataset.row));
  if (tree?.picked) rows.filter((row) => matching.has(row.dataset.row) && isInScope(row.dataset.row));
  for (const shape of document.querySelectorAll("figure [data-row]")) {
    shape.classList.toggle("filtered", !matching.has(shape.dataset.row));
    shape.classList.toggle("dimmed", !isInScope(shape.dataset.row));
  }
  for (const button of document.querySelectorAll("button[data-precision]"))
    button.setAttribute("aria-pressed", String(showsPrecision(button.dataset.precision)));
  for (const chart of charts) chart.draw();
}

/** @param {string | undefined} position */
function choose(position) {
  document.querySelector("circle.chosen")?.classList.remove("chosen");
  points.get(position)?.classList.add("chosen");
  const row = rows.byPosition.get(position);
  rows.open(row, tree?.reveal(position, row && rows.nameOf(row)) ?? []);
}

/** @param {Element} controls @param {string} text @param {() => void} onclick */
function addButton(controls, text, onclick) {
  const button = addElement(controls, "button", { onclick });
  addElement(button, "b", { textContent: text });
  return button;
}

/** @param {Element} controls @param {Roofline} chart */
function addPrecisionButtons(controls, chart) {
  const present = new Set([...chart.svg.querySelectorAll(".roof:not(.spare), circle")].map((shape) => shape.dataset.precision ?? shape.classList[0]));
  if (present.size < 2) return;
  addElement(controls, "span", { textContent: "Precision" });
  for (const precision of PRECISIONS) {
    if (!present.has(precision)) continue;
    const button = addButton(controls, precision, () => {
      if (!hiddenPrecisions.delete(precision)) hiddenPrecisions.add(precision);
      applyFilters();
    });
    setAll(button, { class: precision, "data-precision": precision, "aria-pressed": "true" });
  }
}

/** @param {Element} controls @param {Roofline} chart */
function addLevelButtons(controls, chart) {
  const levels = Object.keys(LEVEL_TITLES).filter((level) => level === "dram" || chart.panel.querySelector(`circle[data-${level}]`));
  if (levels.length < 2) return;
  addElement(controls, "span", { textContent: "Bytes at" });
  const buttons = levels.map((level) =>
    addButton(controls, LEVEL_TITLES[level], () => {
      buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(levels[i] === level)));
      chart.showLevel(level);
    }),
  );
  buttons.forEach((button, i) => setAll(button, { "data-level": levels[i], "aria-pressed": String(i === 0) }));
}

/** @param {Element} controls @param {Roofline} chart */
function addSpareButton(controls, chart) {
  if (!chart.panel.querySelector(".spare")) return;
  const button = addButton(controls, "All roofs", () => {
    chart.showSpares(!chart.showsSpares);
    button.setAttribute("aria-pressed", String(chart.showsSpares));
  });
  setAll(button, { "data-spares": "", "aria-pressed": "false" });
}

/** @param {Element} controls @param {Roofline} chart */
function addZoom(controls, chart) {
  addElement(controls, "span", { textContent: "Drag to zoom" });
  addButton(controls, "+", () => chart.zoomBy(1.5)).ariaLabel = "Zoom in";
  addButton(controls, "\u2212", () => chart.zoomBy(1 / 1.5)).ariaLabel = "Zoom out";
  addButton(controls, "Reset", () => chart.showLevel(chart.level));

  const placeOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.svg.getScreenCTM().inverse());
  chart.panel.onpointerdown = (down) => {
    if (down.pointerType === "touch" || down.button !== 0) return;
    const from = placeOf(down);
    const selection = addShape(chart.panel, "rect", { class: "selection" });
    const boxTo = (event) => {
      const to = placeOf(event);
      return { left: Math.min(from.x, to.x), top: Math.min(from.y, to.y), right: Math.max(from.x, to.x), bottom: Math.max(from.y, to.y) };
    };
    window.onpointermove = (event) => {
      const box = boxTo(event);
      setAll(selection, { x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top });
    };
    window.onpointerup = (event) => {
      const box = boxTo(event);
      window.onpointermove = window.onpointerup = null;
      selection.remove();
      if (box.right - box.left > 8 && box.bottom - box.top > 8) chart.zoomTo(box);
    };
  };
}

/** @param {PointerEvent} event */
function showTip(event) {
  const row = event.target.tagName === "circle" && rows.byPosition.get(event.target.dataset.row);
  tip.hidden = !row;
  if (!row) return;
  tip.replaceChildren();
  rows.describe(tip, row, true);
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - 480))}px`;
  tip.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8))}px`;
}

// The browser's own tooltip would cover ours.
for (const point of points.values()) {
  point.dataset.label = point.textContent;
  point.replaceChildren();
}

for (const chart of charts) {
  const controls = addElement(chart.svg.parentElement, "div", { className: "controls" });
  chart.showsPrecision = showsPrecision;
  addPrecisionButtons(controls, chart);
  if (chart.panel) {
    addSpareButton(controls, chart);
    addLevelButtons(controls, chart);
    addZoom(controls, chart);
  }
  if (chart.svg.closest(".narrow")) chart.draw(); // its short axes want finer ticks
  chart.svg.onpointerover = showTip;
  chart.svg.onpointerleave = () => (tip.hidden = true);
  chart.svg.onclick = (event) => {
    if (event.target.tagName !== "circle") return;
    choose(event.target.dataset.row);
    document.querySelector(tree?.isLinked ? ".tree-status" : ".details")?.scrollIntoView({ block: "nearest" });
  };
}

if (rows) {
  rows.body.onclick = (event) => {
    const row = event.target.closest("tr[data-row]");
    if (row) choose(row.classList.contains("chosen") ? undefined : row.dataset.row);
  };
}
