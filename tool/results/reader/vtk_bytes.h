// The bytes of one array of a VTK file, out of their base64, their header and their compression.
#pragma once

#include "tool/results/read/element.h"
#include "tool/results/reader/vtk_layout.h"

#include <fstream>
#include <functional>

namespace mixtune {

class VtkBytes {
public:
  VtkBytes(std::ifstream &in, std::vector<ByteRange> ranges, bool base64);

  /// The next bytes of the ranges as they are in the file. Empty at their end.
  std::string next_block();

  /// Reads the header, whose integers are of type `header`, and hands the data to `take` a block at a time.
  void unpack(const Element &header, bool compressed, const std::function<void(std::string_view)> &take);

private:
  /// Between one byte and `most`. Throws Error at the end.
  std::string_view some(std::uint64_t most);
  std::uint64_t integer(const Element &header);
  void decode_block();
  std::uint64_t inflate_block(std::uint64_t size, const std::function<void(std::string_view)> &take);

  std::ifstream &in_;
  std::vector<ByteRange> ranges_;
  std::size_t range_ = 0;
  bool base64_;
  std::string undecoded_;
  std::string ready_;
  std::size_t position_ = 0;
};

} // namespace mixtune
