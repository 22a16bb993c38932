#include "support/error.h"
#include "tool/results/read/notation.h"
#include "tool/results/read/table.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

std::shared_ptr<const RE2> compile(const std::string &expression, std::string_view key, const Check &check) {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1); // Output is bytes, and need not be valid UTF-8.
  options.set_log_errors(false);
  if (const RE2 alone(expression, options); !alone.ok())
    throw Error(Status::usage, fmt::format("'{}' is not a regular expression: {}", key, alone.error()), check.place,
                "the syntax is RE2's, which has no look-ahead and no back-references");
  return std::make_shared<const RE2>("(?m)" + expression, options);
}

class TextStream : public Stream {
public:
  TextStream(const ResultFile &file, const TextRules &rules)
      : name_(file.name), rules_(rules), lines_(file), notation_(rules) {}

  const Token *next() override {
    while (index_ == tokens_.size()) {
      const std::optional<Piece> piece = lines_.next();
      if (!piece) return nullptr;
      read(*piece);
    }
    return &tokens_[index_++];
  }

  [[nodiscard]] std::string place() const override { return fmt::format("{}:{}", name_, line_); }

private:
  void read(const Piece &piece) {
    line_ = piece.line;
    tokens_.clear();
    index_ = 0;
    if (piece.starts_line) ignored_ = rules_.ignores(piece.text);
    if (ignored_) return;
    refuse_binary(piece.text);
    const bool comma_row = table_.is_comma_row(piece.text);
    notation_.refuse_doubt(piece.text, comma_row, *this);
    const std::string_view text = notation_.ungroup(piece.text, comma_row, ungrouped_);
    scan(text, rules_.decimal, tokens_);
    if (piece.starts_line && piece.ends_line) table_.read(text, tokens_);
    if (const auto loose = rules_.loose_lines.find(line_); loose != rules_.loose_lines.end())
      loose->second.drop_varying(tokens_, rules_.decimal);
  }

  void refuse_binary(std::string_view text) const {
    if (text.find('\0') != std::string_view::npos)
      throw Error(Status::original_failed, "holds a zero byte, so it is binary or UTF-16 and not plain text", place(),
                  R"(for an array, give the check an 'encoding': "float64", "float32", "int64", "int32" or "npy"; )"
                  "for another form, judge it with a 'command'");
  }

  std::string name_;
  const TextRules &rules_;
  LineReader lines_;
  Notation notation_;
  Headings table_;
  std::string ungrouped_;
  std::vector<Token> tokens_;
  std::size_t index_ = 0;
  std::uint64_t line_ = 0;
  bool ignored_ = false;
};

} // namespace

void LooseLine::drop_varying(std::vector<Token> &line, char decimal) const {
  if (line.size() < before + after) return;
  const auto end = line.end() - after;
  line.erase(std::remove_if(line.begin() + before, end,
                            [&](const Token &token) {
                              return !keeps_reals || !token.is_number() ||
                                     token.text.find(decimal) == std::string_view::npos;
                            }),
             end);
}

TextRules::TextRules(const Check &check)
    : decimal(check.decimal == ',' || check.thousands == '.' ? ',' : '.'), thousands(check.thousands),
      marks_given(check.decimal != 0 || check.thousands != 0), counts_may_differ(check.abs >= 1) {
  for (const Quantity &quantity : check.quantities) counts_may_differ |= quantity.abs >= 1;
  if (!check.pattern.empty()) pattern = compile(check.pattern, "pattern", check);
  for (const std::string &expression : check.ignore) ignore.push_back(compile(expression, "ignore", check));
}

bool TextRules::ignores(std::string_view line) const {
  return std::ranges::any_of(ignore, [&](const auto &expression) { return RE2::PartialMatch(line, *expression); });
}

std::unique_ptr<Stream> open_text(const ResultFile &file, const TextRules &rules) {
  return std::make_unique<TextStream>(file, rules);
}

} // namespace mixtune
