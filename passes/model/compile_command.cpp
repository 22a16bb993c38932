#include "passes/model/compile_command.h"

#include "passes/model/plain_flags.h"

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace mixtune {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view flag, Names names) { return std::ranges::find(names, flag) != names.end(); }

bool starts_with_one_of(std::string_view flag, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return flag.starts_with(prefix); });
}

/// The families of x86 instructions that define macros, as in -mavx2 or -mno-fma.
bool selects_instructions(std::string_view flag) {
  if (!flag.starts_with("-m")) return false;
  flag.remove_prefix(flag.starts_with("-mno-") ? 5 : 2);
  const bool only_in_gcc = starts_with_one_of(flag, {"sse2avx", "sseregparm", "avx512er", "avx512pf", "avx5124"});
  return (starts_with_one_of(flag, {"arch=", "cpu=", "cmodel=", "sse", "avx512", "avxvnni", "bmi", "fma"}) &&
          !only_in_gcc) ||
         is_one_of(flag, {"32", "64", "ssse3", "avx", "avx2", "f16c", "popcnt", "lzcnt", "aes", "pclmul"});
}

/// Switches of the language, as in -ffast-math or -fno-rtti.
bool selects_dialect(std::string_view flag) {
  if (!flag.starts_with("-f")) return false;
  flag.remove_prefix(flag.starts_with("-fno-") ? 5 : 2);
  return is_one_of(flag, {"openmp",
                          "openmp-simd",
                          "fast-math",
                          "finite-math-only",
                          "math-errno",
                          "exceptions",
                          "rtti",
                          "unsigned-char",
                          "signed-char",
                          "ms-extensions",
                          "gnu89-inline",
                          "common",
                          "PIC",
                          "pic",
                          "PIE",
                          "pie",
                          "short-enums",
                          "short-wchar",
                          "char8_t",
                          "wrapv",
                          "strict-aliasing"});
}

bool changes_meaning(std::string_view flag) {
  return starts_with_one_of(flag, {"-I", "-D", "-U", "-O", "-isystem", "-iquote", "-idirafter",
                                   "-std=", "--std=", "--sysroot=", "-xc", "-fpack-struct"}) ||
         is_one_of(flag, {"-ansi", "-pthread"}) || selects_instructions(flag) || selects_dialect(flag);
}

} // namespace

bool is_cuda(const CompileCommand &command) {
  const auto names_cuda = [](const std::string &flag, const std::string &value) {
    return flag == "-x" && (value == "cu" || value == "cuda");
  };
  return command.file.ends_with(".cu") ||
         std::ranges::adjacent_find(command.arguments, names_cuda) != command.arguments.end();
}

std::vector<std::string> clang_flags(const CompileCommand &command) {
  std::vector<std::string> flags;
  const std::vector<std::string> words = plain_flags(command);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string &flag = words[i];
    if (i + 1 < words.size() &&
        is_one_of(flag, {"-I", "-D", "-U", "-x", "-isystem", "-iquote", "-idirafter", "-include", "-imacros",
                         "--sysroot", "--define-macro", "--undefine-macro"})) {
      flags.push_back(flag);
      flags.push_back(words[++i]);
    } else if (is_one_of(flag, {"-Xclang", "-Xassembler", "-Xptxas", "-mllvm"})) {
      ++i;
    } else if (is_one_of(flag, {"-fopenmp=libomp", "-fopenmp=libiomp5", "-qopenmp", "-fiopenmp"})) {
      flags.emplace_back("-fopenmp");
    } else if (changes_meaning(flag)) {
      flags.push_back(flag);
    }
  }
  flags.emplace_back("-Wno-everything");
  return flags;
}

std::vector<std::string> toolchain_flags(const std::function<std::optional<std::string>(const std::string &)> &ask) {
  const auto path = [](const std::optional<std::string> &answer) {
    return std::filesystem::path(answer ? answer->substr(0, answer->find('\n')) : "");
  };
  const std::optional<std::string> sysroot = ask("-print-sysroot");
  if (!sysroot || (path(sysroot) != "" && !path(sysroot).is_absolute())) return {};
  const std::filesystem::path start_file = path(ask("-print-file-name=crtbegin.o"));
  if (!start_file.is_absolute() || !path(ask("-print-file-name=libstdc++.so")).is_absolute()) return {};
  return {"--gcc-install-dir=" + start_file.parent_path().string(), "--sysroot=" + path(sysroot).string()};
}

} // namespace mixtune
