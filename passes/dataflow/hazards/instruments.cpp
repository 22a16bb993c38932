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
    std::vector<Accumulation> sums = list_accumulations(flow);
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

    std::erase_if(sums, [&](const Accumulation &sum) {
      return !sum.in_place || !is_repeated(sum.store) || is_data_[flow.node(sum.store).unit] || !from_data_[sum.store];
    });
    const std::set<NodeId> fed_back = find_feedback(flow, sums);
    for (const Accumulation &sum : sums)
      if (!fed_back.contains(sum.store)) {
        from_total_[sum.store] = true;
        totals_.insert(sum.store);
      }
    // A total passes through data only outside loops, as through the buffer of a reduction over MPI ranks.
    const auto loops_over_data = [&](NodeId n) {
      return flow.node(n).unit != none && is_data_[flow.node(n).unit] && flow.node(n).loop != none;
    };
    flow.propagate(from_total_, [&](NodeId operand) {
      return !loops_over_data(operand) && !loops_over_data(flow.node(operand).parent);
    });
    feeds_state_ = find_feeders(is_data_);
  }

  /// All between the buffers and the sinks, and whatever else serves them and not the state.
  [[nodiscard]] Part whole_part(const Dataflow::Nodes &sinks) const {
    const auto belongs = [&](NodeId n) { return from_data_[n] ? !is_element(n) : !serves(feeds_state_, n); };
    Dataflow::Nodes slice = flow_.upstream(sinks, belongs);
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
  [[nodiscard]] Part drift_part(NodeId sink) {
    // What runs for each element is the computation itself, even if a total has a part in it.
    const double seldom = std::max(once_a_step, flow_.count(sink));
    const auto is_total = [&](NodeId n) {
      return from_total_[n] && !is_element(n) && (flow_.count(n) <= seldom || totals_.contains(n));
    };
    const auto passes = [&](NodeId n) { return is_total(n) && !totals_.contains(n); };
    const auto [drifts, is_new] = drifts_.try_emplace(seldom);
    if (is_new) drifts->second = find_drifts(is_total, passes);
    if (!drifts->second[sink]) return {};
    Dataflow::Nodes slice = flow_.upstream({sink}, passes);
    std::erase_if(slice, std::not_fn(is_total));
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
    Solver<bool> solver = flow_.backward_marker();
    for (const UnitId unit : flow_.model.units.ids()) {
      const auto is_stepped = [&](NodeId store) { return is_repeated(store) && !from_data_[store]; };
      solver.add(unit, buffers[unit] || (!is_data_[unit] && std::ranges::any_of(flow_.stores(unit), is_stepped)));
    }
    solver.run();
    Feeders feeders{.nodes = flow_.as_marks(solver.reached())};
    for (const UnitId unit : flow_.model.units.ids()) feeders.units.push_back(solver.at(unit));
    return feeders;
  }

  [[nodiscard]] std::vector<bool> find_drifts(const Dataflow::Test &is_total, const Dataflow::Test &passes) const {
    const auto subtracts = [&](NodeId n) { return is_total(n) && flow_.is_subtraction(n); };
    const auto joins_totals = [&](NodeId n) {
      return is_total(n) && (flow_.is_subtraction(n) || flow_.node(n).op == Op::divide) &&
             std::ranges::all_of(flow_.operands(n), is_total);
    };
    std::vector<bool> drifts = flow_.any_upstream(joins_totals, passes);
    const std::vector<bool> subtracted = flow_.any_upstream(subtracts, passes);
    for (const NodeId n : flow_.model.nodes.ids()) drifts[n] = drifts[n] && subtracted[n];
    return drifts;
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
  /// By the count of a sink, of which static weights have few, and then by node.
  std::map<double, std::vector<bool>> drifts_;
};

/// The files and lines on which a value with this label may stand.
std::set<std::pair<FileId, int>> labelled_lines(const Model &model, std::span<const std::string> sources,
                                                const std::string &label) {
  std::set<std::pair<FileId, int>> lines;
  if (label.empty()) return lines;
  for (const FileId file : model.files.ids()) {
    const std::string_view text = sources[file];
    int line = 1;
    std::size_t counted = 0;
    for (std::size_t at = text.find(label); at != std::string::npos; at = text.find(label, at + 1)) {
      line += static_cast<int>(std::ranges::count(text.substr(counted, at - counted), '\n'));
      counted = at;
      const std::size_t line_start = text.rfind('\n', at) + 1;
      const bool quoted = std::ranges::count(text.substr(line_start, at - line_start), '"') % 2 == 1;
      for (int below = 0; quoted && below <= label_lines; ++below) lines.emplace(file, line + below);
    }
  }
  return lines;
}

Dataflow::Nodes list_sinks(const Dataflow &flow) {
  Dataflow::Nodes sinks;
  std::ranges::copy_if(flow.executed(), std::back_inserter(sinks),
                       [&](NodeId n) { return flow.node(n).op == Op::sink && flow.node(n).role != Role::to_integer; });
  return sinks;
}

/// If the source does not show which value a check bounds, any may be the one.
std::set<NodeId> find_checked_sinks(const Dataflow &flow, std::span<const std::string> sources,
                                    std::span<const std::string> bounded) {
  const Dataflow::Nodes sinks = list_sinks(flow);
  std::set<NodeId> checked;
  for (const std::string &label : bounded) {
    const auto lines = labelled_lines(flow.model, sources, label);
    Dataflow::Nodes labelled = sinks;
    std::erase_if(labelled, [&](NodeId sink) {
      return !lines.contains({flow.node(sink).place.file, flow.node(sink).place.line});
    });
    for (const NodeId sink : labelled.empty() ? sinks : labelled) checked.insert(sink);
  }
  return checked;
}

} // namespace

std::vector<Hazard> find_instruments(const Model &model, std::span<const std::string> sources,
                                     std::span<const std::string> bounded) {
  const Weights weights = static_weights(model);
  const Dataflow flow(model, weights);
  Instruments instruments(flow);
  const std::set<NodeId> checked = find_checked_sinks(flow, sources, bounded);
  std::vector<Hazard> hazards;
  for (const NodeId sink : list_sinks(flow)) {
    const bool is_checked = checked.contains(sink);
    Part part = is_checked ? instruments.whole_part({sink}) : instruments.drift_part(sink);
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
  const std::set<NodeId> checked = find_checked_sinks(flow, sources, bounded);
  const Part of_checks = instruments.whole_part({checked.begin(), checked.end()});
  for (Part &part : parts) part.merge(of_checks);
  return parts;
}

} // namespace mixtune
