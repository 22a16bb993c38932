// The user's program as every command needs it: its model, its text, and a way to build it.
#pragma once

#include "passes/model/model.h"
#include "tool/workspace/twin_libraries.h"
#include "tool/workspace/workspace.h"

namespace mixtune {

class Project : public Workspace {
public:
  /// Analyses the program, or reads `model_file` if that is given. `config` must outlive the project.
  explicit Project(const Config &config, const std::string &model_file = {});

  [[nodiscard]] const Model &model() const { return model_; }
  [[nodiscard]] const std::vector<std::string> &sources() const { return sources_; }

  /// Pins what `keep` and `only` rule out; `unpin` always holds. Throws Error for a glob that matches no variable.
  void apply_search_limits();

  /// By unit: whether `unpin` lists it.
  [[nodiscard]] std::vector<bool> unpinned() const;

  void pin(int unit, const std::string &reason);

  /// The pin must be liftable.
  void lift_pin(UnitId unit);

  /// What the user must add to their link before this vector's patch builds, as sentences.
  [[nodiscard]] std::vector<std::string> link_advice(const Vector &vector) const;

  [[nodiscard]] Edits edits(const Vector &vector) const;

  /// The folder that a patch of these edits starts from: the configuration's, unless a file lies outside it.
  [[nodiscard]] std::filesystem::path patch_folder(const Edits &edits) const;
  [[nodiscard]] std::string patch(const Edits &edits) const;

private:
  void require_interface_kept(const std::string &model_file) const;
  void link_twins();
  void apply_unpin();

  Model model_;
  std::vector<std::string> sources_;
  std::vector<TwinFlag> twin_flags_;
};

} // namespace mixtune
