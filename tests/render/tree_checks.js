/* Follows page_checks.js in the page of write_layered_trace, and uses its tree as a reader would. */
/* global seen, all, visible, snapshot */
/* exported useTree */

const nameOf = (line) => line.firstChild.textContent;
const unfolded = () => all(".tree .node").filter((node) => node.checkVisibility()).map(nameOf).join("|");
const type = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const picked = () => ({
  ...snapshot(),
  tree: unfolded(),
  bright: all("figure circle:not(.dimmed)").map((point) => point.dataset.label).join("|"),
  marked: all(".node.runs").length,
  status: document.querySelector(".tree-status").textContent,
});

function useTree() {
  seen.tree_opened = { ...picked(), stops: all('.tree [tabindex="0"]').length };
  all(".tree .node")[0].focus();
  for (const key of ["ArrowDown", "ArrowLeft", "ArrowDown", "Enter"]) type(key);
  seen.node_chosen = picked();
  type("ArrowLeft");
  type("Escape");
  seen.tree_shut = picked();
  document.querySelector(".strip circle").dispatchEvent(new MouseEvent("click", { bubbles: true }));
  seen.point_chosen = { ...picked(), details: visible(".details")[0].textContent };
}
