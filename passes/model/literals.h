// A literal that a patch leaves alone keeps its operation in fp64, so that no cast has to.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

/// Whether the site is an fp64 constant that does so, in a sum, a product or a quotient outside any loop. In a loop, a
/// cast shows that wide arithmetic is meant.
inline bool is_wide_literal(const Model &model, const Site &site) {
  const auto id = id_in<NodeId>(site.subject);
  if (id == none || !shows_format(site.form) || is_lazy(site.form) || site.alias() != none ||
      site.original != Format::fp64)
    return false;
  const Node &node = model.nodes[id];
  if (node.op != Op::constant || node.spelling != none || node.loop != none || node.parent == none) return false;
  const Op op = model.nodes[node.parent].op;
  return op == Op::add || op == Op::multiply || op == Op::divide;
}

} // namespace mixtune
