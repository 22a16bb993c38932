// Which of the files that a program writes no check names, which of those the user waives, and what to say of them.
#pragma once

#include "support/error.h"
#include "tool/results/judge/reference.h"

namespace mixtune {

/// The files of `run.written` that are not empty, and that no check has as its source.
std::set<std::string> unchecked_files(std::span<const Check> checks, const RunFiles &run);

/// Whether the user has said that the file does not matter: by `ignore_files`, or by naming only standard output.
bool is_waived(std::span<const Check> checks, const std::string &file);

/// Whether numbers were compared, and not one of them differs.
bool is_unmoved(const Comparison &comparison);

/// The refusal of a version that changes, or may change, a result that cannot be compared.
Error blind_check(const Check &check, const UnseenChange &unseen);

/// What to add so that `source` is not compared, in the form in which the user gave `check`.
std::string how_to_waive(const Check &check, const std::string &source);

/// "a.csv and b.csv", "a.csv and 7 more files"
std::string list_files(const std::set<std::string> &files);

/// "a.csv is NOT CHECKED", for the line that gives a verdict.
std::string not_checked(const std::set<std::string> &files);

/// What to add so that `source` is compared, in the form in which the user gave `check`.
std::string how_to_check(const Check &check, const std::string &source);

} // namespace mixtune
