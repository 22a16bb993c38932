#include "ga/hazards/instruments.h"

#include "ga/hazards/dataflow.h"

#include <algorithm>

namespace mixtune {
namespace {

/// How far above a value its statement's format string may begin.
constexpr int label_lines = 2;

/// The static weight of a statement in one loop.
constexpr double once_a_step = 32;

class Instruments {
public:
  explicit Instruments(const Dataflow &flow)
      : flow_(flow), is_data_(flow.model.units.size()), from_data_(flow.model.nodes.size()),
        from_total_(flow.model.nodes.size()) {
    const std::vector<Accumulation> sums = list_accumulations(flow);
    std::set<int> updates;
    for (const Accumulation &sum : sums)
      if (sum.in_place) updates.insert({sum.store, sum.old_value});
    // A buffer that loops only add to, such as a reference to a total or a short list of totals, is no data.
    for (const int n : flow.executed())
      if (const Node &node = flow.node(n);
          node.unit != none && node.memory && flow.is_buffer(node.unit) && is_repeated(n) && !updates.contains(n))
        is_data_[node.unit] = true;
    for (const int n : flow.executed()) from_data_[n] = flow.node(n).op == Op::load && is_data_[flow.node(n).unit];
    flow.propagate(from_data_, [](int /*operand*/) { return true; });

    for (const Accumulation &sum : sums)
      if (sum.in_place && is_repeated(sum.store) && !is_data_[flow.node(sum.store).unit] && from_data_[sum.store] &&
          !has_feedback(flow, sum)) {
        from_total_[sum.store] = true;
        totals_.insert(sum.store);
      }
    // A total passes through data only outside loops, as through the buffer of a reduction over MPI ranks.
    flow.propagate(from_total_, [&](int operand) {
      const int parent = flow.node(operand).parent;
      return !is_element(operand) &&
             !(flow.node(parent).op == Op::store && is_data_[flow.node(parent).unit] && flow.node(parent).loop != none);
    });
  }

  /// All between the buffers and the sink, if it is more than a copy of an element.
  [[nodiscard]] Part whole_part(int sink) const {
    Dataflow::Nodes slice = flow_.upstream(sink, [&](int n) { return from_data_[n] && !is_element(n); });
    std::erase_if(slice, [&](int n) { return !from_data_[n] || is_element(n); });
    return flow_.part_of(slice);
  }

  /// From the statements that add up the totals to the sink, if two totals are subtracted on the way.
  [[nodiscard]] Part drift_part(int sink) const {
    // What runs for each element is the computation itself, even if a total has a part in it.
    const auto is_total = [&](int n) {
      const bool seldom = flow_.count(n) <= std::max(once_a_step, flow_.count(sink));
      return from_total_[n] && !is_element(n) && (seldom || totals_.contains(n));
    };
    Dataflow::Nodes slice = flow_.upstream(sink, [&](int n) { return is_total(n) && !totals_.contains(n); });
    std::erase_if(slice, [&](int n) { return !is_total(n); });
    const bool drifts = std::ranges::any_of(
        slice, [&](int n) { return flow_.is_subtraction(n) && std::ranges::all_of(flow_.operands(n), is_total); });
    if (!drifts) return {};
    Part part = flow_.part_of(slice);
    for (const int n : slice)
      if (totals_.contains(n))
        for (int addition = flow_.operands(n).front(); flow_.node(addition).op == Op::add;
             addition = flow_.operands(addition).front())
          part.operations.insert(addition);
    return part;
  }

private:
  /// In a loop, or in a function that a loop calls.
  [[nodiscard]] bool is_repeated(int n) const { return flow_.count(n) > 1; }

  [[nodiscard]] bool is_element(int n) const {
    const Node &node = flow_.node(n);
    return node.op == Op::load && is_data_[node.unit] && (node.loop != none || !from_total_[n]);
  }

  const Dataflow &flow_;
  std::vector<bool> is_data_; ///< By unit.
  std::vector<bool> from_data_;
  std::vector<bool> from_total_;
  std::set<int> totals_; ///< The stores that add up data.
};

bool is_labelled(const Place &place, std::span<const std::string> sources, const std::string &label) {
  if (label.empty() || place.file == none) return false;
  const std::string &text = sources[place.file];
  for (std::size_t at = text.find(label); at != std::string::npos; at = text.find(label, at + 1)) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, at), '\n');
    const std::size_t line_start = text.rfind('\n', at) + 1;
    const bool quoted = std::ranges::count(std::string_view(text).substr(line_start, at - line_start), '"') % 2 == 1;
    if (quoted && line <= place.line && place.line <= line + label_lines) return true;
  }
  return false;
}

} // namespace

std::vector<Hazard> find_instruments(const Model &model, std::span<const std::string> sources,
                                     std::span<const std::string> bounded) {
  const Weights weights = static_weights(model);
  const Dataflow flow(model, weights);
  const Instruments instruments(flow);
  Dataflow::Nodes sinks;
  std::ranges::copy_if(flow.executed(), std::back_inserter(sinks),
                       [&](int n) { return flow.node(n).op == Op::sink && flow.node(n).role != Role::to_integer; });

  // If the source does not show which value a check bounds, any may be the one.
  std::set<int> checked;
  for (const std::string &label : bounded) {
    Dataflow::Nodes labelled = sinks;
    std::erase_if(labelled, [&](int sink) { return !is_labelled(flow.node(sink).place, sources, label); });
    for (const int sink : labelled.empty() ? sinks : labelled) checked.insert(sink);
  }

  std::vector<Hazard> hazards;
  for (const int sink : sinks) {
    const bool is_checked = checked.contains(sink);
    Part part = is_checked ? instruments.whole_part(sink) : instruments.drift_part(sink);
    if (part.units.empty() && part.operations.empty()) continue;
    hazards.push_back({.kind = HazardKind::instrument,
                       .concern = is_checked ? Concern::binding : Concern::likely,
                       .node = sink,
                       .part = std::move(part),
                       .text = is_checked
                                   ? "a value that 'at_most' bounds is computed from it, and fp32 could round that to 0"
                                   : "the output has a difference of two totals, which fp32 could round to 0",
                       .remedy = "an input on which the difference is not small"});
  }
  return hazards;
}

} // namespace mixtune
