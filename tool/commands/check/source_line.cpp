#include "tool/commands/check/source_line.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cstdint>
#include <fmt/format.h>
#include <vector>

namespace mixtune {

// The fingerprint is the one that GitHub's upload-sarif action computes, since the action warns about any other: a hash
// of the 100 characters from the line's start that are not blanks, and a count of the lines so far with that hash.
SourceLine examine_line(std::string_view text, int line) {
  constexpr std::size_t hashed = 100;
  const std::u16string units = boost::locale::conv::utf_to_utf<char16_t>(text.data(), text.data() + text.size());
  std::u16string dense;
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> lengths{0};
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i] == u'\n' && i > 0 && units[i - 1] == u'\r') continue;
    if (units[i] == u'\n' || units[i] == u'\r') {
      dense += u'\n';
      starts.push_back(dense.size());
      lengths.push_back(0);
      continue;
    }
    ++lengths.back();
    if (units[i] != u' ' && units[i] != u'\t') dense += units[i];
  }
  dense += char16_t{0xFFFF};
  dense.append(hashed, 0);

  starts.resize(std::clamp<std::size_t>(line, 1, starts.size()));
  std::vector<std::uint64_t> hashes;
  for (const std::size_t start : starts) {
    std::uint64_t &hash = hashes.emplace_back(0);
    for (const char16_t unit : std::u16string_view(dense).substr(start, hashed)) hash = (37 * hash) + unit;
  }
  return {lengths[starts.size() - 1], fmt::format("{:x}:{}", hashes.back(), std::ranges::count(hashes, hashes.back()))};
}

} // namespace mixtune
