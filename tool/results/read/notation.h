// The commas in a text's numbers. They may mark decimals, group thousands, or separate one number from the next.
#pragma once

#include "tool/results/read/stream.h"

namespace mixtune {

/// Takes the lines of one result in turn, or the groups of a pattern's matches.
class Notation {
public:
  explicit Notation(const TextRules &rules);

  /// Throws Error (original_failed) at the stream's place if the text could be read in two ways, and the check does
  /// not say which is meant. `comma_row` says that it has as many fields as a heading with commas above it.
  void refuse_doubt(std::string_view text, bool comma_row, const Stream &stream);

  /// The text without the marks that group thousands. If it has any, the result is in `buffer`.
  std::string_view ungroup(std::string_view text, bool comma_row, std::string &buffer) const;

private:
  const TextRules &rules_;
  char mark_;
  std::shared_ptr<const re2::RE2> grouped_; ///< Each holds the digits and their marks in its one group.
  std::shared_ptr<const re2::RE2> quoted_;
  std::shared_ptr<const re2::RE2> doubtful_;
  std::shared_ptr<const re2::RE2> doubtful_start_;
  bool comma_rows_ = false; ///< An earlier line began with a number, and a comma that could only separate.
};

} // namespace mixtune
