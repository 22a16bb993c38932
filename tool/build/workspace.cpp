#include "tool/build/workspace.h"

#include "support/error.h"
#include "tool/build/builders/named_configurations.h"
#include "tool/build/builders/project_tests.h"

#include <algorithm>

namespace mixtune {

const std::vector<Configuration> &Workspace::named_configurations() {
  if (!named_configurations_) named_configurations_ = record_named_configurations(config_, *builder_);
  return *named_configurations_;
}

void Workspace::link_also(std::vector<std::string> flags) {
  if (!flags.empty()) builder_->link_also(flags);
  added_link_flags_ = std::move(flags);
}

std::function<Built(const std::filesystem::path &)> Workspace::builds_with(const std::string &usual,
                                                                           const std::string &flag) {
  const int input = static_cast<int>(config_.inputs.size()) + default_build().added_builds_++;
  for (Workspace *each : std::set{this, &default_build()}) {
    Config config = each->config_;
    std::ranges::replace(config.build.flags, usual, flag);
    each->builder_->add_input(input, std::move(config), each->new_folder("build"), each->added_link_flags_);
  }
  return builds_for(input);
}

const std::vector<MarkedProgram> &Workspace::marked_programs() {
  // Above those of the search and of a widened reference.
  constexpr int first_lane = 16;
  if (is_float_build()) return default_build_->marked_programs();
  if (marked_programs_) return *marked_programs_;
  marked_programs_.emplace();
  const auto picks = [](const Check &check) { return !check.pattern.empty() || !check.command.empty(); };
  if (std::ranges::all_of(config_.checks, picks)) return *marked_programs_;
  const std::filesystem::path original = builder_->original().program;
  for (const auto &[what, edits] : marked_edits_)
    if (const Built built = builder_->build(first_lane + static_cast<int>(what), edits); built.succeeded())
      marked_programs_->push_back({what, built.program, original});
  return *marked_programs_;
}

void Workspace::require_tests_pass() {
  if (config_.build.test.empty() || test_seconds_) return;
  const TestRun run = run_project_tests(config_, new_folder("tests"), [](const std::filesystem::path &) {});
  if (!run.failure.empty())
    throw Error(Status::original_failed, "the original program fails the project's tests: " + run.failure,
                config_.build.test_place,
                "they ran in a clean copy of " + config_.root.string() + "; make them pass there, or leave 'test' out");
  test_seconds_ = run.seconds;
}

std::string Workspace::test_failure(const std::function<void(const std::filesystem::path &)> &change) {
  if (config_.build.test.empty()) return {};
  default_build().require_tests_pass();
  // A test that waits for convergence may never end in a narrower format.
  return run_project_tests(config_, new_folder("tests"), change, 120 + (10 * *default_build().test_seconds_),
                           added_link_flags_)
      .failure;
}

} // namespace mixtune
