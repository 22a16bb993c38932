// Reads a result file in bounded memory, however long its lines are.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace mixtune {

/// The largest result that is compared.
constexpr std::uintmax_t max_result_bytes = std::uintmax_t{4} << 30;

/// A longer line is read in pieces, and a longer match of a pattern is refused.
constexpr std::size_t max_piece_bytes = std::size_t{1} << 20;

/// A result's file, and what messages call it: "stdout", "field.npy".
struct ResultFile {
  std::filesystem::path path;
  std::string name;
};

/// Throws Error (original_failed) if it is missing, is no plain file, or is past the limit.
std::ifstream open_result(const ResultFile &file);

/// Whether it is a plain file within the limit.
bool is_readable(const ResultFile &file);

bool same_bytes(const ResultFile &first, const ResultFile &second);

/// A line without its LF, CRLF or CR, or a part of a long one that ends between two numbers. Terminal colours are
/// gone, and no-break spaces and minus signs are ASCII.
struct Piece {
  std::string_view text;
  std::uint64_t line = 0;
  bool starts_line = true;
  bool ends_line = true;
};

class LineReader {
public:
  explicit LineReader(const ResultFile &file);

  /// The text lasts until the next call.
  std::optional<Piece> next();

private:
  void refill();
  std::string_view to_plain(std::string_view text);

  std::string name_;
  std::ifstream in_;
  std::string buffer_;
  std::string plain_;
  bool styled_ = false; ///< Set once the file has shown a byte with which one of those starts.
  std::size_t position_ = 0;
  Piece last_;
};

} // namespace mixtune
