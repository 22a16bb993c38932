#include "tool/results/reader/vtk_bytes.h"

#include "tool/results/reader/output.h"

#include <array>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>

#define ZLIB_CONST
#include <algorithm>
#include <cctype>
#include <zlib.h>

namespace mixtune {

namespace {

constexpr std::size_t vtk_block_bytes = std::size_t{1} << 16;

using Base64Bytes =
    boost::archive::iterators::transform_width<boost::archive::iterators::binary_from_base64<const char *>, 8, 6>;

bool is_base64_digit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '+' || c == '/'; }

} // namespace

VtkBytes::VtkBytes(std::ifstream &in, std::vector<ByteRange> ranges, bool base64)
    : in_(in), ranges_(std::move(ranges)), base64_(base64) {}

std::string VtkBytes::next_block() {
  while (range_ < ranges_.size() && ranges_[range_].begin >= ranges_[range_].end) ++range_;
  if (range_ == ranges_.size()) return {};
  ByteRange &range = ranges_[range_];
  std::string block(std::min<std::uint64_t>(range.end - range.begin, vtk_block_bytes), '\0');
  if (!in_.seekg(static_cast<std::streamoff>(range.begin)).read(block.data(), std::ssize(block)))
    throw unreadable("cannot be read to its end");
  range.begin += block.size();
  return block;
}

/// A header may be encoded by itself, so there can be padding in the middle.
void VtkBytes::decode_block() {
  for (const char c : std::exchange(ready_, {}))
    if (c > ' ' || c < 0) undecoded_ += c;
  std::size_t done = 0;
  while (undecoded_.size() - done >= 4) {
    const std::size_t length = (undecoded_.size() - done) / 4 * 4;
    const char *digits = &undecoded_[done];
    const std::size_t read = std::find_if_not(digits, digits + length, is_base64_digit) - digits;
    std::copy_n(Base64Bytes(digits), read * 6 / 8, std::back_inserter(ready_));
    if (read < length && undecoded_[done + read] != '=') range_ = ranges_.size();
    if (read < length && (undecoded_[done + read] != '=' || read == 0)) break;
    done += (read + 3) / 4 * 4;
  }
  undecoded_.erase(0, done);
}

std::string_view VtkBytes::some(std::uint64_t most) {
  while (position_ == ready_.size()) {
    ready_ = next_block();
    position_ = 0;
    if (ready_.empty()) throw unreadable("is cut short, or has an array with less data than its header says");
    if (base64_) decode_block();
  }
  const std::string_view bytes = std::string_view(ready_).substr(position_, most);
  position_ += bytes.size();
  return bytes;
}

std::uint64_t VtkBytes::integer(const Element &header) {
  std::string bytes;
  while (bytes.size() < header.size) bytes += some(header.size - bytes.size());
  return static_cast<std::uint64_t>(decode(bytes.data(), header));
}

std::uint64_t VtkBytes::inflate_block(std::uint64_t size, const std::function<void(std::string_view)> &take) {
  z_stream stream{};
  int status = inflateInit(&stream);
  std::array<char, vtk_block_bytes> out; // NOLINT: zlib fills it
  while (status == Z_OK) {
    if (stream.avail_in == 0 && size > 0) {
      const std::string_view bytes = some(size);
      size -= bytes.size();
      stream.next_in = reinterpret_cast<const Bytef *>(bytes.data());
      stream.avail_in = bytes.size();
    }
    stream.next_out = reinterpret_cast<Bytef *>(out.data());
    stream.avail_out = out.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_OK || status == Z_STREAM_END) take({out.data(), out.size() - stream.avail_out});
  }
  inflateEnd(&stream);
  if (status != Z_STREAM_END) throw unreadable(fmt::format("has a damaged compressed block: {}", zError(status)));
  while (size > 0) size -= some(size).size();
  return stream.total_out;
}

void VtkBytes::unpack(const Element &header, bool compressed, const std::function<void(std::string_view)> &take) {
  if (!compressed) {
    for (std::uint64_t left = integer(header); left > 0;) {
      const std::string_view bytes = some(left);
      left -= bytes.size();
      take(bytes);
    }
    return;
  }
  const std::uint64_t blocks = integer(header);
  if (blocks == 0) return;
  const std::uint64_t full_size = integer(header);
  const std::uint64_t last_size = integer(header); // Zero if the last block is full.
  std::vector<std::uint64_t> sizes;
  while (sizes.size() < blocks) sizes.push_back(integer(header));
  for (std::uint64_t b = 0; b < blocks; ++b)
    if (inflate_block(sizes[b], take) != (b + 1 == blocks && last_size != 0 ? last_size : full_size))
      throw unreadable("has a compressed block of another size than its header says");
}

} // namespace mixtune
