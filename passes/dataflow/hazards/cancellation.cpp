// A difference keeps its operands' absolute error. Where the input decides how near they are, a test proves little.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

// The size of a difference's operands over its own.
constexpr double notable_loss = 30;
constexpr double large_loss = 1000;
constexpr double total_loss = 1e9; ///< It is round-off already, and no result can rest on it.

constexpr double fewest_samples = 8;

NodeId minuend(const Dataflow &flow, NodeId difference) { return flow.operands(difference).front(); }
NodeId subtrahend(const Dataflow &flow, NodeId difference) { return flow.operands(difference).back(); }

double loss(const Dataflow &flow, NodeId difference) {
  return flow.size(difference) > 0 ? flow.size(minuend(flow, difference)) / flow.size(difference) : 1;
}

/// By unit: the stores that add to it.
using SumStores = std::vector<Dataflow::Nodes>;

SumStores find_sum_stores(const Dataflow &flow) {
  SumStores sums(flow.model.units.size());
  for (const Accumulation &sum : list_accumulations(flow))
    if (sum.in_place && flow.count(sum.store) > 1) sums[flow.node(sum.store).unit].push_back(sum.store);
  return sums;
}

/// The values that lie around a setting, as coordinates do around their origin.
class Offsets {
public:
  Offsets(const Dataflow &flow, const SumStores &sums) : flow_(flow), offset_(flow.model.nodes.size()) {
    for (const NodeId n : flow.executed())
      if (is_origin(n, sums)) offset_[flow.node(n).parent] = true;
    find_kin();
    // The difference of two such values has lost the offset. So each waits until all else is known of its operands.
    Dataflow::Nodes waiting;
    Solver<bool> solver = flow.marker([&](NodeId n) {
      if (is_minuend(n)) waiting.push_back(flow.node(n).parent);
      return keeps_offset(n);
    });
    for (const NodeId n : flow.executed()) solver.add(n, offset_[n]);
    solver.run();
    for (std::size_t w = 0; w < waiting.size(); ++w) { // NOLINT(modernize-loop-convert): `waiting` grows
      const NodeId second = subtrahend(flow, waiting[w]);
      if (flow.is_setting(second) || offset_[second] || solver.at(second)) continue;
      solver.add(waiting[w], !share_a_source(minuend(flow, waiting[w]), second));
      solver.run();
    }
    for (const NodeId n : solver.reached()) offset_[n] = true;
  }

  [[nodiscard]] bool has(NodeId n) const { return offset_[n]; }

  /// What carries the offset to these nodes, from the setting on.
  [[nodiscard]] Part part(const Dataflow::Nodes &nodes) const {
    Dataflow::Nodes slice = flow_.upstream(nodes, [&](NodeId n) { return offset_[n] || flow_.is_setting(n); });
    std::erase_if(slice, [&](NodeId n) {
      const NodeId parent = flow_.node(n).parent;
      const bool is_origin = flow_.is_setting(n) && (parent == none || flow_.node(parent).op != Op::multiply);
      return !offset_[n] && !is_origin;
    });
    return flow_.part_of(slice);
  }

private:
  [[nodiscard]] bool is_origin(NodeId n, const SumStores &sums) const {
    const NodeId parent = flow_.node(n).parent;
    if (parent == none || !flow_.is_setting(n)) return false;
    const Node &use = flow_.node(parent);
    const bool shifts = use.op == Op::add && !flow_.is_steady(parent) &&
                        !(flow_.is_subtraction(parent) && subtrahend(flow_, parent) == n);
    const bool starts = use.op == Op::store && !sums[use.unit].empty();
    const UnitId beside = flow_.node(flow_.sibling(n)).unit;
    const bool steps = beside != none && beside == flow_.node(flow_.root(n)).unit;
    return (shifts && !steps) || starts;
  }

  [[nodiscard]] bool is_minuend(NodeId n) const {
    const NodeId parent = flow_.node(n).parent;
    return parent != none && flow_.is_subtraction(parent) && minuend(flow_, parent) == n;
  }

  /// Whether the node's parent has its offset, and is no difference.
  [[nodiscard]] bool keeps_offset(NodeId n) const {
    const NodeId parent = flow_.node(n).parent;
    const Op op = flow_.node(parent).op;
    const bool scales =
        (op == Op::multiply || op == Op::divide) && !flow_.is_divisor(n) && flow_.is_steady(flow_.sibling(n));
    return !flow_.is_subtraction(parent) && (flow_.is_copy(parent) || op == Op::add || scales);
  }

  [[nodiscard]] std::set<UnitId> copied_units(const Dataflow::Nodes &nodes) const {
    std::set<UnitId> units;
    for (const NodeId n : flow_.upstream(nodes, [&](NodeId each) { return flow_.is_copy(each); }))
      if (flow_.node(n).unit != none) units.insert(flow_.node(n).unit);
    return units;
  }

  void find_kin() {
    std::vector<bool> possible = offset_;
    flow_.propagate(possible, [&](NodeId n) { return is_minuend(n) || keeps_offset(n); });
    Dataflow::Nodes minuends = flow_.model.nodes.ids();
    std::erase_if(minuends, [&](NodeId n) { return !possible[n] || !is_minuend(n); });
    const std::set<UnitId> sources = copied_units(minuends);
    is_kin_ = flow_.any_upstream([&](NodeId n) { return sources.contains(flow_.node(n).unit); },
                                 [&](NodeId n) { return flow_.is_copy(n); });
  }

  [[nodiscard]] bool share_a_source(NodeId first, NodeId second) const {
    if (!is_kin_[second]) return false;
    const std::set<UnitId> sources = copied_units({first});
    return std::ranges::any_of(copied_units({second}), [&](UnitId unit) { return sources.contains(unit); });
  }

  const Dataflow &flow_;
  std::vector<bool> offset_; ///< By node.
  std::vector<bool> is_kin_; ///< By node: whether it shares a source with any minuend that may have an offset.
};

/// A variance or covariance in one pass: a sum of products, less a product of sums.
class Variances {
public:
  Variances(const Dataflow &flow, const SumStores &sums, const Offsets &offsets)
      : flow_(flow), sums_(sums), offsets_(offsets), adds_products_(sums.size()) {
    const auto passes = [&](NodeId n) { return is_before_sums(n); };
    const std::vector<bool> from_square =
        flow.any_upstream([&](NodeId n) { return is_square(n); }, flow.until_buffers());
    std::vector<double> fewest_terms(sums.size(), HUGE_VAL);
    for (const UnitId unit : flow.model.units.ids())
      for (const NodeId store : sums[unit]) {
        if (from_square[store]) adds_products_[unit] = true;
        fewest_terms[unit] = std::min(fewest_terms[unit], flow.count(store));
      }
    const Dataflow::Nodes shortest =
        flow.largest_upstream([&](NodeId n) { return is_sum(n) ? 1 / fewest_terms[flow.node(n).unit] : 0; }, passes);
    for (const NodeId sum : shortest) terms_.push_back(sum == none ? 0 : fewest_terms[flow.node(sum).unit]);
    const auto multiplies_sums = [&](NodeId n) {
      const auto has_sum = [&](NodeId operand) { return shortest[operand] != none; };
      return flow.is_call(n, {"pow"}) ||
             (flow.node(n).op == Op::multiply && std::ranges::all_of(flow.operands(n), has_sum));
    };
    from_product_of_sums_ = flow.any_upstream(multiplies_sums, passes);
    from_sum_of_products_ = flow.any_upstream([&](NodeId n) { return is_sum_of_products(n); }, passes);
    busiest_data_ =
        flow.largest_upstream([&](NodeId n) { return flow.reads_buffer(n) && !is_sum(n) ? flow.count(n) : 0; }, passes);
  }

  [[nodiscard]] std::optional<Hazard> at(NodeId difference) const {
    const NodeId first = minuend(flow_, difference);
    const NodeId second = subtrahend(flow_, difference);
    const double count = flow_.count(difference);
    // Each sum runs over many more terms than there are differences.
    const double terms = std::min(terms_[first], terms_[second]);
    if (!from_sum_of_products_[first] || !from_product_of_sums_[second] || terms == 0 ||
        terms < fewest_samples * count ||
        (busiest_data_[first] != none && flow_.count(busiest_data_[first]) > count / 2))
      return std::nullopt;
    const auto passes = [&](NodeId n) { return is_before_sums(n); };
    Dataflow::Nodes slice = flow_.upstream({second}, passes);
    std::set<UnitId> subtracted;
    for (const NodeId n : slice) subtracted.insert(flow_.node(n).unit);
    const Dataflow::Nodes of_first = flow_.upstream({first}, passes);
    const auto is_new = [&](NodeId n) { return is_sum_of_products(n) && !subtracted.contains(flow_.node(n).unit); };
    if (std::ranges::none_of(of_first, is_new)) return std::nullopt;
    slice.insert(slice.end(), of_first.begin(), of_first.end());
    Part part = flow_.part_of(slice);
    part.merge(summing_part(slice));
    return Hazard{.part = std::move(part),
                  .text = "a product of sums is subtracted from a sum, as in a one-pass variance; in fp32 no digit is "
                          "left once the mean is 3000 times the spread",
                  .remedy = "an input whose values lie far from zero"};
  }

private:
  [[nodiscard]] bool is_sum(NodeId n) const {
    return flow_.node(n).op == Op::load && !sums_[flow_.node(n).unit].empty();
  }
  [[nodiscard]] bool is_sum_of_products(NodeId n) const { return is_sum(n) && adds_products_[flow_.node(n).unit]; }
  [[nodiscard]] bool is_before_sums(NodeId n) const { return !is_sum(n) && !flow_.reads_buffer(n); }

  [[nodiscard]] bool is_square(NodeId n) const {
    return flow_.is_call(n, {"pow"}) ||
           (flow_.node(n).op == Op::multiply &&
            std::ranges::none_of(flow_.operands(n), [&](NodeId operand) { return flow_.is_steady(operand); }));
  }

  /// What adds up the sums in the slice. The samples themselves may be rounded, unless they have an offset, but not
  /// their squares.
  [[nodiscard]] Part summing_part(const Dataflow::Nodes &slice) const {
    std::set<UnitId> sums;
    Dataflow::Nodes stores;
    for (const NodeId n : slice)
      if (const UnitId unit = flow_.node(n).unit; is_sum(n) && sums.insert(unit).second)
        stores.insert(stores.end(), sums_[unit].begin(), sums_[unit].end());
    Dataflow::Nodes kept;
    Dataflow::Nodes shifted;
    std::set<UnitId> terms;
    for (const NodeId n : flow_.upstream(stores, [&](NodeId each) { return flow_.node(each).op != Op::load; })) {
      const Node &node = flow_.node(n);
      if (is_arithmetic(node.op)) kept.push_back(n);
      if (offsets_.has(n)) shifted.push_back(n);
      if (node.op == Op::load && node.unit != flow_.node(flow_.root(n)).unit && !flow_.reads_buffer(n))
        terms.insert(node.unit);
    }
    for (const UnitId term : terms)
      for (const NodeId source : flow_.stores(term))
        if (const NodeId value = flow_.operands(source).front(); is_square(value))
          kept.insert(kept.end(), {source, value});
    Part part = flow_.part_of(kept);
    part.merge(offsets_.part(shifted));
    return part;
  }

  const Dataflow &flow_;
  const SumStores &sums_;
  const Offsets &offsets_;
  std::vector<bool> adds_products_; ///< By unit.
  // By node, of all that it is made from as far back as sums and buffers.
  std::vector<double> terms_; ///< Those of the shortest sum, or zero if there is none.
  std::vector<bool> from_product_of_sums_;
  std::vector<bool> from_sum_of_products_;
  Dataflow::Nodes busiest_data_;
};

/// (f(x + h) - f(x)) / h
class FiniteDifferences {
public:
  explicit FiniteDifferences(const Dataflow &flow)
      : flow_(flow), is_divided_(flow.any_downstream([&](NodeId n) { return divides_by_step(n); },
                                                     [&](NodeId n) { return is_scalar_copy(n); })) {
    Dataflow::Nodes divisors;
    for (const NodeId n : flow.model.nodes.ids())
      if (divides_by_step(n)) divisors.push_back(flow.operands(n).back());
    const std::set<UnitId> steps = units_behind(divisors);
    is_shifted_ = flow.any_upstream([&](NodeId n) { return adds_one_of(steps, n); }, flow.until_buffers());
  }

  [[nodiscard]] std::optional<Hazard> at(NodeId difference) const {
    const double lost = loss(flow_, difference);
    if (!is_divided_[difference] || !is_shifted_[difference] || lost > total_loss) return std::nullopt;
    const Dataflow::Nodes slice = flow_.upstream_scalars({difference});
    for (const NodeId n : flow_.downstream({difference}, [&](NodeId each) { return is_scalar_copy(each); })) {
      if (!divides_by_step(n)) continue;
      const NodeId divisor = flow_.operands(n).back();
      if (!flow_.depends_on_input(divisor) && lost < large_loss) continue;
      const std::set<UnitId> step = units_behind({divisor});
      const auto shifts = [&](NodeId each) { return adds_one_of(step, each) && flow_.node(each).parent != difference; };
      if (std::ranges::none_of(slice, shifts)) continue;
      const double room = fp32_resolution / lost;
      return Hazard{.part = flow_.part_of(slice),
                    .text =
                        fmt::format("a finite difference over a step of {:.1g} cancels {:.0f} of fp32's 7 digits, and "
                                    "all of them with a step {:.2g} times smaller",
                                    flow_.size(divisor), std::log10(std::max(1.0, lost)), room),
                    .remedy = "an input with your smallest step",
                    .room = room};
    }
    return std::nullopt;
  }

private:
  [[nodiscard]] bool divides_by_step(NodeId n) const {
    return flow_.node(n).op == Op::divide && flow_.is_steady(flow_.operands(n).back());
  }

  [[nodiscard]] bool is_scalar_copy(NodeId n) const {
    const UnitId unit = flow_.node(n).unit;
    return flow_.is_copy(n) && (unit == none || !flow_.is_buffer(unit));
  }

  [[nodiscard]] bool adds_one_of(const std::set<UnitId> &units, NodeId n) const {
    const Node &node = flow_.node(n);
    return node.parent != none && flow_.node(node.parent).op == Op::add && units.contains(node.unit);
  }

  [[nodiscard]] std::set<UnitId> units_behind(const Dataflow::Nodes &divisors) const {
    std::set<UnitId> units;
    for (const NodeId n : flow_.upstream_scalars(divisors))
      if (flow_.node(n).unit != none) units.insert(flow_.node(n).unit);
    return units;
  }

  const Dataflow &flow_;
  std::vector<bool> is_divided_; ///< By node.
  std::vector<bool> is_shifted_; ///< By node: whether it is made from a sum with any step in it.
};

/// The differences that are added to a buffer again which they were made from, as a stencil's are. There, their error
/// is no more than the state's own.
std::set<NodeId> find_added_back(const Dataflow &flow, const std::set<NodeId> &differences) {
  if (differences.empty()) return {};
  // The loads of one buffer that are within a factor of two in size count as one state.
  struct State {
    UnitId buffer;
    double size = 0;
    Dataflow::Nodes additions;
  };
  std::vector<State> states;
  std::map<std::pair<UnitId, int>, std::size_t> known;
  const std::vector<int> cycles = flow.find_cycles(flow.until_buffers());
  for (const NodeId n : flow.model.nodes.ids()) {
    const NodeId addition = flow.node(n).parent;
    if (!flow.reads_buffer(n) || addition == none || flow.node(addition).op != Op::add || flow.size(n) == 0) continue;
    // A difference that comes back to itself, as in `x = x - a[i]`, does not make up for itself.
    if (differences.contains(addition) && cycles[addition] == cycles[flow.root(addition)]) continue;
    const auto [entry, is_new] = known.try_emplace({flow.node(n).unit, std::ilogb(flow.size(n))}, states.size());
    State &state = is_new ? states.emplace_back(State{flow.node(n).unit}) : states[entry->second];
    state.size = std::max(state.size, flow.size(n));
    state.additions.push_back(addition);
  }
  const Dataflow::Nodes starts(differences.begin(), differences.end());
  const std::vector<bool> before = flow.as_marks(flow.upstream_scalars(starts));
  const std::vector<bool> after = flow.as_marks(flow.downstream(starts, flow.until_buffers()));
  std::set<NodeId> found;
  for_each_batch(states, [&](std::span<const State> batch) {
    Solver<std::uint64_t> made_from = flow.trace_scalars(Direction::forward, before);
    Solver<std::uint64_t> added_to = flow.trace_scalars(Direction::backward, after);
    for (std::size_t s = 0; s < batch.size(); ++s) {
      made_from.add(batch[s].buffer, bit(s));
      for (const NodeId addition : batch[s].additions)
        for (const NodeId term : flow.operands(addition)) added_to.add(term, after[term] ? bit(s) : 0);
    }
    made_from.run();
    added_to.run();
    for (const NodeId n : added_to.reached())
      for (std::uint64_t both = differences.contains(n) ? made_from.at(n) & added_to.at(n) : 0; both != 0;
           both &= both - 1)
        if (batch[std::countr_zero(both)].size * notable_loss > flow.size(minuend(flow, n))) found.insert(n);
  });
  return found;
}

/// Differences of values that lie around one offset, or that were near each other in the run.
class NearValues {
public:
  NearValues(const Dataflow &flow, const Offsets &offsets, const Dataflow::Nodes &differences)
      : flow_(flow), offsets_(offsets) {
    const auto is_read_in = [&](NodeId n) {
      return flow.reads_buffer(n) && flow.is_read_in(flow.node(n).unit) && is_large(n);
    };
    const std::vector<bool> read_in = flow.any_upstream(is_read_in, [&](NodeId n) { return passes(n); });
    for (const NodeId difference : differences) {
      const double lost = loss(flow, difference);
      const bool is_near =
          flow.depends_on_input(difference) && lost >= (read_in[difference] ? notable_loss : large_loss);
      if (lost <= total_loss && (is_shifted(difference) || is_near)) found_.insert(difference);
    }
    for (const NodeId difference : find_added_back(flow, found_)) found_.erase(difference);
  }

  [[nodiscard]] std::optional<Hazard> at(NodeId difference) const {
    if (!found_.contains(difference)) return std::nullopt;
    const double lost = loss(flow_, difference);
    if (is_shifted(difference)) {
      const NodeId first = minuend(flow_, difference);
      const NodeId second = subtrahend(flow_, difference);
      return Hazard{.part = offsets_.part({first, second}),
                    .text =
                        fmt::format("{} lies around an offset that the input gives, and is subtracted from its like; "
                                    "fp32 resolves 6e-8 of that offset",
                                    flow_.name(offsets_.has(first) ? first : second)),
                    .remedy = "an input with your largest offset",
                    .room = fp32_resolution / std::max(1.0, lost)};
    }
    Dataflow::Nodes slice = flow_.upstream({difference}, [&](NodeId n) { return passes(n); });
    std::erase_if(slice, [&](NodeId n) { return n != difference && !is_large(n); });
    return Hazard{.concern = lost >= large_loss ? Concern::likely : Concern::possible,
                  .part = flow_.part_of(slice),
                  .text =
                      fmt::format("a difference of near values cancels {:.0f} of fp32's 7 digits on this input, and "
                                  "all of them if they are {:.2g} times nearer",
                                  std::log10(lost), fp32_resolution / lost),
                  .remedy = "an input on which they are nearest",
                  .room = fp32_resolution / lost};
  }

private:
  [[nodiscard]] bool is_shifted(NodeId difference) const {
    const NodeId first = minuend(flow_, difference);
    const NodeId second = subtrahend(flow_, difference);
    return (offsets_.has(first) && (offsets_.has(second) || flow_.is_setting(second))) ||
           (offsets_.has(second) && flow_.is_setting(first));
  }

  /// Only what is about as large as the operands has an error that matters.
  [[nodiscard]] bool is_large(NodeId n) const {
    const NodeId parent = flow_.node(n).parent;
    return parent == none || flow_.node(parent).op != Op::add || flow_.size(n) * notable_loss > flow_.size(parent);
  }

  [[nodiscard]] bool passes(NodeId n) const { return !flow_.reads_buffer(n) && is_large(n); }

  const Dataflow &flow_;
  const Offsets &offsets_;
  std::set<NodeId> found_;
};

} // namespace

void find_cancellations(const Dataflow &flow, std::vector<Hazard> &hazards) {
  Dataflow::Nodes differences = flow.executed();
  std::erase_if(differences, [&](NodeId n) { return !flow.is_subtraction(n) || flow.operands(n).size() != 2; });
  const SumStores sums = find_sum_stores(flow);
  const Offsets offsets(flow, sums);
  const Variances variances(flow, sums, offsets);
  const FiniteDifferences finite_differences(flow);
  const NearValues near_values(flow, offsets, differences);
  for (const NodeId difference : differences) {
    std::optional<Hazard> hazard = variances.at(difference);
    if (!hazard) hazard = finite_differences.at(difference);
    if (!hazard) hazard = near_values.at(difference);
    if (!hazard) continue;
    hazard->kind = HazardKind::cancellation;
    hazard->node = difference;
    hazard->part.operations.insert(difference);
    hazards.push_back(std::move(*hazard));
  }
}

} // namespace mixtune
