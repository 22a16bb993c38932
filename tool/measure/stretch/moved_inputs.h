// Runs the original on a given input with one number moved. Such an input may ask for any amount of memory, time and
// disk, so its runs are bounded in all of them, and may write nothing outside their scratch folders.
#pragma once

#include "tool/measure/original/input_set.h"
#include "tool/measure/stretch/numbers.h"

namespace mixtune {

class MovedInputs {
public:
  /// Flags are moved only with `cheap_build`.
  MovedInputs(Workspace &workspace, InputSet &inputs, bool cheap_build);

  /// Those of the first input and of the production one.
  [[nodiscard]] const std::vector<GivenNumber> &numbers() const { return numbers_; }

  /// Whether the program also reads values that cannot be moved, from a file that is large or not text.
  [[nodiscard]] bool reads_data() const { return reads_data_; }

  /// Finds out how moved inputs can be judged, with a program that passes the given ones. Returns why they cannot, as a
  /// clause, or nothing.
  std::string prepare(const std::filesystem::path &passing);

  /// How often make() runs the original.
  [[nodiscard]] int runs_to_make() const { return traces_ ? 6 : 1; }

  struct Made {
    StretchedInput input;  ///< It has no baseline if the original gives no result.
    bool too_slow = false; ///< That is because it ran out of time.
    std::string failure;
  };

  /// Each run of the original may take `seconds`. One that was made before is not run again.
  Made make(const GivenNumber &number, double value, double seconds);

private:
  void add_file(int input, const std::filesystem::path &file);
  Made run_original(const GivenNumber &number, double value, double seconds);

  Workspace &workspace_;
  InputSet &inputs_;
  std::vector<GivenNumber> numbers_;
  bool reads_data_ = false;
  bool traces_ = false; ///< One run does not tell the results from what varies.
  std::optional<std::string> obstacle_;
  std::map<std::string, Made> made_; ///< By description.
  std::uintmax_t kept_bytes_ = 0;
};

} // namespace mixtune
