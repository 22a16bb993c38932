#include "passes/dataflow/hazards/instruments.h"

#include "passes/dataflow/hazards/dataflow.h"

#include <algorithm>
#include <numeric>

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
    std::set<NodeId> updates;
    for (const Accumulation &sum : sums)
      if (sum.in_place) updates.insert({sum.store, sum.old_value});
    // A buffer that loops only add to, such as a reference to a total or a short list of totals, is no data.
    for (const NodeId n : flow.executed())
      if (const Node &node = flow.node(n);
          node.unit != none && node.memory && flow.is_buffer(node.unit) && is_repeated(n) && !updates.contains(n))
        is_data_[node.unit] = true;
    for (const NodeId n : flow.executed())
      from_data_[n] = (flow.node(n).op == Op::load && is_data_[flow.node(n).unit]) || may_hide_data(n);
    flow.propagate(from_data_, [](NodeId /*operand*/) { return true; });

    for (const Accumulation &sum : sums)
      if (sum.in_place && is_repeated(sum.store) && !is_data_[flow.node(sum.store).unit] && from_data_[sum.store] &&
          !has_feedback(flow, sum)) {
        from_total_[sum.store] = true;
        totals_.insert(sum.store);
      }
    // A total passes through data only outside loops, as through the buffer of a reduction over MPI ranks.
    flow.propagate(from_total_, [&](NodeId operand) {
      const NodeId parent = flow.node(operand).parent;
      return !is_element(operand) &&
             !(flow.node(parent).op == Op::store && is_data_[flow.node(parent).unit] && flow.node(parent).loop != none);
    });
    feeds_state_ = find_feeders(is_data_);
  }

  /// All between the buffers and the sink, and whatever else serves the sink and not the state.
  [[nodiscard]] Part whole_part(NodeId sink) const {
    const auto belongs = [&](NodeId n) { return from_data_[n] ? !is_element(n) : !serves(feeds_state_, n); };
    Dataflow::Nodes slice = flow_.upstream(sink, belongs);
    std::erase_if(slice, std::not_fn(belongs));
    return flow_.part_of(slice);
  }

  /// Three guesses of which buffers are the program's state, each with fewer than the last.
  [[nodiscard]] std::array<std::vector<bool>, 3> guess_states() const {
    std::vector<double> stored(is_data_.size());
    for (const UnitId unit : flow_.model.units.ids())
      if (is_data_[unit] && std::ranges::any_of(flow_.loads(unit), [&](NodeId n) { return feeds_state_.nodes[n]; }))
        stored[unit] = std::accumulate(flow_.stores(unit).begin(), flow_.stores(unit).end(), 1.0,
                                       [&](double most, NodeId n) { return std::max(most, flow_.count(n)); });
    const double most = stored.empty() ? 0 : std::ranges::max(stored);
    std::array states{is_data_, is_data_, is_data_};
    for (std::size_t unit = 0; unit < stored.size(); ++unit) {
      states[1][unit] = stored[unit] > 0;
      states[2][unit] = stored[unit] > most / once_a_step;
    }
    return states;
  }

  /// All that these buffers do not depend on.
  [[nodiscard]] Part all_but(const std::vector<bool> &state) const {
    const Feeders feeders = find_feeders(state);
    Dataflow::Nodes rest = flow_.executed();
    std::erase_if(rest, [&](NodeId n) { return serves(feeders, n); });
    return flow_.part_of(rest);
  }

  /// From the statements that add up the totals to the sink, if two totals meet and something is subtracted.
  [[nodiscard]] Part drift_part(NodeId sink) const {
    // What runs for each element is the computation itself, even if a total has a part in it.
    const auto is_total = [&](NodeId n) {
      const bool seldom = flow_.count(n) <= std::max(once_a_step, flow_.count(sink));
      return from_total_[n] && !is_element(n) && (seldom || totals_.contains(n));
    };
    Dataflow::Nodes slice = flow_.upstream(sink, [&](NodeId n) { return is_total(n) && !totals_.contains(n); });
    std::erase_if(slice, [&](NodeId n) { return !is_total(n); });
    const auto joins_totals = [&](NodeId n) {
      return (flow_.is_subtraction(n) || flow_.node(n).op == Op::divide) &&
             std::ranges::all_of(flow_.operands(n), is_total);
    };
    if (std::ranges::none_of(slice, joins_totals) ||
        std::ranges::none_of(slice, [&](NodeId n) { return flow_.is_subtraction(n); }))
      return {};
    Part part = flow_.part_of(slice);
    for (const NodeId n : slice)
      if (totals_.contains(n))
        for (NodeId addition = flow_.operands(n).front(); flow_.node(addition).op == Op::add;
             addition = flow_.operands(addition).front())
          part.operations.insert(addition);
    return part;
  }

private:
  /// The nodes and units that a program's state is computed from, with that state itself.
  struct Feeders {
    std::vector<bool> nodes;
    std::vector<bool> units;
  };

  /// The state is in these buffers, and in the numbers that loops compute from no buffer.
  [[nodiscard]] Feeders find_feeders(const std::vector<bool> &buffers) const {
    Feeders feeders{std::vector<bool>(flow_.model.nodes.size()), buffers};
    Dataflow::Nodes pending;
    std::ranges::copy_if(flow_.executed(), std::back_inserter(pending), [&](NodeId n) {
      const Node &node = flow_.node(n);
      return node.op == Op::store && (buffers[node.unit] || (is_repeated(n) && !from_data_[n] && !is_data_[node.unit]));
    });
    while (!pending.empty()) {
      const NodeId n = pending.back();
      pending.pop_back();
      if (feeders.nodes[n]) continue;
      feeders.nodes[n] = true;
      pending.insert(pending.end(), flow_.operands(n).begin(), flow_.operands(n).end());
      if (const UnitId unit = flow_.node(n).unit; unit != none && !feeders.units[unit]) {
        feeders.units[unit] = true;
        pending.insert(pending.end(), flow_.stores(unit).begin(), flow_.stores(unit).end());
      }
    }
    return feeders;
  }

  [[nodiscard]] bool serves(const Feeders &feeders, NodeId n) const {
    return feeders.nodes[n] || (flow_.node(n).unit != none && feeders.units[flow_.node(n).unit]);
  }

  /// A value that has come through something without a format to tune, such as a long double or a library's function.
  /// Once for a run, a library's value is a setting.
  [[nodiscard]] bool may_hide_data(NodeId n) const {
    const Node &node = flow_.node(n);
    return node.op == Op::fixed && !node.value && (node.name.empty() || is_repeated(n)) && !is_random_draw(node);
  }

  /// In a loop, or in a function that a loop calls.
  [[nodiscard]] bool is_repeated(NodeId n) const { return flow_.count(n) > 1; }

  [[nodiscard]] bool is_element(NodeId n) const {
    const Node &node = flow_.node(n);
    return node.op == Op::load && is_data_[node.unit] && (node.loop != none || !from_total_[n]);
  }

  const Dataflow &flow_;
  std::vector<bool> is_data_; ///< By unit.
  std::vector<bool> from_data_;
  std::vector<bool> from_total_;
  Feeders feeds_state_;
  std::set<NodeId> totals_; ///< The stores that add up data.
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
                       [&](NodeId n) { return flow.node(n).op == Op::sink && flow.node(n).role != Role::to_integer; });

  // If the source does not show which value a check bounds, any may be the one.
  std::set<NodeId> checked;
  for (const std::string &label : bounded) {
    Dataflow::Nodes labelled = sinks;
    std::erase_if(labelled, [&](NodeId sink) { return !is_labelled(flow.node(sink).place, sources, label); });
    for (const NodeId sink : labelled.empty() ? sinks : labelled) checked.insert(sink);
  }

  std::vector<Hazard> hazards;
  for (const NodeId sink : sinks) {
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

std::array<Part, 3> find_measuring_parts(const Model &model, std::span<const std::string> sources,
                                         std::span<const std::string> bounded) {
  const Weights weights = static_weights(model);
  const Dataflow flow(model, weights);
  const Instruments instruments(flow);
  std::array<Part, 3> parts;
  std::ranges::transform(instruments.guess_states(), parts.begin(),
                         [&](const std::vector<bool> &state) { return instruments.all_but(state); });
  for (const Hazard &hazard : find_instruments(model, sources, bounded))
    for (Part &part : parts)
      if (hazard.concern == Concern::binding) part.merge(hazard.part);
  return parts;
}

} // namespace mixtune
