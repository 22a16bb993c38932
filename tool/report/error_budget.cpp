#include "tool/report/error_budget.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

constexpr std::size_t most_part_names = 4;
constexpr double notable_ratio = 0.1;

std::string share_text(double ratio) {
  if (!std::isfinite(ratio)) return "fails";
  if (ratio > 1) return fmt::format("{:.3g} times", ratio);
  return ratio < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * ratio);
}

std::string part_names(const Model &model, const ErrorShare &part) {
  std::vector<std::string> names;
  std::set<std::string> scopes;
  for (const UnitId unit : part.units) {
    const Variable &variable = model.variables[model.units[unit].variables.front()];
    scopes.insert(variable.scope);
    if (variable.kind == VariableKind::compute || variable.kind == VariableKind::cast) continue;
    const std::string name = variable.kind == VariableKind::result ? variable.scope + "()" : variable.name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  const std::size_t shown = std::min(names.size(), most_part_names);
  std::string text = names.empty() ? "arithmetic" : fmt::format("{}", fmt::join(std::span(names).first(shown), ", "));
  if (names.size() > shown) text += fmt::format(" and {} more", names.size() - shown);
  return scopes.size() > 1 || scopes.begin()->empty() ? text : text + " in " + *scopes.begin();
}

} // namespace

std::vector<BudgetRow> budget_rows(const Outcome &outcome) {
  std::vector<BudgetRow> rows;
  for (const ErrorShare &part : outcome.error_budget) {
    const std::string names = part_names(outcome.model, part);
    if (part.by_check.empty()) rows.push_back({none, part.in_patch, INFINITY, "fails", names, part.units});
    for (int check = 0; check < std::ssize(part.by_check); ++check)
      if (const double ratio = part.by_check[check]; part.in_patch || ratio >= notable_ratio)
        rows.push_back({check, part.in_patch, ratio, share_text(ratio), names, part.units});
  }
  std::ranges::stable_sort(rows, {},
                           [](const BudgetRow &row) { return std::tuple(row.check, !row.in_patch, -row.ratio); });
  return rows;
}

std::string budget_heading(const BudgetRow &row) {
  return fmt::format("{}, {}", row.check == none ? "the run itself" : fmt::format("check {}", row.check),
                     row.in_patch ? "in the patch" : "if narrowed");
}

std::string describe_budget(const Outcome &outcome) {
  if (!outcome.search.not_emulated.empty() && !outcome.widened)
    return fmt::format("{} not measured, because {}",
                       outcome.error_budget.empty() ? "Shares of the thresholds were"
                                                    : "Some shares of the thresholds were",
                       outcome.search.not_emulated);
  return budget_rows(outcome).empty() ? ""
                                      : "Shares of each threshold, from emulated runs that narrow one part at a time";
}

} // namespace mixtune
