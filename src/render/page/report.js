'use strict';

// Sorting. A cell that starts with a number sorts by it, in the unit that follows it.
const units = new Map(Object.entries({
  B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, ns: 1e-9, us: 1e-6, 'µs': 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600,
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

// What needs a script is made by it, so that a page without scripts shows no dead control.
function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function saveButton(label, name, type, content) {
  return made('button', {textContent: label, onclick() {
    const href = URL.createObjectURL(new Blob([content()], {type}));
    made('a', {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }});
}

const fileName = text => text.toLowerCase().replace(/[^a-z0-9]+/g, '-').slice(0, 60);

// An apostrophe keeps a spreadsheet from running text as a formula.
function csvCell(cell) {
  const text = cell.textContent.replace(/\s+/g, ' ').trim();
  // Shares become fractions, sizes bytes and times seconds.
  const [, digits, unit] = cell.matches('.number') && text.match(/^([-+]?[\d,.]+) ?(%|\p{L}*)$/u) || [];
  const factor = unit === '%' ? 0.01 : units.get(unit);
  if (unit === '') return digits.replaceAll(',', '');
  if (factor) return String(Number((digits.replaceAll(',', '') * factor).toPrecision(14)));
  return `"${text.replace(/^(?='*[-=+@])/, "'").replaceAll('"', '""')}"`;
}

const plainText = text => text.toLowerCase().replaceAll(',', '');

// The tests that a row must pass. The page's own phrases, such as '264 groups of 1024', look in their columns.
function rowTests(query, headings, rows) {
  const tests = [];
  const phrase = (words, ...columns) => {
    const places = columns.map(([heading]) => headings.findIndex(title => heading.test(title)));
    tests.push(({cells, text}) => ` ${text} `.includes(` ${words} `) ||
                                  columns.every(([, value], i) => cells[places[i]] === value));
    return '';
  };
  const [groups, size, threads] = [/^(work)?groups$/, /^group size$/, /^work-items$/];
  const rest = plainText(query).replace(/[():]/g, ' ')
      .replace(/\b(\d+) (?:work)?groups? of (\w+)/g, (words, count, each) => phrase(words, [groups, count], [size, each]))
      .replace(/\b(?:work)?groups? of (\d\w*)/g, (words, each) => phrase(words, [size, each]))
      .replace(/\b(\d+) (?:work)?groups?\b/g, (words, count) => phrase(words, [groups, count]))
      .replace(/\b(\d+) (?:work-item|thread)s?\b/g, (words, count) => phrase(words, [threads, count]));
  for (const word of rest.split(/\s+/).filter(word => !['', 'as', 'with', 'on', 'gb/s', 'arrays'].includes(word))) {
    const whole = ({words}) => words.includes(word);
    // 64 is to find neither 264 nor 640, and float no float4; but a word that no row has may be the start of one.
    if (/^\d+$/.test(word)) tests.push(({text}) => new RegExp(`(?<![\\w.])${word}(?!\\d)`).test(text));
    else tests.push(rows.some(whole) ? whole : ({text}) => text.includes(word));
  }
  return tests;
}

function equipTable(scroll) {
  const table = scroll.firstElementChild;
  const textsOf = row => Array.from(row.cells, cell => plainText(cell.textContent).replace(/\s+/g, ' '));
  const rows = Array.from(table.tBodies[0].rows, row => {
    const cells = textsOf(row);
    const text = cells.join(' ');
    return {row, cells, text, words: text.split(/[ ():;]/)};
  });
  const tools = made('p', {className: 'tools'});
  if (rows.length > 8) {
    const count = made('output', {textContent: `${rows.length} rows`});
    tools.append(made('input', {type: 'search', placeholder: 'Filter rows', ariaLabel: 'Filter the rows', oninput() {
      const tests = rowTests(this.value, textsOf(table.tHead.rows[0]), rows);
      for (const entry of rows) entry.row.hidden = !tests.every(test => test(entry));
      count.textContent = `${rows.filter(({row}) => !row.hidden).length} of ${rows.length} rows`;
    }}), count);
  }
  const hint = made('span', {className: 'more', textContent: 'Scroll sideways for more columns →'});
  new ResizeObserver(() => { hint.hidden = scroll.scrollWidth <= scroll.clientWidth + 1; }).observe(scroll);
  const csv = () => Array.from(table.rows).filter(row => !row.hidden).map(row => Array.from(row.cells, csvCell).join(',') + '\n').join('');
  tools.append(saveButton('Save as CSV', `${fileName(scroll.closest('section').firstElementChild.textContent)}.csv`, 'text/csv', csv), hint);
  scroll.before(tools);
}

document.querySelectorAll('.scroll').forEach(equipTable);
for (const figure of document.querySelectorAll('figure')) {
  const image = figure.querySelector('svg');
  const saved = image.cloneNode(true);  // Before hovering changes it.
  figure.append(made('p', {className: 'tools'}, saveButton(
      'Save as SVG', `${fileName(image.getAttribute('aria-label'))}.svg`, 'image/svg+xml', () => new XMLSerializer().serializeToString(saved))));
}

// Paper has no folds, and nothing on it would say that a filter had hidden rows.
let concealed = [];
addEventListener('beforeprint', () => {
  concealed = Array.from(document.querySelectorAll('details:not([open]), tr[hidden]'));
  for (const element of concealed) element.toggleAttribute(element.matches('tr') ? 'hidden' : 'open');
});
addEventListener('afterprint', () => {
  for (const element of concealed.splice(0)) element.toggleAttribute(element.matches('tr') ? 'hidden' : 'open');
});

// Hover. The <title> elements serve where scripts are off; here they give way to a tip that appears at once,
// answers to a finger, and needs no exact aim.
const tip = document.getElementById('tip');
const shapesOfImage = new WeakMap();
let hovered = [];

function shapesIn(image) {
  if (!shapesOfImage.has(image)) {
    const shapes = Array.from(image.querySelectorAll('title'), title => ({element: title.parentNode, text: title.textContent}));
    for (const {element} of shapes) element.replaceChildren();
    shapesOfImage.set(image, shapes);
  }
  return shapesOfImage.get(image);
}

// The nearest shape, and those that it covers.
function shapesAt(image, event) {
  const near = shapesIn(image).map(shape => {
    const {x, y, width, height} = shape.element.getBoundingClientRect();
    const dx = Math.abs(event.clientX - x - width / 2);
    const dy = Math.abs(event.clientY - y - height / 2);
    const distance = shape.element.matches('rect') ? (dx <= width / 2 && dy <= height / 2 ? 0 : Infinity) : Math.hypot(dx, dy);
    return {...shape, distance};
  }).filter(shape => shape.distance <= 18).sort((a, b) => a.distance - b.distance);
  return near.filter(shape => shape.distance <= near[0].distance + 1.5);
}

function hideTip() {
  for (const {element} of hovered.splice(0)) element.classList.remove('hovered');
  tip.hidden = true;
}

function showTip(event) {
  hideTip();
  const image = event.target.closest?.('figure > div')?.firstElementChild;
  hovered = image ? shapesAt(image, event) : [];
  if (!hovered.length) return;
  for (const {element} of hovered) element.classList.add('hovered');
  const most = 6;
  const rest = hovered.length > most ? [`and ${hovered.length - most} more: see the table of points`] : [];
  tip.textContent = [...hovered.slice(0, most).map(shape => shape.text), ...rest].join('\n\n');
  tip.hidden = false;
  const above = event.clientY - tip.offsetHeight - 14;
  const widest = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, widest))}px`;
  tip.style.top = `${above > 0 ? above : Math.max(0, Math.min(event.clientY + 18, innerHeight - tip.offsetHeight))}px`;
}

for (const type of ['pointermove', 'pointerdown']) document.addEventListener(type, showTip, {passive: true});
for (const type of ['scroll', 'keydown', 'blur']) addEventListener(type, hideTip, {passive: true});
document.documentElement.addEventListener('mouseleave', hideTip);
