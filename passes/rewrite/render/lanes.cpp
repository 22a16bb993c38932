#include "passes/rewrite/render/lanes.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace mixtune {
namespace {

// These are fixed, so the result is the same on every processor. Four vectors of eight floats hide the latency of an
// addition, and a lane of 32 terms has about the error of three of them.
constexpr int lane_count = 32;
constexpr int rows_in_block = 32;

constexpr std::string_view lanes_comment =
    "/* Sums in lanes, which the compiler can vectorise, and adds each short block to the total. */";

/// What the source indents a block by.
std::string indent_step(std::string_view source, int head) {
  const std::string_view own = indent_at(source, head);
  for (std::size_t at = head; at > 0 && (at = source.rfind('\n', at - 1)) != npos;) {
    const std::string_view outer = indent_at(source, static_cast<int>(at));
    const std::size_t text = source.rfind('\n', at - 1) + 1 + outer.size();
    if (outer.size() < own.size() && own.starts_with(outer) && std::string_view("#\r\n").find(source[text]) == npos)
      return std::string(own.substr(outer.size()));
  }
  return "  ";
}

bool starts_text_line(std::string_view text, std::size_t at) {
  return text[at - 1] == '\n' && text[at] != '\n' && text[at] != '\r';
}

class LaneWriter {
public:
  LaneWriter(std::string_view source, const Range &head, const edit::SumInLanes &lanes, Wording &wording,
             std::vector<TextEdit> &written)
      : source_(source), head_(head), loop_(lanes.loop), sums_(lanes.sums), wording_(wording), written_(written),
        indent_(indent_at(source, head.begin)), step_(indent_step(source, head.begin)) {}

  void run() {
    const std::string head = new_head();
    const int end = past_line_comment(source_, loop_.body.end);
    written_.push_back(wording_.only_tuned_at({{head_.file, end, end}, line(0, "}"), 1}, source_));
    if (const auto guard = wording_.guard(head_.file)) {
      const bool is_first = starts_line(source_, head_.begin);
      const int begin = head_.begin - (is_first ? static_cast<int>(indent_.size()) : 0);
      const std::string_view newline = newline_of(source_);
      written_.push_back({{head_.file, begin, begin},
                          fmt::format("{1}{2}{0}{3}{4}{0}#else{0}{5}", newline, is_first ? "" : newline, guard->first,
                                      indent_, head, is_first ? "" : indent_)});
      const std::string after = ends_line(source_, head_.end) ? "" : line(0, "");
      written_.push_back({head_.at_end(), fmt::format("{}{}{}", newline, guard->second, after), TextEdit::closing});
      return;
    }
    indent_body();
    written_.push_back({head_, head});
  }

private:
  [[nodiscard]] std::string steps(int depth) const {
    std::string text;
    while (depth-- > 0) text += step_;
    return text;
  }

  [[nodiscard]] std::string line(int depth, const std::string &text) const {
    return std::string(newline_of(source_)) + indent_ + steps(depth) + text;
  }

  /// The body as the patch has it, with a lane in place of each sum.
  [[nodiscard]] std::string copy_of_body(int depth) const {
    std::vector<TextEdit> edits;
    std::ranges::copy_if(written_, std::back_inserter(edits),
                         [&](const TextEdit &each) { return loop_.body.contains(each.range); });
    for (const auto &[name, sum] : sums_)
      for (const Range &use : sum.names) edits.push_back({use, fmt::format("{}{}[{}]", name, lanes_suffix, lane_name)});
    std::string text = apply_edits(source_, loop_.body, edits);
    for (std::size_t at = text.size() - 1; at > 0; --at)
      if (starts_text_line(text, at)) text.insert(at, steps(depth));
    return text;
  }

  [[nodiscard]] std::string new_head() const {
    const bool shares_blocks = !loop_.block_head.empty();
    const int block = lane_count * rows_in_block;
    const std::string has_row = fmt::format("{} + {}{} {}", loop_.counter, lane_count - 1, loop_.suffix, loop_.test);
    std::string text = shares_blocks ? fmt::format("for ({1}; {0} {2}; {0} += {3}) ", lane_block_name, loop_.block_head,
                                                   loop_.test, block)
                                     : "";
    text += "{ " + std::string(lanes_comment) + line(1, (shares_blocks ? loop_.block_start : loop_.start) + ";");
    text += line(1, fmt::format("{} ({}) {{", shares_blocks ? "if" : "while", has_row));
    for (const auto &[name, sum] : sums_)
      text += line(2, fmt::format("{} {}{}[{}] = {{0}};", traits(sum.format).type, name, lanes_suffix, lane_count));
    text += line(2, fmt::format("for (int {0} = 0; {0} < {1} && {2}; {0}++)", lane_row_name, rows_in_block, has_row));
    text += line(3, fmt::format("for (int {0} = 0; {0} < {1}; {0}++, {2}++)", lane_name, lane_count, loop_.counter)) +
            copy_of_body(3);
    constexpr int quarter = lane_count / 4;
    for (const auto &[name, sum] : sums_)
      text += line(2, fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", lane_name, quarter)) +
              line(3, fmt::format("{0} += ({0}{1}[{2}] + {0}{1}[{2} + {3}]) + ({0}{1}[{2} + {4}] + {0}{1}[{2} + {5}]);",
                                  name, lanes_suffix, lane_name, quarter, 2 * quarter, 3 * quarter));
    const std::string in_block =
        shares_blocks ? fmt::format(" && {} - {} < {}", loop_.counter, lane_block_name, block) : "";
    return text + line(1, "}") + line(1, fmt::format("for (; {0} {1}{2}; {0}++)", loop_.counter, loop_.test, in_block));
  }

  void indent_body() {
    std::vector<TextEdit> indents;
    for (int at = loop_.body.begin + 1; at < loop_.body.end; ++at) {
      const auto covers = [&](const TextEdit &each) {
        return each.range.file == head_.file && each.range.begin < at && at <= each.range.end;
      };
      if (starts_text_line(source_, at) && std::ranges::none_of(written_, covers))
        indents.push_back({{head_.file, at, at}, step_, TextEdit::closing});
    }
    for (TextEdit &each : written_)
      for (std::size_t at = 0; loop_.body.contains(each.range) && each.range.end < loop_.body.end &&
                               (at = each.text.find('\n', at)) != npos;)
        each.text.insert(++at, step_);
    std::ranges::move(indents, std::back_inserter(written_));
  }

  std::string_view source_;
  Range head_;
  const site::LaneLoop &loop_;
  const std::map<std::string, edit::SumInLanes::Sum> &sums_;
  Wording &wording_;
  std::vector<TextEdit> &written_;
  std::string indent_;
  std::string step_;
};

} // namespace

void write_lanes(std::string_view source, const Range &head, const edit::SumInLanes &lanes, Wording &wording,
                 std::vector<TextEdit> &written) {
  LaneWriter(source, head, lanes, wording, written).run();
}

} // namespace mixtune
