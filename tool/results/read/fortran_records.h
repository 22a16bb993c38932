// Fortran's unformatted sequential files, in which each record lies between two copies of its length.
#pragma once

#include "tool/results/read/stream.h"

namespace mixtune {

/// Whether the file starts with such records, in either byte order and with lengths of 4 or 8 bytes.
bool has_fortran_records(const std::filesystem::path &file);

/// Throws Error (usage) unless the check's `records` say what each record holds.
void validate_records(const Check &check);

/// For each record, a word that holds its number, then its values. `check` must outlast the stream.
std::unique_ptr<Stream> open_fortran_records(const ResultFile &file, const Check &check);

} // namespace mixtune
