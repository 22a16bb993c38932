#include "tool/measure/confirm/sanitizer_reports.h"

#include "tool/measure/confirm/copy_names.h"

#include <algorithm>
#include <fmt/format.h>
#include <optional>
#include <re2/re2.h>
#include <utility>

namespace mixtune {
namespace {

/// The kind of the report that begins on this line, if one does.
std::optional<std::string> report_kind(const std::string &line) {
  static const RE2 address(R"(ERROR: AddressSanitizer: ((?:attempting )?[\w-]+))", RE2::Latin1);
  static const RE2 undefined(R"((?::\d+|<unknown>): runtime error: (.*))", RE2::Latin1);
  static const RE2 type_name(R"('[^']*'(?: \(aka '[^']*'\))?)", RE2::Latin1);
  static const RE2 value(R"(-?\b(?:0x[0-9a-f]+|\d[\d.]*(?:e[-+]?\d+)?|inf|nan)\b)", RE2::Latin1);
  std::string kind;
  if (RE2::PartialMatch(line, address, &kind)) return kind;
  if (!RE2::PartialMatch(line, undefined, &kind)) return std::nullopt;
  RE2::GlobalReplace(&kind, type_name, "T");
  RE2::GlobalReplace(&kind, value, "N");
  return kind;
}

/// "void grid::step<float>(float*) [clone ._omp_fn.0]" becomes "grid::step".
std::string bare_function_name(std::string name) {
  static const RE2 brackets(R"(\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}| const\b)", RE2::Latin1);
  while (RE2::GlobalReplace(&name, brackets, "") > 0) {
  }
  name.erase(std::min(name.find('.'), name.find_last_not_of(' ') + 1));
  return name.substr(name.rfind(' ') + 1);
}

/// A report without its line.
SanitizerReport in_function(const SanitizerReport &report, const std::string &function) {
  return {report.kind, report.file, function};
}

} // namespace

std::map<std::string, std::string> sanitizer_environment(const std::filesystem::path &folder) {
  const std::string common = fmt::format(R"(halt_on_error=0:color=never:allow_addr2line=1:log_path="{}":)"
                                         R"(stack_trace_format="frame|%l|%s|%f")",
                                         (folder / "log").string());
  // A small quarantine keeps the program within the memory that a candidate may have.
  return {{"ASAN_OPTIONS", common + ":detect_leaks=0:detect_odr_violation=0:detect_stack_use_after_return=1:"
                                    "allocator_may_return_null=1:verify_asan_link_order=0:quarantine_size_mb=64:"
                                    "malloc_context_size=0:print_legend=0"},
          {"UBSAN_OPTIONS", common + ":print_stacktrace=1"}};
}

SanitizerReports read_sanitizer_reports(std::istream &log, const ProjectPath &project_path) {
  static const RE2 frame(R"(frame\|(\d+)\|([^|]*)\|(.*))", RE2::Latin1);
  SanitizerReports reports;
  std::optional<SanitizerReport> open; // Its frame in the project is still to come.
  bool in_stack = false;
  const auto close = [&] {
    if (open) reports.insert(*std::exchange(open, std::nullopt));
    in_stack = false;
  };
  for (std::string line; std::getline(log, line);) {
    int number = 0;
    std::string file;
    std::string function;
    if (const std::optional<std::string> kind = report_kind(line)) {
      close();
      open = {.kind = *kind};
    } else if (open && RE2::PartialMatch(line, frame, &number, &file, &function)) {
      in_stack = true;
      file = project_path(file);
      // A helper that the patch added stands for the library function that its caller used before.
      if (file.empty() || function.starts_with("mixtune_")) continue;
      open = {open->kind, file, bare_function_name(function), number};
      close();
    } else if (in_stack && line.empty()) {
      close();
    }
  }
  close();
  return reports;
}

SanitizerReports read_memcheck_reports(std::string_view log) {
  static const RE2 access(R"(========= Invalid (\w+ \w+) of size)", RE2::Latin1);
  SanitizerReports reports;
  re2::StringPiece rest(log.data(), log.size());
  for (std::string kind; RE2::FindAndConsume(&rest, access, &kind);) reports.insert({.kind = "invalid " + kind});
  return reports;
}

SanitizerReports new_reports(const SanitizerReports &patched, const SanitizerReports &original) {
  const auto count_lines = [](const SanitizerReports &reports) {
    std::map<SanitizerReport, int> lines;
    for (const SanitizerReport &report : reports) ++lines[in_function(report, report.function)];
    return lines;
  };
  std::map<SanitizerReport, int> before = count_lines(original);
  std::map<SanitizerReport, int> after = count_lines(patched);
  SanitizerReports added;
  for (const SanitizerReport &report : patched) {
    const SanitizerReport key = in_function(report, report.function);
    if (after[key] > std::max(before[key], before[in_function(report, function_before_copying(report.function))]))
      added.insert(report);
  }
  return added;
}

std::string describe(const SanitizerReport &report) {
  if (report.file.empty()) return fmt::format("'{}'", report.kind);
  return fmt::format("'{}' in {} ({}:{})", report.kind, report.function, report.file, report.line);
}

} // namespace mixtune
