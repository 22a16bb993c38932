#include "support/process/writable_places.h"

#include <mutex>

namespace mixtune {
namespace {

/// Compilers are started from many places that know no configuration, so there is one list for the process.
struct Living {
  std::mutex mutex;
  std::vector<const WritablePlaces *> places;
  int closings = 0;
};

Living &living() {
  static Living all;
  return all;
}

} // namespace

WritablePlaces::WritablePlaces(Owner owner, std::vector<std::filesystem::path> paths)
    : owner_(owner), paths_(std::move(paths)) {
  const std::scoped_lock lock(living().mutex);
  living().places.push_back(this);
}

WritablePlaces::~WritablePlaces() {
  const std::scoped_lock lock(living().mutex);
  std::erase(living().places, this);
}

WritablePlaces::ScratchOnly::ScratchOnly() {
  const std::scoped_lock lock(living().mutex);
  ++living().closings;
}

WritablePlaces::ScratchOnly::~ScratchOnly() {
  const std::scoped_lock lock(living().mutex);
  --living().closings;
}

std::vector<std::filesystem::path> WritablePlaces::of(Owner owner) {
  const std::scoped_lock lock(living().mutex);
  std::vector<std::filesystem::path> paths;
  if (owner == Owner::user && living().closings > 0) return paths;
  for (const WritablePlaces *each : living().places)
    if (each->owner_ == owner) paths.insert(paths.end(), each->paths_.begin(), each->paths_.end());
  return paths;
}

} // namespace mixtune
