#include "passes/profile/samples.h"

#include "passes/profile/match.h"
#include "support/files.h"

#include <algorithm>
#include <cstring>
#include <re2/re2.h>
#include <set>
#include <sstream>

namespace mixtune {
namespace {

/// For each address, the innermost of its inlined frames that lies in the model's files.
std::map<std::uint32_t, Place> own_lines(const Model &model, const std::filesystem::path &root,
                                         const std::string &located) {
  static const RE2 address_line("0x([0-9a-f]+)");
  static const RE2 frame_line(R"((.+):(\d+)(?: \(discriminator \d+\))?)", RE2::Latin1);
  FileIndex files(model, root);
  std::map<std::uint32_t, Place> places;
  std::uint32_t address = 0;
  std::istringstream lines(located);
  for (std::string line, path; std::getline(lines, line);) {
    int number = 0;
    if (RE2::FullMatch(line, address_line, RE2::Hex(&address)) || !RE2::FullMatch(line, frame_line, &path, &number))
      continue;
    if (const FileId file = files.find(path); file != none && number > 0)
      places.try_emplace(address, Place{file, number});
  }
  return places;
}

} // namespace

std::vector<mixtune_sample> read_samples(const std::filesystem::path &folder) {
  std::vector<mixtune_sample> samples;
  for (const std::filesystem::path &path : std::filesystem::directory_iterator(folder)) {
    const std::string bytes = read_file(path);
    for (std::size_t at = 0; at + sizeof(mixtune_sample) <= bytes.size(); at += sizeof(mixtune_sample))
      std::memcpy(&samples.emplace_back(), &bytes[at], sizeof(mixtune_sample));
  }
  return samples;
}

std::string list_addresses(std::span<const mixtune_sample> samples) {
  std::set<std::uint32_t> addresses;
  for (const mixtune_sample &sample : samples) addresses.insert(std::begin(sample.frames), std::end(sample.frames));
  addresses.erase(0);
  std::string text;
  for (const std::uint32_t address : addresses) text += fmt::format("{:#x}\n", address);
  return text;
}

std::vector<SampledLine> charge_lines(const Model &model, const std::filesystem::path &root,
                                      std::span<const mixtune_sample> samples, const std::string &located) {
  const std::map<std::uint32_t, Place> places = own_lines(model, root, located);
  std::map<Place, SampledLine> by_place;
  for (const mixtune_sample &sample : samples) {
    if (std::ranges::count(sample.frames, 0) == mixtune_sample_depth) ++by_place[Place{}].called;
    for (int depth = 0; depth < mixtune_sample_depth; ++depth) {
      const auto found = places.find(sample.frames[depth]);
      if (found == places.end()) continue;
      SampledLine &line = by_place.try_emplace(found->second, SampledLine{found->second}).first->second;
      ++(depth == 0 ? line.own : line.called);
      break;
    }
  }
  std::vector<SampledLine> lines;
  lines.reserve(by_place.size());
  for (const auto &[place, line] : by_place) lines.push_back(line);
  return lines;
}

} // namespace mixtune
