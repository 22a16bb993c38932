// The precision vector as a table that sorts and filters. It shows a page at a time, so its size does not slow it.

/** In a trial's list, the trial's format comes first. */
function formatCell(variable) {
  if ((view.only?.trial ?? null) === null) return figure(formatChange(variable));
  const format = formatInTrial(variable, view.only.trial);
  return figure(tag(format, format), html('span', {class: 'quiet'}, ` (${tuned ? 'the patch' : 'the original'} has ${variable.format})`));
}

const COLUMNS = {
  'Variable': {key: variable => variable.id, cell: variable => prose(variableLink(variable, idText(variable)))},
  'Line': {key: variable => variable.line, cell: variable => figure(variable.line)},
  'Group': {key: variable => variable.group, cell: variable => figure(groupLink(variable.group))},
  'Format': {key: variable => Object.keys(FORMATS).indexOf(variable.format), cell: formatCell},
  'Share of time': {key: variable => variable.time_share, cell: variable => figure(percent(variable.time_share))},
  'Magnitudes': {key: variable => variable.largest ?? -1, cell: variable => figure(rangeOf(variable))},
  'Why': {key: whyOf, cell: variable => prose(whyOf(variable))},
};

const FIRST_ORDER = {order: 'Share of time', descending: true};

/** The choices of the list of formats. */
const FORMAT_FILTERS = {
  ...Object.fromEntries(Object.keys(FORMATS).map(format => [format, variable => variable.format === format])),
  changed: isChanged,
  unchanged: variable => !isChanged(variable),
  pinned: variable => variable.pinned !== null,
};

const bitsGained = variable => FORMATS[variable.format].bits - FORMATS[variable.original in FORMATS ? variable.original : 'fp64'].bits;

/** These words mean a format or a change, and not the reasons that mention them. */
const WORD_FILTERS = {
  ...FORMAT_FILTERS,
  double: FORMAT_FILTERS.fp64,
  float: FORMAT_FILTERS.fp32,
  half: FORMAT_FILTERS.fp16,
  narrowed: variable => bitsGained(variable) < 0,
  widened: variable => bitsGained(variable) > 0,
};

const hasWord = (variable, word) => (Object.hasOwn(WORD_FILTERS, word)
  ? WORD_FILTERS[word](variable) || variable.name.toLowerCase() === word
  : `${variable.id} ${whyOf(variable)}`.toLowerCase().includes(word));

function filteredVariables() {
  const words = view.words.toLowerCase().split(/\s+/);
  const only = view.only && new Set(view.only.ids);
  return variables.filter(variable => (!only || only.has(variable.id)) && (!view.format || FORMAT_FILTERS[view.format](variable)) &&
    words.every(word => hasWord(variable, word)));
}

function showAll() {
  change({only: null});
  byId('filter').focus();
}

/** The button may go, so the focus moves to the first new row. */
function showMore() {
  const shown = view.limit;
  change({limit: 4 * shown});
  byId('rows').rows[shown].querySelector('a').focus();
}

function drawRows() {
  const titles = Object.keys(COLUMNS);
  const {key} = COLUMNS[view.order];
  const rows = filteredVariables().sort((a, b) => (view.descending ? -1 : 1) * ((key(a) > key(b)) - (key(a) < key(b))));
  fill('rows', rows.slice(0, view.limit).map(variable => labelled(html('tr', {}, titles.map(title => COLUMNS[title].cell(variable))), titles)));

  if (byId('filter').value !== view.words) byId('filter').value = view.words;
  byId('format').value = view.format;
  fill('row-count', `${rows.length.toLocaleString('en')} of ${counted(variables.length, 'variable')}`);
  fill('only', view.only && [`Only ${view.only.title}. `, html('button', {click: showAll}, 'Show all')]);
  fill('rest', rows.length > view.limit && `${counted(rows.length - view.limit, 'more row')}. report.csv has them all.`);
  byId('more').hidden = rows.length <= view.limit;
  titles.forEach((title, index) => byId('headings').children[index].setAttribute('aria-sort',
    title !== view.order ? 'none' : view.descending ? 'descending' : 'ascending'));
}

function showVector() {
  const sortBy = order => change({order, descending: order === view.order && !view.descending});
  fill('headings', Object.keys(COLUMNS).map(title => html('th', {scope: 'col'}, html('button', {click: () => sortBy(title)}, title))));
  fill('format', html('option', {value: ''}, 'All formats'),
    Object.keys(FORMAT_FILTERS).filter(name => variables.some(FORMAT_FILTERS[name])).map(name => html('option', {value: name}, name)));
  byId('filter').addEventListener('input', event => change({words: event.target.value, limit: PAGE_ROWS}));
  byId('format').addEventListener('change', event => change({format: event.target.value, limit: PAGE_ROWS}));
  byId('more').addEventListener('click', showMore);
  watch([...Object.keys(ALL_ROWS), 'order'], drawRows);
}
