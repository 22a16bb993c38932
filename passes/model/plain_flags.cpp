#include "passes/model/plain_flags.h"

#include <algorithm>
#include <string_view>

namespace mixtune {
namespace {

bool is_among(std::string_view flag, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, flag) > 0;
}

bool has_prefix(std::string_view flag, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return flag.starts_with(prefix); });
}

void append_parts(std::vector<std::string> &words, std::string_view list, std::string_view separators) {
  for (std::size_t end = 0; !list.empty(); list.remove_prefix(std::min(end + 1, list.size()))) {
    end = std::min(list.find_first_of(separators), list.size());
    if (end > 0) words.emplace_back(list.substr(0, end));
  }
}

std::vector<std::string> unwrap_flags(const std::vector<std::string> &arguments) {
  std::vector<std::string> words;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string &flag = arguments[i];
    const bool has_value = i + 1 < arguments.size();
    // CMake names a precompiled header as "-Xclang -include -Xclang FILE".
    const bool for_preprocessor =
        flag == "-Xpreprocessor" ||
        (flag == "-Xclang" && has_value &&
         (has_prefix(arguments[i + 1], {"-D", "-U", "-I", "-include", "-fopenmp"}) ||
          (!words.empty() && is_among(words.back(), {"-D", "-U", "-I", "-include", "-include-pch"}))));
    if (flag.starts_with("-Wp,"))
      append_parts(words, flag.substr(4), ",");
    else if (has_prefix(flag, {"-Xcompiler=", "--compiler-options="}))
      append_parts(words, flag.substr(flag.find('=') + 1), ", ");
    else if (is_among(flag, {"-Xcompiler", "--compiler-options"}) && has_value)
      append_parts(words, arguments[++i], ", ");
    else
      words.push_back(for_preprocessor && has_value ? arguments[++i] : flag);
  }
  return words;
}

} // namespace

bool is_c(const CompileCommand &command) {
  bool c = command.file.ends_with(".c");
  const std::vector<std::string> &words = command.arguments;
  for (std::size_t i = 1; i < words.size(); ++i)
    if (words[i].starts_with("-xc") || words[i - 1] == "-x") c = words[i] == "-xc" || words[i] == "c";
  return c;
}

std::vector<std::string> plain_flags(const CompileCommand &command) {
  const std::vector<std::string> words = unwrap_flags(command.arguments);
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    // A precompiled header only stands for one that -include names too.
    if (is_among(words[i], {"-o", "-MF", "-MT", "-MQ", "-Xlinker", "-include-pch"}))
      ++i;
    else
      flags.push_back(words[i]);
  }
  return flags;
}

} // namespace mixtune
