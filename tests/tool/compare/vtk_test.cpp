// VTK's XML files, in each way that they store an array.
#include "tests/tool/compare/results.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>
#include <zlib.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

enum class Storage : std::uint8_t { inline_base64, appended_base64, appended_raw };

struct VtkWriter {
  Storage storage = Storage::appended_raw;
  bool compressed = false;
  bool wide_header = false;
  bool big_endian = false;

  template <class T> [[nodiscard]] std::string ordered(T value) const {
    const std::string little = bytes<T>({value});
    return big_endian ? std::string(little.rbegin(), little.rend()) : little;
  }

  [[nodiscard]] std::string size(std::size_t value) const {
    return wide_header ? ordered<std::uint64_t>(value) : ordered<std::uint32_t>(value);
  }

  [[nodiscard]] std::string encoded(const std::string &data) const {
    if (storage == Storage::appended_raw) return data;
    namespace iterators = boost::archive::iterators;
    using Digits = iterators::base64_from_binary<iterators::transform_width<const char *, 6, 8>>;
    return std::string(Digits(data.data()), Digits(data.data() + data.size())).append((3 - (data.size() % 3)) % 3, '=');
  }

  [[nodiscard]] std::string packed(const std::string &data) const {
    if (!compressed) return encoded(size(data.size()) + data);
    constexpr std::size_t block = 20;
    std::string header = size((data.size() + block - 1) / block) + size(block) + size(data.size() % block);
    std::string blocks;
    for (std::size_t at = 0; at < data.size(); at += block) {
      std::string out(99, '\0');
      uLongf length = out.size();
      compress(reinterpret_cast<Bytef *>(out.data()), &length, reinterpret_cast<const Bytef *>(&data[at]),
               std::min(block, data.size() - at));
      header += size(length);
      blocks += out.substr(0, length);
    }
    return encoded(header) + encoded(blocks);
  }

  [[nodiscard]] std::string file(const std::vector<double> &values) const {
    std::string data;
    for (const double value : values) data += ordered(value);
    const bool appended = storage != Storage::inline_base64;
    const std::string tail = fmt::format("<AppendedData encoding='{}'>\n _{}\n</AppendedData>",
                                         storage == Storage::appended_raw ? "raw" : "base64", packed(data));
    return fmt::format(
        "<?xml version='1.0'?>\n<VTKFile type='ImageData' byte_order='{}Endian' header_type='UInt{}' {}>"
        "<ImageData Spacing='1'><Piece><PointData><DataArray type='Float64' Name='v' NumberOfComponents='3' {}"
        "</DataArray></PointData></Piece></ImageData>{}</VTKFile>",
        big_endian ? "Big" : "Little", wide_header ? 64 : 32, compressed ? "compressor='vtkZLibDataCompressor'" : "",
        appended ? "format='appended' offset='0  '>" : "format='binary'>\r\n  " + packed(data) + "\r\n",
        appended ? tail : "");
  }
};

std::string ascii_vtk(const std::string &values, const std::string &spacing = "1") {
  return "<VTKFile type='ImageData'><ImageData Spacing='" + spacing +
         "'><Piece><PointData><DataArray type='Float32' Name='v' NumberOfComponents='3' format='ascii'>" + values +
         "<InformationKey><Value>7</Value></InformationKey></DataArray></PointData></Piece></ImageData></VTKFile>";
}

class Vtk : public Results {
protected:
  const Check image{.source = "u.vti", .rel = 1e-6};
  const std::string ascii = ascii_vtk("1 2 3 <!-- 9 -->\n4 5 6.0D0");
};

TEST_F(Vtk, ReadsEachWayOfStoringAnArray) {
  const Reference original = reference(image, ascii, ascii);
  for (const Storage storage : {Storage::inline_base64, Storage::appended_base64, Storage::appended_raw})
    for (int options = 0; options < 8; ++options) {
      const VtkWriter writer{storage, (options & 1) != 0, (options & 2) != 0, (options & 4) != 0};
      const Comparison comparison = original.compare(run(writer.file({1, 2, 3, 4, 5, 7}), image))[0];
      EXPECT_EQ(comparison.failed, 1) << options;
      EXPECT_THAT(comparison.reason, HasSubstr("u.vti:PointData/v[1,2]: 'PointData/v' is 7")) << options;
    }
  EXPECT_THAT(original.compare(run(ascii_vtk("1 2 3 4 5 6", "2"), image))[0].reason, HasSubstr("'Spacing' is 2"));
}

TEST_F(Vtk, WhatCannotBeReadFails) {
  const Reference original = reference(image, ascii, ascii);
  const auto reason = [&](const std::string &file) { return original.compare(run(file, image))[0].reason; };
  std::string whole = VtkWriter{.compressed = true}.file({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(reason(whole), "");
  EXPECT_THAT(reason(whole.substr(0, whole.size() - 5)), HasSubstr("goes on with '</VTKFile>'"));
  EXPECT_THAT(reason(whole.substr(0, whole.size() - 40)), HasSubstr("cut short"));
  EXPECT_THAT(reason(ascii.substr(0, 100)), HasSubstr("cut short"));
  EXPECT_THAT(reason(ascii_vtk("1 2 3 4 5")), HasSubstr("the original has '6.0D0'"));
  EXPECT_THAT(reason(ascii_vtk("1 2 *** 4 5 6")), HasSubstr("v[0,2]: holds '*'"));
  whole[whole.size() - 30] ^= 1;
  EXPECT_THAT(reason(whole), HasSubstr("damaged compressed block"));
  EXPECT_THAT(reason(whole.replace(whole.find("ZLib"), 4, "LZ4")), HasSubstr("vtkLZ4DataCompressor"));
}

TEST_F(Vtk, APatternReadsTheFileAsText) {
  EXPECT_EQ(compare({.source = "u.vti", .pattern = R"(<Value>(\d))", .rel = 0}, ascii, ascii).compared, 1);
}

} // namespace
} // namespace mixtune
