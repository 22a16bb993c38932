// A sum in fp32 rounds each term to a multiple of its own last digit. That error grows with the run, until terms
// vanish altogether.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>

namespace mixtune {
namespace {

/// Fewer are the parts of a formula, and say nothing of the run's length.
constexpr double fewest_terms = 16;

/// A sum of so many probably runs over the problem, and grows with it.
constexpr double many_terms = 100;

// The size of a sum over that of its terms.
constexpr double stepped_ratio = 30; ///< Enough when the input sets the step, since another may set it far smaller.
constexpr double notable_ratio = 1000;
constexpr double dangerous_ratio = 5000;

/// From here on, fp32 has an angle to no better than a thousandth of a radian.
constexpr double large_angle = 1e4;

struct Growth {
  double additions = 0;
  double restarts = 0;
  double elements = 1;

  [[nodiscard]] double terms() const { return additions / std::max(restarts, elements); }
  [[nodiscard]] bool lasts_the_run() const { return restarts <= 3 * elements; }
};

/// What the terms of the sums are made from.
class Terms {
public:
  Terms(const Dataflow &flow, std::span<const Accumulation> sums) : fed_back_(find_feedback(flow, sums)) {
    const auto is_factor = [&](NodeId n) {
      return flow.node(n).op == Op::multiply || flow.node(n).op == Op::divide ||
             (flow.is_copy(n) && !flow.reads_buffer(n));
    };
    stepped_ = flow.any_upstream([&](NodeId n) { return flow.is_setting(n); }, is_factor);
  }

  /// Whether a setting, such as a time step, is a factor of a term.
  [[nodiscard]] bool have_step(const Accumulation &sum) const {
    return std::ranges::any_of(sum.terms, [&](NodeId term) { return stepped_[term]; });
  }

  [[nodiscard]] bool feed_back(const Accumulation &sum) const { return fed_back_.contains(sum.store); }

private:
  std::set<NodeId> fed_back_;
  std::vector<bool> stepped_;
};

std::map<UnitId, Growth> measure_growth(const Dataflow &flow, const std::vector<Accumulation> &sums) {
  std::map<UnitId, Growth> by_unit;
  for (const Accumulation &sum : sums) {
    Growth &growth = by_unit[flow.node(sum.store).unit];
    growth.additions += flow.count(sum.store);
    growth.restarts -= flow.count(sum.store);
    const double elements = 1 + (flow.weights.nodes[sum.store].footprint / sizeof(double));
    growth.elements = std::max(growth.elements, std::min(elements, flow.count(sum.store)));
  }
  for (auto &[unit, growth] : by_unit)
    for (const NodeId store : flow.stores(unit)) growth.restarts += flow.count(store);
  return by_unit;
}

Hazard counter_hazard(const Dataflow &flow, NodeId store) {
  const double largest = flow.values(store).largest;
  const double room = fp32_resolution / largest;
  return {.kind = HazardKind::counter,
          .text = fmt::format("{} counts to {:.3g}, and fp32 is exact up to 16.7 million counts, {} times this run",
                              flow.name(store), largest, roughly(room)),
          .remedy = "your longest run",
          .room = room};
}

/// `total[i] = total[i - 1] + term`, whose length is that of the array.
bool is_prefix_sum(const Dataflow &flow, const Terms &origins, const Accumulation &sum) {
  const double gap = flow.weights.nodes[sum.store].address - flow.weights.nodes[sum.old_value].address;
  return sum.in_place && std::abs(gap) == sizeof(double) && !origins.feed_back(sum);
}

std::optional<Hazard> sum_hazard(const Dataflow &flow, const Terms &origins, const Accumulation &sum,
                                 const Growth &growth) {
  double term = 0;
  for (const NodeId n : sum.terms) term = std::max(term, flow.size(n));
  const bool prefix = is_prefix_sum(flow, origins, sum);
  const double terms = prefix ? growth.elements : growth.terms();
  if (term == 0 || terms < fewest_terms) return std::nullopt;
  const double ratio = std::max(1.0, flow.size(sum.store) / term);
  const bool lasts = prefix || growth.lasts_the_run();
  if (flow.is_whole(sum.store) && (lasts || ratio >= notable_ratio)) return counter_hazard(flow, sum.store);

  const bool stepped = lasts && ratio >= stepped_ratio && origins.have_step(sum);
  // A smaller step only matters to a sum that does not start from nothing.
  const bool absorbs = stepped && ratio > terms;
  const bool total = prefix || (lasts && !flow.is_buffer(flow.node(sum.store).unit));
  // It grows evenly from nothing for the whole run, so a longer one takes it further.
  const bool rises = lasts && terms >= many_terms && ratio >= terms / 4 && ratio <= 2 * terms;
  // A clock whose last step is cut to fit, as in dt = end - t, feeds back too.
  const bool feedback = !(rises && total) && origins.feed_back(sum);
  const bool likely = (absorbs || total || rises || ratio >= dangerous_ratio) && !feedback;
  const bool piles_up = terms >= many_terms && ratio >= terms / 4 && !feedback;
  if (!likely && !stepped && !piles_up && ratio < notable_ratio) return std::nullopt;
  const double room = fp32_resolution / ratio;
  return Hazard{
      .kind = HazardKind::sum,
      .concern = likely ? Concern::likely : Concern::possible,
      .text = fmt::format(
          "{} adds up {} terms of about {:.1g} of its size; fp32 {}", flow.name(sum.store), roughly(terms), 1 / ratio,
          room <= 1 ? "drops them" : "rounds each, and drops any that is " + roughly(room) + " times smaller"),
      .remedy = stepped ? "your longest run with your smallest step" : "your longest run or largest problem",
      .room = room};
}

/// A count is only exact if its copies are. All stores to one unit have the same.
Part whole_copies(const Dataflow &flow, NodeId store) {
  Dataflow::Nodes copies = flow.downstream({store}, [&](NodeId n) { return flow.is_copy(n); });
  std::erase_if(copies, [&](NodeId n) { return flow.node(n).op != Op::store || !flow.is_whole(n); });
  return flow.part_of(copies);
}

/// The sine of a growing angle has the angle's absolute error.
void add_phases(const Dataflow &flow, const std::set<UnitId> &clocks, std::vector<Hazard> &hazards) {
  const auto is_clock = [&](NodeId n) { return clocks.contains(flow.node(n).unit); };
  const auto passes = [&](NodeId n) { return !flow.reads_buffer(n) && flow.node(n).op != Op::math && !is_clock(n); };
  const std::vector<bool> from_clock = flow.any_upstream(is_clock, passes);
  for (const NodeId call : flow.executed()) {
    if (!flow.is_call(call, {"sin", "cos", "tan", "fmod", "remainder"})) continue;
    const NodeId angle = flow.operands(call).front();
    const bool timed = from_clock[angle];
    const double largest = flow.values(angle).largest;
    if (flow.is_steady(angle) || (!timed && largest < large_angle)) continue;
    Dataflow::Nodes slice = flow.upstream({angle}, passes);
    slice.push_back(call);
    hazards.push_back(
        {.kind = HazardKind::phase,
         .concern = timed ? Concern::likely : Concern::possible,
         .node = call,
         .part = flow.part_of(slice),
         .text = fmt::format("the argument of {}() grows to {:.3g}, where fp32 is off by {:.1g}, and that "
                             "error grows with it",
                             flow.node(call).name, largest, largest / fp32_resolution),
         .remedy = "your longest run"});
  }
}

} // namespace

void find_growing_sums(const Dataflow &flow, std::vector<Hazard> &hazards) {
  std::vector<Accumulation> sums = list_accumulations(flow);
  const Terms origins(flow, sums);
  std::erase_if(sums, [&](const Accumulation &sum) { return !sum.in_place && !origins.have_step(sum); });
  const std::map<UnitId, Growth> growths = measure_growth(flow, sums);
  std::set<UnitId> clocks;
  std::map<UnitId, Part> copies;
  for (const Accumulation &sum : sums) {
    const UnitId unit = flow.node(sum.store).unit;
    std::optional<Hazard> hazard = sum_hazard(flow, origins, sum, growths.at(unit));
    if (!hazard) continue;
    hazard->node = sum.store;
    hazard->part = flow.part_of(sum.additions);
    hazard->part.units.insert(unit);
    const NodeId term = sum.terms.front();
    const bool plain_step = flow.is_steady(term) || (flow.node(term).op == Op::load && !flow.reads_buffer(term));
    if (!flow.is_buffer(unit) && plain_step && growths.at(unit).lasts_the_run()) clocks.insert(unit);
    if (hazard->kind == HazardKind::counter) {
      if (!copies.contains(unit)) copies.emplace(unit, whole_copies(flow, sum.store));
      hazard->part.merge(copies.at(unit));
    }
    hazards.push_back(std::move(*hazard));
  }
  add_phases(flow, clocks, hazards);
}

} // namespace mixtune
