// The ways in which a plan's entries are put into words. This class words a plain patch, and the others differ from it
// only in these few respects.
#pragma once

#include "passes/rewrite/plan/plan.h"
#include "passes/rewrite/render/text_edit.h"

namespace mixtune {

/// What a macro stands for when the switch is off. With `parameters`, such as "(x)", `body` is a text over them.
struct Otherwise {
  std::string body;
  std::string parameters;
};

class Wording {
public:
  virtual ~Wording() = default;

  /// Text that means `tuned`, in place of `original`.
  virtual std::string either(const Range &range, const std::string &tuned, std::string_view original);

  /// The same for a type.
  virtual std::string type(const Range &range, const Spelling &spelling, Format format, std::string_view original);

  /// The name of a function that the original does not call.
  virtual std::string function(const Range &range, const std::string &name, const Otherwise &otherwise);

  virtual TextEdit literal(const Range &range, const edit::Literal &literal);
  virtual TextEdit scan_conversion(const Range &range, const edit::ScanConversion &conversion);
  virtual TextEdit twin(const Range &range, const edit::Twin &twin, std::string_view written);

  /// The lines that go before and after code which the original does not have, without their line breaks.
  virtual std::optional<std::pair<std::string, std::string>> guard(FileId file);

  /// Whole lines of such code.
  std::string only_tuned(FileId file, const std::string &lines, std::string_view newline);

  /// The same for code that goes at `place`, which need not end its line. It starts with a line break, and has none at
  /// its end.
  TextEdit only_tuned_at(TextEdit code, std::string_view source);
};

/// The body of a function that has become a template.
class TemplateWording final : public Wording {
public:
  explicit TemplateWording(std::string parameter) : parameter_(std::move(parameter)) {}

  std::string type(const Range &range, const Spelling &spelling, Format format, std::string_view original) override;
  TextEdit literal(const Range &range, const edit::Literal &literal) override;

private:
  std::string parameter_;
};

/// The letters of scanf's conversion for a format.
std::string conversion_letters(const edit::ScanConversion &conversion, Format format);

} // namespace mixtune
