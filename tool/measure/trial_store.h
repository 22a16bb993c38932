// Finished trials, kept in SQLite, so that a search that is run again or resumed repeats none of them.
#pragma once

#include "ga/evaluator.h"
#include "tool/results/judge/comparison.h"

#include <filesystem>
#include <memory>

struct sqlite3;

namespace mixtune {

struct StoredTrial {
  Trial trial;
  std::string failure;
  std::vector<Comparison> comparisons;
  std::string fingerprint; ///< Of the program that ran. Candidates that compile alike share it.
};

/// A key is a hash of everything that its value depends on, so no value is ever out of date; it is only never asked
/// for.
class TrialStore {
public:
  /// Opens or creates the store in `folder`, and keeps other processes out of it. Every method throws Error.
  explicit TrialStore(const std::filesystem::path &folder);

  [[nodiscard]] std::optional<StoredTrial> find(const std::string &key) const;

  /// The trial is on disk when this returns.
  void save(const std::string &key, const StoredTrial &trial);

  /// The value first given for this key, so that a resumed search starts from the same numbers.
  double remember(const std::string &key, double value);

  /// Until a search finishes, the store lists the programs that it ran, so that they count after a resumption too.
  void add_to_search(const std::string &search, const std::string &fingerprint);
  [[nodiscard]] std::vector<std::string> programs_of_search(const std::string &search) const;

  /// It keeps the search's profile too: with one that differed a little, a resumed search could take another path.
  void save_profile(const std::string &search, const std::string &bytes);
  [[nodiscard]] std::optional<std::string> profile_of_search(const std::string &search) const;

  /// A CUDA program has a second profile, under the search's key with this added.
  static constexpr const char *probes_suffix = " probes";

  void finish_search(const std::string &search);

private:
  class Statement;

  std::filesystem::path file_;
  std::shared_ptr<sqlite3> database_;
};

} // namespace mixtune
