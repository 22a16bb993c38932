// The source with each variable coloured by its format, and the details of the picked one.

let shownFile = null;
let marks = new Map(); // From a variable to the places where it is marked.

function mark(variable, text) {
  const label = `${variable.id}, ${variable.format}`;
  const node = html('mark', {class: colourOf(variable), title: label, ...choice(label, () => change({variable: variable.id}))}, text);
  if (!marks.has(variable)) marks.set(variable, []);
  marks.get(variable).push(node);
  return node;
}

/** A line is a list of strings and of [name, the index of its variable], or just one string. */
function sourceLine(line, number, declared) {
  const pieces = typeof line === 'string' ? [line] : line;
  const share = Math.max(0, ...declared.map(variable => variable.time_share));
  const named = new Set(pieces.filter(Array.isArray).map(([, index]) => variables[index]));
  return html('div', {class: 'line', 'data-margin': `${share >= 0.001 ? percent(share) : ''} ${String(number).padStart(4)}`},
    pieces.map(piece => (Array.isArray(piece) ? mark(variables[piece[1]], piece[0]) : piece)),
    // A cast or a statement has no name in the text, and nor has what a macro declares.
    declared.filter(variable => !named.has(variable))
      .map(variable => html('span', {class: 'nameless'}, mark(variable, `${kindOf(variable) ?? variable.name} ${variable.format}`))));
}

function drawFile() {
  const file = data.files.find(each => each.path === view.file) ?? shownFile ?? data.files[0];
  if (!file) return;
  byId('file').value = data.files.indexOf(file);
  if (file !== shownFile) {
    [shownFile, marks] = [file, new Map()];
    const declared = groupBy(variables.filter(variable => variable.file === file.path), variable => variable.line);
    fill('code', lineBlocks(file.lines.map((line, index) => sourceLine(line, index + 1, declared.get(index + 1) ?? []))));
  }
  byId('code').querySelector('.target')?.classList.remove('target');
  if (file.path !== view.file) return;
  byId('code').querySelectorAll('.line')[view.line - 1]?.classList.add('target');
  byId('code').scrollTop = (view.line - 6) * LINE_HEIGHT;
}

/** On a narrow screen a name may lie past the end of its line's visible part. */
function scrollAcrossTo(node) {
  if (!node) return;
  const code = byId('code');
  const right = node.getBoundingClientRect().right - code.getBoundingClientRect().left + code.scrollLeft;
  code.scrollLeft = right > code.clientWidth - 8 ? right - (code.clientWidth + node.offsetWidth) / 2 : 0;
}

const unpinAdvice = variable => whyOf(variable).includes("'unpin'") && [
  quiet('To accept this hazard, and let the search narrow the variable, add this to mixtune.toml:'),
  snippet(`[search]\nunpin = [${JSON.stringify(variable.id)}]`)];

function drawDetail() {
  const variable = variablesById.get(view.variable);
  const code = byId('code');
  for (const node of code.querySelectorAll('.selected')) node.classList.remove('selected');
  for (const node of marks.get(variable) ?? []) node.classList.add('selected');
  stopTabAt(code, document.activeElement.closest('#code mark') ?? code.querySelector('.target .selected') ??
    code.querySelector('.target mark') ?? code.querySelector('.selected') ?? code.querySelector('mark'));
  if (!variable) return;
  if (!code.contains(document.activeElement)) scrollAcrossTo(code.querySelector('.target .selected'));
  const tied = variablesByUnit.get(variable.unit).filter(other => other !== variable);
  fill('detail', html('h3', {}, idText(variable)), facts([
    ['Format', formatChange(variable)],
    ['Why', whyOf(variable)],
    ['Share of time', `${percent(variable.time_share)} (modelled)`],
    ['Magnitudes', rangeOf(variable)],
    ['Tied to', nameLinks(`what is tied to ${variable.id}`, tied)],
    ['Group', groupLink(variable.group)],
    ['Declared', variable.file && placeLink(variable.file, variable.line)],
  ]), unpinAdvice(variable));
}

/** The place of the hottest of the variables. A global's declaration is far from the code that makes it hot. */
function hottestPlace(list) {
  const inFunctions = list.filter(variable => !['global', 'field'].includes(variable.kind));
  return list.length > 0 ? placeOf(hottest(inFunctions.length > 0 ? inFunctions : list)) : {};
}

function showSource() {
  fill('file', data.files.map((file, index) => html('option', {value: index}, file.path)));
  fill('legend', colourLegend(variables));
  byId('file').addEventListener('change', event => {
    const {path} = data.files[event.target.value];
    change({file: path, line: 0, ...hottestPlace(variables.filter(variable => variable.file === path))});
  });
  arrowKeys(byId('code'));
  watch(['file'], drawFile);
  watch(['file', 'variable'], drawDetail);
}
