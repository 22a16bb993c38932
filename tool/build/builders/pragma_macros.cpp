#include "tool/build/builders/pragma_macros.h"

#include "support/files.h"
#include "support/paths.h"
#include "tool/build/compiler/compiler.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace fs = std::filesystem;

std::optional<PragmaStandIns> plan_pragma_stand_ins(const std::vector<CompileCommand> &commands,
                                                    const StagedCopies &copies, const fs::path &tree) {
  static const RE2 marker_or_macro(R"re((?m)^(?:# \d+ "(.*)"|#define (\w+) # ?pragma (.*)))re", RE2::Latin1);
  static const RE2 special(R"(["\\])", RE2::Latin1);
  std::map<std::pair<fs::path, std::string>, std::string> pragmas;
  for (const CompileCommand &command : commands) {
    const std::string text = run_compiler(command, {"-E", "-dD", "-w"}).output;
    if (text.find(" #pragma ") == std::string::npos && text.find(" # pragma ") == std::string::npos) continue;
    re2::StringPiece rest(text);
    for (std::string marked, file, macro, pragma;
         RE2::FindAndConsume(&rest, marker_or_macro, &marked, &macro, &pragma);) {
      if (macro.empty()) {
        file = marked;
        continue;
      }
      const fs::path named = command.directory / fs::path(file);
      const fs::path copy =
          "/" / (fs::weakly_canonical(named.parent_path()) / named.filename()).lexically_relative(tree);
      RE2::GlobalReplace(&pragma, special, R"(\\\0)");
      if (!copies.contains(copy) || !is_header_file(copy) ||
          pragmas.try_emplace({copy, macro}, pragma).first->second != pragma)
        return std::nullopt;
    }
  }
  PragmaStandIns stand_ins;
  for (const auto &[definition, pragma] : pragmas)
    stand_ins[definition.first] +=
        fmt::format("#ifdef {0}\n#undef {0}\n#define {0} _Pragma(\"{1}\")\n#endif\n", definition.second, pragma);
  return stand_ins;
}

void place_stand_ins(const PragmaStandIns &stand_ins, const fs::path &tree) {
  for (const auto &[copy, lines] : stand_ins) {
    const fs::path place = mirrored(tree, copy);
    if (!fs::is_symlink(place)) continue;
    // The link stays in its folder, since its own #include lines start from there.
    const std::string aside = "mixtune-origin-" + copy.filename().string();
    fs::rename(place, place.parent_path() / aside);
    write_file(place, fmt::format("#include \"{}\"\n{}", aside, lines));
  }
}

} // namespace mixtune
