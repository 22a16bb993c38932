// Raw arrays, NumPy's .npy, and the records of mixtune.h. All are runs of elements after a header.
#include "support/error.h"
#include "tool/results/read/element.h"
#include "tool/results/read/stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

/// The header of a run of elements.
struct Section {
  std::string title; ///< Compared as a word.
  std::string label;
  Element element;
  std::uint64_t count = 0;
  std::uint64_t parts = 1; ///< 2 for complex numbers.
};

class BinaryStream : public Stream {
public:
  explicit BinaryStream(const ResultFile &file)
      : name_(file.name), in_(open_result(file)), left_(std::filesystem::file_size(file.path)) {}

  const Token *next() final {
    if (index_ == section_.count) return next_title();
    if (position_ == block_.size()) {
      constexpr std::uint64_t block_elements = 8192;
      block_ = read(std::min(section_.count - index_, block_elements) * section_.element.size);
      position_ = 0;
    }
    token_ = {.value = decode(&block_[position_], section_.element),
              .label = section_.label,
              .kind = Token::Kind::number,
              .integer = section_.element.kind != 'f'};
    position_ += section_.element.size;
    ++index_;
    return &token_;
  }

  [[nodiscard]] std::string place() const final {
    const std::string name = section_.label.empty() ? name_ : name_ + ":" + section_.label;
    return index_ == 0 || section_.count == 1 ? name : fmt::format("{}[{}]", name, (index_ - 1) / section_.parts);
  }

protected:
  virtual Section read_header() = 0;

  [[nodiscard]] std::uint64_t bytes_left() const { return left_; }

  [[nodiscard]] Error unreadable(const std::string &cause, const std::string &hint = {}) const {
    return {Status::original_failed, cause, name_, hint};
  }

  std::string read(std::uint64_t size) {
    if (size > left_) throw unreadable("is cut short");
    std::string bytes(size, '\0');
    if (!in_.read(bytes.data(), static_cast<std::streamsize>(size))) throw unreadable("cannot be read to its end");
    left_ -= size;
    return bytes;
  }

private:
  const Token *next_title() {
    if (left_ == 0) return nullptr;
    section_ = read_header();
    index_ = 0;
    token_ = {.text = section_.title};
    return &token_;
  }

  std::string name_;
  std::ifstream in_;
  std::uint64_t left_;
  Section section_;
  std::uint64_t index_ = 0;
  std::string block_;
  std::size_t position_ = 0;
  Token token_;
};

class RawStream : public BinaryStream {
public:
  RawStream(const ResultFile &file, Element element) : BinaryStream(file), element_(element) {}

private:
  Section read_header() override {
    if (bytes_left() % element_.size != 0)
      throw unreadable(
          fmt::format("holds {} bytes, which is no whole number of {}-byte values", bytes_left(), element_.size),
          "see that the check's 'encoding' is right, and that the file has no header");
    const std::uint64_t count = bytes_left() / element_.size;
    return {.title = fmt::format("{} values", count), .element = element_, .count = count};
  }

  Element element_;
};

class NpyStream : public BinaryStream {
public:
  using BinaryStream::BinaryStream;

private:
  std::string read_dictionary() {
    if (bytes_left() < 10 || read(6) != "\x93NUMPY")
      throw unreadable("is not a NumPy array: its first bytes are wrong");
    const std::string length = read(read(2)[0] == 1 ? 2 : 4);
    std::size_t size = 0;
    for (std::size_t i = length.size(); i-- > 0;) size = (size * 256) + static_cast<unsigned char>(length[i]);
    if (size > max_piece_bytes) throw unreadable("has a header past the limit of 1 MiB");
    return read(size);
  }

  Section read_header() override {
    const std::string header = read_dictionary();
    std::string order;
    std::string type;
    std::string fortran;
    std::string shape;
    if (!RE2::PartialMatch(header, R"(['"]descr['"]\s*:\s*['"]([<>|=]?)(f[248]|c8|c16|[iu][1248]|b1)['"])", &order,
                           &type))
      throw unreadable("holds a NumPy type that is no plain real, complex or integer number");
    if (!RE2::PartialMatch(header, R"(['"]fortran_order['"]\s*:\s*(True|False))", &fortran) ||
        !RE2::PartialMatch(header, R"(['"]shape['"]\s*:\s*\(([\d\s,L]*)\))", &shape))
      throw unreadable("has a NumPy header with no shape or order");

    Section section{.title = "shape", .parts = type[0] == 'c' ? 2U : 1U};
    section.element = {.kind = type[0] == 'c' ? 'f' : type[0],
                       .size = std::stoul(type.substr(1)) / section.parts,
                       .swapped = order == (std::endian::native == std::endian::little ? ">" : "<")};
    long double count = section.parts;
    re2::StringPiece rest(shape);
    for (double extent = 0; RE2::FindAndConsume(&rest, R"((\d+))", &extent); count *= extent)
      section.title += fmt::format(" {}", extent);
    if (fortran == "True") section.title += " in Fortran order";
    if (count * section.element.size != bytes_left())
      throw unreadable(fmt::format("has {} bytes of data, which do not fit its {}", bytes_left(), section.title));
    section.count = static_cast<std::uint64_t>(count);
    return section;
  }
};

/// runtime/mixtune.h says what a record is.
class RecordStream : public BinaryStream {
public:
  using BinaryStream::BinaryStream;

private:
  Section read_header() override {
    if (read(8) != "mixtune1") throw unreadable("is not as mixtune.h writes it");
    const auto name_size = load<std::uint64_t>(read(8).data());
    const auto count = load<std::uint64_t>(read(8).data());
    if (name_size > max_piece_bytes) throw unreadable("has a name past the limit of 1 MiB");
    const std::string name = read(name_size);
    return {.title = fmt::format("{}[{}]", name, count), .label = name, .count = count};
  }
};

} // namespace

std::unique_ptr<Stream> open_raw(const ResultFile &file, Encoding encoding) {
  const bool real = encoding == Encoding::float32 || encoding == Encoding::float64;
  const bool wide = encoding == Encoding::float64 || encoding == Encoding::int64;
  return std::make_unique<RawStream>(file, Element{.kind = real ? 'f' : 'i', .size = wide ? 8U : 4U});
}

std::unique_ptr<Stream> open_npy(const ResultFile &file) { return std::make_unique<NpyStream>(file); }

std::unique_ptr<Stream> open_recorded(const ResultFile &file) { return std::make_unique<RecordStream>(file); }

} // namespace mixtune
