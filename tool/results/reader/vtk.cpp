// The arrays and the geometry of a serial VTK XML file, in the file's order.
#include "tool/results/reader/readers.h"
#include "tool/results/reader/vtk_bytes.h"

#include <bit>
#include <charconv>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr std::string_view white_space = " \t\r\n";
constexpr std::size_t max_number_bytes = 4096;

std::uint64_t count_in(const VtkElement &element, const std::string &name, const std::string &otherwise = {}) {
  const std::string text = element.get(name, otherwise);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != '\0')
    throw unreadable(fmt::format("has a {} whose {} is '{:.40}', which is no count", element.tag, name, text));
  return count;
}

/// VTK names an array that has no name after its address: "Array 0x7fafa20".
std::string name_of(const VtkElement &array) {
  const std::string name = array.get("Name");
  if (!name.empty() && !name.starts_with("Array 0x")) return array.folder + name;
  return array.folder.empty() ? array.tag : array.folder.substr(0, array.folder.size() - 1);
}

class VtkReader {
public:
  VtkReader(const std::string &path, Output &output)
      : layout_(read_vtk_layout(path)), in_(path, std::ios::binary), output_(output) {}

  void read() {
    output_.send(Frame::word, file().get("type"));
    for (const VtkElement &element : layout_.elements)
      if (element.is_array())
        read_array(element);
      else
        read_geometry(element);
    // Some writers leave the closing tag out. A candidate must then do as the original does.
    output_.send(Frame::array);
    if (layout_.closed) output_.send(Frame::word, "</VTKFile>");
  }

private:
  [[nodiscard]] const VtkElement &file() const { return layout_.elements.at(0); }

  void read_geometry(const VtkElement &element) {
    for (const auto &[name, text] : element.attributes) {
      if (name.starts_with("NumberOf") || name.ends_with("Extent")) {
        output_.send(Frame::array);
        output_.send(Frame::word, fmt::format("{}={}", name, element.get(name)));
      } else if (name == "Origin" || name == "Spacing" || name == "Direction") {
        begin(name, 1);
        output_.send(Frame::text, text);
      }
    }
  }

  /// The number of tuples is not known before they are read.
  void begin(const std::string &name, std::uint64_t components) {
    output_.begin(name, {});
    if (components > 1) output_.send(Frame::word, fmt::format("{} components", components));
    output_.box(whole(components > 1 ? Extents{UINT64_MAX, components} : Extents{UINT64_MAX}));
  }

  [[nodiscard]] Element element_for(const std::string &type) const {
    const bool swapped = (file().get("byte_order") == "BigEndian") != (std::endian::native == std::endian::big);
    if (type == "Bit") return {'u', 1, swapped};
    for (const auto &[prefix, kind] : {std::pair{"Float", 'f'}, {"Int", 'i'}, {"UInt", 'u'}})
      for (const std::size_t size : {1, 2, 4, 8})
        if (type == fmt::format("{}{}", prefix, size * 8) && (kind != 'f' || size >= 4)) return {kind, size, swapped};
    throw unreadable(fmt::format("has the type '{:.40}', which VTK does not define", type));
  }

  [[nodiscard]] bool is_compressed() const {
    const std::string compressor = file().get("compressor");
    if (compressor.empty() || compressor == "vtkZLibDataCompressor") return !compressor.empty();
    throw unreadable(fmt::format("is compressed with {:.40}, and mixtune reads only zlib", compressor),
                     "have the program call SetCompressorTypeToZLib(), or judge the file with a check's 'command'");
  }

  void read_array(const VtkElement &array) {
    if (array.get("type") == "String") return;
    begin(name_of(array), count_in(array, "NumberOfComponents", "1"));
    const std::string format = array.get("format", "ascii");
    if (format == "ascii") return read_text({in_, array.content, false});
    if (format == "binary") return read_binary(array, {in_, array.content, true});
    if (format != "appended" || !layout_.appended)
      throw unreadable(fmt::format("has no data for '{}', whose format is '{:.40}'", name_of(array), format));
    const ByteRange all = *layout_.appended;
    const std::uint64_t offset = std::min(count_in(array, "offset"), all.end);
    read_binary(array, {in_, {{all.begin + offset, all.end}}, layout_.appended_base64});
  }

  void read_text(VtkBytes bytes) {
    std::string text;
    for (std::string block; !(block = bytes.next_block()).empty();) {
      text += block;
      const std::size_t whole_numbers = text.find_last_of(white_space) + 1;
      output_.send(Frame::text, std::string_view(text).substr(0, whole_numbers));
      text.erase(0, whole_numbers);
      if (text.size() > max_number_bytes) throw unreadable("has an ascii array that does not hold numbers");
    }
    output_.send(Frame::text, text);
  }

  void read_binary(const VtkElement &array, VtkBytes bytes) {
    const Element element = element_for(array.get("type"));
    std::string data;
    bytes.unpack(element_for(file().get("header_type", "UInt32")), is_compressed(), [&](std::string_view block) {
      data += block;
      std::size_t at = 0;
      for (; at + element.size <= data.size(); at += element.size) {
        const long double value = decode(&data[at], element);
        if (element.kind == 'f')
          output_.add(static_cast<double>(value));
        else if (element.kind == 'i')
          output_.add(static_cast<std::int64_t>(value));
        else
          output_.add(static_cast<std::uint64_t>(value));
      }
      data.erase(0, at);
    });
    if (!data.empty()) throw unreadable(fmt::format("has a part of a value at the end of '{}'", name_of(array)));
  }

  VtkLayout layout_;
  std::ifstream in_;
  Output &output_;
};

} // namespace

void read_vtk(const std::string &path, Output &output) { VtkReader(path, output).read(); }

} // namespace mixtune
