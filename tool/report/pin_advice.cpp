#include "tool/report/pin_advice.h"

#include "support/words.h"
#include "tool/build/project.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

std::string unpin_line(const Model &model, const PinGain &gain, const SearchConfig &search) {
  std::vector<std::string> entries = search.unpin;
  for (const VariableId held : gain.held) {
    const Variable &variable = model.variables[held];
    const bool is_precaution = model.units[variable.unit].pin->kind == PinKind::precaution;
    entries.push_back(fmt::format("{}{}", is_precaution ? precaution_prefix : "", variable.id));
  }
  // A string of JSON is also one of TOML.
  for (std::string &entry : entries)
    entry = nlohmann::json(entry).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return fmt::format("unpin = [{}]", fmt::join(entries, ", "));
}

} // namespace

CostlyPin advise_on_pin(const Model &model, const PinGain &gain, const SearchConfig &search) {
  const Variable &variable = model.variables[gain.variable];
  const Unit &unit = model.units[variable.unit];
  const Pin &pin = *unit.pin;
  const Place place = pin.place.file == none ? variable.place : pin.place;
  CostlyPin advice{variable.id, model.files[place.file].path, place.line, pin.reason, gain.speedup, pin.remedy,
                   gain.share};
  if (!pin.is_liftable()) {
    if (advice.remedy.empty()) advice.remedy = "change that line, or a line that ties the variable to it";
    advice.paste = quote_words(std::vector<std::string>{"mixtune", "analyze", "--why", variable.id});
    return advice;
  }
  if (pin.guards_other_code() && unit.precaution)
    advice.reason += fmt::format(" (and after that, as a precaution: {})", unit.precaution->reason);
  advice.remedy += fmt::format("{}put this line under [search], once you have checked that it is safe",
                               pin.remedy.empty() ? "" : "; or ");
  advice.paste = unpin_line(model, gain, search);
  return advice;
}

} // namespace mixtune
