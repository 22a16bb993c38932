#include "tool/measure/confirm/sanitizer_gate.h"

#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/builders/sanitized_build.h"
#include "tool/build/compiler/fingerprint.h"
#include "tool/measure/confirm/sanitizer_reports.h"
#include "tool/measure/gpu.h"

#include <fmt/format.h>
#include <fstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// How much longer than a candidate a sanitized program may run.
constexpr double sanitizer_slack = 4;

struct SanitizedRun {
  std::optional<std::string> build_failure;
  Exit exit;
  SanitizerReports reports;
};

/// Compilers name a file from the folder in which they ran.
std::string path_in_project(const Recipe &recipe, const std::string &file) {
  std::error_code unreadable;
  for (const CompileCommand &command : recipe.commands)
    if (const fs::path real = fs::canonical(fs::path(command.directory) / file, unreadable);
        !unreadable && is_under(real, recipe.root))
      return real.lexically_relative(recipe.root);
  return {};
}

/// The script sets up the run, and starts the sanitized build in the place of its own. One that links its executable
/// afresh, as libtool's may, leaves no log; the sanitized build is then started without it.
Run run_through_script(const fs::path &script, const fs::path &wrapped, const fs::path &sanitized, Baseline &input,
                       double slack, const fs::path &logs) {
  Variables environment = sanitizer_environment(logs);
  environment["ASAN_OPTIONS"] += ":atexit=1";
  const fs::path aside = fs::path(wrapped).concat(".plain");
  fs::rename(wrapped, aside);
  fs::copy_file(sanitized, wrapped);
  const Run run = input.run(script, slack, environment);
  fs::rename(aside, wrapped);
  return fs::is_empty(logs) ? input.run(sanitized, slack, environment) : run;
}

Built build_with_sanitizers(Workspace &workspace, const Recipe &recipe, const fs::path &plain) {
  return build_sanitized(recipe, recipe.wrapped.empty() ? plain : recipe.wrapped, workspace.new_folder("sanitized"),
                         workspace.config().jobs);
}

SanitizedRun run_sanitized(Workspace &workspace, const Recipe &recipe, const fs::path &plain, const Built &built,
                           Baseline &input, double slack) {
  if (!built.succeeded()) {
    require_scratch_space(built.log);
    return {.build_failure = excerpt(built.log, 2)};
  }
  const fs::path logs = workspace.new_folder("sanitizer-logs");
  const Run run = recipe.wrapped.empty() ? input.run(built.program, slack, sanitizer_environment(logs))
                                         : run_through_script(plain, recipe.wrapped, built.program, input, slack, logs);
  // With gcc, reports of undefined behaviour go to standard error whatever the log's path is.
  std::vector<fs::path> files{fs::directory_iterator(logs), {}};
  files.push_back(run.files.err);
  SanitizedRun result{.exit = run.exit};
  for (const fs::path &file : files) {
    std::ifstream log(file);
    result.reports.merge(read_sanitizer_reports(log, std::bind_front(path_in_project, std::cref(recipe))));
  }
  return result;
}

/// Why the program cannot be built again with sanitizers, or empty text.
std::string obstacle_to_sanitizers(const Recipe &recipe, const fs::path &program) {
  if (uses_cuda(recipe)) return "they do not work on CUDA code";
  if (recipe.wrapped.empty() && fingerprint(program).empty())
    return "'program' is a script, and mixtune cannot tell which of the build's executables it starts";
  if (recipe.linker.empty()) return "mixtune did not see how the build links the program";
  return {};
}

/// The reports of NVIDIA's memory checker, which needs no other build. Nothing if it did not see the run to its end.
std::optional<SanitizerReports> check_device_memory(Workspace &workspace, const fs::path &program, Baseline &input) {
  constexpr double memcheck_slack = 20;
  const fs::path logs = workspace.new_folder("sanitizer-logs");
  const fs::path script = workspace.new_folder("sanitized") / "memcheck";
  write_file(script, fmt::format("#!/bin/sh\nexec compute-sanitizer --log-file {}.$$ {} \"$@\"\n",
                                 quote_words(std::vector<std::string>{logs / "log"}),
                                 quote_words(std::vector<std::string>{program})));
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  input.run(script, memcheck_slack, sanitizer_environment(logs));
  std::optional<SanitizerReports> reports;
  for (const fs::path &file : fs::directory_iterator(logs)) {
    const std::string log = read_file(file);
    if (log.find("ERROR SUMMARY") == std::string::npos) return std::nullopt;
    if (!reports) reports.emplace();
    reports->merge(read_memcheck_reports(log));
  }
  return reports;
}

/// Of reports in one function, any may be the new one, so all are named.
std::string list_reports(const SanitizerReports &reports) {
  constexpr int most_named = 3;
  std::string text;
  int named = 0;
  for (const SanitizerReport &report : reports)
    if (named++ < most_named) text += (text.empty() ? "" : ", ") + describe(report);
  return named > most_named ? fmt::format("{} and {} more", text, named - most_named) : text;
}

/// Refuses a patch with reports that the original lacks, which `contrast` then says. Returns whether it did.
bool refuse_new_reports(std::string_view checker, const SanitizerReports &patched, const SanitizerReports &original,
                        std::string_view contrast, Confirmation &confirmation) {
  const SanitizerReports added = new_reports(patched, original);
  if (added.empty()) {
    confirmation.warnings.push_back(fmt::format(
        "under {}, the original has errors of its own, which the patch keeps: {}", checker, list_reports(original)));
    return false;
  }
  confirmation.unsafe = true;
  confirmation.refusal = fmt::format("under {}, the patched source has {}, {}", checker, list_reports(added), contrast);
  return true;
}

void check_under_memcheck(Workspace &workspace, Baseline &input, Confirmation &confirmation) {
  const std::optional<SanitizerReports> patched =
      input.input().build ? std::nullopt : check_device_memory(workspace, confirmation.program, input);
  if (!patched)
    return confirmation.warnings.push_back(
        "the patch was not run under a sanitizer; for CUDA, that takes a compute-sanitizer in "
        "PATH which can run the first input to its end");
  if (patched->empty()) return;
  const SanitizerReports original =
      check_device_memory(workspace, workspace.default_build().builder().original().program, input)
          .value_or(SanitizerReports());
  refuse_new_reports("compute-sanitizer", *patched, original, "unlike the original", confirmation);
}

} // namespace

bool original_errs_only_on(Workspace &workspace, Baseline &input, Baseline &usual) {
  Builder &today = workspace.default_build().builder();
  if (input.input().build || !obstacle_to_sanitizers(today.recipe(), today.original().program).empty()) return false;
  const Built built = build_with_sanitizers(workspace, today.recipe(), today.original().program);
  const auto reports_on = [&](Baseline &each) {
    return run_sanitized(workspace, today.recipe(), today.original().program, built, each, sanitizer_slack).reports;
  };
  const SanitizerReports reports = reports_on(input);
  return !reports.empty() && !new_reports(reports, reports_on(usual)).empty();
}

void check_under_sanitizers(Workspace &workspace, Baseline &input, Confirmation &confirmation) {
  const auto warn = [&](const std::string &text) { confirmation.warnings.push_back(text); };
  const std::string not_run = "the patch was not run under the address and undefined-behaviour sanitizers, because ";
  Builder &builder = workspace.builder();
  const Recipe recipe = builder.clean_recipe();
  if (uses_cuda(recipe)) return check_under_memcheck(workspace, input, confirmation);
  if (const std::string why = obstacle_to_sanitizers(recipe, confirmation.program); !why.empty())
    return warn(not_run + why);
  const SanitizedRun patched =
      run_sanitized(workspace, recipe, confirmation.program,
                    build_with_sanitizers(workspace, recipe, confirmation.program), input, sanitizer_slack);
  if (patched.build_failure) return warn(not_run + "it does not build with them:" + *patched.build_failure);

  if (!patched.reports.empty()) {
    // The original is the slower of the two, and has to get as far.
    Builder &today = workspace.default_build().builder();
    const Built built = build_with_sanitizers(workspace, today.recipe(), today.original().program);
    const SanitizedRun original =
        run_sanitized(workspace, today.recipe(), today.original().program, built, input, 2 * sanitizer_slack);
    const std::string_view contrast =
        original.build_failure ? "and the original does not build with them" : "unlike the original";
    if (refuse_new_reports("the sanitizers", patched.reports, original.reports, contrast, confirmation)) return;
  }
  if (!input.ended_alike(patched.exit))
    warn(fmt::format("the sanitizers may have seen only a part of the patched program's run: under them it {}",
                     describe(patched.exit)));
}

} // namespace mixtune
