// Decides whether a typedef or type macro changes where it is defined, or where it is used.
#pragma once

#include "passes/model/resolve.h"
#include "passes/rewrite/plan/configured_types.h"

namespace mixtune {

class AliasFormats {
public:
  /// `formats` must outlive this.
  AliasFormats(const Model &model, const Formats &formats, const ConfiguredTypes &configured);

  /// The format that its definition has after the patch.
  [[nodiscard]] Format of(AliasId alias) const { return aliases_[alias]; }

  /// That of one of the site's two subjects.
  [[nodiscard]] Format of(const Subject &subject, const Site &site) const;

  /// Whether the site only follows an alias that no use needs in any one format.
  [[nodiscard]] bool is_idle(const Site &site) const;

private:
  void choose(AliasId alias, const std::vector<const Site *> &uses);

  const Formats &formats_;
  std::vector<bool> needed_;
  std::vector<Format> aliases_;
};

} // namespace mixtune
