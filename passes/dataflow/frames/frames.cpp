#include "passes/dataflow/frames/frames.h"

#include "passes/dataflow/frames/dimensions.h"
#include "passes/dataflow/frames/references.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace mixtune {
namespace {

constexpr double exponent_round_off = 1e-6;

/// `x += y` keeps an offset and `x *= y` keeps a scale.
bool is_converted(const Statements &statements, NodeId n, const Shift &shift) {
  const Node &node = statements.model.nodes[n];
  if (node.op == Op::load) return !statements.is_updated(n);
  return !node.updates || (shift.exponent != 0 && statements.model.nodes[statements.operands(n)[0]].op == Op::add);
}

class FrameMaker {
public:
  FrameMaker(const Statements &statements, const Shifts &shifts) : statements_(statements), shifts_(shifts) {}

  FramedProgram run() && {
    std::set<NodeId> roots;
    for (const auto &[unit, shift] : shifts_) {
      if (!statements_.can_shift(unit) || (shift.offset != 0 && (shift.exponent != 0 || statements_.is_zeroed(unit))))
        return {.refused = unit};
      roots.insert(statements_.naming(unit).begin(), statements_.naming(unit).end());
      joined_[unit] = unit;
    }
    for (const NodeId root : roots)
      if (!add_as_it_is(root)) add_converted(root);
    refuse_shared_text();
    if (made_.refused != none) return {.refused = made_.refused, .place = made_.place};

    std::map<UnitId, Frame> frames;
    for (const auto &[unit, shift] : shifts_) frames[first_of(unit)].units.emplace(unit, shift);
    for (const auto &[n, each] : shifted_) {
      Frame &frame = frames[first_of(each.unit)];
      frame.nodes.emplace(n, each.shift);
      if (each.converted) frame.conversions.push_back(n);
    }
    for (auto &[unit, frame] : frames) made_.frames.push_back(std::move(frame));
    return std::move(made_);
  }

private:
  struct Shifted {
    UnitId unit; ///< One of its frame.
    Shift shift;
    bool converted = false;
  };

  UnitId first_of(UnitId unit) {
    while (joined_[unit] != unit) unit = joined_[unit] = joined_[joined_[unit]];
    return unit;
  }

  bool add_as_it_is(NodeId root) {
    const Dimensions dimensions = find_dimensions(statements_, root);
    const References references = find_references(statements_, root, shifts_);
    std::map<NodeId, Shift> found;
    for (const auto &[n, offset] : references.of_node) found[n].offset = offset;
    for (const auto &[n, powers] : dimensions.of_node) {
      const double exponent = exponent_of(powers, shifts_);
      // Only a whole power of two is exact.
      if (std::abs(exponent - std::round(exponent)) > exponent_round_off) return false;
      if (std::lround(exponent) != 0) found[n].exponent = static_cast<int>(std::lround(exponent));
    }
    const auto is_broken = [&](const Powers &each) {
      return std::abs(exponent_of(each, shifts_)) > exponent_round_off;
    };
    if (!references.cancel || std::ranges::any_of(dimensions.equations, is_broken)) return false;
    UnitId first;
    for (const NodeId n : statements_.trees().at(root))
      if (const UnitId unit = statements_.unit(n); shifts_.contains(unit)) {
        if (first == none) first = first_of(unit);
        joined_[first_of(unit)] = first;
      }
    for (const auto &[n, shift] : found) shifted_[n] = {first, shift, statements_.model.nodes[n].op == Op::constant};
    return true;
  }

  void refuse(UnitId unit, NodeId at) {
    made_.refused = unit;
    made_.place = statements_.model.nodes[at].place;
  }

  void add_converted(NodeId root) {
    made_.wide_statements.push_back(root);
    for (const NodeId n : statements_.trees().at(root))
      if (const auto shift = shifts_.find(statements_.unit(n)); shift != shifts_.end()) {
        if (!can_convert(statements_, root, shift->first, shift->second)) refuse(shift->first, root);
        shifted_[n] = {shift->first, shift->second, is_converted(statements_, n, shift->second)};
      }
  }

  /// One text may stand in several statements, as in two configurations.
  void refuse_shared_text() {
    const Model &model = statements_.model;
    using Text = std::tuple<Range, Op, InstanceId>;
    const auto text_of = [&](NodeId n) {
      return Text(model.nodes[n].text, model.nodes[n].op,
                  owner_of_text(model, model.nodes[n].text, model.nodes[n].instance));
    };
    std::map<Text, const Shifted *> converted;
    for (const auto &[n, each] : shifted_)
      if (each.converted) converted.emplace(text_of(n), &each);
    for (const NodeId n : model.nodes.ids()) {
      const auto text = model.nodes[n].text.file == none ? converted.end() : converted.find(text_of(n));
      const auto own = shifted_.find(n);
      if (text != converted.end() &&
          (own == shifted_.end() || !own->second.converted || own->second.shift != text->second->shift))
        refuse(text->second->unit, n);
    }
  }

  const Statements &statements_;
  const Shifts &shifts_;
  std::map<UnitId, UnitId> joined_;
  std::map<NodeId, Shifted> shifted_;
  FramedProgram made_;
};

/// The mean stays under a scale, since only its ratios are used.
void shift_values(ValueRange &values, const Shift &shift) {
  values.large_integers = values.wholes = 0;
  if (shift.exponent != 0) {
    values.largest = std::ldexp(values.largest, -shift.exponent);
    values.smallest = std::ldexp(values.smallest, -shift.exponent);
    return;
  }
  const double reference = std::isinf(shift.offset) ? values.mean : std::abs(shift.offset);
  values.largest = std::max(std::abs(values.largest - reference), std::abs(values.smallest - reference));
  values.mean = values.largest / 2;
  values.smallest = 0;
}

} // namespace

bool can_convert(const Statements &statements, NodeId root, UnitId unit, const Shift &shift) {
  const List<Node> &nodes = statements.model.nodes;
  return statements.can_be_wide(root) && std::ranges::none_of(statements.trees().at(root), [&](NodeId n) {
           if (statements.unit(n) != unit) return false;
           const bool multiplies = nodes[n].updates && nodes[statements.operands(n)[0]].op != Op::add;
           return nodes[n].op == Op::library || (multiplies && shift.offset != 0) ||
                  (is_converted(statements, n, shift) && !statements.has_text(n));
         });
}

FramedProgram make_frames(const Statements &statements, const Shifts &shifts) {
  return FrameMaker(statements, shifts).run();
}

void install_frames(Model &model, FramedProgram framed) {
  model.frames = std::move(framed.frames);
  for (const Frame &frame : model.frames) {
    // Scales and references are chosen for fp32.
    for (const auto &[unit, shift] : frame.units) model.units[unit].packable = false;
    for (const NodeId n : frame.conversions) model.nodes[n].framing = Framing::converted;
  }
  for (const NodeId root : framed.wide_statements) model.nodes[root].framing = Framing::wide_statement;
}

void shift_weights(const Model &model, Weights &weights) {
  for (const Frame &frame : model.frames)
    for (const auto &[n, shift] : frame.nodes)
      if (weights.nodes[n].values.largest > 0) shift_values(weights.nodes[n].values, shift);
}

} // namespace mixtune
