#include "tool/compare/labels.h"

#include <algorithm>
#include <re2/re2.h>

namespace mixtune {

namespace {

constexpr std::size_t max_known_labels = 10000;
constexpr std::size_t max_unit_bytes = 32;

/// Lower-case words between single spaces: "cpuTime_[ms]" is "cpu time ms". A slash stays, for rates.
std::string words_of(std::string_view text) {
  std::string words;
  char previous = ' ';
  for (const char c : text) {
    const bool upper = c >= 'A' && c <= 'Z';
    const bool kept = (is_letter(c) && c != '_') || is_digit(c) || c == '/';
    const bool gap = !kept || (upper && previous >= 'a' && previous <= 'z');
    if (gap && !words.empty() && words.back() != ' ') words += ' ';
    if (kept) words += upper ? static_cast<char>(c - 'A' + 'a') : c;
    previous = c;
  }
  if (words.ends_with(' ')) words.pop_back();
  return words;
}

std::string_view without_unit(std::string_view name) { return name.substr(0, name.find_first_of("([", 1)); }

/// What follows a number, unless it is the next number's label.
std::string_view unit_text(std::string_view after) {
  return after.substr(0, std::min(after.find_first_of(",;=:|"), max_unit_bytes));
}

class Vocabulary {
public:
  [[nodiscard]] Timing timing(const std::string &name, const std::string &unit) const {
    if (found(name, certain_)) return Timing::wall_clock;
    if (found(name, simulated_)) return Timing::none;
    if (found(name, wall_clock_) || found(name, machine_rate_) || found(unit, wall_clock_unit_))
      return Timing::wall_clock;
    if (found(name, time_) || found(unit, time_unit_)) return Timing::some_time;
    return found(name, rate_) || found(unit, rate_unit_) ? Timing::some_rate : Timing::none;
  }

  [[nodiscard]] double seconds_per_unit(const std::string &words) const {
    if (found(words, milli_)) return 1e-3;
    if (found(words, micro_)) return 1e-6;
    return found(words, nano_) ? 1e-9 : 1;
  }

private:
  static bool found(const std::string &words, const RE2 &expression) { return RE2::PartialMatch(words, expression); }

  std::string seconds_ = "(?:s|secs?|(?:milli|micro|nano)?seconds?|[mun]s|[mun]secs?|µs)";
  // A phrase counts only at the end of a label: "wall time (s)" is a time, and "wall temperature" is none.
  std::string end_ = "(?: (?:" + seconds_ + R"((?:/\S+)?|time|in|is|was|total|used|taken|spent|min|max|avg|mean))*)" +
                     "(?: (?:for|of|per|in) .*)?$";
  std::string per_second_ = "(?:/| per )(?:s|sec|second)";
  std::string work_ = "(?:[kmgt] ?)?(?:(?:fl)?ops?|i? ?b|bytes?|it|iters?|iterations?|steps?|cells?|updates?|z|zones?|"
                      "elements?|items?|points?|samples?|interactions?|evals?|evaluations?|frames?|pairs?|lookups?)";
  std::string speed_ = "(?:" + work_ + per_second_ + "|[kmgt]? ?flops|[kmgt]flop|[mg]lups|mops|fps)";

  RE2 certain_{R"(\b(?:wall ?time|wall ?clock|cpu ?time|took))" + end_};
  RE2 simulated_{R"(\b(?:simulated|simulation|sim|physical|model|virtual|final|end|stop|start|current|at) time\b|)"
                 R"(\bsimulated\b|\b(?:t|dt|tau|period|time ?step))" +
                 end_};
  RE2 wall_clock_{R"(\b(?:elapsed|run ?time|timer|timings?|fom|time (?:taken|spent|used|in seconds|to solution)|)"
                  "(?:running|execution|exec|compute|computation|kernel|init|initiali[sz]ation|setup|solver?|grind|"
                  "real|user|system|sys|gpu|io|loop|processing) time)" +
                  end_};
  RE2 machine_rate_{R"(\b)" + speed_ + end_};
  RE2 wall_clock_unit_{"^(?:" + speed_ + "|" + seconds_ + R"( (?:elapsed|wall|cpu|real|user))\b)"};
  RE2 time_{R"((?:^| )(?:time|duration|wall|cpu|(?:done|finished|completed) in|)" + seconds_ + ")" + end_};
  RE2 time_unit_{"^" + seconds_ + "(?: |$|/(?:step|it))"};
  RE2 rate_{R"(\b(?:throughput|performance|bandwidth|speed ?up|per second))" + end_};
  RE2 rate_unit_{R"(^(?:\w+ )?per sec)"};
  RE2 milli_{R"(\b(?:ms|msecs?|milliseconds?)\b)"};
  RE2 micro_{R"(\b(?:us|usecs?|microseconds?)\b|µs)"};
  RE2 nano_{R"(\b(?:ns|nsecs?|nanoseconds?)\b)"};
};

Meaning find_timing(const Token &number, std::string_view after) {
  static const Vocabulary vocabulary;
  const std::string unit = words_of(after);
  Meaning meaning;
  for (const std::string_view text : {number.column, number.label}) {
    const std::string name = words_of(text);
    // With a heading and no label, the empty label must not turn a simulated time back into any time.
    if (meaning.timing != Timing::none || (name.empty() && !(number.column.empty() && number.label.empty()))) continue;
    meaning.timing = vocabulary.timing(name, unit);
    meaning.seconds_per_unit = vocabulary.seconds_per_unit(std::string(name).append(" ").append(unit));
  }
  return meaning;
}

} // namespace

std::string name_of(const Token &number) {
  const bool both = !number.label.empty() && !number.column.empty();
  return std::string(number.label).append(both ? " " : "").append(number.column);
}

Labels::Labels(std::span<const Quantity> quantities) {
  for (const Quantity &quantity : quantities) names_.push_back(words_of(quantity.name));
}

/// A name fits a label that ends with it. The longest wins, and a column before a label.
int Labels::find_quantity(const Token &number) const {
  int best = -1;
  for (const std::string_view text :
       {number.column, without_unit(number.column), number.label, without_unit(number.label)}) {
    const std::string words = " " + words_of(text);
    for (int q = 0; q < std::ssize(names_); ++q)
      if (words.ends_with(" " + names_[q]) && (best < 0 || names_[q].size() > names_[best].size())) best = q;
    if (best >= 0) break;
  }
  return best;
}

Meaning Labels::meaning(const Token &number) {
  if (number.quantity) return {.quantity = *number.quantity};
  std::string_view after = number.after.size() > 1 ? unit_text(number.after) : "";
  if (std::ranges::none_of(after, is_letter)) after = {};
  if (number.label.empty() && number.column.empty() && after.empty()) return {};

  key_.assign(number.label).append(1, '\n').append(number.column).append(1, '\n').append(after);
  if (const auto known = known_.find(key_); known != known_.end()) return known->second;
  if (known_.size() == max_known_labels) known_.clear();
  Meaning meaning = find_timing(number, after);
  meaning.quantity = find_quantity(number);
  return known_[key_] = meaning;
}

} // namespace mixtune
