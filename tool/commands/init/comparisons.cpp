#include "tool/commands/init/comparisons.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fmt/format.h>
#include <fstream>
#include <re2/re2.h>
#include <sys/syscall.h>

namespace mixtune {
namespace {

// It goes in front of the user's own #define and #include lines, so it includes nothing.
constexpr std::string_view recorder_text = R"(#ifndef MIXTUNE_COMPARISONS
#define MIXTUNE_COMPARISONS {}
extern char *mixtune_getenv(const char *) __asm__("getenv");
extern int mixtune_atoi(const char *) __asm__("atoi");
extern long mixtune_syscall(long, ...) __asm__("syscall");
extern void *mixtune_fopen(const char *, const char *) __asm__("fopen");
extern int mixtune_fprintf(void *, const char *, ...) __asm__("fprintf");
extern int mixtune_fclose(void *) __asm__("fclose");
static struct mixtune_seen {{ long count, larger[2], clock; double most[2], least[2]; int reversed; }}
    mixtune_all_seen[MIXTUNE_COMPARISONS];
/* The C library's clocks may be false. */
static long mixtune_clock(void) {{
  long now[2] = {{0, 0}};
  mixtune_syscall({}L, {}L, now);
  return now[0] * 1000000 + now[1] / 1000;
}}
static long mixtune_start;
__attribute__((constructor)) static void mixtune_note_start(void) {{ mixtune_start = mixtune_clock(); }}
/* The bits of `holds` are its answers for less, equal, greater and unordered. */
__attribute__((unused)) static int mixtune_compare(int id, int holds, double left, double right) {{
  struct mixtune_seen *seen = &mixtune_all_seen[id];
  double sizes[2];
  int side;
  sizes[0] = __builtin_fabs(left);
  sizes[1] = __builtin_fabs(right);
  if (!seen->count) seen->reversed = mixtune_getenv("MIXTUNE_REVERSED") && mixtune_atoi(mixtune_getenv("MIXTUNE_REVERSED")) == id;
  if (!(seen->count & (seen->count + 1))) seen->clock = mixtune_clock();
  for (side = 0; side < 2; ++side) {{
    if (sizes[side] > sizes[1 - side]) ++seen->larger[side];
    if (!seen->count || sizes[side] > seen->most[side]) seen->most[side] = sizes[side];
    if (!seen->count || sizes[side] < seen->least[side]) seen->least[side] = sizes[side];
  }}
  ++seen->count;
  return !(holds & (left < right ? 1 : left > right ? 4 : left >= right ? 2 : 8)) == seen->reversed;
}}
__attribute__((destructor)) static void mixtune_write_seen(void) {{
  void *file = mixtune_fopen(mixtune_getenv("MIXTUNE_COMPARED") ? mixtune_getenv("MIXTUNE_COMPARED") : "", "a");
  int id;
  for (id = 0; file && id < MIXTUNE_COMPARISONS; ++id) {{
    const struct mixtune_seen *seen = &mixtune_all_seen[id];
    if (seen->count)
      mixtune_fprintf(file, "%d %ld %ld %ld %a %a %a %a %ld %ld\n", id, seen->count, seen->larger[0], seen->larger[1],
                      seen->most[0], seen->most[1], seen->least[0], seen->least[1], seen->clock - mixtune_start,
                      mixtune_clock() - mixtune_start + 1);
  }}
  if (file) mixtune_fclose(file);
}}
#endif
#line 1
)";

int answers_of(const std::string &sign) {
  static const std::map<std::string, int> answers{{"<", 1}, {"<=", 3}, {"==", 2}, {">=", 6}, {">", 4}, {"!=", 13}};
  return answers.at(sign);
}

/// The text with letters in the place of what only looks like an operator, and blanks in that of comments.
std::string without_false_operators(std::string text) {
  static const RE2 false_operator(R"((//[^\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|->|::|)"
                                  R"(<[\w:]+(?: \w+)?>(?:::|\()))",
                                  RE2::Latin1);
  re2::StringPiece rest(text);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, false_operator, &found);)
    std::fill_n(text.begin() + (found.data() - text.data()), found.size() - (found[found.size() - 1] == '(' ? 1 : 0),
                found[0] == '/' ? ' ' : 'x');
  return text;
}

/// Where the operand that starts at `at` ends, going in the direction `step`.
int end_of_operand(std::string_view code, int at, int step, std::string_view stops) {
  const std::string_view opening = step > 0 ? "([" : ")]";
  const std::string_view closing = step > 0 ? ")]" : "([";
  for (int depth = 0; at >= 0 && at < std::ssize(code); at += step) {
    depth += static_cast<int>(opening.find(code[at]) != std::string::npos);
    depth -= static_cast<int>(closing.find(code[at]) != std::string::npos);
    if (depth < 0 || (depth == 0 && stops.find(code[at]) != std::string::npos)) break;
  }
  return at;
}

/// The place is that of the operator, or of a macro such as `assert` that has it in an argument.
std::optional<WrittenComparison> comparison_at(const std::string &text, const std::string &code, Place place) {
  static const RE2 sign_here(R"(([<>]=?|[=!]=))");
  static const RE2 sign_in_macro(R"(\w+\s*\([^<>=!;]*([<>]=?|[=!]=)[^<>=!;]*;)", RE2::Latin1);
  std::size_t offset = 0;
  for (int line = 1; line < place.line; ++line) offset = text.find('\n', offset) + 1;
  re2::StringPiece rest(code);
  rest.remove_prefix(std::min(code.size(), offset + place.column - 1));
  re2::StringPiece sign;
  if (!RE2::Consume(&rest, sign_here, &sign) && !RE2::Consume(&rest, sign_in_macro, &sign)) return std::nullopt;

  constexpr std::string_view looser = "{};,?:&|^=!<>#";
  const auto at = static_cast<int>(sign.data() - code.data());
  const int after = at + static_cast<int>(sign.size());
  int begin = end_of_operand(code, at - 1, -1, looser) + 1;
  const auto skip_blanks = [&] { begin = static_cast<int>(code.find_first_not_of(" \t\r\n", begin)); };
  skip_blanks();
  static const RE2 keyword(R"(^return\b)", RE2::Latin1);
  if (RE2::PartialMatch(code.substr(begin, 7), keyword)) begin += 6;
  skip_blanks();
  const int end = end_of_operand(code, after, 1, looser);
  if (begin >= at || end <= after) return std::nullopt;
  return WrittenComparison{place,
                           {place.file, begin, end},
                           std::string(sign),
                           {text.substr(begin, at - begin), text.substr(after, end - after)}};
}

} // namespace

std::vector<WrittenComparison> find_comparisons(const Project &project) {
  const Model &model = project.model();
  std::map<NodeId, std::vector<NodeId>> operands;
  for (const NodeId n : model.nodes.ids())
    if (const NodeId parent = model.nodes[n].parent; parent != none && model.nodes[parent].op == Op::compare)
      operands[parent].push_back(n);

  std::map<FileId, std::string> codes;
  std::map<Range, WrittenComparison> found;
  for (const auto &[n, sides] : operands) {
    const Node &node = model.nodes[n];
    const FileId file = node.place.file;
    const bool on_gpu = node.instance != none && model.functions[model.instances[node.instance].function].device;
    const auto is_large = [&](NodeId side) { return std::abs(model.nodes[side].value.value_or(0)) > 1; };
    if (node.exit != LoopExit::stays || on_gpu || file == none || !model.files[file].editable || sides.size() != 2 ||
        (node.role != Role::equality && std::ranges::any_of(sides, is_large)))
      continue;
    if (!codes.contains(file)) codes[file] = without_false_operators(project.sources()[file]);
    std::optional<WrittenComparison> written = comparison_at(project.sources()[file], codes[file], node.place);
    if (!written) continue;
    written->is_constant = {model.nodes[sides[0]].value.has_value(), model.nodes[sides[1]].value.has_value()};
    found.emplace(written->whole, std::move(*written));
  }
  std::vector<WrittenComparison> apart;
  for (auto &[range, each] : found)
    if (apart.empty() || apart.back().whole.file != range.file || apart.back().whole.end <= range.begin)
      apart.push_back(std::move(each));
  return apart;
}

Edits recording_edits(const Project &project, const std::vector<WrittenComparison> &comparisons) {
  Edits edits;
  for (std::size_t id = comparisons.size(); id-- > 0;) {
    const WrittenComparison &each = comparisons[id];
    const auto [file, begin, end] = each.whole;
    std::string &text = edits.try_emplace(project.model().files[file].path, project.sources()[file]).first->second;
    text.replace(
        begin, end - begin,
        fmt::format(" mixtune_compare({}, {}, ({}), ({}))", id, answers_of(each.sign), each.sides[0], each.sides[1]));
  }
  for (auto &[path, text] : edits)
    text.insert(text.starts_with("\xEF\xBB\xBF") ? 3 : 0,
                fmt::format(recorder_text, comparisons.size(), SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID));
  return edits;
}

std::map<int, ComparedValues> read_compared_values(const std::filesystem::path &file) {
  std::map<int, ComparedValues> all;
  std::ifstream in(file);
  const auto real = [&] {
    std::string word;
    in >> word;
    return std::strtod(word.c_str(), nullptr);
  };
  int id = 0;
  // Each source file and each process writes lines of its own.
  for (ComparedValues line; in >> id >> line.count >> line.left_larger >> line.right_larger;) {
    line.largest = {real(), real()};
    line.smallest = {real(), real()};
    const double then = real();
    line.lateness = then / real();
    const auto [entry, is_new] = all.try_emplace(id, line);
    if (is_new) continue;
    ComparedValues &sum = entry->second;
    sum.count += line.count;
    sum.left_larger += line.left_larger;
    sum.right_larger += line.right_larger;
    sum.lateness = std::max(sum.lateness, line.lateness);
    for (const int side : {0, 1}) {
      sum.largest[side] = std::max(sum.largest[side], line.largest[side]);
      sum.smallest[side] = std::min(sum.smallest[side], line.smallest[side]);
    }
  }
  return all;
}

} // namespace mixtune
