// The names that a switchable patch writes, which one macro turns back into the original text.
#pragma once

#include "passes/rewrite/rewrite.h"

#include <map>
#include <set>

namespace mixtune {

/// Without a macro, every function gives the text of a plain patch.
class Switch {
public:
  /// If a merged patch has a switch, which must be this macro, its names are used again.
  Switch(std::string macro, const Model &model, std::span<const std::string> sources);

  [[nodiscard]] bool is_used() const { return !macro_.empty(); }

  /// Text that means `tuned`, and `original` when the macro is defined. Where they differ only in words, each such word
  /// gets a name. Empty if there can be no such text.
  std::optional<std::string> follow(std::string_view tuned, std::string_view original);

  /// A name for `tuned`, derived from `stem`. With `parameters`, such as "(x)", `original` is a macro's body over them.
  std::string name(std::string_view stem, std::string_view tuned, std::string_view original,
                   std::string_view parameters = {});

  /// Whole `lines` that the original does not have, so that they are left out when the macro is defined.
  [[nodiscard]] std::string only_tuned(std::string_view lines, std::string_view newline) const;

  /// The same for `code` that goes at `offset`, which need not end its line. It starts with a line break, and has none
  /// at its end.
  [[nodiscard]] std::string only_tuned_at(std::string_view code, std::string_view source, int offset) const;

  /// Adds or extends the header that defines the names in `changes`, and includes it where it is needed.
  void add_definitions(const Model &model, std::vector<ChangedFile> &changes) const;

  /// The line that those two put in front.
  [[nodiscard]] std::string opening(std::string_view newline) const;

private:
  struct Meaning {
    std::string tuned;
    std::string original;
    std::string parameters;

    auto operator<=>(const Meaning &) const = default;
  };

  std::string macro_;
  std::span<const std::string> sources_;
  std::map<Meaning, std::string> names_;
  std::map<std::string, Meaning> meanings_;
  FileId merged_header_;
  std::set<std::string> merged_names_;
};

/// Throws Error (usage) unless defining `macro` can change nothing but the patch, and those merged with that switch.
void require_free_macro(const Model &model, std::span<const std::string> sources, const std::string &macro);

/// The switch of a patch that has been merged.
struct MergedSwitch {
  FileId header;
  std::string macro;
};

std::optional<MergedSwitch> find_merged_switch(const Model &model, std::span<const std::string> sources);

bool is_switch_header(const std::string &path);

/// The header's text with the macro defined, which builds as `-DMACRO` would under any build system.
std::string switched_off(std::string_view header, std::string_view macro);

} // namespace mixtune
