// A function that takes a `void *` serves several types. An instance of it holds only what its own calls can run.
#pragma once

#include "passes/analyze/facts.h"

#include <set>

namespace mixtune::analyze {

/// The functions whose text may come to suit one type only, though their signatures still take any: those that convert
/// a file or branch on a type tag, and those that hand their memory on to one. `callers_first` lists all functions.
std::set<BodyId> find_specialised(const Facts &facts, const std::vector<BodyId> &callers_first);

/// The tags on which all the calls of one instance agree. It has none if code that was not analysed may call it.
Tags common_tags(const Facts &facts, const FunctionFacts &function, const std::vector<Tags> &calls);

/// The body of the instance with `own` among the tags of `all` instances.
Body specialise(Body body, const Tags &own, const std::vector<Tags> &all);

} // namespace mixtune::analyze
