#include "passes/dataflow/accumulations.h"

namespace mixtune {

std::vector<bool> find_accumulations(const Model &model) {
  std::vector<bool> accumulates(model.nodes.size());
  for (const Node &load : model.nodes) {
    if (load.op != Op::load) continue;
    NodeId above = load.parent;
    while (above != none && model.nodes[above].op == Op::add) above = model.nodes[above].parent;
    if (above == none || above == load.parent) continue;
    const Node &root = model.nodes[above];
    if (root.op == Op::store && root.unit == load.unit && root.variable == load.variable) accumulates[above] = true;
  }
  return accumulates;
}

} // namespace mixtune
