#include "passes/dataflow/hazards/dataflow.h"

#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unordered_set>

namespace mixtune {
namespace {

ValueRange range_of_constant(double value) {
  const double size = std::abs(value);
  return {
      .samples = 1, .largest = size, .smallest = size, .mean = size, .wholes = size == std::floor(size) ? 1.0 : 0.0};
}

} // namespace

Dataflow::Dataflow(const Model &model, const Weights &weights, std::size_t room_in_parts)
    : model(model), weights(weights), graph_(value_graph(model)), room_in_parts_(room_in_parts),
      loads_(model.units.size()), stores_(model.units.size()), buffers_(model.units.size()) {
  for (const NodeId n : model.nodes.ids()) {
    if (!ran(n)) continue;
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
  for (const UnitId unit : model.units.ids()) {
    ValueRange stored;
    for (const NodeId store : stores(unit)) stored.merge(values_[store]);
    for (const NodeId load : loads(unit))
      if (values_[load].samples == 0) values_[load].merge(stored);
  }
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
  return upstream({n}, [&](NodeId each) { return node(each).op != Op::load; });
}

/// Whether upstream() takes the step from `to` back to `from`.
bool Dataflow::is_upstream(Vertex<UnitId> from, Vertex<UnitId> to, const Test &passes) const {
  return to.is_storage() ? ran(from.node) : passes(to.node);
}

Dataflow::Nodes Dataflow::upstream(const Nodes &starts, const Test &passes) const {
  Solver<bool> solver(graph_, {Direction::backward}, [&](Vertex<UnitId> user, Vertex<UnitId> source, bool /*reached*/) {
    return is_upstream(source, user, passes);
  });
  for (const NodeId start : starts) solver.add(start, true);
  solver.run();
  return solver.reached();
}

Dataflow::Nodes Dataflow::upstream_scalars(const Nodes &starts) const { return upstream(starts, until_buffers()); }

Dataflow::Nodes Dataflow::downstream(const Nodes &starts, const Test &passes) const {
  const std::unordered_set<NodeId> is_start(starts.begin(), starts.end());
  Solver<bool> solver(graph_, {Direction::forward}, [&](Vertex<UnitId> from, Vertex<UnitId> to, bool /*reached*/) {
    return from.is_storage() ? ran(to.node) : is_start.contains(from.node) || passes(from.node);
  });
  for (const NodeId start : starts) solver.add(start, true);
  solver.run();
  return solver.reached();
}

Solver<NodeId> Dataflow::spread_sources(const Test &passes) const {
  return {graph_, {Direction::forward}, [this, &passes](Vertex<UnitId> from, Vertex<UnitId> to, NodeId source) {
            return is_upstream(from, to, passes) ? source : NodeId();
          }};
}

Dataflow::Nodes Dataflow::sources_in(const Solver<NodeId> &solver) const {
  Nodes sources(model.nodes.size());
  for (const NodeId n : solver.reached()) sources[n] = solver.at(n);
  return sources;
}

Dataflow::Nodes Dataflow::nearest_upstream(const Test &wanted, const Test &passes) const {
  Solver<NodeId> solver = spread_sources(passes);
  for (const NodeId n : model.nodes.ids())
    if (wanted(n)) solver.add(n, n);
  solver.run();
  return sources_in(solver);
}

Dataflow::Nodes Dataflow::largest_upstream(const std::function<double(NodeId)> &measure, const Test &passes) const {
  std::multimap<double, NodeId, std::greater<>> ranked;
  for (const NodeId n : model.nodes.ids())
    if (const double size = measure(n); size > 0) ranked.emplace(size, n);
  // Each takes all that it can reach before the next starts, so no state grows twice.
  Solver<NodeId> solver = spread_sources(passes);
  for (const auto &[size, n] : ranked) {
    solver.add(n, n);
    solver.run();
  }
  return sources_in(solver);
}

std::vector<bool> Dataflow::any_upstream(const Test &wanted, const Test &passes) const {
  std::vector<bool> found;
  for (const NodeId nearest : nearest_upstream(wanted, passes)) found.push_back(nearest != none);
  return found;
}

std::vector<bool> Dataflow::any_downstream(const Test &wanted, const Test &passes) const {
  Solver<bool> solver(graph_, {Direction::backward}, [&](Vertex<UnitId> user, Vertex<UnitId> source, bool /*found*/) {
    return user.is_storage() || ((wanted(user.node) || passes(user.node)) && (!source.is_storage() || ran(user.node)));
  });
  for (const NodeId n : model.nodes.ids()) solver.add(n, wanted(n));
  solver.run();
  return as_marks(solver.reached());
}

std::vector<int> Dataflow::find_cycles(const Test &passes) const {
  Edges edges;
  const auto add_edges = [&](Vertex<UnitId> from) {
    graph_.for_each_next(from, Direction::forward, [&](Vertex<UnitId> to) {
      if (is_upstream(from, to, passes)) edges.emplace_back(graph_.number(from), graph_.number(to));
    });
  };
  std::ranges::for_each(model.nodes.ids(), add_edges);
  std::ranges::for_each(model.units.ids(), add_edges);
  return find_components(graph_.size(), edges);
}

std::vector<bool> Dataflow::as_marks(const Nodes &nodes) const {
  std::vector<bool> marks(model.nodes.size());
  for (const NodeId n : nodes) marks[n] = true;
  return marks;
}

Solver<std::uint64_t> Dataflow::trace_scalars(Direction direction, const std::vector<bool> &within) const {
  return {
      graph_, {direction, Order::program}, [this, &within](Vertex<UnitId> from, Vertex<UnitId> to, std::uint64_t bits) {
        const bool enters = to.is_storage() ? ran(from.node) && !is_buffer(to.storage) : within[to.node];
        return enters ? bits : 0;
      }};
}

Solver<bool> Dataflow::marker(Test inherits) const {
  return {graph_,
          {Direction::forward},
          [this, inherits = std::move(inherits)](Vertex<UnitId> from, Vertex<UnitId> to, bool /*marked*/) {
            return from.is_storage() ? ran(to.node) : to.is_storage() || inherits(from.node);
          }};
}

void Dataflow::propagate(std::vector<bool> &marks, const Test &inherits) const {
  Solver<bool> solver = marker(inherits);
  for (const NodeId n : executed_) solver.add(n, marks[n]);
  solver.run();
  for (const NodeId n : solver.reached()) marks[n] = true;
}

Solver<bool> Dataflow::backward_marker() const {
  return {graph_, {Direction::backward}, [this](Vertex<UnitId> user, Vertex<UnitId> source, bool /*marked*/) {
            return !user.is_storage() || ran(source.node);
          }};
}

Part Dataflow::part_of(std::span<const NodeId> nodes) const {
  Part part;
  for (const NodeId n : nodes) {
    if (node(n).unit != none) part.units.insert(node(n).unit);
    if (is_arithmetic(node(n).op)) part.operations.insert(n);
  }
  const std::size_t size = part.units.size() + part.operations.size();
  if (size > room_in_parts_)
    throw Error(Status::usage, "too many hazards each depend on too much of the program for mixtune to list them all",
                describe(model, node(nodes.front()).place),
                "tune a smaller program, such as a driver that builds and runs only the hot part");
  room_in_parts_ -= size;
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

std::set<NodeId> find_feedback(const Dataflow &flow, std::span<const Accumulation> sums) {
  std::set<NodeId> stores;
  const std::vector<int> cycles = flow.find_cycles(flow.until_buffers());
  const Dataflow::Nodes nearest =
      flow.nearest_upstream([&](NodeId n) { return flow.reads_buffer(n); }, flow.until_buffers());
  std::map<UnitId, std::vector<const Accumulation *>> by_buffer;
  Dataflow::Nodes open_terms;
  for (const Accumulation &sum : sums) {
    const UnitId unit = flow.node(sum.store).unit;
    const auto is_fed_back = [&](NodeId term) {
      return cycles[term] == cycles[sum.store] || (nearest[term] != none && flow.node(nearest[term]).unit == unit);
    };
    if (std::ranges::any_of(sum.terms, is_fed_back)) {
      stores.insert(sum.store);
    } else if (flow.is_buffer(unit)) {
      by_buffer[unit].push_back(&sum);
      open_terms.insert(open_terms.end(), sum.terms.begin(), sum.terms.end());
    }
  }

  // A cycle through a buffer may pass through no other buffer, so each that is left has to be followed by itself.
  const std::vector<bool> feeds_terms = flow.as_marks(flow.upstream_scalars(open_terms));
  for_each_batch(
      std::vector<std::pair<UnitId, std::vector<const Accumulation *>>>(by_buffer.begin(), by_buffer.end()),
      [&](const auto batch) {
        Solver<std::uint64_t> made_from = flow.trace_scalars(Direction::forward, feeds_terms);
        for (std::size_t b = 0; b < batch.size(); ++b) made_from.add(batch[b].first, bit(b));
        made_from.run();
        for (std::size_t b = 0; b < batch.size(); ++b)
          for (const Accumulation *sum : batch[b].second)
            if (std::ranges::any_of(sum->terms, [&](NodeId term) { return (made_from.at(term) & bit(b)) != 0; }))
              stores.insert(sum->store);
      });
  return stores;
}

std::string roughly(double number) {
  return fmt::format("{:g}", std::stod(fmt::format("{:.1e}", std::min(number, 1e300))));
}

bool is_random_draw(const Node &node) {
  const auto has = [&](std::string_view word) { return node.name.find(word) != std::string::npos; };
  return node.op == Op::fixed && (has("rand") || has("uniform") || has("canonical") || has("operator()"));
}

} // namespace mixtune
