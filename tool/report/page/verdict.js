// The first screen: the claim, the errors, the risks and the error budget, and then the warnings.

const tuned = report.outcome === 'tuned';
const isRepair = report.widened && !report.float_build;

function headline() {
  if (!tuned) return 'Unchanged';
  if (isRepair) return 'Widened';
  if (report.prediction) return `${times(report.prediction.speedup)} predicted`;
  if (report.memory) return `${times(report.memory.original_bytes / report.memory.tuned_bytes)} less memory`;
  return `${times(report.speedup.median)} faster`;
}

const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}.`;
const sentences = texts => texts.filter(Boolean).map(text => html('p', {}, sentence(text)));

function patchFacts() {
  const {speedup, timing} = report;
  const declared = variables.filter(variable => variable.kind !== 'compute');
  const changed = declared.filter(isChanged);
  const statements = variables.filter(variable => variable.kind === 'compute');
  const build = report.float_build?.command ?? report.build_with.join(' ');
  const forSpeed = report.objective === 'time' && !isRepair;
  return [
    forSpeed ? [`${Math.round(100 * timing.confidence)}% interval`, `${times(speedup.low)} to ${times(speedup.high)}`]
      : ['Result', data.verdict],
    ['Build with', build && html('code', {}, build)],
    ['Measured', timing ? data.timing : 'the error only'],
    [report.widened ? 'Widened' : 'Narrowed', [
      link('vector', justThese('the variables that change', changed), `${changed.length.toLocaleString('en')} of ${counted(declared.length, 'variable')}`),
      changed.length > 0 && [', to ', joined(formatsOf(changed).map(format => tag(format, format)), ' ')]]],
    ['Arithmetic', statements.length > 0 &&
      link('vector', justThese('the statements that change', statements), `${counted(statements.length, 'statement')} given a format`)],
    ['Not checked', report.unchecked.length > 0 && html('b', {class: 'failed'}, data.unchecked)],
  ];
}

function showClaim() {
  document.title = `${data.program || 'mixtune'}: ${headline().toLowerCase()}`;
  fill('program', data.program);
  fill('headline', headline());
  fill('claim', !tuned && sentences([report.reason]), sentences(data.basis), facts([
    ...(tuned ? patchFacts() : []),
    ['Warnings', report.warnings.length > 0 && link('notes', {}, counted(report.warnings.length, 'warning'))],
    ['Built with', report.build && html('code', {}, report.build)],
  ]));
}

const isByCommand = check => check.compared === 0 && check.threshold === 0 && check.passed;
const ratioOf = check => (check.error === 0 ? 0 : (check.error ?? Infinity) / check.threshold);

/** The elements of all but the `limit` items with the largest ratios. */
const beyondLargest = (items, limit) => [...items].sort((a, b) => b.ratio - a.ratio || 0).slice(limit).map(item => item.node);

/** With two digits past the first that differs. */
function worstNumber({label, place, original, tuned: patched}) {
  const digits = Math.min(17, Math.max(3, 2 + Math.ceil(-Math.log10(Math.abs(patched / original - 1))) || 3));
  const text = value => (value === null ? 'not finite' : value.toPrecision(digits));
  return html('div', {class: 'quiet', title: `The number with the largest error, at ${place}`},
    `${label || place}: `, original === patched && original !== null ? original : `${text(original)} → ${text(patched)}`);
}

function checkRow(check, index) {
  const several = report.checks.some(other => other.check !== check.check);
  const figures = isByCommand(check) ? ['', 'its command', ''] : [brief(check.error), brief(check.threshold), shareBar(ratioOf(check))];
  return html('tr', {}, prose(several && `check ${check.check}, `, data.inputs[index], check.worst && worstNumber(check.worst)),
    figures.map(each => figure(each)), figure(check.passed ? tag('passed', 'passed') : tag('failed', 'failed')));
}

// When narrowing leaves a program unchanged, its checks hold the original against itself.
const hasErrors = report.checks.length > 0 && (tuned || report.widened);

function showChecks() {
  const rows = report.checks.map((check, index) => ({ratio: ratioOf(check), node: checkRow(check, index)}));
  const headings = ['Input', 'Error', 'Threshold', 'Of threshold', ''];
  fill('checks',
    data.miss.length > 0 && [html('h2', {}, 'How near it came'), sentences(data.miss),
      report.trials.length > 0 && html('p', {}, link('trials', {}, `See the ${counted(report.trials.length, 'trial')}`))],
    hasErrors && shortened(table(headings, rows.map(row => row.node)), beyondLargest(rows, 3), 'result'));
}

/** "file:line", as a link if the page has that file. */
function placeLink(file, line) {
  const text = `${file}:${line}`;
  return data.files.some(each => each.path === file) ? link('source', {file, line}, text) : text;
}

function riskNote({variables: ids, file, line, text, remedy}) {
  const involved = ids.map(id => variablesById.get(id)).filter(Boolean);
  return html('div', {class: 'warning'}, html('b', {}, placeLink(file, line), ': '), `${text}. Remedy: ${remedy}. `,
    involved.length > 0 && ['Variables: ', nameLinks(`the variables of the risk at ${file}:${line}`, involved, 3), '.']);
}

const lookedForRisks = Boolean(report.reach?.profiled);
const failingRanges = report.holds_for.filter(range => range.fails_at !== null);

function showRisks() {
  byId('risks').hidden = !tuned;
  const notes = [
    ...failingRanges.map(({number, fails_at}) => html('div', {class: 'warning'}, `The patch fails with ${number} at ${fails_at}.`)),
    ...report.risks.map(riskNote)];
  const limits = [...data.reach, data.neighbours, !report.inputs.some(input => input.holdout) && 'no input was held out'];
  fill('risk-list',
    notes.length > 0 ? shortened(notes, notes.slice(2), 'risk')
      : html('p', {}, lookedForRisks ? 'The patch accepts none of the hazards that mixtune knows.' : 'None is listed.'),
    html('div', {class: 'quiet'}, sentences(limits)));
}

const budgetRatio = part => part.ratio ?? Infinity;

function showBudget() {
  const rows = data.budget.map(part => {
    const members = justThese(`the part "${part.names}" of the error budget`, variablesOf(part.units));
    return {inPatch: part.in_patch, ratio: budgetRatio(part), node: html('tr', {},
      prose(link('vector', members, part.names)), figure(part.heading),
      figure(shareBar(part.ratio, part.ratio === null ? part.share : undefined)))};
  });
  const [narrowed, wide] = [true, false].map(inPatch => rows.filter(row => row.inPatch === inPatch));
  const extras = [...beyondLargest(narrowed, 3), ...beyondLargest(wide, Math.max(2, 5 - narrowed.length))];
  fill('shares', rows.length > 0 && shortened(table(['Variables', 'Check', 'Of threshold'], rows.map(row => row.node)), extras, 'part'),
    quiet(`${data.budget_method || 'No part was measured to take a notable share'}.`));
}

/** On a narrow screen the panels lie under one another, so a line for each comes first. */
function showGlance() {
  const [largest] = data.budget.filter(part => part.in_patch).sort((a, b) => budgetRatio(b) - budgetRatio(a) || 0);
  const none = failingRanges.length > 0 ? 'it fails on a stretched input' : lookedForRisks ? 'none found' : 'none listed';
  const risks = report.risks.length > 0 ? counted(report.risks.length, 'risk') : none;
  fill('glance', tuned && facts([
    ['Largest error', hasErrors && link('checks', {}, `${shareText(Math.max(...report.checks.map(ratioOf)))} of its threshold`)],
    ['Risks', link('risks', {}, risks)],
    ['Error budget', link('budget', {}, largest ? `${shareText(largest.ratio)} goes to ${largest.names}` : 'not measured for the patch')],
  ]));
}

function pinNote({variable, file, line, reason, predicted, remedy, paste}) {
  return html('div', {class: 'warning'}, html('b', {}, 'Pin at ', placeLink(file, line), ': '),
    `'${variable}' stays ${variablesById.get(variable)?.format ?? 'as it is'}: ${reason}. `,
    `Without this pin, ${times(predicted)} is predicted. To lift it: ${remedy}.`,
    ...(paste ? [' ', html('code', {}, paste)] : []));
}

function showNotes() {
  const warnings = report.warnings.map(({text, configuration}) =>
    html('div', {class: 'warning'}, html('b', {}, 'Warning: '), text, configuration && snippet(configuration)));
  const leftOut = report.left_out.reduce((sum, entry) => sum + entry.count, 0);
  const entries = data.left_out.map(text => html('li', {}, text));
  fill('notes', report.costly_pins.map(pinNote), warnings, leftOut > 0 && [
    quiet(`Left out of the comparison: ${counted(leftOut, 'number')}.`),
    shortened(html('ul', {class: 'quiet'}, entries), entries.slice(2), 'kind')]);
}

function showVerdict() {
  showClaim();
  showGlance();
  showChecks();
  fill('conditions', sentences(data.conditions));
  showRisks();
  showBudget();
  showNotes();
}
