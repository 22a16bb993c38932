// report.html: the page of page/, with report.json and what else it draws from.
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "tool/measure/timing/conditions.h"
#include "tool/report/basis.h"
#include "tool/report/error_budget.h"
#include "tool/report/formats.h"
#include "tool/report/group_graph.h"
#include "tool/report/page.h"
#include "tool/report/source_marks.h"
#include "tool/report/trial_commands.h"
#include "tool/results/judge/json_forms.h"
#include "tool/results/select/unchecked.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <set>

namespace mixtune {

namespace {

using nlohmann::json;

/// A line with no mark is a string. Any other is a list of strings and of [name, the row of its variable].
json line_json(const SourceLine &line, const std::map<const Variable *, int> &row_of, const Model &model) {
  if (line.size() < 2 && (line.empty() || line[0].variable == none)) return line.empty() ? "" : line[0].text;
  json pieces = json::array();
  for (const auto &[text, variable] : line)
    pieces.push_back(variable == none ? json(text) : json::array({text, row_of.at(&model.variables[variable])}));
  return pieces;
}

/// The files that declare or use a variable.
json files_json(const Outcome &outcome, std::span<const VariableRow> rows) {
  const Model &model = outcome.model;
  std::map<const Variable *, int> row_of;
  std::set<FileId> shown;
  for (int r = 0; r < std::ssize(rows); ++r) {
    row_of[rows[r].variable] = r;
    shown.insert(rows[r].variable->place.file);
  }
  for (const Node &node : model.nodes)
    if (node.variable != none && node.place.file != none && model.files[node.place.file].editable)
      shown.insert(node.place.file);

  json files = json::array();
  for (const FileId file : shown) {
    if (file == none || file >= std::ssize(outcome.sources) || outcome.sources[file].empty()) continue;
    json lines = json::array();
    for (const SourceLine &line : mark_source(model, file, outcome.sources[file]))
      lines.push_back(line_json(line, row_of, model));
    files.push_back({{"path", model.files[file].path}, {"lines", lines}});
  }
  return files;
}

/// JSON cannot hold the bytes of a patch that is not UTF-8. A browser's atob() needs no padding.
std::string base64(const std::string &bytes) {
  using namespace boost::archive::iterators;
  using Encoded = base64_from_binary<transform_width<const char *, 6, 8>>;
  return {Encoded(bytes.data()), Encoded(bytes.data() + bytes.size())};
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

/// A letter for each unit: b for bf16, h for half, s for single, d for double, and - for a statement that follows.
std::string letters(const Vector &vector) {
  std::string text;
  for (const Format format : vector) text += std::string_view("-bhsd").at(static_cast<std::size_t>(format));
  return text;
}

/// What report.json does not say of each trial.
json trial_extras(const Outcome &outcome, const std::filesystem::path &folder) {
  json trials = json::array();
  for (int t = 0; t < std::ssize(outcome.trials); ++t)
    trials.push_back({{"vector", letters(outcome.trials[t].vector)}, {"commands", trial_commands(outcome, folder, t)}});
  return trials;
}

json budget_row_json(const BudgetRow &row) {
  return {{"heading", budget_heading(row)},
          {"in_patch", row.in_patch},
          {"names", row.names},
          {"units", row.units},
          {"ratio", row.ratio},
          {"share", row.share}};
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
      {"program", program_name(outcome)},
      {"files", files_json(outcome, rows)},
      {"patch", base64(outcome.patch)},
      {"graph", graph_json(group_graph(rows, outcome.flows))},
      {"original", letters(original_vector(outcome.model))},
      {"chosen", letters(outcome.vector)},
      {"trials", trial_extras(outcome, std::filesystem::proximate(folder))},
      {"inputs", texts(outcome.checks, [&](const CheckResult &result) { return describe_input(outcome, result); })},
      {"left_out", texts(distinct_left_out(outcome.left_out), [](const LeftOut &entry) { return describe(entry); })},
      {"unchecked", outcome.unchecked.empty() ? "" : list_files(outcome.unchecked)},
      {"verdict", describe_verdict(outcome)},
      {"basis", describe_basis(outcome)},
      {"timing", describe_timing(outcome)},
      {"conditions", describe_conditions(outcome)},
      {"neighbours", describe_neighbours(outcome)},
      {"reach", describe_reach(outcome)},
      {"miss", describe_miss(outcome)},
      {"budget", texts(budget_rows(outcome), budget_row_json)},
      {"budget_method", describe_budget(outcome)}};

  // With no '<' in it, nothing in the data can end its element or open a comment.
  std::string page(page_before_data);
  for (const char c : dump_json(data)) page += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return page.append(page_after_data);
}

} // namespace mixtune
