#include "tests/tool/report/sample_outcome.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

void add_variables(Outcome &outcome, int count, const std::string &file) {
  Model &model = outcome.model;
  std::string source = fmt::format("int main(void) {{ // {}\r\n", hostile);
  for (int v = 0; v < count; ++v) {
    const UnitId unit(v / 2);
    const std::string name = fmt::format("v{}", v);
    source += fmt::format("  double {} = 0;\r\n", name);
    model.variables.push_back(
        {file + "::main::" + name, name, "main", VariableKind::local, false, {FileId(0), v + 2, 10}, unit});
    if (v % 2 == 0) {
      const bool narrow = unit % 3 == 0;
      model.units.emplace_back();
      if (!narrow && unit % 5 == 1) model.units.back().pin = Pin{"its bytes are passed to send()", {FileId(0), 1, 1}};
      outcome.vector.push_back(narrow ? Format::fp32 : Format::fp64);
      outcome.units.push_back(
          {unit / 4, 0.5 / (unit + 1) / (unit + 1), 1e-3, 40, fmt::format("reason {}", unit), !narrow});
      if (unit > 0) outcome.flows.push_back({UnitId(unit / 3), UnitId(unit), 100.0 / unit});
    }
    model.units[unit].variables.emplace_back(v);
  }
  model.variables.push_back({file + "::main::compute#1",
                             "compute#1",
                             "main",
                             VariableKind::compute,
                             false,
                             {FileId(0), 2, 3},
                             UnitId(model.units.size())});
  model.units.push_back({.original = Format::follow, .variables = {VariableId(count)}});
  outcome.vector.push_back(Format::follow);
  outcome.units.push_back({.group = none});
  model.files.push_back({.path = file});
  outcome.sources.push_back(source + "}\r\n");
}

} // namespace

Outcome sample_outcome(int count, const std::string &file) {
  Outcome outcome{
      .patch = fmt::format("--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-double x;\n+float x; // {1}\n", file, hostile),
      .speedup = {1.9, 1.8, 2.0},
      .timed_pairs = 9,
      .original_seconds = 0.38,
      .tuned_seconds = 0.2,
      .timer = "whole run",
      .inputs = {{"700"}, {std::string(hostile), true}},
      .checks = {{0,
                  false,
                  {.error = 5e-8,
                   .threshold = 1e-6,
                   .compared = 2,
                   .worst = Difference{0, "stdout:1", "energy", 2, 2.0000001}}},
                 {1, true, {.error = 7e-7, .threshold = 1e-6, .compared = 2}}},
      .neighbours = NeighbourSummary{30, 30, 0.905},
      .left_out = {{0, "stdout:3", std::string(hostile), "wall-clock time", 1}},
      .warnings = {{std::string(hostile), "abs = 1"}},
      .risks = {{"overflow", {file + "::main::v0"}, file, 2, std::string(hostile), "hold out a larger one"}},
      .reach = Reach{2, true, 8, 6, ErrorGrowth{"argument 1", 700, 900, 1.5, 1100}},
      .search = {.strategy = "ga", .seed = 1, .proposed = 40, .filtered = 35, .executed = 5, .seconds = 9},
      .build = "gcc -O3"};
  add_variables(outcome, count, file);
  outcome.error_budget = {
      {{UnitId(0)}, true, {0.4}}, {{UnitId(1)}, false, {HUGE_VAL}}, {{UnitId(0), UnitId(1)}, false, {}}};
  const Vector all = uniform_vector(outcome.model, Format::fp32);
  outcome.trials = {{all, "search", 1, false, std::string(hostile), 300, std::nullopt, 2.4},
                    {all, "search", 2, false, "a new NaN", HUGE_VAL},
                    {outcome.vector, "search", 3, true, "", 0.7, 1.9, 1.8},
                    {original_vector(outcome.model), "search", 4, true, "", 0.8, 1.2, 1.3},
                    {all, "search", 5, false, "crashed"}};
  return outcome;
}

} // namespace mixtune
