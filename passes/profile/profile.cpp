#include "passes/profile/profile.h"

#include "passes/profile/match.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <cstring>

namespace mixtune {
namespace {

class ProfileFile {
public:
  explicit ProfileFile(const std::filesystem::path &path) : path_(path), bytes_(read_file(path)) {}

  template <typename T> std::vector<T> take(std::size_t count) {
    if (count > (bytes_.size() - offset_) / sizeof(T))
      throw Error(Status::usage, "the profile is cut short", path_.string(), "check that the disk is not full");
    std::vector<T> items(count);
    if (count > 0) std::memcpy(items.data(), bytes_.data() + offset_, count * sizeof(T));
    offset_ += count * sizeof(T);
    return items;
  }

  [[nodiscard]] bool done() const { return offset_ == bytes_.size(); }

private:
  std::filesystem::path path_;
  std::string bytes_;
  std::size_t offset_ = 0;
};

ValueRange to_range(const mixtune_statistics &statistics) {
  ValueRange range{.samples = statistics.samples,
                   .largest = statistics.largest,
                   .smallest = statistics.smallest,
                   .mean = statistics.weight > 0 ? statistics.weighted_sum / statistics.weight : 0,
                   .large_integers = statistics.large_integers,
                   .wholes = statistics.wholes};
  std::ranges::copy(statistics.histogram, range.histogram.begin());
  return range;
}

/// The operations of a macro share a place and run together, so a function counts each place once. Copies of the
/// function, in other modules, threads or instantiations, add up.
void add_record(ProfileFile &file, double peak_bytes, FileIndex &files, Profile &profile) {
  const auto sizes = file.take<mixtune_module_sizes>(1).front();
  const auto sites = file.take<mixtune_site>(sizes.sites);
  auto names = file.take<char>(sizes.name_bytes);
  names.push_back('\0');
  const auto counts = file.take<std::uint64_t>(sizes.sites);
  const auto statistics = file.take<mixtune_statistics>(sizes.sites);

  std::map<std::pair<Place, std::uint32_t>, std::uint64_t> in_function;
  for (std::size_t s = 0; s < sites.size(); ++s) {
    const mixtune_site &site = sites[s];
    const Place place{files.find(&names.at(site.file)), static_cast<int>(site.line), static_cast<int>(site.column)};
    if (place.file == none) continue;
    if (site.kind == mixtune_site_callee) {
      profile[place].callee_work += static_cast<double>(counts[s]);
      continue;
    }
    std::uint64_t &count = in_function[{place, site.function}];
    count = std::max(count, counts[s]);
    PlaceProfile &entry = profile[place];
    if (site.kind < mixtune_site_count) entry.values.at(site.kind).merge(to_range(statistics[s]));
    if (site.kind != mixtune_site_address || statistics[s].samples == 0) continue;
    // Buffers that lie far apart span more than the process ever held.
    entry.footprint = std::max(entry.footprint, std::min(statistics[s].largest - statistics[s].smallest, peak_bytes));
    entry.address = entry.address > 0 ? std::min(entry.address, statistics[s].smallest) : statistics[s].smallest;
  }
  for (const auto &[key, count] : in_function) profile[key.first].count += static_cast<double>(count);
}

} // namespace

std::vector<std::string> profile_flags(const std::filesystem::path &plugin) {
  // Without contraction each product and sum stays an operation of its own.
  return {"-O1", "-gline-tables-only", "-gcolumn-info", "-ffp-contract=off", "-fpass-plugin=" + plugin.string()};
}

std::optional<Weights> read_profile(const Model &model, const std::filesystem::path &folder,
                                    const std::filesystem::path &root) {
  if (std::filesystem::is_empty(folder)) return std::nullopt;
  FileIndex files(model, root);
  Profile profile;
  for (const std::filesystem::path &path : std::filesystem::directory_iterator(folder)) {
    ProfileFile file(path);
    const auto header = file.take<mixtune_file_header>(1).front();
    if (header.version != MIXTUNE_PROFILE_VERSION)
      throw Error(Status::usage, "is not a profile from this version of mixtune", path.string());
    while (!file.done()) add_record(file, static_cast<double>(header.peak_bytes), files, profile);
  }
  return match(model, profile);
}

} // namespace mixtune
