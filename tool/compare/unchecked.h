// What a program writes that no check reads, where a wrong result would go unseen.
#pragma once

#include "passes/model/error.h"
#include "tool/compare/reference.h"

namespace mixtune {

/// The files of `run.written` that are not empty, and that no check has as its source.
std::set<std::string> unchecked_files(std::span<const Check> checks, const RunFiles &run);

/// Whether numbers were compared, and not one of them differs.
bool is_unmoved(const Comparison &comparison);

/// A file, or "stderr", that no check reads and whose results differ between the original's runs and `run`. Empty if
/// there is none, or if some check names its source, since then the user has chosen what matters.
std::string find_unseen_change(std::span<const Check> checks, std::span<const RunFiles> originals, const RunFiles &run,
                               std::span<const FalsifiedRun> probes = {});

/// The refusal of a version that changes the result `unseen`, and no number that is compared.
Error blind_check(const Check &check, const std::string &unseen);

/// "a.csv and b.csv", "a.csv and 7 more files"
std::string list_files(const std::set<std::string> &files);

/// "a.csv is NOT CHECKED", for the line that gives a verdict.
std::string not_checked(const std::set<std::string> &files);

/// Says that no check reads these files, and how to add one.
std::string unchecked_warning(const Check &check, const std::set<std::string> &files);

/// What to add so that `source` is compared, in the form in which the user gave `check`.
std::string how_to_check(const Check &check, const std::string &source);

} // namespace mixtune
