// report.html: the page of page/, with report.json and what else it draws from.
#include "passes/model/files.h"
#include "tool/compare/json_forms.h"
#include "tool/compare/unchecked.h"
#include "tool/report/error_budget.h"
#include "tool/report/formats.h"
#include "tool/report/group_graph.h"
#include "tool/report/page.h"
#include "tool/system/process.h"
#include "tool/system/scratch.h"
#include "tool/system/words.h"

#include <set>

namespace mixtune {

namespace {

using nlohmann::json;

/// The files that declare a variable, each with the lines on which a row's variable is used.
json files_json(const Outcome &outcome, std::span<const VariableRow> rows) {
  const Model &model = outcome.model;
  std::map<const Variable *, int> row_of;
  std::map<int, std::set<std::pair<int, int>>> uses;
  for (int r = 0; r < std::ssize(rows); ++r) {
    row_of[rows[r].variable] = r;
    uses[rows[r].variable->place.file];
  }
  for (const Node &node : model.nodes) {
    if (node.variable == none || !uses.contains(node.place.file)) continue;
    if (const auto row = row_of.find(&model.variables[node.variable]); row != row_of.end())
      uses[node.place.file].emplace(node.place.line, row->second);
  }
  json files = json::array();
  for (const auto &[file, lines] : uses)
    if (file != none && file < std::ssize(outcome.sources) && !outcome.sources[file].empty())
      files.push_back({{"path", model.files[file].path}, {"text", outcome.sources[file]}, {"uses", lines}});
  return files;
}

/// A search's other results are worth more than this picture, so a failure to draw it is only noted in its place.
json graph_json(const GroupGraph &graph) {
  if (graph.boxes.empty()) return {{"problem", "There are no variables."}};
  const Scratch scratch;
  write_file(scratch.path() / "groups.dot", graph.dot);
  const Captured dot =
      capture({.arguments = {"dot", "-Tjson0", "groups.dot"}, .directory = scratch.path(), .limits = {.seconds = 20}});
  const json layout = json::parse(dot.output, nullptr, false);
  if (!dot.exit.succeeded() || layout.is_discarded())
    return {{"problem", "Not drawn: Graphviz's dot " + describe(dot.exit) + ". Install it, and run 'mixtune report'."}};
  return {{"layout", layout}, {"boxes", graph.boxes}, {"groups", graph.groups}};
}

/// A letter for each unit: b for bf16, h for half, s for single, d for double.
std::string letters(const Vector &vector) {
  std::string text;
  for (const Format format : vector) text += std::string_view("-bhsd").at(static_cast<std::size_t>(format));
  return text;
}

template <class List, class Describe> json texts(const List &list, Describe describe) {
  json array = json::array();
  for (const auto &item : list) array.push_back(describe(item));
  return array;
}

} // namespace

std::string html_report(const Outcome &outcome, const std::filesystem::path &folder) {
  const std::vector<VariableRow> rows = variable_rows(outcome);
  const json data = {
      {"report", json::parse(json_report(outcome))},
      {"files", files_json(outcome, rows)},
      {"patch", outcome.patch},
      {"graph", graph_json(group_graph(rows, outcome.flows))},
      {"vectors", texts(outcome.trials, [](const TrialSummary &trial) { return letters(trial.vector); })},
      {"inputs", texts(outcome.checks, [&](const CheckResult &result) { return describe_input(outcome, result); })},
      {"left_out", texts(distinct_left_out(outcome.left_out), [](const LeftOut &entry) { return describe(entry); })},
      {"unchecked", outcome.unchecked.empty() ? "" : list_files(outcome.unchecked)},
      {"verdict", describe_verdict(outcome)},
      {"timing", describe_timing(outcome)},
      {"neighbours", describe_neighbours(outcome)},
      {"reach", describe_reach(outcome)},
      {"budget", texts(budget_rows(outcome),
                       [](const BudgetRow &row) { return json::array({budget_heading(row), row.names, row.share}); })},
      {"budget_method", describe_budget(outcome)},
      {"folder", quote_words(std::vector<std::string>{std::filesystem::proximate(folder)})},
      {"project", outcome.project_arguments}};

  // With no '<' in it, nothing in the data can end its element or open a comment.
  std::string page(page_before_data);
  for (const char c : dump_json(data)) page += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return page.append(page_after_data);
}

} // namespace mixtune
