// The hottest groups and the flows between their units, where Graphviz placed them. Its y axis points up.

const numbersIn = text => text.match(/-?[\d.]+(e[-+]?\d+)?/g).map(Number);

function clusterShape(cluster, height) {
  const [left, bottom, right, top] = numbersIn(cluster.bb);
  const group = Number(cluster.name.replace('cluster', ''));
  return svg('g', {class: 'cluster', ...choice(`List the variables of ${cluster.label}`, () => go('vector', groupViews.get(group)))},
    svg('rect', {x: left, y: height - top, width: right - left, height: top - bottom, rx: 6}),
    svg('text', {x: left + 8, y: height - top + 16}, cluster.label));
}

/** A scope gives way before the name does. */
function boxText(name, tied) {
  const end = tied > 0 ? ` +${tied}` : '';
  const excess = name.length + end.length - 19;
  const cut = name.indexOf('::') > excess + 1 ? name.indexOf('::') : name.length;
  return (excess > 0 ? `${name.slice(0, cut - excess - 1)}…${name.slice(cut)}` : name) + end;
}

/** A box stands for one unit, or for all the cooler ones of a group. */
function boxShape(node, height, nameInGraph) {
  const members = variablesOf(data.graph.boxes[node.name]);
  const first = hottest(members);
  const single = data.graph.boxes[node.name].length === 1;
  const text = single ? boxText(nameInGraph(first), members.length - 1) : `${members.length} more`;
  const colour = members.every(variable => colourOf(variable) === colourOf(first)) ? colourOf(first) : 'mixed';
  const formats = [...groupBy(members, variable => variable.format)].map(([format, list]) => `${list.length} in ${format}`);
  const label = `${single ? first.id : `${text} of group ${first.group}`}: ${formats.join(', ')}`;
  const open = () => (single ? go('source', placeOf(first)) : go('vector', justThese(`${text} of group ${first.group}`, members)));
  const [x, y] = numbersIn(node.pos);
  const [width, tall] = [72 * node.width, 72 * node.height];
  return svg('g', {class: `unit ${colour}`, transform: `translate(${x} ${height - y})`, ...choice(label, open)},
    svg('title', {}, label),
    svg('rect', {x: -width / 2, y: -tall / 2, width, height: tall, rx: 4}),
    svg('text', {y: 4, 'text-anchor': 'middle'}, text));
}

/** An edge is "e,", the tip of its arrow, and then the points of a spline. */
function flowShape(edge, height) {
  const [tip, start, ...rest] = edge.pos.split(/\s+/).map(numbersIn).map(([x, y]) => `${x} ${height - y}`);
  return svg('path', {class: 'flow', d: `M${start}C${rest.join(' ')}L${tip}`, 'stroke-width': edge.penwidth ?? 1, 'marker-end': 'url(#arrow)'});
}

function showGraph() {
  const {layout, groups, problem} = data.graph;
  if (!layout) {
    fill('graph-size', problem);
    return;
  }
  const [, , width, height] = numbersIn(layout.bb);
  const clusters = layout.objects.filter(object => object.bb);
  fill('graph-size', `${clusters.length < groups ? `${clusters.length} of ` : ''}${counted(groups, 'group')}. Each has its share of time. `,
    'A box is a variable and those tied to it. Values flow along the arrows; thick ones carry the most. Pick a group to list its variables.');
  const nameInGraph = distinctNames(data.graph.boxes.filter(units => units.length === 1).map(units => hottest(variablesOf(units))));
  fill('graph-legend', colourLegend(variablesOf(data.graph.boxes.flat())), ' ',
    html('span', {class: 'quiet'}, 'A plain box holds several formats, and +2 counts the tied variables.'));
  const arrow = {id: 'arrow', viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse', orient: 'auto'};
  fill('graph', svg('svg', {viewBox: `-2 -2 ${width + 4} ${height + 4}`, role: 'group', style: `--width: ${width}px`},
    svg('marker', arrow, svg('path', {d: 'M0 0L8 4L0 8z'})),
    clusters.map(cluster => clusterShape(cluster, height)),
    (layout.edges ?? []).filter(edge => edge.pos).map(edge => flowShape(edge, height)),
    layout.objects.filter(object => object.pos).map(node => boxShape(node, height, nameInGraph))));
  arrowKeys(byId('graph'));
  stopTabAt(byId('graph'), byId('graph').querySelector('[data-choice]'));
}
