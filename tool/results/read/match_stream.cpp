// A pattern may span lines, so it is matched in a window that slides over the text.
#include "support/error.h"
#include "tool/results/read/notation.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

/// Kept before the window's position, for labels and for ^ and \b.
constexpr std::size_t context_bytes = 160;

class MatchStream : public Stream {
public:
  MatchStream(const ResultFile &file, const TextRules &rules)
      : name_(file.name), rules_(rules), lines_(file), notation_(rules),
        groups_(1 + rules.pattern->NumberOfCapturingGroups()), ungrouped_(groups_.size()) {
    slide();
  }

  const Token *next() override {
    while (index_ == tokens_.size()) {
      if (!find_match()) return nullptr;
      tokens_.clear();
      index_ = 0;
      for (std::size_t group = groups_.size() > 1 ? 1 : 0; group < groups_.size(); ++group) read_group(group);
    }
    return &tokens_[index_++];
  }

  [[nodiscard]] std::string place() const override { return fmt::format("{}:{}", name_, line_); }

private:
  bool find_match() {
    while (position_ <= window_.size()) {
      const bool found = rules_.pattern->Match(window_, position_, window_.size(), RE2::UNANCHORED, groups_.data(),
                                               static_cast<int>(groups_.size()));
      // A match that starts before this has room for the longest that is allowed.
      const std::size_t sure_end = at_end_ ? window_.size() + 1 : window_.size() - max_piece_bytes;
      const std::size_t begin = found ? groups_[0].data() - window_.data() : sure_end;
      if (begin < sure_end) {
        count_lines(begin);
        if (groups_[0].size() >= max_piece_bytes)
          throw Error(Status::original_failed, "one match of the pattern is past the limit of 1 MiB", place(),
                      "match one number or one line at a time, or use 'ignore' in place of 'pattern'");
        position_ = begin + std::max<std::size_t>(groups_[0].size(), 1);
        return true;
      }
      if (at_end_) break;
      position_ = std::max(position_, sure_end);
      slide();
    }
    return false;
  }

  void count_lines(std::size_t end) {
    if (end <= counted_) return;
    line_ += std::count(&window_[counted_], &window_[end], '\n');
    counted_ = end;
  }

  void slide() {
    count_lines(position_);
    const std::size_t dropped = position_ - std::min(position_, context_bytes);
    window_.erase(0, dropped);
    position_ -= dropped;
    counted_ -= dropped;
    while (!at_end_ && window_.size() < position_ + (2 * max_piece_bytes)) {
      const std::optional<Piece> piece = lines_.next();
      at_end_ = !piece;
      if (!piece) break;
      if (piece->starts_line) ignored_ = rules_.ignores(piece->text);
      if (!ignored_) window_ += piece->text;
      if (piece->ends_line) window_ += '\n';
    }
  }

  /// The words before the group on its line, back to the last number.
  [[nodiscard]] std::string_view words_before(std::string_view group) const {
    const std::size_t end = group.data() - window_.data();
    std::size_t begin = end;
    const auto ends_number = [&](std::size_t i) {
      return is_digit(window_[i]) && (i == 0 || !is_letter(window_[i - 1]));
    };
    while (begin > 0 && end - begin < context_bytes && window_[begin - 1] != '\n' && !ends_number(begin - 1)) --begin;
    return last_phrase(std::string_view(window_).substr(begin, end - begin));
  }

  void read_group(std::size_t group) {
    const std::string_view text(groups_[group].data(), groups_[group].size());
    if (text.empty()) return;
    scanned_.clear();
    notation_.refuse_doubt(text, false, *this);
    scan(notation_.ungroup(text, false, ungrouped_[group]), rules_.decimal, scanned_);
    // A group with no number stays as words, so that a word in a number's place is a mismatch.
    const bool has_number = std::ranges::any_of(scanned_, &Token::is_number);
    const auto &names = rules_.pattern->CapturingGroupNames();
    const auto name = names.find(static_cast<int>(group));
    const std::string_view label = words_before(text);
    for (Token &token : scanned_) {
      if (name != names.end())
        token.label = name->second;
      else if (token.label.empty())
        token.label = label;
      if (token.is_number() || !has_number) tokens_.push_back(token);
    }
  }

  std::string name_;
  const TextRules &rules_;
  LineReader lines_;
  Notation notation_;
  std::vector<re2::StringPiece> groups_;
  std::vector<std::string> ungrouped_; ///< A buffer for each group.
  std::string window_;
  std::size_t position_ = 0;
  std::size_t counted_ = 0; ///< The place in the window whose line is `line_`.
  std::uint64_t line_ = 1;
  bool at_end_ = false;
  bool ignored_ = false;
  std::vector<Token> scanned_;
  std::vector<Token> tokens_;
  std::size_t index_ = 0;
};

} // namespace

std::unique_ptr<Stream> open_matches(const ResultFile &file, const TextRules &rules) {
  return std::make_unique<MatchStream>(file, rules);
}

} // namespace mixtune
