#include "tool/measure/confirm/bit_proof.h"

#include "passes/profile/exactness.h"
#include "support/error.h"
#include "support/files.h"
#include "tool/build/analyzer.h"
#include "tool/build/bisection.h"
#include "tool/build/compiler/clang.h"
#include "tool/measure/profile/clang_build.h"

#include <algorithm>
#include <set>

namespace mixtune {
namespace {

/// They read what the user's checks read, and allow no difference.
std::vector<Check> exact_checks(const std::vector<Check> &checks) {
  std::vector<Check> exact = checks;
  for (Check &check : exact) {
    check.rel = 0;
    check.abs = check.at_most = std::nullopt;
    check.norm = Norm::max;
    check.command.clear();
    check.quantities.clear();
  }
  return exact;
}

class BitComparison {
public:
  BitComparison(Project &project, Baseline &input, const Emulator::Build &emulator)
      : project_(project), input_(input), emulator_(emulator), table_(project.new_folder("proof") / "table"),
        checks_(exact_checks(project.config().checks)) {}

  /// Where the patch's bits differ from the emulator's, or empty. Numbers that differ between `emulations` runs of the
  /// emulator are left out. Throws Error if the two cannot be compared.
  std::string difference(const Vector &vector, int emulations) {
    write_file(table_, emulator_.plan.table(resolve(project_.model(), vector)));
    std::vector<RunFiles> emulated;
    while (std::ssize(emulated) < emulations) {
      std::optional<RunFiles> files = run(emulator_.program);
      if (!files) throw Error(Status::original_failed, "the emulated program fails");
      emulated.push_back(std::move(*files));
    }
    const Reference reference(checks_, emulated, {}, input_.falsified_runs());
    const Built patched =
        build_with_plugin(project_, project_.builder().recipe(), emulation_flags,
                          {{MIXTUNE_PLAN_VARIABLE, emulator_.plan_file}, {MIXTUNE_COUNTERPART_VARIABLE, "1"}},
                          project_.edits(choose_as_emulated(project_.model(), vector)));
    if (!patched.succeeded()) throw Error(Status::original_failed, patched.log);
    const std::optional<RunFiles> files = run(patched.program);
    if (!files) return "the patched program does not end as the emulated one does";
    for (const Comparison &comparison : reference.compare(*files))
      if (!comparison.passed) return comparison.reason + ", with the emulator as the original";
    return {};
  }

private:
  /// A team of threads adds up its sums in any order.
  std::optional<RunFiles> run(const std::filesystem::path &program) {
    return input_.run_for_digits(
        program, emulator_.slack * project_.config().jobs,
        {{MIXTUNE_TABLE_VARIABLE, table_}, {"OMP_NUM_THREADS", "1"}, {"OMP_THREAD_LIMIT", "1"}});
  }

  Project &project_;
  Baseline &input_;
  const Emulator::Build &emulator_;
  std::filesystem::path table_;
  std::vector<Check> checks_;
};

/// The emulator rounds only what the build has, so it cannot stand for a branch that only Clang takes.
bool clang_takes_other_branches(Project &project) {
  Recipe recipe = project.builder().recipe();
  for (CompileCommand &command : recipe.commands) {
    std::vector<std::string> arguments = clang_flags(command);
    arguments.insert(arguments.begin(), {find_clang().program, command.file});
    command.arguments = std::move(arguments);
  }
  const Model by_clang =
      run_analyzer(recipe, project.config().root, project.config().libraries, {}, nullptr, project.config().jobs);
  const auto skipped = [](const Model &model) {
    std::set<std::pair<std::string, int>> branches;
    for (const SourceFile &file : model.files)
      for (const Range &range : file.skipped) branches.emplace(file.path, range.begin);
    return branches;
  };
  return skipped(by_clang) != skipped(project.model());
}

BitProof compare_bits(Project &project, BitComparison &comparison, const Exactness &exactness, const Vector &vector) {
  const Model &model = project.model();
  const auto exact_share = [&](const Vector &whole) -> std::optional<Vector> {
    if (!widens(project)) return exactness.exact_share(whole);
    return exactness.inexact_nodes(resolve(model, whole)).empty() ? std::optional(whole) : std::nullopt;
  };
  const std::optional<Vector> exact = exact_share(vector);
  const auto count_changes = [&](const Vector &formats) {
    return static_cast<int>(std::ranges::count_if(model.units.ids(), [&](UnitId id) {
      const Unit &unit = model.units[id];
      return is_tunable(unit) && !is_compute(unit) && formats[id] != unit.original;
    }));
  };
  if (!exact || count_changes(*exact) == 0) return {.obstacle = "the emulator is exact for none of its changes"};
  // One emulated run is enough unless some number varies from run to run.
  std::string difference = comparison.difference(*exact, 1);
  if (!difference.empty()) difference = comparison.difference(*exact, 2);
  if (difference.empty()) return {.changed = count_changes(vector), .proved = count_changes(*exact)};
  if (clang_takes_other_branches(project)) return {.obstacle = "Clang takes other #if branches than the build does"};
  if (!comparison.difference(original_vector(model), 2).empty())
    return {.obstacle = "the emulator does not give the bits of the original either"};
  const UnitId unit = first_unit_at_fault(model, *exact, [&](const Vector &part) {
    const std::optional<Vector> share = exact_share(part);
    const std::string found = share ? comparison.difference(*share, 2) : "";
    if (!found.empty()) difference = found;
    return !found.empty();
  });
  return {.unit = unit,
          .pin = {.reason = "changing it gives other bits than rounding alone does: " + difference,
                  .place = place_of(model, unit)}};
}

} // namespace

BitProof prove_bits(Project &project, Baseline &input, Emulator &emulator, const Weights &weights,
                    const Vector &vector) {
  if (vector == original_vector(project.model())) return {.obstacle = "it is empty"};
  if (!input.input().launcher.empty()) return {.obstacle = "the emulator does not round inside reductions over ranks"};
  const std::optional<Emulator::Build> built = emulator.built();
  if (!built) return {.obstacle = emulator.obstacle().empty() ? "probes are not exact" : emulator.obstacle()};
  try {
    const Exactness exactness(built->plan, read_file(built->plan_file.string() + MIXTUNE_MATCHES_SUFFIX), weights);
    BitComparison comparison(project, input, *built);
    return compare_bits(project, comparison, exactness, vector);
  } catch (const Error &error) {
    require_scratch_space(error.what());
    return {.obstacle = error.what()};
  }
}

} // namespace mixtune
