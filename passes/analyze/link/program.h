// The whole program's facts, which the stages of linking work on.
#pragma once

#include "passes/analyze/facts.h"

#include <algorithm>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>
#include <map>
#include <set>

namespace mixtune::analyze {

/// An instance whose buffers are still slots.
struct InstanceFacts {
  FunctionId function;
  std::vector<SlotId> buffers;
};

/// A function with working copies, whose buffers are still slots.
struct WorkerFacts {
  CopyOffer offer;                       ///< With the slots of the entry's instance.
  std::vector<SlotId> copied_parameters; ///< The worker's own.
};

/// The facts of every instance in one list. The slots of the facts keep their numbers; copies follow them.
struct Program {
  Body body;
  List<SlotId, SlotId> base;            ///< The slot of the facts that each is, or is a copy of.
  List<InstanceId, SlotId> instance_of; ///< The instance that each is a copy for, or `none`.
  List<FunctionId, BodyId> function_of;
  List<Function> functions;
  List<InstanceFacts, InstanceId> instances;
  std::vector<WorkerFacts> workers;
  List<Call> calls;
  std::vector<SlotId> call_computes; ///< By call.
  std::map<SlotId, CallId> call_of;  ///< By proxy.
  std::set<CallId> unbuilt_calls;    ///< They tie and are renamed like any other, but the model leaves them out.
  std::map<RecordId, SlotId> tails;  ///< The numbers that lie behind a struct, in its own allocation.
  llvm::IntEqClasses classes;

  /// The representative of the slots that are tied to this one.
  [[nodiscard]] SlotId find(SlotId slot) const { return SlotId(classes.findLeader(slot)); }
  [[nodiscard]] bool has_role(NumberRole role) const {
    return std::ranges::count(body.roles, role, &RoleFact::role) > 0;
  }
  /// The instance, if the text lies in a declaration that each instance of its function may get a copy of.
  [[nodiscard]] InstanceId owner_of_text(const Range &text, InstanceId instance) const {
    const auto holds_text = [&](const Declaration &declaration) { return declaration.text.contains(text); };
    return instance != none && std::ranges::any_of(functions[instances[instance].function].declarations, holds_text)
               ? instance
               : none;
  }
  void tie(SlotId to, SlotId from, TieReason reason, const Place &place = {}) {
    classes.join(to, from);
    if (to != from) body.ties.push_back({to, from, reason, place});
  }
  void pin(SlotId slot, Pin pin) {
    if (slot != none) body.pins.push_back({slot, std::move(pin)});
  }
};

} // namespace mixtune::analyze
