// What a site's text becomes in a format: as it is in a plain patch, or in names that follow a switch.
#pragma once

#include "passes/rewrite/configured_types.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/switch.h"

namespace mixtune {

/// Each function throws Error (usage) for text that cannot follow the switch.
class SiteText {
public:
  SiteText(const Model &model, std::span<const std::string> sources, const ConfiguredTypes &types, Switch &names)
      : model_(model), sources_(sources), types_(types), switch_(names) {}

  /// For a spelling or a replacement.
  Edit spelled(const Site &site, Format format);

  /// For a cast, or an `auto` that is spelled out. With the switch off, it is the type that the value had.
  std::string type_of_value(const Site &site, Format format);

  std::string twin(AliasId id, Format format);

  /// The function of mixtune16.h that does `verb`.
  std::string conversion(std::string_view verb, Format format);

  /// Puts `tuned` in place of what the range holds.
  Edit renamed(const Range &range, const std::string &tuned);

private:
  std::string follow(const Range &range, std::string_view tuned, std::string_view original);
  Edit inserted_or_kept(const Site &site, const std::string &text);
  Edit literal(const Site &site, Format format);
  Edit scan_conversion(const Site &site, Format format);
  std::optional<Edit> decorated_routine(const Site &site, const std::string &tuned);
  [[noreturn]] void refuse(const Range &range, const std::string &what) const;

  const Model &model_;
  std::span<const std::string> sources_;
  const ConfiguredTypes &types_;
  Switch &switch_;
};

} // namespace mixtune
