#include "passes/rewrite/merged_switch.h"

#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/format.h>

namespace mixtune {

void require_free_macro(const Model &model, std::span<const std::string> sources, const std::string &macro) {
  const auto refusal = [&](const std::string &cause, const std::string &place = {}) {
    return Error(Status::usage, fmt::format("'{}' cannot be the switch: {}", macro, cause), place,
                 "choose a new name, such as ORIGINAL_PRECISION");
  };
  if (const std::optional<MergedSwitch> merged = find_merged_switch(model, sources)) {
    if (merged->macro == macro) return;
    throw Error(Status::usage, fmt::format("the program already has the switch {}", merged->macro),
                model.files[merged->header].path, "give that name to --switch, so that it turns both patches off");
  }
  if (!is_identifier(macro)) throw refusal("it is not a macro's name");
  constexpr std::array predefined{"NDEBUG", "linux", "unix", "defined", "float", "double"};
  if (macro.starts_with('_') || macro.starts_with("MIXTUNE") || std::ranges::count(predefined, macro) > 0)
    throw refusal("that name is reserved");
  for (const FileId file : model.files.ids())
    if (const std::size_t at = find_word(sources[file], macro); at != std::string::npos)
      throw refusal("the program already uses that name",
                    describe(model, place_of(sources, {file, static_cast<int>(at)})));
  for (const CompileCommand &command : model.commands)
    for (const std::string &argument : command.arguments)
      if (const std::string name = argument.substr(0, argument.find('=')); name == macro || name == "-D" + macro)
        throw refusal("the build already defines it", command.file);
}

bool is_switch_header(const std::string &path) { return std::filesystem::path(path).filename() == switch_header_name; }

std::optional<MergedSwitch> find_merged_switch(const Model &model, std::span<const std::string> sources) {
  constexpr std::string_view test = "#ifdef ";
  for (const FileId file : model.files.ids()) {
    const std::size_t at = is_switch_header(model.files[file].path) ? sources[file].find(test) : std::string::npos;
    if (at == std::string::npos) continue;
    const std::string_view rest = std::string_view(sources[file]).substr(at + test.size());
    return MergedSwitch{file, {rest.begin(), std::ranges::find_if_not(rest, is_word_character)}};
  }
  return std::nullopt;
}

std::string with_macro_defined(std::string_view header, std::string_view macro) {
  return fmt::format("#ifndef {0}\n#define {0}\n#endif\n{1}", macro, header);
}

} // namespace mixtune
