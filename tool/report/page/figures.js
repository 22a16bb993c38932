// Numbers as people read them. In the data, null stands for a number that is not finite.

const times = value => `${value.toFixed(2)}×`;
const percent = share => (share > 0 && share < 0.001 ? '<0.1%' : `${(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function brief(value) {
  if (value === null) return 'infinite';
  if (value === 0 || (value >= 0.01 && value < 1e4)) return String(Number(value.toPrecision(3)));
  return value.toExponential(1).replace('.0e', 'e').replace('e+', 'e');
}

/** An error as a share of its threshold. Rounding never makes a miss look like a pass. */
function shareText(ratio) {
  if (!Number.isFinite(ratio)) return 'infinite';
  if (ratio <= 1) return ratio === 0 ? '0%' : percent(ratio);
  if (ratio < 1.01) return 'just over 100%';
  return `${ratio >= 100 && ratio < 1e6 ? Math.round(ratio).toLocaleString('en') : brief(ratio)} times`;
}

/** The share, with a bar that is full at the threshold. */
function shareBar(ratio, text = shareText(ratio)) {
  const passed = Number.isFinite(ratio) && ratio <= 1;
  return [html('span', {class: `bar ${passed ? 'passed' : 'failed'}`, style: `--share: ${passed ? 100 * ratio : 100}%`}), text];
}
