// report.md, sized for the description of a pull request.
#include "support/text.h"
#include "tool/measure/timing/conditions.h"
#include "tool/report/basis.h"
#include "tool/report/error_budget.h"
#include "tool/report/formats.h"
#include "tool/report/rows.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr std::size_t max_rows = 40;

std::string paragraph(const std::string &text) { return text.empty() ? "" : markdown_text(text) + ".\n\n"; }

std::string checks_table(const Outcome &outcome) {
  if (!outcome.is_tuned()) return {};
  std::string text = "| Check | Input | Error | Threshold | Result |\n|---|---|---|---|---|\n";
  for (const CheckResult &result : outcome.checks) {
    const Comparison &c = result.comparison;
    text += fmt::format("| {} | {} | {} | {} | {} |\n", c.check, markdown_text(describe_input(outcome, result)),
                        error_text(c.error), c.threshold, c.passed ? "passed" : "**failed**");
  }
  return text + "\n" + paragraph(describe_neighbours(outcome));
}

std::string risks_list(const Outcome &outcome) {
  std::string text;
  for (const Risk &risk : outcome.risks)
    text += fmt::format("- **Risk:** {}. Remedy: {}.\n", markdown_text(describe(risk)), markdown_text(risk.remedy));
  for (const CostlyPin &pin : outcome.costly_pins)
    text += fmt::format("- **Pin:** {}. To lift it: {}. {}\n", markdown_text(describe(pin)), markdown_text(pin.remedy),
                        markdown_text(pin.paste));
  for (const std::string &each : describe_reach(outcome)) text += "- Evidence: " + markdown_text(each) + ".\n";
  return text.empty() ? "" : "## Risks on other inputs\n\n" + text + "\n";
}

std::string budget_table(const Outcome &outcome) {
  const std::string method = paragraph(describe_budget(outcome));
  std::string text;
  for (const BudgetRow &row : budget_rows(outcome))
    text += fmt::format("| {} | {} | {} |\n", budget_heading(row), markdown_text(row.names), row.share);
  if (!text.empty()) text = "| Of | Variables | Share |\n|---|---|---|\n" + text + "\n";
  return method.empty() ? "" : "## Error budget\n\n" + method + text;
}

std::string variables_table(std::string_view title, std::span<const VariableRow> rows) {
  if (rows.empty()) return {};
  std::string text = fmt::format(
      "## {} ({})\n\n| Variable | Line | Format | Share of time | Why |\n|---|---|---|---|---|\n", title, rows.size());
  for (const VariableRow &row : rows.first(std::min(rows.size(), max_rows)))
    text += fmt::format("| {} | {} | {} | {:.1f}% | {} |\n", markdown_text(row.variable->id), row.variable->place.line,
                        to_string(row.format), 100 * row.findings.time_share, markdown_text(row.why()));
  if (rows.size() > max_rows) text += fmt::format("\nThe other {} are in report.csv.\n", rows.size() - max_rows);
  return text + "\n";
}

std::string notes_list(const Outcome &outcome) {
  std::string text;
  for (const Advice &warning : distinct_warnings(outcome.warnings))
    text += "- Warning: " + markdown_text(warning.text) + "\n";
  for (const LeftOut &entry : distinct_left_out(outcome.left_out))
    text += "- Not compared: " + markdown_text(describe(entry)) + "\n";
  return text.empty() ? "" : "## Notes\n\n" + text + "\n";
}

} // namespace

std::string markdown_report(const Outcome &outcome) {
  std::vector<VariableRow> rows = variable_rows(outcome);
  std::ranges::stable_sort(rows, std::greater(), [](const VariableRow &row) { return row.findings.time_share; });
  const std::size_t changed = std::ranges::stable_partition(rows, &VariableRow::changed).begin() - rows.begin();
  const SearchSummary &search = outcome.search;
  std::string conditions;
  for (const std::string &condition : describe_conditions(outcome)) conditions += paragraph(condition);
  std::string basis;
  for (const std::string &each : describe_basis(outcome, max_rows)) basis += paragraph(each);
  std::string miss;
  for (const std::string &sentence : describe_miss(outcome)) miss += paragraph(sentence);
  return fmt::format("# mixtune: {}\n\n", markdown_text(describe_outcome(outcome))) +
         paragraph(describe_verdict(outcome)) + basis + miss + paragraph(describe_timing(outcome)) + conditions +
         checks_table(outcome) + risks_list(outcome) + budget_table(outcome) + notes_list(outcome) +
         variables_table("Changed", std::span(rows).first(changed)) +
         variables_table("Unchanged", std::span(rows).subspan(changed)) +
         markdown_text(fmt::format("Strategy {}, seed {}: {} run of {} proposed, in {:.0f} s. Built with: {}",
                                   search.strategy, search.seed, counted(search.executed, "candidate"), search.proposed,
                                   search.seconds, outcome.build)) +
         "\n";
}

} // namespace mixtune
