#include "tool/results/read/notation.h"

#include "support/error.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

std::shared_ptr<const RE2> of_bytes(const std::string &expression) {
  return std::make_shared<const RE2>(expression, RE2::Latin1);
}

bool may_have_decimal_commas(std::string_view text) {
  // Digits about a comma, in a field whose only points may group thousands.
  static const RE2 field(R"((?:^|[;\t])[^.;\t]*\d(?:\.\d{3})*,\d[^.;\t]*(?:$|[;\t]))", RE2::Latin1);
  // A field in quotes, or a number after a label with more digits past its comma than a pair of indices has.
  static const RE2 alone(R"("[-+]?\d+(?:\.\d{3})*,\d+(?:[eE][-+]?\d+)?"|)"
                         R"([^\s,]\s*[\s=:][-+]?\d+,\d{4,}(?:[eE][-+]?\d+)?(?:$|\s))",
                         RE2::Latin1);
  const bool has_fields = text.find(';') != std::string_view::npos || text.find('\t') != std::string_view::npos;
  return (has_fields && RE2::PartialMatch(text, field)) || RE2::PartialMatch(text, alone);
}

} // namespace

Notation::Notation(const TextRules &rules) : rules_(rules), mark_(rules.thousands == 0 ? ',' : rules.thousands) {
  if (rules.thousands != 0) {
    const std::string digits = fmt::format(R"((\d{{1,3}}(?:[{}]\d{{3}})+))", mark_);
    grouped_ = of_bytes(fmt::format(R"((?:^|[^\d.,]){0}(?:$|[^\d{1}]|[{1}](?:$|[^-+\d"])))", digits, mark_));
    quoted_ = of_bytes(R"("[-+]?)" + digits);
  } else if (rules.decimal == '.') {
    // One field is one number, and a point or a second comma shows that no comma is its decimal mark.
    quoted_ = of_bytes(R"re("[-+]?(\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,}))")re");
  }
  if (rules.marks_given) return;
  // A count that is judged in parts is judged no less strictly, unless a part may be off by a whole unit.
  const std::string number = fmt::format(R"([-+]?[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d+){}(?:$|[^\d,.]|[,.](?:$|\s)))",
                                         rules.counts_may_differ ? "?" : "");
  doubtful_ = of_bytes(R"((?:[^\s,]\s+|[=:;|$]))" + number);
  doubtful_start_ = of_bytes(R"(^\s*)" + number);
}

void Notation::refuse_doubt(std::string_view text, bool comma_row, const Stream &stream) {
  if (rules_.marks_given || text.find(',') == std::string_view::npos) return;
  const auto doubt = [&](std::string_view role, const std::string &keys) {
    return Error(Status::original_failed,
                 fmt::format("the commas in '{:.60}' may {}, or may separate numbers", text, role), stream.place(),
                 fmt::format(R"(in mixtune.toml, give the [[check]] {}, or decimal = "." if they separate)", keys));
  };
  // Most of a large result is rows of plain CSV, in which nothing is in doubt.
  const auto is_plain = [](char c) { return is_digit(c) || c == '.' || c == ',' || c == '-' || c == '+' || c == 'e'; };
  if (comma_rows_ && std::ranges::all_of(text, is_plain)) return;

  if (may_have_decimal_commas(text))
    throw doubt("be decimal marks, may group thousands", R"(decimal = ",", or thousands = ",")");
  if (!comma_row &&
      (RE2::PartialMatch(text, *doubtful_) || (!comma_rows_ && RE2::PartialMatch(text, *doubtful_start_))))
    throw doubt("group thousands", R"(thousands = ",")");
  static const RE2 separates(R"(^\s*[-+]?(?:(?:\d*\.|\d{4}|0)[-+\d.eE]*,|\d+,(?:\D|\d{1,2}(?:$|\D)|\d{4})))",
                             RE2::Latin1);
  comma_rows_ = comma_rows_ || comma_row || RE2::PartialMatch(text, separates);
}

std::string_view Notation::ungroup(std::string_view text, bool comma_row, std::string &buffer) const {
  const bool anywhere = grouped_ && !(comma_row && mark_ == ',');
  const RE2 *number = (anywhere ? grouped_ : quoted_).get();
  if (number == nullptr || text.find(anywhere ? mark_ : '"') == std::string_view::npos) return text;
  buffer.clear();
  std::size_t done = 0;
  for (std::array<re2::StringPiece, 2> found;
       number->Match(text, done, text.size(), RE2::UNANCHORED, found.data(), found.size());
       done = found[1].end() - text.data()) {
    buffer.append(text.data() + done, found[1].begin());
    std::remove_copy(found[1].begin(), found[1].end(), std::back_inserter(buffer), mark_);
  }
  return done == 0 ? text : buffer.append(text.substr(done));
}

} // namespace mixtune
