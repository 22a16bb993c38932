#include "passes/rewrite/moved_places.h"

#include <algorithm>

namespace mixtune {
namespace {

std::vector<int> line_offsets(std::string_view text) {
  std::vector<int> starts{0};
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;)
    starts.push_back(static_cast<int>(++at));
  return starts;
}

} // namespace

MovedPlaces::MovedPlaces(std::span<const std::string> sources, std::span<const ChangedFile> changes) {
  for (const ChangedFile &change : changes)
    if (change.file != none)
      files_.emplace(change.file, File{line_offsets(sources[change.file]), line_offsets(change.text), change.kept});
}

std::vector<Place> MovedPlaces::operator()(const Place &place) const {
  const auto found = files_.find(place.file);
  if (found == files_.end()) return {place};
  const File &file = found->second;
  if (place.line < 1 || place.line > std::ssize(file.original_lines)) return {};
  const int offset = file.original_lines[place.line - 1] + std::max(place.column - 1, 0);
  std::vector<Place> places;
  for (auto piece = file.kept.begin(); piece != file.kept.end(); ++piece) {
    const int inside = offset - piece->original;
    const bool goes_on = std::next(piece) != file.kept.end() && std::next(piece)->original == offset;
    if (inside < 0 || inside > piece->size || (inside == piece->size && goes_on)) continue;
    const auto line = std::ranges::upper_bound(file.patched_lines, piece->patched + inside);
    places.push_back({place.file, static_cast<int>(line - file.patched_lines.begin()),
                      piece->patched + inside - *std::prev(line) + 1});
  }
  return places;
}

} // namespace mixtune
