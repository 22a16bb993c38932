// A result as a stream of tokens, whatever form it has on disk.
#pragma once

#include "tool/config/check.h"
#include "tool/results/read/lines.h"
#include "tool/results/read/tokens.h"

#include <map>
#include <memory>
#include <set>

namespace re2 {
class RE2;
} // namespace re2

namespace mixtune {

/// Whatever cannot be read throws Error (original_failed) with its place.
class Stream {
public:
  virtual ~Stream() = default;

  /// Null at the end. The token lasts until the next call.
  virtual const Token *next() = 0;

  /// Of the last token: "stdout:12", "field.npy[301]".
  [[nodiscard]] virtual std::string place() const = 0;
};

/// The part of a line whose words vary between runs of the original.
struct LooseLine {
  std::size_t before = 0; ///< How many tokens stand firm at each end.
  std::size_t after = 0;
  bool keeps_reals = true; ///< Numbers with a decimal mark are still read from the part.

  void drop_varying(std::vector<Token> &line, char decimal) const;
};

/// How a check reads text.
struct TextRules {
  explicit TextRules(const Check &check);

  /// Whether one of the check's `ignore` expressions is found in the line.
  [[nodiscard]] bool ignores(std::string_view line) const;

  std::shared_ptr<const re2::RE2> pattern;
  std::vector<std::shared_ptr<const re2::RE2>> ignore;
  char decimal = '.';
  char thousands = 0;
  bool marks_given = false;       ///< The check says what the commas in its numbers are.
  bool counts_may_differ = false; ///< An absolute tolerance is 1 or more.
  std::map<std::uint64_t, LooseLine> loose_lines;
};

/// Every number and word. `rules` must outlast the stream.
std::unique_ptr<Stream> open_text(const ResultFile &file, const TextRules &rules);

/// The numbers in the groups of `rules.pattern`, or in its whole match if it has none.
std::unique_ptr<Stream> open_matches(const ResultFile &file, const TextRules &rules);

/// A bare array in this machine's byte order.
std::unique_ptr<Stream> open_raw(const ResultFile &file, Encoding encoding);

/// A NumPy array, after one word that holds its shape and order.
std::unique_ptr<Stream> open_npy(const ResultFile &file);

/// The arrays of a file whose format is "hdf5", "netcdf" or "vtk": for each, words that hold its name and shape, then
/// its values. They come in an order that suits the file `original`. `check` and `rules` must outlast the stream.
std::unique_ptr<Stream> open_datasets(const std::string &format, const ResultFile &file,
                                      const std::filesystem::path &original, const Check &check,
                                      const TextRules &rules);

/// What a program records through mixtune.h: for each record, a word that holds its name and length, then its values.
std::unique_ptr<Stream> open_recorded(const ResultFile &file);

} // namespace mixtune
