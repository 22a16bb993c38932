// Words a patch in names that one macro turns back into the original text.
#pragma once

#include "passes/rewrite/render/switch_names.h"
#include "passes/rewrite/render/wording.h"

namespace mixtune {

/// Each function throws Error (usage) for text that cannot follow the switch.
class SwitchedWording final : public Wording {
public:
  SwitchedWording(const PatchStyle &style, const Model &model, std::span<const std::string> sources)
      : model_(model), sources_(sources), names_(style, model, sources) {}

  /// Where the two differ only in words, each such word gets a name.
  std::string either(const Range &range, const std::string &tuned, std::string_view original) override;
  std::string function(const Range &range, const std::string &name, const Otherwise &otherwise) override;
  TextEdit literal(const Range &range, const edit::Literal &literal) override;
  TextEdit scan_conversion(const Range &range, const edit::ScanConversion &conversion) override;
  TextEdit twin(const Range &range, const edit::Twin &twin, std::string_view written) override;
  std::optional<std::pair<std::string, std::string>> guard(FileId file) override;

  [[nodiscard]] const SwitchNames &names() const { return names_; }

  /// Those that need the header of the names.
  [[nodiscard]] const std::set<FileId> &files() const { return files_; }

private:
  std::string name(const Range &range, std::string_view stem, const SwitchNames::Meaning &meaning);
  [[noreturn]] void refuse(const Range &range, const std::string &what) const;

  const Model &model_;
  std::span<const std::string> sources_;
  SwitchNames names_;
  std::set<FileId> files_;
};

} // namespace mixtune
