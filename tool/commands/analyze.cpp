#include "tool/commands/analyze.h"

#include "passes/dataflow/groups.h"
#include "passes/model/stored/json.h"
#include "support/text.h"
#include "tool/build/project.h"
#include "tool/commands/why.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

bool is_listed(const Variable &variable) { return variable.kind != VariableKind::compute; }

std::string group_listing(const Model &model, const Group &group) {
  std::string text;
  for (const UnitId u : group.units) {
    const Unit &unit = model.units[u];
    for (const VariableId v : unit.variables) {
      const Variable &variable = model.variables[v];
      text += fmt::format("  {} {}{:2}  {:<48} line {}\n", v == unit.variables.front() ? ' ' : '=',
                          to_string(unit.original), variable.buffer ? "[]" : "", variable.id, variable.place.line);
    }
  }
  return text;
}

std::string_view treatment_of(ConfigurationKind kind) {
  switch (kind) {
  case ConfigurationKind::rewritten: return "rewritten too";
  case ConfigurationKind::float_build: return "the project's own float build";
  case ConfigurationKind::other_precision: return "another precision";
  default: return "cannot be parsed here: ";
  }
}

std::string configuration_listing(const Model &model) {
  std::string text = model.configurations.empty() ? "" : "\nother configurations\n";
  for (const Configuration &each : model.configurations)
    text += fmt::format("  {:<32} {}{}\n", each.name, treatment_of(each.kind),
                        each.kind == ConfigurationKind::unreadable ? each.failure : "");
  return text;
}

std::string listing(const Model &model, const Groups &groups) {
  std::string pins;
  int pinned = 0;
  for (const Variable &variable : model.variables) {
    const Unit &unit = model.units[variable.unit];
    if (!is_listed(variable) || !unit.pin) continue;
    ++pinned;
    pins +=
        fmt::format("{}: note: '{}' stays {}: {}{}\n",
                    describe(model, unit.pin->place.file == none ? variable.place : unit.pin->place), variable.id,
                    to_string(unit.original), unit.pin->reason, unit.pin->is_liftable() ? " ('unpin' lifts this)" : "");
  }
  std::string text = fmt::format("{}: {} pinned, and the rest in {}\n",
                                 counted(std::ranges::count_if(model.variables, is_listed), "variable"), pinned,
                                 counted(groups.outermost, "group"));
  if (groups.outermost > 0) text += "('=' marks a variable that must share the format of the one above)\n";
  for (int g = 0; g < groups.outermost; ++g)
    text += fmt::format("\ngroup {}\n{}", g, group_listing(model, groups.all[g]));
  text += configuration_listing(model);
  return pins.empty() ? text : text + "\n" + pins;
}

/// The model's own form, with the units of each outermost group as one more key.
std::string json_listing(const Model &model, const Groups &groups) {
  std::string text = to_json(model);
  text.erase(text.rfind('}'));
  text += ",\n\"groups\": [";
  for (int g = 0; g < groups.outermost; ++g) {
    std::string units;
    for (const UnitId unit : groups.all[g].units) units += fmt::format("{}{}", units.empty() ? "" : ",", unit);
    text += fmt::format("{}\n{{\"units\":[{}]}}", g == 0 ? "" : ",", units);
  }
  return text + "]}\n";
}

std::string dot_node(const Model &model, UnitId u) {
  const Unit &unit = model.units[u];
  std::string label;
  for (const char c : model.variables[unit.variables.front()].id)
    label += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  if (unit.variables.size() > 1) label += fmt::format("\\nand {} tied to it", unit.variables.size() - 1);
  return fmt::format("u{} [label=\"{}\"{}];\n", u, label, unit.pin ? ", style=filled" : "");
}

std::string dot_listing(const Model &model, const Groups &groups, const std::vector<Flow> &flows) {
  const auto is_drawn = [&](UnitId u) { return !model.units[u].variables.empty() && !is_compute(model.units[u]); };
  std::string text = "digraph mixtune {\n  rankdir=LR;\n  node [shape=box];\n";
  for (int g = 0; g < groups.outermost; ++g) {
    text += fmt::format("  subgraph cluster_{0} {{\n    label=\"group {0}\";\n", g);
    for (const UnitId u : groups.all[g].units) text += "    " + dot_node(model, u);
    text += "  }\n";
  }
  for (const UnitId u : model.units.ids())
    if (is_drawn(u) && groups.of_unit[u] == none) text += "  " + dot_node(model, u);
  const std::vector<int> cycle = condense(model, flows);
  for (const Flow &flow : flows)
    if (is_drawn(flow.from) && is_drawn(flow.to))
      text += fmt::format("  u{} -> u{}{};\n", flow.from, flow.to,
                          cycle[flow.from] == cycle[flow.to] ? " [style=dashed]" : "");
  return text + "}\n";
}

} // namespace

std::string analyze(const AnalyzeOptions &options) {
  const Config config = load_config(options.project);
  Project project(config);
  // A saved model serves other configurations too, so 'keep' and 'only' are not written into it.
  if (!options.json) project.apply_search_limits();
  const Model &model = project.model();
  if (!options.why.empty()) return explain_ties(model, options.why);
  const Weights weights = static_weights(model);
  const Groups groups = find_groups(model, weights);
  if (options.json) return json_listing(model, groups);
  return options.dot ? dot_listing(model, groups, find_flows(model, weights)) : listing(model, groups);
}

} // namespace mixtune
