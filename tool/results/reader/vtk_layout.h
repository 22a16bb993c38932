// What the XML of a VTK file says: which arrays it has, and where their bytes lie.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mixtune {

struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct VtkElement {
  std::string tag;
  std::string folder; ///< "PointData/", or "Piece 2/PointData/" past the first piece.
  std::map<std::string, std::string> attributes;
  std::vector<ByteRange> content; ///< Of an array, without the comments and elements in it.

  [[nodiscard]] bool is_array() const { return tag == "DataArray" || tag == "Array"; }

  /// The attribute, without the blanks around it.
  [[nodiscard]] std::string get(const std::string &name, const std::string &otherwise = {}) const;
};

struct VtkLayout {
  std::vector<VtkElement> elements;  ///< In the file's order, so the first is VTKFile.
  std::optional<ByteRange> appended; ///< From after the underscore to the end of the file.
  bool appended_base64 = false;
  bool closed = true; ///< The file ends with its closing tag.
};

/// Throws Error if the XML is malformed or cut short.
VtkLayout read_vtk_layout(const std::string &path);

} // namespace mixtune
