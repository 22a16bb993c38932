#include "passes/dataflow/frames/offsets.h"

#include "passes/dataflow/frames/frames.h"
#include "passes/dataflow/frames/references.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <set>

namespace mixtune {
namespace {

/// Roundings pile up, so an offset is worth its lines well before one of them reaches the tolerance.
constexpr double piled_roundings = 30;

/// Converting at each load and store is slower than double, so little of the work may need that.
constexpr double most_converted_share = 0.25;

class OffsetChooser {
public:
  OffsetChooser(const Statements &statements, const Weights &weights, Shifts &shifts)
      : statements_(statements), model_(statements.model), weights_(weights), ranges_(unit_ranges(model_, weights)),
        least_count_(least_hot_count(model_, weights)), shifts_(shifts) {}

  void run(double tolerance) {
    std::set<UnitId> tried;
    for (const UnitId unit : model_.units.ids()) {
      const ValueRange &range = ranges_[unit];
      if (tried.contains(unit) || !is_free(unit) || !statements_.is_buffer(unit) || range.smallest == range.largest ||
          !is_near_reference(range.smallest, range.largest) ||
          !std::ranges::any_of(statements_.naming(unit), [&](NodeId root) { return is_hot(root); }) ||
          piled_roundings * FLT_EPSILON * range.largest < tolerance * (range.largest - range.smallest))
        continue;
      Shifts wanted = shifts_;
      const std::set<NodeId> roots = spread(unit, reference_for(range), wanted);
      for (const auto &[each, shift] : wanted) tried.insert(each);
      if (mostly_cancels(roots, wanted)) shifts_ = std::move(wanted);
    }
  }

private:
  [[nodiscard]] bool is_hot(NodeId root) const { return work_of(root) >= least_count_; }

  [[nodiscard]] double work_of(NodeId root) const {
    double work = 0;
    for (const NodeId n : statements_.trees().at(root)) work += weights_.nodes[n].count;
    return work;
  }

  [[nodiscard]] bool is_free(UnitId unit) const {
    return unit != none && statements_.can_shift(unit) && !statements_.is_zeroed(unit) && !shifts_.contains(unit);
  }

  /// A constant of the program that lies among the values, or else the shortest number there.
  [[nodiscard]] double reference_for(const ValueRange &range) const {
    const double slack = (range.largest - range.smallest) / 4;
    const auto is_among = [&](double value) {
      return value >= range.smallest - slack && value <= range.largest + slack;
    };
    for (const Node &node : model_.nodes)
      if (node.value && is_among(std::abs(*node.value))) return *node.value;
    for (int digits = 0;; ++digits)
      if (const double value = std::stod(fmt::format("{:.{}e}", std::midpoint(range.smallest, range.largest), digits));
          is_among(value))
        return value;
  }

  /// Gives the offset to the unit, to what hot statements add to it or compare with it, and to what they make of it.
  /// Returns the statements that name any of those.
  std::set<NodeId> spread(UnitId seed, double reference, Shifts &wanted) const {
    std::set<NodeId> roots;
    std::set<NodeId> pending;
    const auto give = [&](UnitId unit, double offset) {
      if (!is_free(unit) || !wanted.emplace(unit, Shift{.offset = offset}).second) return;
      pending.insert(statements_.naming(unit).begin(), statements_.naming(unit).end());
    };
    for (give(seed, reference); !pending.empty();) {
      const NodeId root = pending.extract(pending.begin()).value();
      roots.insert(root);
      const auto must_cancel = [&](NodeId n) {
        const auto shift = wanted.find(statements_.unit(n));
        return shift != wanted.end() && !can_convert(statements_, root, shift->first, shift->second);
      };
      const std::vector<NodeId> &tree = statements_.trees().at(root);
      if (!is_hot(root) && std::ranges::none_of(tree, must_cancel)) continue;
      for (const NodeId n : tree)
        if (const UnitId unit = statements_.unit(n);
            unit != none && is_alike(ranges_[unit], reference) && !is_factor(n))
          give(unit, reference);
      const References references = find_references(statements_, root, wanted);
      const UnitId target = statements_.unit(root);
      const bool is_sum = std::ranges::count(tree, target, [&](NodeId n) { return statements_.unit(n); }) > 1;
      if (references.is_linear && references.stored != 0 && std::isfinite(references.stored) && !is_sum)
        give(target, references.stored);
    }
    return roots;
  }

  static bool is_alike(const ValueRange &range, double reference) {
    return is_near_reference(range.smallest, std::abs(reference)) &&
           is_near_reference(range.largest, std::abs(reference));
  }

  /// A single number that multiplies may be near the reference by chance, as a weight is near 1.
  [[nodiscard]] bool is_factor(NodeId n) const {
    const NodeId parent = model_.nodes[n].parent;
    return !model_.nodes[n].memory && parent != none && model_.nodes[parent].op != Op::store &&
           !statements_.matches_operands(parent);
  }

  [[nodiscard]] bool mostly_cancels(const std::set<NodeId> &roots, const Shifts &wanted) const {
    const FramedProgram framed = make_frames(statements_, wanted);
    double all = 0;
    double converted = 0;
    for (const NodeId root : roots) all += work_of(root);
    for (const NodeId root : framed.wide_statements) converted += roots.contains(root) ? work_of(root) : 0;
    return framed.refused == none && converted < most_converted_share * all;
  }

  const Statements &statements_;
  const Model &model_;
  const Weights &weights_;
  std::vector<ValueRange> ranges_;
  double least_count_;
  Shifts &shifts_;
};

} // namespace

void choose_offsets(const Statements &statements, const Weights &weights, double tolerance, Shifts &shifts) {
  OffsetChooser(statements, weights, shifts).run(tolerance);
}

} // namespace mixtune
