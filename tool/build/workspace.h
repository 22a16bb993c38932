// A configuration, with scratch folders and a builder for it. It needs no model, and so no Clang.
#pragma once

#include "passes/model/configuration.h"
#include "support/process/scratch.h"
#include "tool/build/builders/input_builds.h"
#include "tool/build/falsified.h"

namespace mixtune {

class Workspace {
public:
  /// `config` must outlive the workspace. What it lists as `writable` is open for as long as the workspace lives.
  explicit Workspace(const Config &config)
      : config_(config), writable_(WritablePlaces::Owner::user, config.build.writable),
        builder_(std::make_unique<InputBuilds>(config, new_folder("build"))) {}

  [[nodiscard]] const Config &config() const { return config_; }
  [[nodiscard]] Builder &builder() { return *builder_; }

  /// The configuration that the user builds today. It is this one, unless this is the project's own float build.
  [[nodiscard]] Workspace &default_build() { return default_build_ == nullptr ? *this : *default_build_; }
  [[nodiscard]] bool is_float_build() const { return default_build_ != nullptr; }
  void set_default_build(Workspace &other) { default_build_ = &other; }

  /// Turns a program that builder() or that of default_build() made into the one that this input runs.
  [[nodiscard]] std::function<Built(const std::filesystem::path &)> builds_for(int input) {
    return [this, input](const std::filesystem::path &program) {
      return (builder_->knows(program) ? *this : default_build()).builder_->for_input(input, program);
    };
  }

  /// Like builds_for(), for an input that is built with `flag` in the place of `usual`. The build is one compile line.
  std::function<Built(const std::filesystem::path &)> builds_with(const std::string &usual, const std::string &flag);

  /// What candidates are judged against: the default build's original, unless another build has been set.
  [[nodiscard]] const Built &reference() { return reference_ ? *reference_ : default_build().builder_->original(); }
  void set_reference(Built built) { reference_ = std::move(built); }

  /// The text that undoes the patches which are already merged. InputSet makes its build the reference.
  [[nodiscard]] const Edits &wide_edits() const { return wide_edits_; }
  void set_wide_edits(Edits edits) { wide_edits_ = std::move(edits); }

  /// The original's text with its sizes or its timers inflated, where the model has marked any.
  [[nodiscard]] const std::map<Falsified, Edits> &marked_edits() const { return marked_edits_; }
  void set_marked_edits(std::map<Falsified, Edits> edits) { marked_edits_ = std::move(edits); }

  /// Builds them, once, unless the checks pick their own numbers. One that does not build is left out.
  const std::vector<MarkedProgram> &marked_programs();

  /// A new, empty folder that lasts as long as the workspace.
  std::filesystem::path new_folder(const std::string &name) {
    std::filesystem::path folder = scratch_.path() / (name + "-" + std::to_string(folders_++));
    std::filesystem::create_directory(folder);
    return folder;
  }

  /// The configurations of [[build.also]]. The first call builds those that have a command, after the original. Throws
  /// Error (original_failed) if one fails.
  const std::vector<Configuration> &named_configurations();

  /// Flags that the user's link lacks and some versions need. Set them once, before any of those is built.
  void link_also(std::vector<std::string> flags);
  [[nodiscard]] const std::vector<std::string> &added_link_flags() const { return added_link_flags_; }

  /// Runs the project's tests on the original, once, if it has any. Throws Error (original_failed) if they fail.
  void require_tests_pass();

  /// How the project's tests fail on a clean copy that `change` has edited. Empty if they pass, or if there are none.
  std::string test_failure(const std::function<void(const std::filesystem::path &)> &change);

private:
  const Config &config_;
  WritablePlaces writable_;
  Scratch scratch_;
  int folders_ = 0;
  int added_builds_ = 0;
  std::unique_ptr<InputBuilds> builder_;
  std::vector<std::string> added_link_flags_;
  Workspace *default_build_ = nullptr;
  std::optional<Built> reference_;
  Edits wide_edits_;
  std::map<Falsified, Edits> marked_edits_;
  std::optional<std::vector<MarkedProgram>> marked_programs_;
  std::optional<std::vector<Configuration>> named_configurations_;
  std::optional<double> test_seconds_;
};

/// Whether its patches widen: it is to be repaired, or it is the project's own float build.
inline bool widens(const Workspace &workspace) { return workspace.config().search.widen || workspace.is_float_build(); }

} // namespace mixtune
