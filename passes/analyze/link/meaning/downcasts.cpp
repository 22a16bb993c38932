// A downcast finds an object by its type, so it ties all the objects of that type.
#include "passes/analyze/link/link.h"

namespace mixtune::analyze {

void tie_downcasts(Program &program) {
  std::map<std::string, const TypedObject *> sought;
  for (const TypedObject &object : program.body.objects)
    if (object.sought) sought.emplace(object.type, &object);
  for (const TypedObject &object : program.body.objects)
    if (const auto cast = sought.find(object.type); cast != sought.end())
      program.tie(cast->second->slot, object.slot, TieReason::downcast, cast->second->place);
}

} // namespace mixtune::analyze
