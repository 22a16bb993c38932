// A difference keeps its operands' absolute error. Where the input decides how near they are, a test proves little.
#include "passes/dataflow/hazards/families.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

// The size of a difference's operands over its own.
constexpr double notable_loss = 30;
constexpr double large_loss = 1000;
constexpr double total_loss = 1e9; ///< It is round-off already, and no result can rest on it.

constexpr double fewest_samples = 8;

class Cancellations {
public:
  explicit Cancellations(const Dataflow &flow) : flow_(flow), sums_(flow.model.units.size()) {
    for (const Accumulation &sum : list_accumulations(flow))
      if (sum.in_place && flow.count(sum.store) > 1) sums_[flow.node(sum.store).unit].push_back(sum.store);
    find_offsets();
  }

  [[nodiscard]] std::optional<Hazard> at(NodeId difference) const {
    std::optional<Hazard> hazard = of_totals(difference);
    if (!hazard) hazard = of_nearby_arguments(difference);
    if (!hazard && !is_added_back(difference)) hazard = of_near_values(difference);
    if (!hazard) return hazard;
    hazard->kind = HazardKind::cancellation;
    hazard->node = difference;
    hazard->part.operations.insert(difference);
    return hazard;
  }

private:
  [[nodiscard]] NodeId left(NodeId difference) const { return flow_.operands(difference).front(); }
  [[nodiscard]] NodeId right(NodeId difference) const { return flow_.operands(difference).back(); }

  [[nodiscard]] double loss(NodeId difference) const {
    return flow_.size(difference) > 0 ? flow_.size(left(difference)) / flow_.size(difference) : 1;
  }

  [[nodiscard]] bool is_sum(NodeId n) const {
    return flow_.node(n).op == Op::load && !sums_[flow_.node(n).unit].empty();
  }

  /// Marks the values that lie around a setting, as coordinates do around their origin.
  void find_offsets() {
    offset_.resize(flow_.model.nodes.size());
    for (const NodeId n : flow_.executed()) {
      const NodeId parent = flow_.node(n).parent;
      if (parent == none || !flow_.is_setting(n)) continue;
      const Node &use = flow_.node(parent);
      const bool shifts =
          use.op == Op::add && !flow_.is_steady(parent) && !(flow_.is_subtraction(parent) && right(parent) == n);
      const bool starts = use.op == Op::store && !sums_[use.unit].empty();
      const bool steps = flow_.node(flow_.sibling(n)).unit != none &&
                         flow_.node(flow_.sibling(n)).unit == flow_.node(flow_.root(n)).unit;
      if ((shifts && !steps) || starts) offset_[parent] = true;
    }
    flow_.propagate(offset_, [&](NodeId n) {
      const NodeId parent = flow_.node(n).parent;
      const Op op = flow_.node(parent).op;
      // The difference of two such values has lost the offset.
      if (flow_.is_subtraction(parent)) return left(parent) == n && !is_alike(n, right(parent));
      const bool scales =
          (op == Op::multiply || op == Op::divide) && !flow_.is_divisor(n) && flow_.is_steady(flow_.sibling(n));
      return flow_.is_copy(parent) || op == Op::add || scales;
    });
  }

  /// Whether the second may lie around the same setting as the first.
  [[nodiscard]] bool is_alike(NodeId first, NodeId second) const {
    if (flow_.is_setting(second) || offset_[second]) return true;
    const Dataflow::Nodes sources = flow_.upstream(first, [&](NodeId n) { return flow_.is_copy(n); });
    return std::ranges::any_of(flow_.upstream(second, [&](NodeId n) { return flow_.is_copy(n); }), [&](NodeId n) {
      return flow_.node(n).unit != none &&
             std::ranges::any_of(sources, [&](NodeId source) { return flow_.node(source).unit == flow_.node(n).unit; });
    });
  }

  /// What carries the offset to this node, from the setting on.
  [[nodiscard]] Part offset_part(NodeId n) const {
    Dataflow::Nodes slice = flow_.upstream(n, [&](NodeId each) { return offset_[each] || flow_.is_setting(each); });
    std::erase_if(slice, [&](NodeId each) {
      const NodeId parent = flow_.node(each).parent;
      const bool is_origin = flow_.is_setting(each) && (parent == none || flow_.node(parent).op != Op::multiply);
      return !offset_[each] && !is_origin;
    });
    return flow_.part_of(slice);
  }

  /// A stencil's differences are added to the state again, where their error is no more than the state's own.
  [[nodiscard]] bool is_added_back(NodeId difference) const {
    const Dataflow::Nodes sources = flow_.upstream_scalars(difference);
    const auto ends = [&](NodeId n) { return flow_.node(n).op == Op::store && flow_.is_buffer(flow_.node(n).unit); };
    const double state = flow_.size(left(difference));
    const auto restores = [&](NodeId n) {
      return flow_.node(n).op == Op::add && std::ranges::any_of(flow_.operands(n), [&](NodeId operand) {
               return flow_.reads_buffer(operand) && flow_.size(operand) * notable_loss > state &&
                      std::ranges::any_of(
                          sources, [&](NodeId source) { return flow_.node(source).unit == flow_.node(operand).unit; });
             });
    };
    const Dataflow::Nodes reached = flow_.downstream(difference, [&](NodeId n) { return !ends(n) && !restores(n); });
    return std::ranges::any_of(reached.begin() + 1, reached.end(), restores);
  }

  /// The sums that the value is made from, with the operations on the way.
  [[nodiscard]] Dataflow::Nodes back_to_sums(NodeId n) const {
    return flow_.upstream(n, [&](NodeId each) { return !is_sum(each) && !flow_.reads_buffer(each); });
  }

  [[nodiscard]] bool is_square(NodeId n) const {
    const Dataflow::Nodes &operands = flow_.operands(n);
    return flow_.is_call(n, {"pow"}) ||
           (flow_.node(n).op == Op::multiply &&
            std::ranges::none_of(operands, [&](NodeId operand) { return flow_.is_steady(operand); }));
  }

  [[nodiscard]] bool adds_products(NodeId store) const {
    return std::ranges::any_of(flow_.upstream_scalars(store), [&](NodeId n) { return is_square(n); });
  }

  /// A variance or covariance in one pass: a sum of products, less a product of sums.
  [[nodiscard]] std::optional<Hazard> of_totals(NodeId difference) const {
    const auto sum_test = [&](NodeId n) { return is_sum(n); };
    const Dataflow::Nodes minuend = back_to_sums(left(difference));
    const Dataflow::Nodes subtrahend = back_to_sums(right(difference));
    const auto is_data = [&](NodeId n) {
      return flow_.reads_buffer(n) && !is_sum(n) && flow_.count(n) > flow_.count(difference) / 2;
    };
    if (std::ranges::none_of(minuend, sum_test) || std::ranges::count_if(subtrahend, sum_test) == 0 ||
        std::ranges::any_of(minuend, is_data))
      return std::nullopt;
    const bool multiplies_sums = std::ranges::any_of(subtrahend, [&](NodeId n) {
      const Dataflow::Nodes &operands = flow_.operands(n);
      return flow_.is_call(n, {"pow"}) ||
             (flow_.node(n).op == Op::multiply && std::ranges::all_of(operands, [&](NodeId operand) {
                return std::ranges::any_of(back_to_sums(operand), sum_test);
              }));
    });
    const auto is_new_sum_of_products = [&](NodeId n) {
      const auto same_unit = [&](NodeId other) { return flow_.node(other).unit == flow_.node(n).unit; };
      return is_sum(n) && std::ranges::none_of(subtrahend, same_unit) &&
             std::ranges::any_of(sums_[flow_.node(n).unit], [&](NodeId store) { return adds_products(store); });
    };
    if (!multiplies_sums || std::ranges::none_of(minuend, is_new_sum_of_products)) return std::nullopt;

    Part part;
    for (const Dataflow::Nodes *side : {&minuend, &subtrahend}) {
      part.merge(flow_.part_of(*side));
      for (const NodeId sum : *side)
        for (const NodeId store : is_sum(sum) ? sums_[flow_.node(sum).unit] : Dataflow::Nodes()) {
          // Each sum runs over many more terms than there are differences.
          if (flow_.count(store) < fewest_samples * flow_.count(difference)) return std::nullopt;
          part.merge(summing_part(store));
        }
    }
    return Hazard{.part = std::move(part),
                  .text = "a product of sums is subtracted from a sum, as in a one-pass variance; in fp32 no digit is "
                          "left once the mean is 3000 times the spread",
                  .remedy = "an input whose values lie far from zero"};
  }

  /// The samples themselves may be rounded, unless they have an offset, but not their squares.
  [[nodiscard]] Part summing_part(NodeId store) const {
    Part part;
    const UnitId unit = flow_.node(store).unit;
    for (const NodeId n : flow_.tree(store)) {
      if (is_arithmetic(flow_.node(n).op)) part.operations.insert(n);
      if (offset_[n]) part.merge(offset_part(n));
      const bool is_term = flow_.node(n).op == Op::load && flow_.node(n).unit != unit && !flow_.reads_buffer(n);
      for (const NodeId source : is_term ? flow_.stores(flow_.node(n).unit) : Dataflow::Nodes())
        if (const NodeId value = flow_.operands(source).front(); is_square(value))
          part.merge(flow_.part_of(std::array{source, value}));
    }
    return part;
  }

  /// (f(x + h) - f(x)) / h
  [[nodiscard]] std::optional<Hazard> of_nearby_arguments(NodeId difference) const {
    const auto is_scalar_copy = [&](NodeId n) { return flow_.is_copy(n) && !flow_.reads_buffer(n); };
    for (const NodeId n : flow_.downstream(difference, [&](NodeId each) {
           return is_scalar_copy(each) && !flow_.is_buffer(std::max(UnitId(0), flow_.node(each).unit));
         })) {
      if (flow_.node(n).op != Op::divide || !flow_.is_steady(flow_.operands(n).back())) continue;
      const NodeId divisor = flow_.operands(n).back();
      if (!flow_.depends_on_input(divisor) && loss(difference) < large_loss) continue;
      const Part step = flow_.part_of(flow_.upstream_scalars(divisor));
      const Dataflow::Nodes slice = flow_.upstream_scalars(difference);
      const bool shifted = std::ranges::any_of(slice, [&](NodeId each) {
        const NodeId parent = flow_.node(each).parent;
        return step.units.contains(flow_.node(each).unit) && parent != none && parent != difference &&
               flow_.node(parent).op == Op::add;
      });
      if (!shifted || loss(difference) > total_loss) continue;
      const double room = fp32_resolution / loss(difference);
      return Hazard{.part = flow_.part_of(slice),
                    .text =
                        fmt::format("a finite difference over a step of {:.1g} cancels {:.0f} of fp32's 7 digits, and "
                                    "all of them with a step {:.2g} times smaller",
                                    flow_.size(divisor), std::log10(std::max(1.0, loss(difference))), room),
                    .remedy = "an input with your smallest step",
                    .room = room};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Hazard> of_near_values(NodeId difference) const {
    const NodeId first = left(difference);
    const NodeId second = right(difference);
    const double lost = loss(difference);
    if (lost > total_loss) return std::nullopt;
    const bool shifted = (offset_[first] && (offset_[second] || flow_.is_setting(second))) ||
                         (offset_[second] && flow_.is_setting(first));
    if (shifted) {
      Part part = offset_part(first);
      part.merge(offset_part(second));
      return Hazard{.part = std::move(part),
                    .text =
                        fmt::format("{} lies around an offset that the input gives, and is subtracted from its like; "
                                    "fp32 resolves 6e-8 of that offset",
                                    flow_.name(offset_[first] ? first : second)),
                    .remedy = "an input with your largest offset",
                    .room = fp32_resolution / std::max(1.0, lost)};
    }
    if (!flow_.depends_on_input(difference) || lost < notable_loss) return std::nullopt;
    // Only what is about as large as the operands has an error that matters.
    const auto is_large = [&](NodeId n) {
      const NodeId parent = flow_.node(n).parent;
      return parent == none || flow_.node(parent).op != Op::add || flow_.size(n) * notable_loss > flow_.size(parent);
    };
    Dataflow::Nodes slice = flow_.upstream(difference, [&](NodeId n) { return !flow_.reads_buffer(n) && is_large(n); });
    std::erase_if(slice, [&](NodeId n) { return n != difference && !is_large(n); });
    const bool read_in = std::ranges::any_of(
        slice, [&](NodeId n) { return flow_.reads_buffer(n) && flow_.is_read_in(flow_.node(n).unit); });
    if (lost < large_loss && !read_in) return std::nullopt;
    return Hazard{.concern = lost >= large_loss ? Concern::likely : Concern::possible,
                  .part = flow_.part_of(slice),
                  .text =
                      fmt::format("a difference of near values cancels {:.0f} of fp32's 7 digits on this input, and "
                                  "all of them if they are {:.2g} times nearer",
                                  std::log10(lost), fp32_resolution / lost),
                  .remedy = "an input on which they are nearest",
                  .room = fp32_resolution / lost};
  }

  const Dataflow &flow_;
  std::vector<Dataflow::Nodes> sums_; ///< By unit: the stores that add to it.
  std::vector<bool> offset_;          ///< By node.
};

} // namespace

void find_cancellations(const Dataflow &flow, std::vector<Hazard> &hazards) {
  const Cancellations cancellations(flow);
  for (const NodeId n : flow.executed())
    if (flow.is_subtraction(n) && flow.operands(n).size() == 2)
      if (std::optional<Hazard> hazard = cancellations.at(n)) hazards.push_back(std::move(*hazard));
}

} // namespace mixtune
