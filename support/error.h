// The one error type: a cause, a place, a hint and the exit status. Only main prints it.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace mixtune {

enum class Status { done = 0, check_failed = 1, usage = 2, original_failed = 3 };

class Error : public std::runtime_error {
public:
  /// `place` is "file" or "file:line", or empty when the error belongs to no file.
  Error(Status status, const std::string &cause, std::string place = {}, std::string hint = {})
      : std::runtime_error(cause), status_(status), place_(std::move(place)), hint_(std::move(hint)) {}

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] const std::string &place() const { return place_; }
  [[nodiscard]] const std::string &hint() const { return hint_; }

  /// The text for standard error, with its last newline.
  [[nodiscard]] std::string message() const {
    return (place_.empty() ? "mixtune" : place_) + ": error: " + what() + "\n" +
           (hint_.empty() ? "" : "hint: " + hint_ + "\n");
  }

private:
  Status status_;
  std::string place_;
  std::string hint_;
};

} // namespace mixtune
