// The stages of linking, and the whole program's facts that they work on.
#pragma once

#include "passes/analyze/facts.h"

#include <llvm/ADT/IntEqClasses.h>
#include <map>
#include <set>

namespace mixtune::analyze {

/// An instance whose buffers are still slots.
struct InstanceFacts {
  FunctionId function;
  std::vector<SlotId> buffers;
};

/// The facts of every instance in one list. The slots of the facts keep their numbers; copies follow them.
struct Program {
  Body body;
  List<SlotId, SlotId> base;            ///< The slot of the facts that each is, or is a copy of.
  List<InstanceId, SlotId> instance_of; ///< The instance that each is a copy for, or `none`.
  List<FunctionId, BodyId> function_of;
  List<Function> functions;
  List<InstanceFacts, InstanceId> instances;
  List<Call> calls;
  std::map<SlotId, CallId> call_of; ///< By proxy.
  llvm::IntEqClasses classes;

  /// The representative of the slots that are tied to this one.
  [[nodiscard]] SlotId find(SlotId slot) const { return SlotId(classes.findLeader(slot)); }
  void tie(SlotId a, SlotId b) { classes.join(a, b); }
};

/// Gives each function an instance for each set of buffers that it is called with.
Program instantiate(Facts &facts);

/// Ties the slots, and groups the nodes, that share one piece of text.
void tie_shared_text(const Facts &facts, Program &program);

/// Ties each sizeof to the buffers that it measures, and pins what is laid out in a way that cannot follow.
void tie_layouts(const Facts &facts, Program &program);

/// Pins what stores a clock's reading, an extreme constant, or a value that must meet a tight tolerance.
void pin_precautions(const Facts &facts, Program &program);

/// By class of slots.
struct Packing {
  std::set<SlotId> possible;
  std::map<SlotId, Format> stored;
};

Packing find_packing(const Facts &facts, const Program &program);

/// Turns classes of slots into units.
Model make_model(const Facts &facts, Program program);

/// Sorts the variables by place and gives them their ids. `signatures` has one entry for each function.
void name_variables(Model &model, const std::vector<std::string> &signatures);

inline Model link(Facts facts) {
  Program program = instantiate(facts);
  tie_shared_text(facts, program);
  tie_layouts(facts, program);
  pin_precautions(facts, program);
  return make_model(facts, std::move(program));
}

} // namespace mixtune::analyze
