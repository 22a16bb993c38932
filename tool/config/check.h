// One [[check]] table: which of a program's results are judged, and how closely they must agree.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mixtune {

/// `max` judges number by number. The others judge the norm of the differences against the norm of the original.
enum class Norm : std::uint8_t { max, l1, l2, linf };

/// How a source's bytes hold its numbers. With `by_name`, the name .npy or else the content decides.
enum class Encoding : std::uint8_t { by_name, text, npy, float32, float64, int32, int64 };

/// A tolerance of its own for the numbers that have this label, column or recorded name. Zero for both is exact.
struct Quantity {
  std::string name;
  double rel = 0;
  double abs = 0;
  double sigmas = 0; ///< Only in an ensemble check.
};

struct Check {
  /// "stdout", "stderr", "recorded" (through mixtune.h) or a file or glob in the run's folder. Left empty, it is
  /// "recorded" for a program that records and a check with no `pattern`, `ignore` or `command`, and "stdout"
  /// otherwise.
  std::string source;
  std::string pattern;
  std::vector<std::string> ignore;
  std::optional<double> rel; ///< |new - old| <= abs + rel * |old|
  std::optional<double> abs;
  Norm norm = Norm::max;
  std::optional<double> at_most; ///< A bound on the size of the value itself.
  std::string command;           ///< The user's own judge, with {reference} and {candidate}.
  std::vector<Quantity> quantities;
  bool exact_integers = false; ///< An integer that has no quantity may not become another.
  Encoding encoding = Encoding::by_name;
  std::vector<std::string> records; ///< The types in each of Fortran's unformatted records: "2*int32 float64".
  char decimal = 0;      ///< '.' or ','. With neither this nor `thousands`, a comma that could be either is refused.
  char thousands = 0;    ///< The mark that groups digits, if there is one.
  bool ensemble = false; ///< It judges means and spreads over an input's runs, and not a single run.
  std::optional<double> sigmas;          ///< The mean may also move by this many of the original's standard deviations.
  std::optional<double> spread;          ///< The factor by which the spread may change.
  std::string place;                     ///< "mixtune.toml:12", or empty for a check made from the command line.
  std::vector<std::string> ignore_files; ///< Globs for files that the program writes, and that do not matter.
  bool implied = false;                  ///< mixtune made it, for a file that no check names.
  bool of_float_build = false; ///< A raw array of float64 may come as float32, since the project's own switch says so.
};

/// Throws Error (usage) for a check that has no threshold, or keys that contradict each other. Call it once the command
/// line's --rel and --abs are in.
void validate(const Check &check);

/// For each check that has `at_most`, the longest word of its pattern, which the program prints beside the value.
/// It is empty if there is none.
std::vector<std::string> bounded_labels(const std::vector<Check> &checks);

} // namespace mixtune
