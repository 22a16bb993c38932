// Writes the reports of made-up outcomes for the browser tests, each into a folder of its name under the one given.
#include "passes/rewrite/rewrite.h"
#include "support/files.h"
#include "tests/tool/report/sample_outcome.h"
#include "tool/report/reports.h"

#include <fmt/format.h>
#include <utility>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// More results, risks and parts of the error budget than a screen holds.
Outcome crowded() {
  Outcome outcome = sample_outcome(400);
  outcome.program = "solver";
  outcome.inputs[1].description = "900";
  outcome.conditions = TimingConditions{{1.01, 0.98, 1.03}, 9, 0.25, 0.02, 1, 1.02, 1.05};
  outcome.risks.clear();
  outcome.error_budget.clear();
  for (int i = 0; i < 9; ++i) {
    outcome.checks.push_back({0, false, {.check = i + 1, .error = 1e-8 * i, .threshold = 1e-6, .compared = 1}});
    outcome.risks.push_back({"overflow",
                             {fmt::format("a.c::main::v{}", 6 * i)},
                             "a.c",
                             (6 * i) + 2,
                             fmt::format("product {} reaches 8e+36, and fp32 ends at 3e38", i),
                             "hold out an input with your largest distances"});
    outcome.error_budget.push_back({{UnitId(3 * i)}, true, {0.05 * (i + 1)}});
  }
  outcome.error_budget.push_back({{UnitId(1)}, false, {35}});
  for (int unit = 0; unit < 100; ++unit) outcome.units[unit].group = 0;
  return outcome;
}

/// A program in fp32 whose speed is only predicted. Units 0 and 3 go to fp16, and unit 2 to bf16.
Outcome packed() {
  Outcome outcome = sample_outcome(12);
  for (int unit = 0; unit < 6; ++unit) {
    outcome.model.units[UnitId(unit)].original = outcome.vector[unit] = Format::fp32;
    outcome.model.units[UnitId(unit)].pin.reset();
  }
  outcome.model.units[UnitId(5)].original = outcome.vector[5] = Format::fp64;
  outcome.vector[0] = outcome.vector[3] = Format::fp16;
  outcome.vector[2] = Format::bf16;
  outcome.units[1].evidence = "as fp16 it failed";
  outcome.objective = "model";
  outcome.predicted_speedup = 1.85;
  Vector other = outcome.vector;
  std::swap(other[0], other[1]);
  outcome.trials = {{outcome.vector, "search", 1, true, "", 0.1, std::nullopt, 1.85},
                    {other, "search", 2, false, "'loss' is off", 12, std::nullopt, 1.9}};
  return outcome;
}

/// Trial 1 has the smallest error, but gains nothing.
Outcome unchanged() {
  Outcome outcome = sample_outcome(12);
  const Vector narrow = std::exchange(outcome.vector, original_vector(outcome.model));
  outcome.patch.clear();
  outcome.risks.clear();
  outcome.reach.reset();
  outcome.reason = "every candidate that could gain time failed the checks";
  outcome.trials = {{narrow, "search", 1, false, "far off", 900, 1.9},
                    {narrow, "search", 2, false, "a little off", 2, 0.6},
                    {narrow, "search", 3, false, "off", 35, 1.4},
                    {narrow, "search", 4, true, "", 0.5, 1.01}};
  return outcome;
}

/// Beside the report go the source, and as "expected" what the patch makes of it.
void write_patch_of(const std::string &source, const fs::path &folder) {
  std::string changed = source;
  for (std::size_t at = 0; (at = changed.find("double")) != std::string::npos;) changed.replace(at, 6, "float");
  Outcome outcome = sample_outcome(2);
  outcome.patch = make_patch(std::vector{source}, std::vector<ChangedFile>{{FileId(0), "a.c", changed}});
  write_reports(outcome, folder / "out");
  write_file(folder / "a.c", source);
  write_file(folder / "expected", changed);
}

void write_samples(const fs::path &top) {
  write_reports(sample_outcome(5000), top / "large");
  write_reports(sample_outcome(4, std::string(hostile)), top / "hostile");
  write_reports({.reason = "there is no floating-point variable"}, top / "empty");
  write_reports(crowded(), top / "crowded");
  write_reports(packed(), top / "packed");
  write_reports(unchanged(), top / "unchanged");

  std::string long_source;
  for (int i = 0; i < 300; ++i) long_source += fmt::format("double x{};\n", i);
  write_patch_of(long_source, top / "long");
  write_patch_of("\xEF\xBB\xBF// \xC3\xA9 \n\n\tdouble x;\t\n-- a/double;\n\n", top / "tabs");
  write_patch_of("// a\r\n\r\ndouble x;\r\n\r\n", top / "crlf");
  write_patch_of("// a\ndouble x;", top / "no_final_newline");
  write_patch_of("// \xE9\xFF\ndouble x; // \x80\n", top / "latin1");
}

} // namespace
} // namespace mixtune

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  mixtune::write_samples(argv[1]);
}
