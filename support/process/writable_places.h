// The places that confined programs may change: mixtune's scratch folders, and what `writable` lists.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace mixtune {

/// Opens files and folders, for as long as it lives, to every confined program that this process starts.
class WritablePlaces {
public:
  enum class Owner : std::uint8_t { mixtune, user };

  /// The paths are absolute and free of links. They need not exist.
  WritablePlaces(Owner owner, std::vector<std::filesystem::path> paths);
  WritablePlaces(const WritablePlaces &) = delete;
  WritablePlaces &operator=(const WritablePlaces &) = delete;
  ~WritablePlaces();

  /// Closes the user's places for as long as it lives.
  struct ScratchOnly {
    ScratchOnly();
    ScratchOnly(const ScratchOnly &) = delete;
    ScratchOnly &operator=(const ScratchOnly &) = delete;
    ~ScratchOnly();
  };

  /// All that are open now.
  static std::vector<std::filesystem::path> of(Owner owner);

private:
  Owner owner_;
  std::vector<std::filesystem::path> paths_;
};

} // namespace mixtune
