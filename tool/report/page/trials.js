// The list of all trials, and the details of the picked one.

const speedOf = trial => trial.speedup ?? trial.predicted_speedup;
const speedText = trial => (speedOf(trial) === null ? '' : times(speedOf(trial)) + (trial.speedup === null ? ' predicted' : ''));
const resultOf = trial => (trial.passed ? 'passed' : 'failed');
const trialLabel = trial => [`Trial ${trial.trial}`, speedText(trial), trial.failure ?? resultOf(trial)].filter(Boolean).join(', ');

/** Facts on how the trial differs from the patch, or from the original if there is none. */
function differences(trial) {
  const {vector} = data.trials[trial.trial];
  const formatOf = variable => formatInTrial(variable, trial.trial);
  const different = variables.filter(variable => variable.kind !== 'compute' && formatOf(variable) !== variable.format);
  const heading = variable => {
    const format = formatOf(variable);
    if (format === variable.original) return `Keeps as ${format}`;
    return `${FORMATS[format].bits < FORMATS[variable.original].bits ? 'Narrows' : 'Widens'} to ${format}`;
  };
  const statements = [...vector].filter((letter, unit) => data.original[unit] === '-' && letter !== data.chosen[unit]).length;
  return [
    ...[...groupBy(different, heading)].map(([term, list]) => [term,
      nameLinks(`what trial ${trial.trial} ${term.toLowerCase()}`, list, 6, trial.trial)]),
    ['Arithmetic', statements > 0 && `${counted(statements, 'statement')} in another format`],
  ].filter(([, value]) => value);
}

function wayToTake(trial) {
  const commands = snippet(data.trials[trial.trial].commands);
  if (trial.chosen) return quiet(`Trial ${trial.trial} is `, link('patch', {}, 'the patch'), '.');
  if (trial.passed)
    return [quiet(`Trial ${trial.trial} passed in the search, but its speed, its risks and its safety under the sanitizers are not confirmed. `,
      'To check and apply it, run this where you ran mixtune tune:'), commands];
  return [html('p', {}, html('b', {class: 'failed'}, `Trial ${trial.trial} failed, so do not apply it.`),
    ' To read its vector, run this where you ran mixtune tune:'), commands];
}

function drawTrial() {
  const trial = report.trials[view.trial];
  if (!trial) return;
  for (const row of byId('trial-list').querySelectorAll('tbody tr')) row.setAttribute('aria-current', row.sectionRowIndex === trial.trial);
  stopTabAt(byId('trial-list'), byId('trial-list').querySelector('[aria-current=true] [data-choice]'));
  const different = differences(trial);
  fill('trial', html('h3', {}, `Trial ${trial.trial} `, tag(resultOf(trial), resultOf(trial))), facts([
    ['Cause', trial.failure],
    ['Error', trial.error_ratio !== null && `${shareText(trial.error_ratio)} ${trial.error_ratio > 1 ? '' : 'of '}the threshold`],
    ['Speedup', speedText(trial) + (trial.speedup === null ? '' : ' in the search, before any confirmation')],
    ['Memory', trial.memory_ratio !== null && `${percent(trial.memory_ratio)} of the original's`],
  ]), different.length > 0 && [quiet(`Unlike the ${tuned ? 'patch' : 'original'}, it:`), facts(different)]);
  fill('take', wayToTake(trial));
}

function trialRow(trial) {
  const pick = () => change({trial: trial.trial});
  return html('tr', {click: pick},
    html('td', {class: 'figure lead'}, html('span', choice(trialLabel(trial), pick), `Trial ${trial.trial}`), ' ',
      tag(resultOf(trial), resultOf(trial)), ' ', trial.chosen && tag('chosen', 'chosen'), ' ', trial.front && tag('front', 'front')),
    figure(trial.error_ratio !== null && shareBar(trial.error_ratio)), figure(speedText(trial)), figure(trial.changed),
    prose(trial.failure));
}

function showTrials() {
  const headings = ['Trial', 'Of threshold', 'Speedup', 'Changes', 'Why it failed'];
  fill('trial-list', report.trials.length > 0 ? table(headings, report.trials.map(trialRow)) : 'No trial was run.');
  arrowKeys(byId('trial-list'));
  watch(['trial'], drawTrial);
}

const firstTrial = () => (report.trials.find(trial => trial.chosen) ?? report.trials.find(trial => trial.front))?.trial ?? 0;
