// LAPACK answers a query for the size of a workspace in the first element of that workspace. A float rounds a size over
// 2^24, and the routine then refuses a workspace that is too small by one.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

/// Has the operand of a conversion rounded up whenever `holder` has narrowed.
void enclose_size(Program &program, const Node &conversion, const Enclosable &operand, SlotId holder) {
  program.body.sites.push_back({.range = operand.text,
                                .subject = holder,
                                .instance = program.owner_of_text(operand.text, conversion.instance),
                                .form = site::WorkspaceSize{operand.definitions}});
}

} // namespace

void round_up_sizes(const Facts &facts, Program &program) {
  if (!program.has_role(NumberRole::workspace)) return;
  const ValueFlows flows(facts, program, {TieReason::library_call});
  std::set<SlotId> done;
  for (const RoleFact &workspace : program.body.roles) {
    if (workspace.role != NumberRole::workspace || !done.insert(flows.class_of(workspace.slot)).second) continue;
    std::set<SlotId> holders;
    std::set<NodeId> conversions;
    for (const auto &[load, source] : flows.copies_of(flows.loads_of(flows.class_of(workspace.slot)))) {
      holders.insert(flows.storage(load));
      if (flows.node(flows.root(load)).role == Role::to_integer) conversions.insert(flows.root(load));
    }
    for (const NodeId n : conversions) {
      const Operation &conversion = flows.operation(n);
      const Pin pin{
          fmt::format("it holds the size of a workspace of {}(), which a float may round down", workspace.routine),
          conversion.node.place, PinKind::precaution,
          "convert that size to an integer in a plain function, outside any macro or template"};
      program.pin(conversion.compute, pin);
      for (const SlotId holder : holders)
        if (conversion.operand)
          enclose_size(program, conversion.node, *conversion.operand, holder);
        else
          program.pin(holder, pin);
    }
  }
}

} // namespace mixtune::analyze
