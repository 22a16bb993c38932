// The outcome's data, and the elements that all sections are made of. Users' text reaches the page only as text nodes
// and attribute values.

const byId = id => document.getElementById(id);

const data = JSON.parse(byId('data').textContent);
const report = data.report;

/** A function among the attributes listens for the event of that name. Children that are empty or false are left out. */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function fill(id, ...children) {
  byId(id).replaceChildren();
  build(byId(id), {}, children);
}

const tag = (kind, text) => html('span', {class: `tag ${kind}`}, text);
const quiet = (...children) => html('p', {class: 'quiet'}, children);
const joined = (list, separator = ', ') => list.map((item, index) => [index > 0 && separator, item]);

/** A link to a section, which also makes the changes to the view. It is no button, since those cannot wrap as text does. */
const link = (section, changes, ...children) => html('a', {href: `#${section}`, click: event => {
  event.preventDefault();
  go(section, changes);
}}, children);

/** A list of [term, description], without those that have no description. */
const facts = pairs =>
  html('dl', {}, pairs.filter(([, value]) => value).map(([term, value]) => [html('dt', {}, term), html('dd', {}, value)]));

const figure = (...children) => html('td', {class: 'figure'}, children);
const prose = (...children) => html('td', {class: 'prose'}, children);

/** On a narrow screen a row is a card, in which each figure carries the heading of its column. */
function labelled(row, headings) {
  [...row.cells].forEach((cell, index) => cell.setAttribute('data-label', headings[index]));
  return row;
}

const table = (headings, rows) => html('table', {},
  html('thead', {}, html('tr', {}, headings.map(text => html('th', {scope: 'col'}, text)))),
  html('tbody', {}, rows.map(row => labelled(row, headings))));

/** Hides `extras`, which lie in `content`, behind a button, so that what follows stays on the first screen. */
function shortened(content, extras, noun) {
  for (const node of extras) node.classList.add('extra');
  const more = `Show ${counted(extras.length, `more ${noun}`)}`;
  const toggle = ({target}) => {
    const whole = target.parentNode.classList.toggle('whole');
    target.textContent = whole ? 'Show fewer' : more;
    target.setAttribute('aria-expanded', whole);
  };
  return html('div', {}, content, extras.length > 0 && html('button', {class: 'plain', 'aria-expanded': false, click: toggle}, more));
}

/** `text` gives what to copy. The result is told beside the button. */
function copyButton(title, text) {
  const status = html('span', {class: 'quiet', role: 'status'});
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      status.textContent = 'Copied';
    } catch {
      status.textContent = 'The browser does not let this page copy';
    }
  };
  return html('span', {class: 'copy'}, html('button', {click: copy, blur: () => status.replaceChildren()}, title), status);
}

/** Lines for a shell or for mixtune.toml. */
const snippet = text => html('div', {class: 'snippet'}, html('pre', {}, text), copyButton('Copy', () => `${text}\n`));

const LINE_HEIGHT = 20; // As .code has it.

/** Lines in blocks. The browser lays out those of a long text only when they come into view. */
function lineBlocks(lines) {
  const size = 200;
  const width = lines.reduce((widest, line) => Math.max(widest, line.textContent.replaceAll('\t', '    ').length), 0) + 16;
  const classes = lines.length > 1000 ? 'block lazy' : 'block';
  const blocks = [];
  for (let first = 0; first < lines.length; first += size) {
    const part = lines.slice(first, first + size);
    blocks.push(html('div', {class: classes, style: `--height: ${part.length * LINE_HEIGHT}px; --width: ${width}ch`}, part));
  }
  return blocks;
}

/** The attributes of one of many things to choose from, in a container that has arrowKeys(). */
const choice = (label, action) => ({role: 'button', 'aria-label': label, 'data-choice': '', tabindex: -1, click: action});

/** Makes `item` the one of its container's choices at which Tab stops. */
function stopTabAt(container, item) {
  if (!item) return;
  container.querySelector('[data-choice][tabindex="0"]')?.setAttribute('tabindex', -1);
  item.setAttribute('tabindex', 0);
}

/** Arrows, Home and End move among the choices, and Enter or Space takes one. Up and down go to another line, if there are lines. */
function arrowKeys(container) {
  container.addEventListener('keydown', event => {
    const items = [...container.querySelectorAll('[data-choice]')];
    const at = items.indexOf(event.target);
    if (at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const elsewhere = item => (item.closest('.line') ?? item) !== (event.target.closest('.line') ?? event.target);
    const targets = {
      ArrowLeft: items[at - 1], ArrowUp: items.slice(0, at).findLast(elsewhere), Home: items[0],
      ArrowRight: items[at + 1], ArrowDown: items.slice(at).find(elsewhere), End: items.at(-1),
    };
    if (event.key === 'Enter' || event.key === ' ') event.target.dispatchEvent(new MouseEvent('click'));
    else if (!(event.key in targets)) return;
    event.preventDefault();
    stopTabAt(container, targets[event.key]);
    targets[event.key]?.focus();
  });
}
