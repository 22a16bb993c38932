#include "tool/build/packed_support.h"

#include "passes/rewrite/render/patched_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/build/compiler/compiler.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace mixtune {
namespace {

constexpr std::string_view example_function = R"(float mixtune_example_{0}(mixtune_{0} *stored, float value);
float mixtune_example_{0}(mixtune_{0} *stored, float value) {{
  stored[0] = mixtune_to_{0}(value);
  mixtune_add_{0}(&stored[1], value);
  return mixtune_from_{0}(stored[2]);
}}
)";

} // namespace

PackedSupport require_formats(Workspace &workspace, std::span<const Format> formats) {
  std::vector<std::string_view> names;
  std::string example = "#include \"mixtune16.h\"\n";
  for (const Format format : {Format::fp16, Format::bf16})
    if (std::ranges::count(formats, format) > 0)
      example += fmt::format(example_function, names.emplace_back(to_string(format)));
  if (names.empty()) return {};
  const std::filesystem::path folder = workspace.new_folder("example");
  write_file(folder / "mixtune16.h", packed_header_text());
  write_file(folder / "example.h", example);

  // The example goes in front of one real source of each language, where a patch would put the header.
  PackedSupport support;
  std::set<std::pair<std::string, std::string>> tried;
  for (const CompileCommand &command : workspace.builder().recipe().commands) {
    const std::string &compiler = command.arguments.front();
    if (!tried.emplace(compiler, std::filesystem::path(command.file).extension()).second) continue;
    const Captured built = run_compiler(command, {"-include", folder / "example.h", "-o", folder / "example.o"});
    if (!built.exit.succeeded()) {
      workspace.builder().original();
      throw Error(
          Status::usage,
          fmt::format("'{}' cannot build {} with this project's flags:{}", compiler, fmt::join(names, " or "),
                      excerpt(built.output, 1)),
          workspace.config().build.place,
          "16-bit storage needs gcc, Clang or nvcc, and flags that accept mixtune16.h; or keep to fp64 and fp32");
    }
    const Captured text = run_compiler(command, {"-include", folder / "example.h", "-E"});
    support.native_fp16 |= text.output.find("mixtune_native16") != std::string::npos;
  }
  return support;
}

} // namespace mixtune
