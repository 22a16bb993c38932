// The names that a switchable patch writes, and the header in which one macro turns them back into the original text.
#pragma once

#include "passes/model/model.h"
#include "passes/rewrite/render/text_edit.h"
#include "passes/rewrite/rewrite.h"

#include <map>
#include <set>
#include <span>

namespace mixtune {

class SwitchNames {
public:
  struct Meaning {
    std::string tuned;
    std::string original;
    std::string parameters;

    auto operator<=>(const Meaning &) const = default;
  };

  /// If a merged patch has a switch, which must be this macro, its names are used again.
  SwitchNames(const PatchStyle &style, const Model &model, std::span<const std::string> sources);

  /// The directive that opens text which only the tuned program has.
  [[nodiscard]] std::string test_for_tuned() const { return (opt_in_ ? "#ifdef " : "#ifndef ") + macro_; }

  /// The name for a meaning. A new one is derived from `stem`.
  std::string name(std::string_view stem, const Meaning &meaning);

  /// The header, for a project that has none.
  [[nodiscard]] std::string header_text() const;

  /// What the header of a merged patch lacks.
  [[nodiscard]] std::vector<TextEdit> header_edits() const;

private:
  /// For the names that are new: with the macro, and without it.
  [[nodiscard]] std::pair<std::string, std::string> definitions() const;

  std::string macro_;
  bool opt_in_;
  std::string unchecked_; ///< The configurations that cannot be parsed here, as lines of a comment.
  std::span<const std::string> sources_;
  std::map<Meaning, std::string> names_;
  std::map<std::string, Meaning> meanings_;
  FileId merged_header_;
  std::set<std::string> merged_names_;
};

} // namespace mixtune
