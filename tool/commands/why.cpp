#include "tool/commands/why.h"

#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <map>

namespace mixtune {
namespace {

using Steps = std::map<VariableId, const Tie *>;

std::string note(const Model &model, const Place &place, const Variable &variable, const std::string &text) {
  return fmt::format("  {}: {}\n", describe(model, place.file == none ? variable.place : place), text);
}

std::string step_text(const Model &model, const Tie &tie, bool reversed) {
  const Variable &from = model.variables[reversed ? tie.to : tie.from];
  const VariableId to = reversed ? tie.from : tie.to;
  return note(model, tie.place, from,
              fmt::format("'{}' is tied to {}: {}", from.id,
                          to == none ? "a use that is pinned" : "'" + model.variables[to].id + "'",
                          explain(tie.reason)));
}

std::string chain(const Model &model, VariableId start) {
  const Variable &variable = model.variables[start];
  const Unit &unit = model.units[variable.unit];
  Steps steps;
  for (const Tie &tie : model.ties)
    if (tie.unit == variable.unit) steps.emplace(tie.from, &tie);

  const std::size_t others = unit.variables.size() - 1;
  std::string text = unit.pin      ? fmt::format("'{}' stays {}\n", variable.id, to_string(unit.original))
                     : others == 0 ? fmt::format("'{}' can change by itself\n", variable.id)
                                   : fmt::format("'{}' can change, together with {}\n", variable.id,
                                                 counted(others, "other variable"));
  VariableId last = start;
  const bool is_root = !steps.contains(start);
  for (VariableId at = start; steps.contains(at);) {
    const Tie &tie = *steps.extract(at).mapped();
    text += step_text(model, tie, false);
    at = tie.to;
    if (at != none) last = at;
  }
  if (unit.pin)
    return text + note(model, unit.pin->place, model.variables[last],
                       unit.pin->reason + (unit.pin->is_liftable() ? " ('unpin' lifts this)" : ""));
  for (const auto &[from, tie] : steps)
    if (is_root && tie->to == start) text += step_text(model, *tie, true);
  return text;
}

} // namespace

std::string explain_ties(const Model &model, const std::string &glob) {
  std::string text;
  std::vector<std::string> ids;
  for (const VariableId v : model.variables.ids()) {
    const std::string &id = ids.emplace_back(model.variables[v].id);
    if (id == glob || fnmatch(glob.c_str(), id.c_str(), 0) == 0 || id.ends_with("::" + glob))
      text += (text.empty() ? "" : "\n") + chain(model, v);
  }
  if (!text.empty()) return text;
  throw Error(Status::usage,
              fmt::format("'{}' matches no variable", glob) +
                  (ids.empty() ? "" : fmt::format("; did you mean '{}'?", nearest_name(glob, ids))),
              {}, "'mixtune analyze' lists the ids");
}

} // namespace mixtune
