// The version of a file that users keep, and the steps that bring an older one up to date.
#pragma once

#include "support/error.h"

#include <cstdint>
#include <fmt/format.h>
#include <functional>
#include <vector>

namespace mixtune {

/// To change what a file holds, add the step that turns the last format into the new one. That raises the version, and
/// the reader then only has to know the newest format. `Stored` is the file as parsed, such as a TOML table.
template <class Stored> struct StoredFormat {
  std::string name;                                    ///< Completes "is ...", as in "a precision vector".
  std::vector<std::function<void(Stored &)>> upgrades; ///< The first leads from format 1 to format 2.

  [[nodiscard]] int version() const { return 1 + static_cast<int>(upgrades.size()); }

  /// Throws Error (usage) if `found` is no version that has been written so far. `hint` says how else to go on.
  void require_known(std::int64_t found, const std::string &place, const std::string &hint) const {
    if (found < 1) throw Error(Status::usage, fmt::format("is not {}: its 'format' is no version", name), place, hint);
    if (found > version())
      throw Error(Status::usage,
                  fmt::format("is {} of format {}, from a newer mixtune; this one reads up to format {}", name, found,
                              version()),
                  place, "use the newer mixtune, or " + hint);
  }

  /// Throws as require_known() does.
  void upgrade(Stored &stored, std::int64_t found, const std::string &place, const std::string &hint) const {
    require_known(found, place, hint);
    for (auto step = upgrades.begin() + (found - 1); step != upgrades.end(); ++step) (*step)(stored);
  }
};

} // namespace mixtune
