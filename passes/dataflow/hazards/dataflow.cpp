#include "passes/dataflow/hazards/dataflow.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unordered_set>

namespace mixtune {
namespace {

/// Keeps the time of the analysis in proportion to the program's size.
constexpr std::size_t longest_walk = 2000;

ValueRange range_of_constant(double value) {
  const double size = std::abs(value);
  return {
      .samples = 1, .largest = size, .smallest = size, .mean = size, .wholes = size == std::floor(size) ? 1.0 : 0.0};
}

/// Breadth first. `next` lists a node's neighbours.
template <class Next> Dataflow::Nodes walk_from(NodeId start, Next next) {
  Dataflow::Nodes found{start};
  std::unordered_set<NodeId> seen{start};
  for (std::size_t i = 0; i < found.size() && found.size() < longest_walk; ++i)
    for (const NodeId neighbour : next(found[i]))
      if (seen.insert(neighbour).second) found.push_back(neighbour);
  return found;
}

} // namespace

Dataflow::Dataflow(const Model &model, const Weights &weights)
    : model(model), weights(weights), operands_(model.nodes.size()), loads_(model.units.size()),
      stores_(model.units.size()), buffers_(model.units.size()) {
  for (const NodeId root : find_roots(model)) roots_.push_back(root);
  for (const NodeId n : model.nodes.ids()) {
    if (node(n).parent != none) operands_[node(n).parent].push_back(n);
    // The compiler works out the initialiser of a global, so no profile counts it.
    if (count(n) == 0 && node(n).instance != none) continue;
    executed_.push_back(n);
    if (node(n).op == Op::load) loads_[node(n).unit].push_back(n);
    if (node(n).op == Op::store) stores_[node(n).unit].push_back(n);
  }
  // A reference to one number is no buffer, and a field of many objects is one.
  for (const NodeId n : executed_) {
    if (node(n).unit == none || !node(n).memory) continue;
    const bool named_buffer = node(n).variable == none || model.variables[node(n).variable].buffer;
    if (weights.profiled ? weights.nodes[n].footprint > 0 : named_buffer) buffers_[node(n).unit] = true;
  }
  find_values();
  find_input();
}

void Dataflow::find_values() {
  for (const NodeId n : model.nodes.ids()) {
    const std::optional<double> &value = node(n).value;
    ValueRange range = value ? range_of_constant(*value) : weights.nodes[n].values;
    if (range.samples == 0 && (node(n).op == Op::store || node(n).op == Op::cheap))
      for (const NodeId operand : operands(n)) range.merge(values_[operand]);
    values_.push_back(range);
  }
  // The compiler folds the load of a constant variable, and a returned value leaves no load.
  for (const NodeId n : executed_)
    if (node(n).op == Op::load && values_[n].samples == 0)
      for (const NodeId store : stores(node(n).unit)) values_[n].merge(values_[store]);
}

void Dataflow::find_input() {
  read_in_.resize(model.units.size());
  from_input_.resize(model.nodes.size());
  for (const UnitId unit : model.units.ids()) {
    ValueRange stored;
    ValueRange loaded;
    for (const NodeId store : stores(unit)) stored.merge(values(store));
    for (const NodeId load : loads(unit)) loaded.merge(values(load));
    const bool all_known = std::ranges::all_of(stores(unit), [&](NodeId store) { return values(store).samples > 0; });
    const bool never_stored = loaded.largest > 2 * stored.largest ||
                              (!is_buffer(unit) && loaded.smallest > 0 && 2 * loaded.smallest < stored.smallest);
    read_in_[unit] = stores(unit).empty() || (all_known && never_stored);
    for (const NodeId load : loads(unit)) from_input_[load] = read_in_[unit];
  }
  for (const NodeId n : executed_)
    if (node(n).op == Op::fixed && !node(n).value && !is_random_draw(node(n))) from_input_[n] = true;
  propagate(from_input_, [](NodeId /*operand*/) { return true; });
}

bool Dataflow::is_steady(NodeId n) const { return values(n).samples > 0 && values(n).smallest == values(n).largest; }

bool Dataflow::is_whole(NodeId n) const { return values(n).samples > 0 && values(n).wholes == values(n).samples; }

bool Dataflow::is_copy(NodeId n) const {
  return node(n).op == Op::load || node(n).op == Op::store || node(n).op == Op::cheap;
}

bool Dataflow::is_call(NodeId n, std::initializer_list<std::string_view> names) const {
  return is_arithmetic(node(n).op) && std::ranges::find(names, node(n).name) != names.end();
}

bool Dataflow::is_divisor(NodeId n) const {
  const NodeId parent = node(n).parent;
  return parent != none && node(parent).op == Op::divide && operands(parent).back() == n;
}

NodeId Dataflow::sibling(NodeId n) const {
  if (node(n).parent == none) return n;
  const Nodes &both = operands(node(n).parent);
  return both.front() == n ? both.back() : both.front();
}

Dataflow::Nodes Dataflow::tree(NodeId n) const {
  return walk_from(n, [&](NodeId each) { return std::span(operands(each)); });
}

Dataflow::Nodes Dataflow::upstream(NodeId n, const Test &passes) const {
  return walk_from(n, [&](NodeId each) {
    if (!passes(each)) return std::span<const NodeId>();
    return std::span(node(each).op == Op::load ? stores(node(each).unit) : operands(each));
  });
}

Dataflow::Nodes Dataflow::upstream_scalars(NodeId n) const {
  return upstream(n, [&](NodeId each) { return !reads_buffer(each); });
}

Dataflow::Nodes Dataflow::downstream(NodeId n, const Test &passes) const {
  return walk_from(n, [&](NodeId each) {
    if (each != n && !passes(each)) return Nodes();
    if (node(each).op == Op::store) return loads(node(each).unit);
    return node(each).parent == none ? Nodes() : Nodes{node(each).parent};
  });
}

void Dataflow::propagate(std::vector<bool> &marks, const std::function<bool(NodeId)> &inherits) const {
  Nodes pending;
  std::ranges::copy_if(executed_, std::back_inserter(pending), [&](NodeId n) { return marks[n]; });
  const auto mark = [&](NodeId n) {
    if (!marks[n]) pending.push_back(n);
    marks[n] = true;
  };
  std::vector<bool> reached(model.units.size());
  while (!pending.empty()) {
    const NodeId n = pending.back();
    pending.pop_back();
    if (node(n).parent != none && inherits(n)) mark(node(n).parent);
    if (node(n).op != Op::store || reached[node(n).unit]) continue;
    reached[node(n).unit] = true;
    std::ranges::for_each(loads(node(n).unit), mark);
  }
}

Part Dataflow::part_of(std::span<const NodeId> nodes) const {
  Part part;
  for (const NodeId n : nodes) {
    if (node(n).unit != none) part.units.insert(node(n).unit);
    if (is_arithmetic(node(n).op)) part.operations.insert(n);
  }
  return part;
}

std::string Dataflow::name(NodeId n) const {
  if (node(n).variable == none) return "a value";
  const Variable &variable = model.variables[node(n).variable];
  // An accessor stands for what it gives access to.
  if (variable.kind == VariableKind::result && node(n).memory)
    for (const VariableId tied : model.units[leader(model, node(n).unit)].variables)
      if (model.variables[tied].kind == VariableKind::field) return "'" + model.variables[tied].name + "'";
  if (variable.kind == VariableKind::result) return fmt::format("the result of {}()", variable.scope);
  return variable.kind == VariableKind::cast ? "a value" : "'" + variable.name + "'";
}

std::vector<Accumulation> list_accumulations(const Dataflow &flow) {
  std::vector<Accumulation> found;
  std::set<NodeId> stores;
  for (const NodeId load : flow.executed()) {
    const Node &store = flow.node(flow.root(load));
    if (flow.node(load).op != Op::load || store.op != Op::store || store.unit != flow.node(load).unit) continue;
    Accumulation sum{
        .store = flow.root(load), .old_value = load, .in_place = store.variable == flow.node(load).variable};
    NodeId below = load;
    for (NodeId above = flow.node(load).parent; flow.node(above).op == Op::add; above = flow.node(above).parent) {
      if (flow.is_subtraction(above) && flow.operands(above).back() == below) break;
      sum.additions.push_back(above);
      sum.terms.push_back(flow.sibling(below));
      below = above;
    }
    if (below != load && flow.node(below).parent == sum.store && stores.insert(sum.store).second)
      found.push_back(std::move(sum));
  }
  return found;
}

bool has_feedback(const Dataflow &flow, const Accumulation &sum) {
  return std::ranges::any_of(sum.terms, [&](NodeId term) {
    return std::ranges::any_of(flow.upstream_scalars(term),
                               [&](NodeId n) { return flow.node(n).unit == flow.node(sum.store).unit; });
  });
}

std::string roughly(double number) {
  return fmt::format("{:g}", std::stod(fmt::format("{:.1e}", std::min(number, 1e300))));
}

bool is_random_draw(const Node &node) {
  const auto has = [&](std::string_view word) { return node.name.find(word) != std::string::npos; };
  return node.op == Op::fixed && (has("rand") || has("uniform") || has("canonical") || has("operator()"));
}

} // namespace mixtune
