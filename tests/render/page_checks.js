/* Added to a report's page, which it then uses as a reader would. It leaves what it saw, as JSON,
 * in an element for test_page.c to read. */
/* global useTree */

const seen = { errors: [] };
window.addEventListener("error", (event) => seen.errors.push(event.message));

const all = (selector) => [...document.querySelectorAll(selector)];
const visible = (selector) => all(selector).filter((element) => element.getClientRects().length > 0);
const column = (heading) => all(".charted th").findIndex((cell) => cell.textContent === heading);
const press = (selector) => document.querySelector(selector)?.click();

function collisions() {
  const texts = visible(".chart text:not([transform])");
  const boxes = texts.map((text) => text.getBBox());
  const collide = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  return texts.filter((_, i) => boxes.slice(0, i).some((other) => collide(boxes[i], other))).map((text) => text.textContent).join(", ");
}

function snapshot() {
  return {
    points: visible("figure circle").length,
    roofs: visible(".roof").length,
    labels: visible(".label").length,
    rings: visible(".former").length,
    rows: visible(".charted tr[data-row]").length,
    collisions: collisions(),
  };
}

function search(text) {
  const input = document.querySelector("input");
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

function drag(from, to) {
  const frame = document.querySelector(".roofline .frame");
  const box = frame.getBoundingClientRect();
  const at = ([x, y]) => ({ clientX: box.left + x * box.width, clientY: box.top + y * box.height, bubbles: true });
  frame.dispatchEvent(new PointerEvent("pointerdown", at(from)));
  window.dispatchEvent(new PointerEvent("pointerup", at(to)));
}

function placeOf(point) {
  return [point.cx, point.cy].map((length) => length.baseVal.value);
}

function useChart() {
  const point = document.querySelector(".roofline circle");
  const drawn = placeOf(point);
  drag([0.5, 0.02], [0.98, 0.6]);
  seen.zoomed = snapshot();
  all("button").find((button) => button.textContent === "Reset").click();
  seen.reset = { ...snapshot(), drift: Math.hypot(...placeOf(point).map((value, i) => value - drawn[i])) };

  press("button[data-spares]");
  seen.all_roofs = snapshot();
  press("button[data-spares]");

  press('button[data-level="l2"]');
  seen.l2 = { ...snapshot(), axis: document.querySelector(".across").textContent, shift: placeOf(point)[0] - drawn[0] };
  press('button[data-level="dram"]');

  press('button[data-precision="bf16"]');
  seen.without_bf16 = snapshot();
  press('button[data-precision="bf16"]');

  point.dispatchEvent(new PointerEvent("pointerover", { bubbles: true }));
  seen.tip = visible(".tip")[0]?.textContent;
  const last = visible("figure circle").at(-1);
  last.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  seen.point_finds_row = visible("tr.chosen")[0]?.dataset.row === last.dataset.row;
}

function useTable() {
  all(".charted th")[column("Time")].click();
  const times = visible(".charted tr[data-row]").map((row) => Number(row.cells[column("Time")].dataset.v));
  seen.is_sorted = times.every((time, i) => i === 0 || time <= times[i - 1]);
  const row = visible(".charted tr[data-row]:not(.chosen)")[0];
  row.click();
  seen.row_finds_point = document.querySelector("circle.chosen")?.dataset.row === row.dataset.row;
  seen.details = visible(".details")[0]?.textContent;
  search("FLASH");
  seen.searched = snapshot();
}

window.addEventListener("load", () => {
  try {
    seen.opened = { ...snapshot(), arrows: all(".arrow").length, precisions: all("button[data-precision]").length, requests: performance.getEntriesByType("resource").length };
    if (document.querySelector(".tree [data-rows]")) useTree();
    useChart();
    if (column("Time") >= 0) useTable();
    seen.intruders = all("img, iframe, [onerror], [onload]").length + Number("hacked" in window);
  } catch (error) {
    seen.errors.push(String(error));
  }
  const text = JSON.stringify(seen).replace(/[<>&\u00A0]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
  document.documentElement.innerHTML = `<pre>\nSEEN ${text}\n</pre>`;
});
