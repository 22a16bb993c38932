// The variables, and how the page names, colours and lists them.

const variables = report.variables;

function groupBy(list, key) {
  const groups = new Map();
  for (const item of list) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

const variablesById = new Map(variables.map(variable => [variable.id, variable]));
const variablesByUnit = groupBy(variables, variable => variable.unit);
const variablesOf = units => units.flatMap(unit => variablesByUnit.get(unit) ?? []);
const hottest = list => list.reduce((best, variable) => (variable.time_share > best.time_share ? variable : best));

/** From narrow to wide. `letter` is how a trial's vector spells the format. */
const FORMATS = {bf16: {letter: 'b', bits: 16}, fp16: {letter: 'h', bits: 16}, fp32: {letter: 's', bits: 32}, fp64: {letter: 'd', bits: 64}};
const formatsOf = list => Object.keys(FORMATS).filter(format => list.some(variable => variable.format === format));

const isChanged = variable => variable.format !== variable.original;
const colourOf = variable => (variable.pinned ? 'pinned' : variable.format);
const whyOf = variable => variable.pinned ?? variable.evidence ?? '';
const rangeOf = variable => (variable.largest === null ? '' : `${brief(variable.smallest ?? 0)} to ${brief(variable.largest)}`);
const kindOf = variable => ({cast: 'cast', compute: 'arithmetic', result: 'result'})[variable.kind];
const scopeOf = variable => variable.id.split('#')[0].split('::').at(-2);

/** "fp64 → fp32". A statement has no format of its own to start from. */
const formatChange = variable => [
  isChanged(variable) && variable.original in FORMATS && `${variable.original} → `,
  tag(colourOf(variable), variable.pinned ? `${variable.format}, pinned` : variable.format),
];

function nameOf(variable) {
  if (variable.kind === 'result') return `${scopeOf(variable)}()`;
  return kindOf(variable) ? `${kindOf(variable)}:${variable.line}` : variable.name;
}

/** An id that wraps between its parts. */
const idText = variable => html('code', {}, variable.id.split(/(?<=::|\/)/).map(part => [part, html('wbr', {})]));

const placeOf = variable => ({variable: variable.id, file: variable.file, line: variable.line});
const variableLink = (variable, text) => build(link('source', placeOf(variable), text), {title: variable.id}, []);

/** The view in which the vector lists just these variables. `title` says what they are, and `trial` whose formats to show. */
const justThese = (title, list, trial = null) => ({...ALL_ROWS, only: {title, ids: list.map(variable => variable.id), trial}});

const formatInTrial = (variable, trial) =>
  Object.keys(FORMATS).find(format => FORMATS[format].letter === data.trials[trial].vector[variable.unit]);

const colourLegend = list =>
  joined([...Object.keys(FORMATS), 'pinned'].filter(colour => list.some(variable => colourOf(variable) === colour))
    .map(colour => tag(colour, colour)), ' ');

/** A function that names each of these variables. Namesakes are told apart by their scopes, or else by their lines. */
function distinctNames(list) {
  const namesakes = groupBy(list, nameOf);
  return variable => {
    const others = namesakes.get(nameOf(variable)).filter(other => other !== variable);
    if (others.length === 0) return nameOf(variable);
    return others.some(other => scopeOf(other) === scopeOf(variable))
      ? `${nameOf(variable)}:${variable.line}` : `${scopeOf(variable)}::${nameOf(variable)}`;
  };
}

const groupViews = new Map([...groupBy(variables, variable => variable.group)]
  .map(([group, members]) => [group, justThese(`group ${group}`, members)]));
const groupLink = group => build(link('vector', groupViews.get(group), group), {title: `List the variables of group ${group}`}, []);

/** Links to the first few variables, and one to all of them. */
function nameLinks(title, list, limit = 6, trial = null) {
  const shown = list.slice(0, limit);
  const text = distinctNames(shown);
  return list.length > 0 && [
    joined(shown.map(variable => variableLink(variable, text(variable)))),
    list.length > limit && [' and ', link('vector', justThese(title, list, trial), `${list.length - limit} more`)],
  ];
}
