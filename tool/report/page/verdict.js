// The verdict and the patch.

function headline() {
  if (report.widened) return 'Widened';
  if (report.prediction) return `${times(report.prediction.speedup)} predicted`;
  if (report.memory) return `${times(report.memory.original_bytes / report.memory.tuned_bytes)} less memory`;
  return `${times(report.speedup.median)} faster`;
}

function showClaim() {
  if (report.outcome !== 'tuned') {
    fill('headline', 'Unchanged');
    fill('claim', html('p', {}, report.reason), html('p', {class: 'quiet'}, report.build));
    return;
  }
  const {speedup, timing} = report;
  const declared = variables.filter(variable => variable.kind !== 'compute');
  const changed = declared.filter(variable => variable.format !== variable.original);
  const forSpeed = report.objective === 'time' && !report.widened;
  fill('headline', headline());
  fill('claim', facts([
    forSpeed ? [`${Math.round(100 * timing.confidence)}% interval`, `${times(speedup.low)} to ${times(speedup.high)}`]
      : ['Result', data.verdict],
    ['Measured', timing ? data.timing : 'the error only'],
    [report.widened ? 'Widened' : 'Narrowed', `${changed.length.toLocaleString('en')} of ${counted(declared.length, 'variable')}`],
    ...(report.unchecked.length > 0 ? [['Not checked', tag('failed', data.unchecked)]] : []),
    ['Built with', html('code', {}, report.build)],
  ]));
}

/** With two digits past the first that differs. */
function worstNumber({label, place, original, tuned}) {
  const digits = Math.min(17, Math.max(3, 2 + Math.ceil(-Math.log10(Math.abs(tuned / original - 1))) || 3));
  const text = value => (value === null ? 'not finite' : value.toPrecision(digits));
  return html('div', {class: 'quiet', title: `The number with the largest error, at ${place}`},
    `${label || place}: ${text(original)} → ${text(tuned)}`);
}

function checkRow(check, index) {
  const byCommand = check.compared === 0 && check.threshold === 0 && check.passed;
  return html('tr', {}, figure(check.check), html('td', {}, data.inputs[index], check.worst && worstNumber(check.worst)),
    figure(byCommand ? '' : brief(check.error)), figure(byCommand ? 'its command' : brief(check.threshold)),
    figure(check.passed ? tag('passed', 'passed') : tag('failed', 'failed')));
}

function showVerdict() {
  document.title = `mixtune: ${report.outcome}`;
  showClaim();
  if (report.outcome === 'tuned')
    fill('checks', table(['Check', 'Input', 'Error', 'Threshold', ''], report.checks.map(checkRow)),
      html('p', {class: 'quiet'}, report.inputs.some(input => input.holdout) ? '' : 'No input was held out.'),
      html('p', {}, data.neighbours),
      html('ul', {class: 'quiet'}, data.reach.map(text => html('li', {}, text))));
  const risks = report.risks.map(({file, line, text, remedy}) =>
    html('div', {class: 'warning'}, html('b', {}, `Risk at ${file}:${line}: `), `${text}. Remedy: ${remedy}.`));
  const pins = report.costly_pins.map(({variable, file, line, reason, predicted, remedy}) =>
    html('div', {class: 'warning'}, html('b', {}, `Pin at ${file}:${line}: `),
      `'${variable}' stays fp64: ${reason}. Without this pin, ${predicted.toFixed(2)}x is predicted. To lift it: ${remedy}.`));
  const warnings = report.warnings.map(({text, configuration}) =>
    html('div', {class: 'warning'}, html('b', {}, 'Warning: '), text, configuration && html('pre', {}, configuration)));
  const leftOut = report.left_out.reduce((sum, entry) => sum + entry.count, 0);
  fill('notes', risks, pins, warnings, leftOut > 0 && html('details', {},
    html('summary', {}, `${counted(leftOut, 'number')} left out of the comparison`),
    html('ul', {}, data.left_out.map(text => html('li', {}, text)))));
}

function showBudget() {
  fill('budget-method', `${data.budget_method || 'No part was measured to take a notable share'}.`);
  const row = ([heading, names, share]) => html('tr', {}, html('td', {}, heading), html('td', {}, names), figure(share));
  fill('shares', data.budget.length > 0 && table(['Of', 'Variables', 'Share'], data.budget.map(row)));
}

function showPatch() {
  const lines = data.patch ? splitLines(data.patch) : [];
  const changeOf = text => (/^(--- a\/|\+\+\+ b\/|@@)/.test(text) ? 'quiet' : {'+': 'passed', '-': 'failed'}[text[0]] ?? '');
  const count = kind => lines.filter(text => changeOf(text) === kind).length;
  fill('patch-size', data.patch ? `tuned.patch: ${counted(count('passed'), 'line')} added, ${count('failed').toLocaleString('en')} removed` : 'Empty.');
  fill('diff', lineBlocks(lines, text => html('div', {class: `line ${changeOf(text)}`}, text)));
  byId('diff').hidden = !data.patch;
}
