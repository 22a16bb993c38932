#include "tool/build/compiler/symbols.h"

#include "support/error.h"
#include "support/process/process.h"
#include "support/words.h"

#include <elf.h>
#include <fstream>
#include <re2/re2.h>
#include <sstream>

namespace mixtune {
namespace {

bool is_shared_library(const std::filesystem::path &file) {
  Elf64_Ehdr header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char *>(&header), sizeof header);
  return header.e_ident[EI_MAG0] == ELFMAG0 && header.e_type == ET_DYN;
}

} // namespace

bool holds_symbols(const std::filesystem::path &file) {
  std::string start(8, ' ');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  const bool is_bitcode = start.starts_with("BC\xC0\xDE");
  return is_bitcode || start.starts_with(ELFMAG) || is_one_of(start, {"!<arch>\n", "!<thin>\n"});
}

std::vector<ObjectSymbols> read_symbols(const std::filesystem::path &file) {
  // The names of sources are among the debugging symbols.
  const Captured listed = capture({.arguments = {"nm", "--portability", "--no-sort",
                                                 is_shared_library(file) ? "--dynamic" : "--debug-syms", file}});
  if (!listed.exit.succeeded()) throw Error(Status::usage, "nm cannot read it:" + excerpt(listed.errors, 1), file);

  static const RE2 member_heading(R"(.*\[(.*)\]:)", RE2::Latin1);
  static const RE2 symbol_line(R"((.+?)(?:@\S*)? ([A-Za-z])(?: [0-9a-f]+){0,2} *)", RE2::Latin1);
  std::vector<ObjectSymbols> objects{{.name = file.filename()}};
  std::istringstream lines(listed.output);
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    char type = 0;
    if (line.ends_with("]:") && RE2::FullMatch(line, member_heading, &name))
      objects.push_back({.name = std::filesystem::path(name).filename()});
    else if (!RE2::FullMatch(line, symbol_line, &name, &type))
      continue;
    else if (type == 'a')
      objects.back().sources.insert(std::filesystem::path(name).filename());
    else if (type == 'U' || type == 'w' || type == 'v')
      objects.back().undefined.insert(name);
    else if ((type >= 'A' && type <= 'Z' && type != 'N') || type == 'u' || type == 'i')
      objects.back().defined.insert(name);
  }
  return objects;
}

} // namespace mixtune
