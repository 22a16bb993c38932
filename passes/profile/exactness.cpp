#include "passes/profile/exactness.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <sstream>

namespace mixtune {
namespace {

struct Match {
  std::set<int> counts;
  std::set<int> function_lines;
};

std::map<int, Match> read_matches(const std::string &text) {
  std::map<int, Match> matches;
  std::istringstream lines(text);
  for (int first = 0, count = 0, line = 0; lines >> first >> count >> line;) {
    matches[first].counts.insert(count);
    if (line != 0) matches[first].function_lines.insert(line);
  }
  return matches;
}

/// A patch gives such a constant the value that it has in the other format.
bool is_limit(const Node &node) {
  constexpr std::array limits{DBL_MAX, DBL_MIN, DBL_EPSILON, DBL_TRUE_MIN};
  return node.value && std::ranges::count(limits, std::abs(*node.value)) > 0;
}

} // namespace

Exactness::Exactness(const EmulationPlan &plan, const std::string &matches, const Weights &weights)
    : plan_(plan), model_(plan.model()), ran_(model_.nodes.size()), seen_(ran_.size()), spread_(ran_.size()),
      lazy_(ran_.size()) {
  std::set<InstanceId> running{InstanceId()};
  for (const NodeId n : model_.nodes.ids())
    if (weights.nodes[n].count > 0) running.insert(model_.nodes[n].instance);
  for (const Call &call : model_.calls)
    if (running.contains(call.caller)) running.insert(call.callee);
  for (const NodeId n : model_.nodes.ids())
    ran_[n] = running.contains(model_.nodes[n].instance) && model_.nodes[n].role != Role::copied;
  for (const Site &site : model_.sites)
    if (const auto node = id_in<NodeId>(site.subject); node != none)
      lazy_[node] = is_lazy(site.form) && site.alias() == none;

  std::map<int, Match> found = read_matches(matches);
  const auto is_seen = [&](const Entries &entries) { return found[entries.first].counts == std::set{entries.count}; };
  const auto place_of = [&](InstanceId instance) {
    return model_.functions[model_.instances[instance].function].place;
  };
  // By the place of a function: whether each call of it passes a row.
  std::map<Place, bool> is_told;
  for (const auto &use : plan.calls()) {
    const Call &call = model_.calls[use.index];
    bool &told = is_told.try_emplace(place_of(call.callee), true).first->second;
    told = told && (!running.contains(call.caller) || (is_seen(*use.entries) && use.entries->count == 1));
  }
  for (const auto &use : plan.nodes()) {
    seen_[use.index] = is_seen(*use.entries);
    spread_[use.index] =
        found[use.entries->first].counts.upper_bound(use.entries->count) != found[use.entries->first].counts.end();
    if (!use.entries->has_copies) continue;
    // A lambda in the function is another function to the compiler.
    const Place function = place_of(model_.nodes[use.index].instance);
    const auto is_elsewhere = [&](int line) { return line != function.line; };
    if (!is_told[function] || std::ranges::any_of(found[use.entries->first].function_lines, is_elsewhere))
      rowless_.insert(use.entries);
  }
}

NodeId Exactness::consumer(NodeId node) const {
  do node = model_.nodes[node].parent;
  while (node != none && model_.nodes[node].op == Op::cheap && !seen_[node]);
  return node;
}

bool Exactness::is_exact(NodeId n, const Formats &formats) const {
  const Node &node = model_.nodes[n];
  if (!plan_.is_narrowed(n, formats)) return true;
  if (node.op == Op::library || spread_[n] || is_limit(node)) return false;
  if (seen_[n] || node.op == Op::cheap || node.op == Op::sink) return true;
  if (is_packed(formats.nodes[n])) return node.op == Op::store;
  // Each load of what is stored rounds.
  if (node.op == Op::store) return true;
  if (is_arithmetic(node.op)) return false;
  // A value without an instruction of its own is rounded by the one that uses it.
  const NodeId user = consumer(n);
  return user == none || seen_[user] || (model_.nodes[user].op == Op::store && plan_.is_narrowed(user, formats));
}

void Exactness::add(NodeId node, Part &part) const {
  const Node &each = model_.nodes[node];
  if (each.unit != none)
    part.units.insert(each.unit);
  else if (is_arithmetic(each.op))
    part.operations.insert(node);
  else if (each.parent != none)
    add(each.parent, part);
}

/// The instructions of one place are told apart only by their order, and those of a function's copies by a row.
void Exactness::add_ambiguous_entries(const Formats &formats, Part &part) const {
  const std::vector<unsigned char> roundings = plan_.roundings(formats);
  std::map<std::pair<const Entries *, int>, std::vector<NodeId>> alike;
  for (const auto &use : plan_.nodes())
    if (ran_[use.index] || rowless_.contains(use.entries))
      alike[{use.entries, rowless_.contains(use.entries) ? 0 : use.row}].push_back(use.index);
  for (const auto &[entries, nodes] : alike) {
    const auto differ = [&](NodeId one, NodeId other) { return roundings[one] != roundings[other]; };
    if (std::ranges::adjacent_find(nodes, differ) == nodes.end()) continue;
    for (const NodeId n : nodes) {
      add(n, part);
      if (model_.nodes[n].parent != none && plan_.is_narrowed(model_.nodes[n].parent, formats))
        add(model_.nodes[n].parent, part);
    }
  }
}

Part Exactness::inexact_part(const Formats &formats) const {
  // Arithmetic on constants whose text stays is done in fp64, as in the emulator.
  std::vector<bool> stays(model_.nodes.size(), true);
  Part part;
  for (const NodeId n : model_.nodes.ids()) {
    const Node &node = model_.nodes[n];
    if (!is_arithmetic(node.op)) stays[n] = lazy_[n] || (node.op == Op::constant && node.rigid);
    if (node.parent != none && !stays[n]) stays[node.parent] = false;
    if (!ran_[n]) continue;
    if (!stays[n] && !is_exact(n, formats)) add(n, part);
    // The compiler has folded a constant variable into wide arithmetic.
    if (const NodeId user = consumer(n); node.op == Op::load && !seen_[n] && plan_.is_narrowed(n, formats) &&
                                         user != none && !seen_[user] && is_arithmetic(model_.nodes[user].op))
      add(n, part);
  }
  add_ambiguous_entries(formats, part);
  return part;
}

std::optional<Vector> Exactness::exact_share(Vector vector) const {
  while (true) {
    const Formats formats = resolve(model_, vector);
    const Part part = inexact_part(formats);
    if (part.units.empty() && part.operations.empty()) return vector;
    const Vector before = vector;
    keep_wide(model_, part, vector);
    if (vector != before) continue;
    // An operand's format has a part in the rounding of its operation, too.
    Part operands;
    for (const NodeId n : model_.nodes.ids())
      if (const NodeId parent = model_.nodes[n].parent;
          parent != none && plan_.is_narrowed(n, formats) &&
          (part.operations.contains(parent) || part.units.contains(model_.nodes[parent].unit)))
        add(n, operands);
    keep_wide(model_, operands, vector);
    if (vector == before) return std::nullopt;
  }
}

} // namespace mixtune
