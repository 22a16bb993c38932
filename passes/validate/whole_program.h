// What is gathered from each source for the rules that no one source can decide.
#pragma once

#include "passes/validate/identities.h"
#include "passes/validate/memory/flows.h"
#include "passes/validate/symbols.h"

namespace mixtune::validate {

struct WholeProgram {
  Flows flows;
  Symbols symbols;
  Identities identities;
};

} // namespace mixtune::validate
