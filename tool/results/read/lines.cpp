#include "tool/results/read/lines.h"

#include "support/error.h"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;

void append_block(std::ifstream &in, const std::string &name, std::string &buffer) {
  const std::size_t kept = buffer.size();
  buffer.resize(kept + block_bytes);
  in.read(&buffer[kept], block_bytes);
  if (in.bad()) throw Error(Status::original_failed, fmt::format("cannot be read: {}", std::strerror(errno)), name);
  buffer.resize(kept + in.gcount());
}

} // namespace

std::ifstream open_result(const ResultFile &file) {
  if (!std::filesystem::exists(file.path))
    throw Error(Status::original_failed, "the program did not write this file", file.name,
                "a check's source is \"stdout\", \"stderr\", or a path from the folder in which the program runs");
  if (!std::filesystem::is_regular_file(file.path))
    throw Error(Status::original_failed, "is not a plain file", file.name);
  if (const std::uintmax_t size = std::filesystem::file_size(file.path); size > max_result_bytes)
    throw Error(Status::original_failed,
                fmt::format("holds {} bytes, and the limit for a result is {} GiB", size, max_result_bytes >> 30),
                file.name, "use a smaller input, or judge the file with a check's 'command'");
  std::ifstream in(file.path, std::ios::binary);
  if (!in) throw Error(Status::original_failed, fmt::format("cannot be read: {}", std::strerror(errno)), file.name);
  return in;
}

bool is_readable(const ResultFile &file) {
  return std::filesystem::is_regular_file(file.path) && std::filesystem::file_size(file.path) <= max_result_bytes;
}

bool same_bytes(const ResultFile &first, const ResultFile &second) {
  std::ifstream first_in = open_result(first);
  std::ifstream second_in = open_result(second);
  std::string first_block;
  std::string second_block;
  while (first_block == second_block && (first_in || second_in)) {
    first_block.clear();
    second_block.clear();
    append_block(first_in, first.name, first_block);
    append_block(second_in, second.name, second_block);
  }
  return first_block == second_block;
}

LineReader::LineReader(const ResultFile &file) : name_(file.name), in_(open_result(file)) {
  refill();
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; buffer_.starts_with(bom)) position_ = bom.size();
}

void LineReader::refill() {
  buffer_.erase(0, position_);
  position_ = 0;
  const std::size_t kept = buffer_.size();
  append_block(in_, name_, buffer_);
  for (const char first : {'\x1B', '\xC2', '\xE2'}) styled_ |= buffer_.find(first, kept) != std::string::npos;
  // A CR by itself, as after each state of a progress bar, ends a line too.
  for (std::size_t cr = buffer_.find('\r', kept); cr != std::string::npos; cr = buffer_.find('\r', cr + 1))
    if ((cr + 1 < buffer_.size() ? buffer_[cr + 1] : in_.peek()) != '\n') buffer_[cr] = '\n';
}

std::string_view LineReader::to_plain(std::string_view text) {
  static const RE2 colour(R"(\x1B\[[0-9;?]*[A-Za-z])", RE2::Latin1);
  static const RE2 space(R"(\xC2\xA0|\xE2\x80\xAF)", RE2::Latin1);
  static const RE2 minus(R"(\xE2\x88\x92)", RE2::Latin1);
  plain_ = text;
  RE2::GlobalReplace(&plain_, colour, "");
  RE2::GlobalReplace(&plain_, space, " ");
  RE2::GlobalReplace(&plain_, minus, "-");
  return plain_;
}

std::optional<Piece> LineReader::next() {
  std::size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos && in_ && buffer_.size() - position_ <= max_piece_bytes) {
    const std::size_t searched = buffer_.size() - position_;
    refill();
    end = buffer_.find('\n', searched);
  }
  if (position_ == buffer_.size()) return std::nullopt;

  std::string_view text = std::string_view(buffer_).substr(position_, std::min(end, buffer_.size()) - position_);
  const bool ends_line = text.size() <= max_piece_bytes;
  if (ends_line) {
    position_ = std::min(position_ + text.size() + 1, buffer_.size());
    if (text.ends_with('\r')) text.remove_suffix(1);
  } else {
    text = text.substr(0, max_piece_bytes);
    std::size_t gap = text.find_last_of(" \t\r;");
    if (gap == std::string_view::npos) gap = text.rfind(',');
    if (gap != std::string_view::npos) text = text.substr(0, gap + 1);
    position_ += text.size();
  }
  last_ = {styled_ ? to_plain(text) : text, last_.line + (last_.ends_line ? 1 : 0), last_.ends_line, ends_line};
  return last_;
}

} // namespace mixtune
