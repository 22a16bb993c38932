// A program in a scratch folder, analysed by the real analyzer.
#pragma once

#include "passes/model/stored/json.h"
#include "passes/model/stored/sources.h"
#include "passes/rewrite/rewrite.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "tool/build/compiler/clang.h"
#include "tool/config/libraries.h"

#include <algorithm>
#include <map>
#include <random>

namespace mixtune {

using Files = std::map<std::string, std::string>;

/// MIXTUNE_VECTORS=N tries more vectors than a test does by itself.
inline int vector_count(int usual) {
  const char *wanted = std::getenv("MIXTUNE_VECTORS");
  return wanted != nullptr ? std::stoi(wanted) : usual;
}

inline Vector random_vector(const Model &model, unsigned seed, bool packs) {
  std::mt19937 random(seed);
  const unsigned narrowed = std::array{50, 85, 25}.at(seed % 3);
  Vector vector = original_vector(model);
  for (const UnitId u : model.units.ids()) {
    const unsigned draw = random() % 100;
    if (!is_compute(model.units[u]) || random() % 4 == 0) vector[u] = draw < narrowed ? Format::fp32 : Format::fp64;
  }
  if (packs)
    for (Format &format : vector)
      if (format == Format::fp32 && random() % 4 != 0) format = random() % 2 == 0 ? Format::fp16 : Format::bf16;
  return vector;
}

class TestProgram {
public:
  TestProgram(const Files &files, const std::vector<std::string> &flags, const std::string &compiler = "gcc") {
    AnalysisRequest request{.root = root(), .sources = root(), .libraries = shipped_libraries()};
    request.others.emplace();
    request.clang = find_clang().program;
    request.clang_resources = find_clang().resources;
    for (const auto &[name, text] : files) {
      std::filesystem::create_directories((root() / name).parent_path());
      write_file(root() / name, text);
      if (name.ends_with(".h")) continue;
      request.commands.push_back({.directory = root(), .file = name, .arguments = {compiler, name}});
      std::ranges::copy(flags, std::back_inserter(request.commands.back().arguments));
    }
    write_file(root() / "request.json", to_json(request));
    const Captured run = capture({.arguments = {MIXTUNE_BIN_DIR "/mixtune-analyze", root() / "request.json"}});
    if (!run.exit.succeeded()) throw std::runtime_error("the analyzer " + describe(run.exit) + ": " + run.errors);
    model = parse_model(run.output, "the analyzer's output");
    sources = read_sources(model, root());
  }

  [[nodiscard]] const std::filesystem::path &root() const { return scratch_.path(); }

  [[nodiscard]] std::string patch(const Vector &vector, const PatchStyle &style = {}) const {
    return make_patch(sources, rewrite(model, sources, vector, style));
  }

  Model model;
  std::vector<std::string> sources;

private:
  Scratch scratch_;
};

} // namespace mixtune
