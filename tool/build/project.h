// The user's program as every command needs it: its model, its text, and a way to build it.
#pragma once

#include "passes/dataflow/frames/frames.h"
#include "passes/model/opt_in.h"
#include "passes/rewrite/plan/remarks.h"
#include "passes/rewrite/rewrite.h"
#include "tool/build/builders/twin_libraries.h"
#include "tool/build/workspace.h"
#include <string_view>

namespace mixtune {

/// Whether patches must suit the project's other configurations too, or are only built here.
enum class Patches : std::uint8_t { handed_back, only_built };

/// An entry of `unpin` that starts with this lifts precautions, also those that the pin of an interface covers.
constexpr std::string_view precaution_prefix = "precaution:";

/// The pin must be liftable.
void lift_pin(Model &model, UnitId unit);

class Project : public Workspace {
public:
  /// Analyses the program, or reads `model_file` if that is given. `config` must outlive the project.
  explicit Project(const Config &config, const std::string &model_file = {}, Patches patches = Patches::handed_back);

  [[nodiscard]] const Model &model() const { return model_; }
  [[nodiscard]] const std::vector<std::string> &sources() const { return sources_; }

  [[nodiscard]] bool has_saved_model() const { return has_saved_model_; }

  /// Pins what `keep`, `only` and `transform` rule out; `unpin` always holds. Throws Error for a glob that matches no
  /// variable.
  void apply_search_limits();

  /// By unit: whether `unpin` accepts its rounding.
  [[nodiscard]] const std::vector<bool> &unpinned() const { return unpinned_; }
  /// By unit: whether `unpin` names it, for whichever reason.
  [[nodiscard]] const std::vector<bool> &under_unpin() const { return under_unpin_; }

  /// Likewise for `keep`.
  [[nodiscard]] std::vector<bool> kept() const;

  /// No patch changes the text of this constant or operation.
  void hold(NodeId node) { model_.nodes[node].rigid = true; }

  void pin(UnitId unit, const std::string &reason);
  void pin(UnitId unit, Pin pin) { model_.units[unit].pin = std::move(pin); }

  void lift_pin(UnitId unit) { mixtune::lift_pin(model_, unit); }

  /// From then on, a patch that narrows a frame's numbers stores them with its shifts.
  void install_frames(FramedProgram framed) { mixtune::install_frames(model_, std::move(framed)); }

  /// What the user must add to their link before this vector's patch builds, as sentences.
  [[nodiscard]] std::vector<std::string> link_advice(const Vector &vector) const;

  /// Makes final_edits() switchable, unless `macro` is empty. Throws Error (usage) for a name that will not do.
  void set_switch(const std::string &macro);
  [[nodiscard]] const std::string &switch_macro() const { return style_.switch_macro; }

  /// Whether a patch could be off by default: it has no other switch, and the name of that macro is free.
  [[nodiscard]] bool can_opt_in() const;
  /// Frees what only unreadable configurations pin. A patch that changes any of that is off by default.
  void allow_opt_in() { lift_unread_pins(model_); }

  /// By unit. final_edits() has those as comments that remarks() lists.
  void set_wide_reasons(std::vector<std::string> reasons) { style_.wide_reasons = std::move(reasons); }
  [[nodiscard]] Remarks remarks(const Vector &vector) const {
    return choose_remarks(model_, sources_, resolve(model_, vector), style_.wide_reasons);
  }

  [[nodiscard]] Edits edits(const Vector &vector, const PatchStyle &style = {}) const {
    return edits(choose(model_, vector), style);
  }
  [[nodiscard]] Edits edits(const Choice &choice, const PatchStyle &style = {}) const;

  /// The edits as the user is to get them.
  [[nodiscard]] Edits final_edits(const Vector &vector) const { return edits(vector, style_for(vector)); }
  /// The same, with the patch turned on if it is off by default.
  [[nodiscard]] std::vector<ChangedFile> tuned_changes(const Vector &vector) const;

  /// The folder that a patch of these edits starts from: the configuration's, unless a file lies outside it.
  [[nodiscard]] std::filesystem::path patch_folder(const Edits &edits) const;
  [[nodiscard]] std::string patch(const Edits &edits) const;

private:
  void require_interface_kept(const std::string &model_file) const;
  [[nodiscard]] PatchStyle style_for(const Vector &vector) const;
  void link_twins();
  void apply_unpin();

  bool has_saved_model_;
  Model model_;
  std::vector<std::string> sources_;
  std::vector<bool> unpinned_;
  std::vector<bool> under_unpin_;
  std::vector<TwinFlag> twin_flags_;
  PatchStyle style_;
};

} // namespace mixtune
