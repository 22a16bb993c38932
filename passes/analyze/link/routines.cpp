// Some libraries keep a state for each format, such as FFTW's threads, so all their calls must agree on one.
#include "passes/analyze/link/link.h"

namespace mixtune::analyze {

void tie_routines(Program &program) {
  std::map<std::string, const RoutineFact *> stateful;
  for (const RoutineFact &routine : program.body.routines)
    if (routine.scope != RoutineScope::call) stateful.emplace(routine.call.library, &routine);
  for (const RoutineFact &routine : program.body.routines)
    if (const auto first = stateful.find(routine.call.library); first != stateful.end())
      program.tie(routine.slot, first->second->slot, TieReason::library_state, first->second->place);
}

} // namespace mixtune::analyze
