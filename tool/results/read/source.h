// The place from which a check reads a run's numbers, and the way in which it reads them.
#pragma once

#include "tool/results/judge/reference.h"
#include "tool/results/read/form.h"
#include "tool/results/read/stream.h"

namespace mixtune {

/// Whether the file is one that mixtune.h writes.
bool is_from_header(std::string_view name);

/// The files that fit a check's glob, in order. For any other source it is the one file, which need not exist.
std::vector<ResultFile> source_files(const Check &check, const RunFiles &run);

class CheckSource {
public:
  /// Settles what the check leaves to defaults, from a run of the original. That run's files decide the forms in which
  /// those of every run are read, and must last as long as this object.
  CheckSource(const Check &given, const RunFiles &original);

  /// The files of two runs belong together by their order, since their names may hold a time stamp.
  [[nodiscard]] std::vector<ResultFile> files(const RunFiles &run) const { return source_files(check, run); }

  /// Those of files() that are read as text.
  [[nodiscard]] std::vector<ResultFile> text_files(const RunFiles &run) const;

  /// Throws Error (original_failed) unless the run has as many files as the original.
  [[nodiscard]] std::vector<ResultFile> paired_files(const RunFiles &run) const;

  /// Whether the two runs' files are the same, byte for byte.
  [[nodiscard]] bool has_same_bytes(const RunFiles &first, const RunFiles &second) const;

  /// The tokens of all the files. The stream must not outlast this object.
  [[nodiscard]] std::unique_ptr<Stream> open(const RunFiles &run) const;

  /// Whether some file is read as text.
  [[nodiscard]] bool is_text() const;

  /// Whether all of a text is read, so that its labels must tell results from timings.
  [[nodiscard]] bool is_whole_text() const { return is_text() && check.pattern.empty(); }

  Check check;
  TextRules rules;

private:
  [[nodiscard]] Form form_for(const ResultFile &original) const;
  [[nodiscard]] std::unique_ptr<Stream> open_file(const ResultFile &file, std::size_t index) const;

  std::vector<ResultFile> originals_;
  std::vector<Form> forms_; ///< Form::binary is a raw array, or what mixtune.h records.
};

} // namespace mixtune
