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
    ran_[n] =
        running.contains(model_.nodes[n].instance) && !model_.nodes[n].unbuilt && model_.nodes[n].role != Role::copied;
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
  if (node.op == Op::library || spread_[n] || is_limit(node) || is_translated(node)) return false;
  if (seen_[n] || node.op == Op::cheap || node.op == Op::sink) return true;
  if (is_packed(formats.nodes[n])) return node.op == Op::store;
  // Each load of what is stored rounds.
  if (node.op == Op::store) return true;
  if (is_arithmetic(node.op) || node.framing == Framing::converted) return false;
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
void Exactness::add_ambiguous_entries(const Formats &formats, std::vector<NodeId> &inexact) const {
  const std::vector<unsigned char> roundings = plan_.roundings(formats);
  std::map<std::pair<const Entries *, int>, std::vector<NodeId>> alike;
  for (const auto &use : plan_.nodes())
    if (ran_[use.index] || rowless_.contains(use.entries))
      alike[{use.entries, rowless_.contains(use.entries) ? 0 : use.row}].push_back(use.index);
  for (const auto &[entries, nodes] : alike) {
    const auto differ = [&](NodeId one, NodeId other) { return roundings[one] != roundings[other]; };
    if (std::ranges::adjacent_find(nodes, differ) != nodes.end())
      inexact.insert(inexact.end(), nodes.begin(), nodes.end());
  }
}

std::vector<NodeId> Exactness::inexact_nodes(const Formats &formats) const {
  // Arithmetic on constants whose text stays is done in fp64, as in the emulator.
  std::vector<bool> stays(model_.nodes.size(), true);
  std::vector<NodeId> inexact;
  for (const NodeId n : model_.nodes.ids()) {
    const Node &node = model_.nodes[n];
    if (!is_arithmetic(node.op)) stays[n] = lazy_[n] || (node.op == Op::constant && node.rigid);
    if (node.parent != none && !stays[n]) stays[node.parent] = false;
    if (!ran_[n]) continue;
    if (!stays[n] && !is_exact(n, formats)) inexact.push_back(n);
    // The compiler has folded a constant variable into wide arithmetic.
    if (const NodeId user = consumer(n); node.op == Op::load && !seen_[n] && plan_.is_narrowed(n, formats) &&
                                         user != none && !seen_[user] && is_arithmetic(model_.nodes[user].op))
      inexact.push_back(n);
  }
  add_ambiguous_entries(formats, inexact);
  return inexact;
}

std::optional<Vector> Exactness::exact_share(Vector vector) const {
  const std::vector<NodeId> roots = find_roots(model_);
  while (true) {
    const std::vector<NodeId> inexact = inexact_nodes(resolve(model_, vector));
    if (inexact.empty()) return vector;
    const Vector before = vector;
    Part part;
    for (const NodeId n : inexact) add(n, part);
    keep_wide(model_, part, vector);
    if (vector != before) continue;
    // The rest of a statement has a part in how each of its nodes is rounded.
    std::set<NodeId> statements;
    for (const NodeId n : inexact) statements.insert(roots[n]);
    for (const NodeId n : model_.nodes.ids())
      if (statements.contains(roots[n])) add(n, part);
    keep_wide(model_, part, vector);
    if (vector == before) return std::nullopt;
  }
}

} // namespace mixtune
