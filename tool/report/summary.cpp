// The summary on the terminal. It stays about one screen long, however large the program.
#include "support/text.h"
#include "support/words.h"
#include "tool/measure/timing/conditions.h"
#include "tool/report/basis.h"
#include "tool/report/error_budget.h"
#include "tool/report/reports.h"
#include "tool/report/rows.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <re2/re2.h>
#include <set>
#include <sstream>

namespace mixtune {

namespace {

constexpr std::size_t max_checks = 6;
constexpr std::size_t max_risks = 5;
constexpr std::size_t max_shares = 2;
constexpr std::size_t max_scopes = 5;
constexpr std::size_t max_reasons = 6;
constexpr std::size_t max_left_out = 4;
constexpr std::size_t max_lines = 3;
constexpr std::size_t names_width = 70;

using Rows = std::vector<const VariableRow *>;

std::string line(const std::string &text) { return "  " + printable(text) + "\n"; }

std::string rest(std::size_t count, std::size_t shown, const std::string &noun) {
  return count > shown ? line(fmt::format("and {}, in the report", counted(count - shown, "more " + noun))) : "";
}

/// Rows with one key, in the order in which each key first occurs.
template <class Key> std::vector<Rows> gather(const Rows &rows, Key key) {
  std::map<std::string, std::size_t> index;
  std::vector<Rows> gathered;
  for (const VariableRow *row : rows) {
    const auto [entry, is_new] = index.emplace(key(*row), gathered.size());
    if (is_new) gathered.emplace_back();
    gathered[entry->second].push_back(row);
  }
  return gathered;
}

std::string short_name(const VariableRow &row) {
  const Variable &variable = *row.variable;
  if (variable.kind == VariableKind::compute) return fmt::format("{} arithmetic", to_string(row.format));
  if (variable.kind == VariableKind::result) return variable.scope + "()";
  return variable.kind == VariableKind::cast ? "a cast" : variable.name;
}

/// "12, 30, 31, ..."
std::string line_numbers(const Rows &rows) {
  std::set<int> lines;
  for (const VariableRow *row : rows) lines.insert(row->variable->place.line);
  std::string text;
  std::size_t shown = 0;
  for (const int number : lines) {
    if (shown++ == max_lines) return text + ", ...";
    text += fmt::format("{}{}", text.empty() ? "" : ", ", number);
  }
  return text;
}

/// Under the heading of its scope, only what has no name of its own needs its lines.
std::string name_in_scope(const Rows &rows) {
  const VariableKind kind = rows[0]->variable->kind;
  if (rows.size() == 1 && kind != VariableKind::compute && kind != VariableKind::cast) return short_name(*rows[0]);
  const std::string lines = line_numbers(rows);
  return fmt::format("{} (line{} {})", short_name(*rows[0]), lines.find(',') == std::string::npos ? "" : "s", lines);
}

std::string name_in_file(const Rows &rows) {
  if (rows[0]->file.empty()) return short_name(*rows[0]);
  return fmt::format("{} ({}:{})", short_name(*rows[0]), rows[0]->file, line_numbers(rows));
}

/// Each name once. `describe` takes the rows of one file that share a name.
std::string names(const Rows &rows, std::size_t width, std::string (*describe)(const Rows &)) {
  std::string text;
  std::size_t shown = 0;
  for (const Rows &namesakes : gather(rows, [](const VariableRow &row) { return row.file + "::" + short_name(row); })) {
    if (text.size() >= width) return fmt::format("{} and {} more", text, rows.size() - shown);
    text += (shown == 0 ? "" : ", ") + describe(namesakes);
    shown += namesakes.size();
  }
  return text;
}

std::string checks(const Outcome &outcome) {
  if (!outcome.is_tuned()) return {};
  std::vector<CheckResult> results = outcome.checks;
  if (results.size() > max_checks)
    std::ranges::stable_sort(results, std::greater(),
                             [](const CheckResult &result) { return excess(result.comparison); });
  std::string text = "\nError against threshold:\n";
  for (const CheckResult &result : std::span(results).first(std::min(results.size(), max_checks))) {
    const Comparison &c = result.comparison;
    const bool by_command = c.compared == 0 && c.threshold == 0 && c.passed;
    const std::string figures =
        by_command ? "its command passes"
                   : fmt::format("{} {} {:.3g}", error_text(c.error), c.passed ? "<=" : ">", c.threshold);
    const std::string worst = c.worst ? "; largest: " + (c.worst->label.empty() ? c.worst->place : c.worst->label) : "";
    text += line(fmt::format("{:<19} check {}, {}{}", figures, c.check, describe_input(outcome, result), worst));
  }
  text += rest(results.size(), max_checks, "result");
  if (outcome.neighbours) text += line(describe_neighbours(outcome));
  for (const std::string &each : describe_reach(outcome)) text += line(each);
  return text;
}

std::string error_budget(const Outcome &outcome) {
  std::vector<std::pair<std::string, std::vector<std::string>>> lists;
  for (const BudgetRow &row : budget_rows(outcome)) {
    if (lists.empty() || lists.back().first != budget_heading(row)) lists.push_back({budget_heading(row), {}});
    std::vector<std::string> &list = lists.back().second;
    if (list.empty() || (list.size() < max_shares && row.ratio >= 0.01))
      list.push_back(fmt::format("{} ({})", row.names, row.share));
  }
  const std::string method = describe_budget(outcome);
  if (method.empty()) return {};
  std::string text = fmt::format("\n{}{}\n", printable(method), lists.empty() ? "." : ":");
  for (const auto &[heading, list] : std::span(lists).first(std::min(lists.size(), max_checks)))
    text += line(fmt::format("{}: {}", heading, fmt::join(list, "; ")));
  return text + rest(lists.size(), max_checks, "list");
}

std::string risks(const Outcome &outcome) {
  if (outcome.risks.empty()) return {};
  std::string text = "\nRisks on other inputs:\n";
  for (const Risk &risk : std::span(outcome.risks).first(std::min(outcome.risks.size(), max_risks)))
    text += line(describe(risk)) + line("  remedy: " + risk.remedy);
  return text + rest(outcome.risks.size(), max_risks, "risk");
}

std::string costly_pins(const Outcome &outcome) {
  if (outcome.costly_pins.empty()) return {};
  std::string text = "\nPins that hold much of the time:\n";
  for (const CostlyPin &pin : outcome.costly_pins)
    text +=
        line(describe(pin)) + line("  to lift it: " + pin.remedy) + (pin.paste.empty() ? "" : line("    " + pin.paste));
  return text;
}

std::string changes(const Rows &changed, std::size_t all_variables, const std::string &title) {
  if (changed.empty()) return {};
  const auto variables =
      std::ranges::count_if(changed, [](const VariableRow *row) { return row->original != Format::follow; });
  const std::size_t statements = changed.size() - variables;
  std::string text =
      fmt::format("\n{}: {} of {}{}\n", title, variables, counted(all_variables, "variable"),
                  statements > 0 ? ", with a compute format for " + counted(statements, "statement") : "");
  const std::vector<Rows> scopes =
      gather(changed, [](const VariableRow &row) { return row.file + "::" + row.variable->scope; });
  for (const Rows &rows : std::span(scopes).first(std::min(scopes.size(), max_scopes))) {
    const std::string &scope = rows[0]->variable->scope;
    text += line(fmt::format("{}{}: {}", rows[0]->file, scope.empty() ? "" : "::" + scope,
                             names(rows, names_width, name_in_scope)));
  }
  return text + rest(scopes.size(), max_scopes, "scope");
}

/// Reasons of one kind differ only in their names and numbers. A pin's reason is a kind of its own, since it has a
/// remedy.
std::string kind_of_reason(const VariableRow &row) {
  static const RE2 particular(R"('[^']*'|\S*\d\S*)", RE2::Latin1);
  std::string kind = row.why();
  if (row.pin == nullptr) RE2::GlobalReplace(&kind, particular, "");
  return kind;
}

std::string wide_ones(Rows wide, const Model &model, const std::string &title) {
  if (wide.empty()) return {};
  std::ranges::stable_partition(wide, [](const VariableRow *row) { return row->findings.for_accuracy; });
  const std::vector<Rows> reasons = gather(wide, kind_of_reason);
  std::string text = fmt::format("\n{}: {}\n", title, counted(wide.size(), "variable"));
  for (const Rows &rows : std::span(reasons).first(std::min(reasons.size(), max_reasons))) {
    const VariableRow &first = *rows[0];
    const Pin *pin = first.pin;
    const auto shares_pin = [&](const VariableRow *row) {
      return row->pin != nullptr && row->pin->place == pin->place;
    };
    const bool at_pin = pin != nullptr && pin->place.file != none && std::ranges::all_of(rows, shares_pin);
    const bool are_same = std::ranges::all_of(rows, [&](const VariableRow *row) { return row->why() == first.why(); });
    text += line(fmt::format("{}{}{}{}{}", names(rows, names_width / 2, name_in_file),
                             are_same ? "" : ", each like the first", first.why().empty() ? "" : ": ", first.why(),
                             at_pin ? ", at " + describe(model, pin->place) : ""));
  }
  return text + rest(reasons.size(), max_reasons, "reason");
}

std::string variables(const Outcome &outcome) {
  std::vector<VariableRow> rows = variable_rows(outcome);
  std::ranges::stable_sort(rows, std::greater(), [](const VariableRow &row) { return row.findings.time_share; });
  std::map<Format, Rows> changed;
  std::map<Format, Rows, std::greater<>> stayed;
  Rows computed_narrow;
  std::size_t declared = 0;
  for (const VariableRow &row : rows) {
    const bool is_statement = row.original == Format::follow;
    if (!is_statement) ++declared;
    if (row.changed())
      changed[is_statement && !outcome.widened ? Format::fp32 : row.format].push_back(&row);
    else if (row.findings.computed_narrow)
      computed_narrow.push_back(&row);
    else if (!outcome.widened && (row.format == Format::fp64 || row.findings.for_accuracy))
      stayed[row.format].push_back(&row);
  }
  std::string text;
  for (const auto &[format, each] : changed)
    text +=
        changes(each, declared, fmt::format("{} to {}", outcome.widened ? "Widened" : "Narrowed", to_string(format)));
  text += wide_ones(computed_narrow, outcome.model, "Stored as fp64, but computed in fp32");
  for (const auto &[format, each] : stayed)
    text += wide_ones(each, outcome.model, fmt::format("Stayed {}", to_string(format)));
  return text;
}

std::string notes(const Outcome &outcome) {
  std::string text;
  const std::vector<LeftOut> left_out = distinct_left_out(outcome.left_out);
  if (!left_out.empty()) text += "\nLeft out of the comparison:\n";
  for (const LeftOut &entry : std::span(left_out).first(std::min(left_out.size(), max_left_out)))
    text += line(describe(entry));
  text += rest(left_out.size(), max_left_out, "kind");
  for (const Advice &warning : distinct_warnings(outcome.warnings)) {
    text += "\nwarning: " + printable(warning.text) + "\n";
    std::istringstream configuration(warning.configuration);
    for (std::string each; std::getline(configuration, each);) text += "  " + line(each);
  }
  return text;
}

std::string apply_command(const std::filesystem::path &patch, const std::filesystem::path &root) {
  if (root.empty() || std::filesystem::proximate(root) == ".")
    return quote_words(std::vector<std::string>{"git", "apply", patch});
  return quote_words(std::vector<std::string>{"git", "-C", root, "apply", std::filesystem::proximate(patch, root)});
}

} // namespace

std::string summarize(const Outcome &outcome, const std::filesystem::path &folder, const std::filesystem::path &root,
                      const std::string &moved) {
  const bool tuned = outcome.is_tuned();
  std::string text =
      fmt::format("{}: {}\n", printable(describe_outcome(outcome)), printable(describe_verdict(outcome)));
  for (const std::string &each : describe_basis(outcome)) text += line(each);
  const std::string page = printable(quote_words(std::vector<std::string>{folder / "report.html"}));
  if (!tuned) text += fmt::format("Next: open {} to see where the time goes and what was tried\n", page);
  if (const auto build = outcome.build_with(); build && tuned)
    text += fmt::format("Build with: {}\n", printable(describe(*build)));
  if (tuned && !outcome.patch.empty())
    text += fmt::format("Next: {}\n", printable(apply_command(folder / "tuned.patch", root)));

  text += "\nMeasured:\n";
  if (const std::string timing = describe_timing(outcome); !timing.empty()) text += line(timing);
  for (const std::string &condition : describe_conditions(outcome)) text += line(condition);
  text += line(fmt::format("{} run of {} proposed, in {:.0f} s{}", counted(outcome.search.executed, "candidate"),
                           outcome.search.proposed, outcome.search.seconds,
                           outcome.search.emulated > 0 ? "; " + counted(outcome.search.emulated, "emulated run") : ""));
  text += checks(outcome) + risks(outcome) + costly_pins(outcome) + error_budget(outcome) + variables(outcome) +
          notes(outcome);
  if (!moved.empty()) text += "\n" + moved;
  return text + fmt::format("\nReport: {}\n", page);
}

} // namespace mixtune
