#include "passes/rewrite/plan/operand_casts.h"

#include "passes/model/literals.h"

namespace mixtune {

OperandCasts::OperandCasts(const Model &model, const Formats &formats)
    : model_(model), formats_(formats), widened_(model.nodes.size()), is_forced_(model.nodes.size()) {
  for (const NodeId n : model.nodes.reversed_ids()) {
    const Node &node = model.nodes[n];
    is_forced_[n] = node.parent != none ? is_forced_[node.parent]
                                        : node.framing == Framing::wide_statement ||
                                              (node.compute != none && formats.units[node.compute] != Format::follow);
    if (node.op == Op::load && node.framing == Framing::converted) widened_[node.parent] = true;
    // An integer takes the format of the other operand, so it cannot widen an operation. A constant may be one too.
    if (node.parent != none && node.op != Op::integer && node.op != Op::constant &&
        formats.nodes[n] == formats.nodes[node.parent])
      widened_[node.parent] = true;
  }
  for (const Site &site : model.sites)
    if (const auto node = id_in<NodeId>(site.subject); is_wide_literal(model, site) &&
                                                       formats.nodes[node] == Format::fp64 &&
                                                       formats.nodes[model.nodes[node].parent] == Format::fp64)
      widened_[model.nodes[node].parent] = true;
}

bool OperandCasts::has_changed(const Subject &subject) const {
  const auto node = id_in<NodeId>(subject);
  return node != none && formats_.nodes[node] != model_.nodes[node].original;
}

bool OperandCasts::take(const Site &site, CastNeed need, Format wanted, Format given) {
  if (need != CastNeed::operand)
    return (need == CastNeed::exact ? wanted != given : wanted < given) &&
           (has_changed(site.subject) || has_changed(site.other));
  // Under a compute format, every wider operand is cast down, and one narrower operand up if none is wide enough.
  const auto operation = id_in<NodeId>(site.subject);
  if (given == wanted || !is_forced_[operation]) return false;
  if (given < wanted && widened_[operation]) return false;
  widened_[operation] = true;
  return true;
}

bool OperandCasts::meets_wide_operand(NodeId constant) const {
  const NodeId parent = model_.nodes[constant].parent;
  const Op op = model_.nodes[parent].op;
  return (op == Op::add || op == Op::multiply || op == Op::divide || op == Op::compare) &&
         formats_.nodes[parent] == Format::fp64 && widened_[parent];
}

} // namespace mixtune
