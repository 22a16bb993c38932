#include "tool/measure/timing/conditions.h"

#include "support/text.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

std::string describe_widening(double factor) {
  return factor < 1.005 ? "" : fmt::format("; the interval was widened by {:.0f}% for it", 100 * (factor - 1));
}

} // namespace

std::string describe_load(const TimingConditions &conditions) {
  const std::string waiting =
      fmt::format("the runs waited for a core for {:.0f}% of their time", 100 * conditions.waiting);
  return conditions.others
             ? fmt::format("other work took {:.0f}% of the cores, and {}", 100 * *conditions.others, waiting)
             : waiting + " (other work could not be measured)";
}

std::string describe_control(const TimingConditions &conditions) {
  return fmt::format("the original measured {:.2f}x ({:.2f}x to {:.2f}x) against a second build of itself",
                     conditions.control.median, conditions.control.low, conditions.control.high);
}

std::vector<std::string> describe_conditions(const Outcome &outcome) {
  if (!outcome.conditions) return {};
  const TimingConditions &conditions = *outcome.conditions;
  std::vector<std::string> lines;
  if (conditions.control_rounds > 0)
    lines.push_back("control: " + describe_control(conditions) + describe_widening(conditions.widened_for_control));
  lines.push_back("load: " + describe_load(conditions) + describe_widening(conditions.widened_for_load));
  if (conditions.set_aside > 0)
    lines.back() += fmt::format("; {} set aside", counted(conditions.set_aside, "disturbed pair"));
  return lines;
}

} // namespace mixtune
