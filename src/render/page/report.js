'use strict';

// Sorting. A cell that starts with a number sorts by it, in the unit that follows it.
const units = new Map(Object.entries({
  KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, ns: 1e-9, us: 1e-6, 'µs': 1e-6, ms: 1e-3, min: 60, h: 3600,
}));
const collator = new Intl.Collator('en', {numeric: true});

function sortKey(cell) {
  const text = cell.textContent.trim();
  const number = cell.matches('.number') && text.match(/([-+]?\d[\d,]*\.?\d*(?:e[-+]?\d+)?) ?(\S*)/);
  return {text, value: number ? Number(number[1].replaceAll(',', '')) * (units.get(number[2]) ?? 1) : null};
}

function sortBy(header) {
  const direction = header.ariaSort === 'ascending' ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = direction > 0 ? 'ascending' : 'descending';
  const body = header.closest('table').tBodies[0];
  const rows = Array.from(body.rows, row => ({row, ...sortKey(row.cells[header.cellIndex])}));
  // Cells with no number come last either way.
  rows.sort((a, b) => (a.value === null) - (b.value === null) ||
                      direction * (a.value === null ? collator.compare(a.text, b.text) : a.value - b.value));
  body.replaceChildren();
  for (const {row} of rows) body.append(row);
}

document.addEventListener('click', event => {
  const header = event.target.closest('th');
  if (header) sortBy(header);
});

// Hover. The <title> elements serve where scripts are off; here they give way to a tip that appears at once,
// answers to a finger, and needs no exact aim.
const tip = document.getElementById('tip');
const shapesOfPanel = new WeakMap();
let hovered = null;

function shapesIn(panel) {
  if (!shapesOfPanel.has(panel)) {
    const shapes = Array.from(panel.querySelectorAll('title'), title => (
        {element: title.parentNode, text: title.textContent, box: title.parentNode.getBBox()}));
    for (const {element} of shapes) element.replaceChildren();
    shapesOfPanel.set(panel, shapes);
  }
  return shapesOfPanel.get(panel);
}

function nearestShape(panel, event) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(panel.getScreenCTM().inverse());
  let nearest = null;
  let least = 16;
  for (const shape of shapesIn(panel)) {
    const {x, y, width, height} = shape.box;
    const dx = Math.abs(at.x - x - width / 2);
    const dy = Math.abs(at.y - y - height / 2);
    const distance = shape.element.matches('rect') ? (dx <= width / 2 && dy <= height / 2 ? 0 : Infinity) : Math.hypot(dx, dy);
    if (distance <= least) [nearest, least] = [shape, distance];
  }
  return nearest;
}

function showTip(event) {
  const panel = event.target.closest?.('svg.panel');
  hovered?.element.classList.remove('hovered');
  hovered = panel ? nearestShape(panel, event) : null;
  tip.hidden = !hovered;
  if (!hovered) return;
  hovered.element.classList.add('hovered');
  tip.textContent = hovered.text;
  const above = event.clientY - tip.offsetHeight - 14;
  const widest = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, widest))}px`;
  tip.style.top = `${above > 0 ? above : event.clientY + 18}px`;
}

for (const type of ['pointermove', 'pointerdown', 'wheel']) document.addEventListener(type, showTip, {passive: true});
