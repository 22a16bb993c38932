// The folder that `check --update` writes and a project commits: errors, accepted fp64 statements, and outputs.
#pragma once

#include "tool/results/judge/reference.h"

#include <set>

namespace mixtune {

struct RecordedError {
  int check = 0;
  int input = 0;
  std::string arguments;
  double error = 0;
};

struct Record {
  std::vector<RecordedError> errors;
  std::set<std::string> wide_statements;
};

/// Empty if the folder holds none. Throws Error (usage) if it cannot be read.
std::optional<Record> read_record(const std::filesystem::path &folder);
void write_record(const Record &record, const std::filesystem::path &folder);

/// Copies what the checks read from the first and the last of an input's runs. Two show which numbers vary.
void store_outputs(std::span<const Check> checks, std::span<const RunFiles> runs, const std::filesystem::path &folder,
                   int input);

/// Empty if none are stored for the input.
std::vector<RunFiles> stored_outputs(const std::filesystem::path &folder, int input);

} // namespace mixtune
