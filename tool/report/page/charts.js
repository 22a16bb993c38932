// The trials: speed against error, and the search over time.

const speedOf = trial => trial.speedup ?? trial.predicted_speedup;
const speedText = trial => times(speedOf(trial)) + (trial.speedup === null ? ' predicted' : '');

/** About five round numbers that span the range. */
function linearTicks(low, high) {
  const rough = (high - low) / 5 || 1;
  const step = [1, 2, 5, 10].map(m => m * 10 ** Math.floor(Math.log10(rough))).find(s => s >= rough);
  const first = Math.floor(low / step);
  return Array.from({length: Math.max(2, Math.ceil(high / step) - first + 1)}, (_, i) => (first + i) * step);
}

/** Axes are {ticks, label, title}. Returns the frame and the two scales. */
function chart(height, across, up) {
  const [width, left, right, top, bottom] = [820, 62, 24, 18, 44];
  const scale = ({ticks}, from, to) => value => from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
  const [x, y] = [scale(across, left, width - right), scale(up, height - bottom, top)];
  const frame = svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': `${up.title} against ${across.title}`},
    up.ticks.map(tick => [
      svg('line', {class: 'grid', x1: left, x2: width - right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 8, y: y(tick) + 4, 'text-anchor': 'end'}, up.label(tick))]),
    across.ticks.map(tick => svg('text', {x: x(tick), y: height - bottom + 18, 'text-anchor': 'middle'}, across.label(tick))),
    svg('text', {x: (left + width) / 2, y: height - 4, 'text-anchor': 'middle'}, across.title),
    svg('text', {transform: `translate(12 ${height / 2}) rotate(-90)`, 'text-anchor': 'middle'}, up.title));
  return {frame, x, y, top, bottom: height - bottom};
}

function speedAxis(trials) {
  const speeds = [1, ...trials.map(speedOf)];
  return {ticks: linearTicks(Math.min(...speeds), Math.max(...speeds) + 0.05), label: tick => `${brief(tick)}×`, title: 'Speedup'};
}

function point(trial, cx, cy) {
  const classes = `point ${trial.passed ? 'passed' : 'failed'} ${trial.speedup === null ? 'predicted' : ''}`;
  return [
    svg('circle', {class: classes, cx, cy, r: 5, click: () => showTrial(trial)},
      svg('title', {}, `Trial ${trial.trial}: ${speedText(trial)}, ${trial.failure ?? 'passed'}`)),
    trial.chosen && svg('circle', {class: 'ring', cx, cy, r: 9}),
    trial.chosen && svg('text', {x: cx - 13, y: cy - 8, 'text-anchor': 'end'}, 'chosen'),
  ];
}

/** The variables whose format in the trial is not the one that the report gives them. */
function differences(trial, format) {
  const letter = {bf16: 'b', fp16: 'h', fp32: 's', fp64: 'd'}[format];
  return variables.filter(variable => data.vectors[trial.trial][variable.unit] === letter && variable.format !== format);
}

function showTrial(trial) {
  for (const row of byId('front').querySelectorAll('tbody tr'))
    row.classList.toggle('selected', Number(row.dataset.trial) === trial.trial);
  const file = `trial-${trial.trial}.toml`;
  fill('trial', html('h3', {}, `Trial ${trial.trial}`), facts([
    ['Result', trial.failure ?? 'passed'],
    ['Speedup', speedText(trial) + (trial.speedup === null ? '' : ' in the search, before any confirmation')],
    ['Also narrows', listNames(differences(trial, 'fp32'))],
    ['Keeps wide', listNames(differences(trial, 'fp64'))],
    ...['fp16', 'bf16'].filter(format => differences(trial, format).length > 0)
      .map(format => [`Has in ${format}`, listNames(differences(trial, format))]),
  ]));
  fill('take', html('p', {class: 'quiet'}, `To apply trial ${trial.trial}:`), html('pre', {},
    `mixtune report --out ${data.folder} --trial ${trial.trial} > ${file}\nmixtune apply --vector ${file} --in-place ${data.project}`));
}

function showFront(front) {
  const rows = front.map(trial => html('tr', {'data-trial': trial.trial, ...activates(() => showTrial(trial))},
    figure(`Trial ${trial.trial}`), figure(tag(trial.passed ? 'passed' : 'failed', brief(trial.error_ratio))), figure(speedText(trial))));
  fill('front', rows.length > 0 ? table(['Front', 'Error ÷ threshold', 'Speedup'], rows) : 'No trial was faster than the original.');
}

function showScatter() {
  const trials = report.trials.filter(trial => trial.error_ratio !== null && speedOf(trial) !== null);
  const logs = trials.filter(trial => trial.error_ratio > 0).map(trial => Math.log10(trial.error_ratio));
  // The first tick stands for no error, since a logarithm has no place for that.
  const low = Math.max(-8, Math.floor(Math.min(-1, ...logs))) - 1;
  const high = Math.min(12, Math.ceil(Math.max(1, ...logs)));
  const ticks = Array.from({length: high - low + 1}, (_, i) => low + i);
  const label = tick => (tick === low ? '0' : brief(10 ** tick));
  const {frame, x, y, top, bottom} = chart(360, {ticks, label, title: 'Error ÷ threshold'}, speedAxis(trials));
  const across = trial => x(Math.min(high, Math.max(low, Math.log10(trial.error_ratio))));

  const front = trials.filter(trial => trial.front).sort((a, b) => a.error_ratio - b.error_ratio);
  const steps = front.filter(trial => trial.speedup !== null).map(trial => `H${across(trial)}V${y(trial.speedup)}`);
  const missing = report.trials.length - trials.length;
  build(frame, {}, [
    svg('line', {class: 'limit', x1: x(0), x2: x(0), y1: top, y2: bottom}),
    svg('text', {x: x(0), y: top - 6, 'text-anchor': 'middle'}, 'threshold'),
    svg('path', {class: 'steps', d: `M${x(low)} ${y(1)}${steps.join('')}H${x(high)}`}),
    trials.map(trial => point(trial, across(trial), y(speedOf(trial)))),
  ]);
  fill('scatter', frame, missing > 0 && html('p', {class: 'quiet'}, `Not shown: ${counted(missing, 'trial')} with no finite error, listed in trials.csv.`));
  showFront(front);
  const first = trials.find(trial => trial.chosen) ?? front[0];
  if (first) showTrial(first);
}

function showProgress() {
  const trials = report.trials.filter(trial => speedOf(trial) !== null);
  const search = report.search;
  const end = Math.max(0.1, ...report.trials.map(trial => trial.seconds));
  const {frame, x, y} = chart(220, {ticks: linearTicks(0, end), label: brief, title: 'Seconds'}, speedAxis(trials));
  let best = 1;
  const steps = trials.filter(trial => trial.passed && trial.speedup !== null).sort((a, b) => a.seconds - b.seconds)
    .map(trial => `H${x(trial.seconds)}V${y((best = Math.max(best, trial.speedup)))}`);
  fill('timeline', build(frame, {}, [
    svg('path', {class: 'steps', d: `M${x(0)} ${y(1)}${steps.join('')}H${x(end)}`}),
    trials.map(trial => point(trial, x(trial.seconds), y(speedOf(trial)))),
  ]));
  fill('effort', facts([
    ['Strategy', `${search.strategy}, seed ${search.seed}`],
    ['Candidates', `${search.proposed} proposed, ${search.filtered} filtered, ${search.executed} run`],
    ['Filter misses', search.audited > 0 && `${search.filter_misses} of ${search.audited} that were run to test it`],
    ['Time', `${brief(search.seconds)} s`],
    ['Ended', search.stopped],
    ['Emulated runs', search.emulated > 0 && `${search.emulated}`],
    ['Hardware', search.hardware],
  ]));
}
