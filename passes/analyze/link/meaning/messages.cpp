// A size that is written as text may be read back, and must then keep its value. That cannot happen to what only the
// terminal gets, nor to the last words of a run that fails.
#include "passes/analyze/link/link.h"

#include <set>
#include <utility>

namespace mixtune::analyze {
namespace {

bool ends_run(const Facts &facts, Failure failure) {
  for (std::set<BodyId> seen; failure.callee != none && seen.insert(failure.callee).second;)
    failure = facts.functions[failure.callee].failure;
  return failure.certain;
}

void judge_worded(const Facts &facts, Body &body) {
  for (WordedCount &count : std::exchange(body.worded, {})) {
    const bool harmless =
        ends_run(facts, count.failure) ||
        (count.callee != none && (facts.functions[count.callee].only_shows || ends_run(facts, {false, count.callee})));
    if (!harmless)
      for (const SlotId factor : count.factors) body.memory.observations.push_back({factor, count.pin});
    else if (count.range)
      body.memory.printed.push_back({std::move(count.factors), *count.range});
  }
}

} // namespace

void judge_messages(Facts &facts) {
  judge_worded(facts, facts.outside);
  for (FunctionFacts &function : facts.functions) judge_worded(facts, function.body);
}

} // namespace mixtune::analyze
