#include "support/process/refused_writes.h"

#include "support/paths.h"
#include "support/process/writable_places.h"

#include <fmt/format.h>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

namespace mixtune {

namespace fs = std::filesystem;

std::string describe(const std::vector<RefusedWrite> &refused) {
  constexpr std::size_t most_named = 5;
  std::string text = "was not allowed to change ";
  for (std::size_t i = 0; i < std::min(refused.size(), most_named); ++i)
    text += (i == 0 ? "" : ", ") + refused[i].path.string();
  return refused.size() > most_named ? fmt::format("{} and {} more", text, refused.size() - most_named) : text;
}

std::string how_to_allow(const std::vector<RefusedWrite> &refused) {
  constexpr int most_in_a_folder = 3;
  std::map<fs::path, int> in_folder;
  for (const RefusedWrite &each : refused) ++in_folder[each.place.parent_path()];
  const std::vector<fs::path> listed = WritablePlaces::of(WritablePlaces::Owner::user);
  std::set<fs::path> wanted(listed.begin(), listed.end());
  for (const RefusedWrite &each : refused)
    wanted.insert(in_folder[each.place.parent_path()] > most_in_a_folder ? each.place.parent_path() : each.place);
  std::vector<fs::path> places;
  std::string list;
  for (const fs::path &place : wanted) {
    if (is_under_any(place, places)) continue;
    // A string of JSON is also one of TOML.
    list += (places.empty() ? "" : ", ") +
            nlohmann::json(place.string()).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    places.push_back(place);
  }
  return fmt::format("if every candidate may overwrite that, allow it under [build]: writable = [{}]", list);
}

void warn_of_refusals(const Command &command, std::vector<RefusedWrite> refused) {
  static std::mutex mutex;
  static std::set<fs::path> told;
  const std::scoped_lock lock(mutex);
  std::erase_if(refused, [](const RefusedWrite &each) { return told.contains(each.place); });
  if (refused.empty()) return;
  for (const RefusedWrite &each : refused) told.insert(each.place);
  const bool by_shell = command.arguments == shell_command(command.arguments.back());
  fmt::print(stderr, "mixtune: warning: '{}' {}\nhint: {}\n",
             by_shell ? command.arguments.back() : command.arguments.front(), describe(refused), how_to_allow(refused));
}

} // namespace mixtune
