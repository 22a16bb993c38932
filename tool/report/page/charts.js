// The trials as charts: speed against error, and the search over time.

/** About five round numbers that span the range. */
function linearTicks(low, high) {
  const rough = (high - low) / 5 || 1;
  const step = [1, 2, 5, 10].map(m => m * 10 ** Math.floor(Math.log10(rough))).find(s => s >= rough);
  const first = Math.floor(low / step);
  return Array.from({length: Math.max(2, Math.ceil(high / step) - first + 1)}, (_, i) => (first + i) * step);
}

/** Axes are {ticks, label, title}. It is drawn as wide as its place, so that its text has one size on every screen. */
function chart(id, height, across, up) {
  const [width, left, right, top, bottom] = [Math.max(280, byId(id).clientWidth), 62, 24, 22, 44];
  const scale = ({ticks}, from, to) => value => from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
  const [x, y] = [scale(across, left, width - right), scale(up, height - bottom, top)];
  const every = Math.ceil((44 * across.ticks.length) / (width - left));
  const frame = svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': `${up.title} against ${across.title}`},
    up.ticks.map(tick => [
      svg('line', {class: 'grid', x1: left, x2: width - right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 8, y: y(tick) + 4, 'text-anchor': 'end'}, up.label(tick))]),
    across.ticks.filter((_, index) => index % every === 0)
      .map(tick => svg('text', {x: x(tick), y: height - bottom + 18, 'text-anchor': 'middle'}, across.label(tick))),
    svg('text', {x: (left + width) / 2, y: height - 4, 'text-anchor': 'middle'}, across.title),
    svg('text', {transform: `translate(12 ${height / 2}) rotate(-90)`, 'text-anchor': 'middle'}, up.title));
  return {frame, x, y, top, bottom: height - bottom};
}

function speedAxis(trials) {
  const speeds = [1, ...trials.map(speedOf)];
  return {ticks: linearTicks(Math.min(...speeds), Math.max(...speeds) + 0.05), label: tick => `${brief(tick)}×`, title: 'Speedup'};
}

const POINT_ROOM = 12;

/** Offsets from a point's true place, nearest first. */
const NUDGES = [[0, 0], ...[1, 2, 3].flatMap(ring => Array.from({length: 6 * ring}, (_, step) =>
  [Math.cos, Math.sin].map(part => Math.round(1.1 * POINT_ROOM * ring * part((Math.PI * step) / (3 * ring))))))];

/** Offsets for the middle of the word "chosen". */
const CAPTION_PLACES = [24, 42, 60].flatMap(far => [[0, far], [0, -far], [-far - 16, 0], [far + 16, 0]]);

/** The trials' points. One that would cover another is moved aside, with a line to its true place. */
function points(trials, placeOfTrial, pick) {
  const taken = [];
  const isFree = (x, y, across, up) => taken.every(each => Math.abs(each.x - x) >= across || Math.abs(each.y - y) >= up);
  const offsets = new Map([...trials].sort((a, b) => b.chosen - a.chosen).map(trial => {
    const [x, y] = placeOfTrial(trial);
    const offset = NUDGES.find(([dx, dy]) => isFree(x + dx, y + dy, POINT_ROOM, POINT_ROOM)) ?? NUDGES[0];
    taken.push({x: x + offset[0], y: y + offset[1]});
    return [trial, offset];
  }));
  return trials.map(trial => {
    const [[x, y], [cx, cy]] = [placeOfTrial(trial), offsets.get(trial)];
    const [dx, dy] = (trial.chosen && CAPTION_PLACES.find(([right, down]) => y + down > 10 && isFree(x + right, y + down, 30, 14))) || CAPTION_PLACES[0];
    const classes = `point ${resultOf(trial)} ${trial.speedup === null ? 'predicted' : ''}`;
    return svg('g', {'data-trial': trial.trial, transform: `translate(${x} ${y})`, ...choice(trialLabel(trial), () => pick({trial: trial.trial}))},
      svg('title', {}, trialLabel(trial)), svg('line', {class: 'leader', x2: cx, y2: cy}),
      svg('circle', {class: 'ring', cx, cy, r: 10}), svg('circle', {class: classes, cx, cy, r: 5}),
      trial.chosen && svg('text', {class: 'caption', x: dx, y: dy + 4, 'text-anchor': 'middle'}, 'chosen'));
  });
}

/** The best speedup so far, over `trials` from left to right: solid for measured ones, and dashed with the predicted ones too. */
function bestLines(trials, across, y, [start, end]) {
  const line = (classes, list) => {
    let best = 1;
    const steps = list.map(trial => `H${across(trial)}V${y((best = Math.max(best, speedOf(trial))))}`);
    return svg('path', {class: classes, d: `M${start} ${y(1)}${steps.join('')}H${end}`});
  };
  const measured = trials.filter(trial => trial.speedup !== null);
  const predicts = measured.length < trials.length;
  return [predicts && line('steps predicted', trials), (measured.length > 0 || !predicts) && line('steps', measured)];
}

function drawScatter() {
  const trials = report.trials.filter(trial => trial.error_ratio !== null && speedOf(trial) !== null)
    .sort((a, b) => a.error_ratio - b.error_ratio);
  const logs = trials.filter(trial => trial.error_ratio > 0).map(trial => Math.log10(trial.error_ratio));
  // The first tick stands for no error, since a logarithm has no place for that.
  const low = Math.max(-8, Math.floor(Math.min(-1, ...logs))) - 1;
  const high = Math.min(12, Math.ceil(Math.max(1, ...logs)));
  const ticks = Array.from({length: high - low + 1}, (_, i) => low + i);
  const label = tick => (tick === low ? '0' : brief(10 ** tick));
  const {frame, x, y, top, bottom} = chart('scatter', 320, {ticks, label, title: 'Error ÷ threshold'}, speedAxis(trials));
  const across = trial => x(Math.min(high, Math.max(low, Math.log10(trial.error_ratio))));
  const missing = report.trials.length - trials.length;
  build(frame, {}, [
    svg('line', {class: 'limit', x1: x(0), x2: x(0), y1: top, y2: bottom}),
    svg('text', {x: x(0), y: top - 8, 'text-anchor': 'middle'}, 'threshold'),
    bestLines(trials.filter(trial => trial.front), across, y, [x(low), x(high)]),
    points(trials, trial => [across(trial), y(speedOf(trial))], change),
  ]);
  fill('scatter', frame, missing > 0 && quiet(`Only in the list: ${counted(missing, 'trial')} with no finite error.`));
}

function drawTimeline() {
  const trials = report.trials.filter(trial => speedOf(trial) !== null).sort((a, b) => a.seconds - b.seconds);
  const end = Math.max(0.1, ...report.trials.map(trial => trial.seconds));
  const {frame, x, y} = chart('timeline', 220, {ticks: linearTicks(0, end), label: brief, title: 'Seconds'}, speedAxis(trials));
  fill('timeline', build(frame, {}, [
    bestLines(trials.filter(trial => trial.passed), trial => x(trial.seconds), y, [x(0), x(end)]),
    points(trials, trial => [x(trial.seconds), y(speedOf(trial))], changes => go('trials', changes)),
  ]));
}

const CHARTS = {scatter: drawScatter, timeline: drawTimeline};

function markPickedPoints() {
  for (const container of Object.keys(CHARTS).map(byId)) {
    for (const node of container.querySelectorAll('[data-trial]')) node.setAttribute('aria-current', Number(node.dataset.trial) === view.trial);
    stopTabAt(container, container.querySelector('[aria-current=true]') ?? container.querySelector('[data-trial]'));
  }
}

function showCharts() {
  let width = null;
  const draw = () => {
    if (width === byId('scatter').clientWidth) return;
    width = byId('scatter').clientWidth;
    for (const each of Object.values(CHARTS)) each();
    markPickedPoints();
  };
  draw();
  addEventListener('resize', draw);
  for (const id of Object.keys(CHARTS)) arrowKeys(byId(id));
  watch(['trial'], markPickedPoints);
}

function showEffort() {
  const search = report.search;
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
