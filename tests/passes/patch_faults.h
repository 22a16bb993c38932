// Asks the real validator about a patch of a TestProgram.
#pragma once

#include "passes/validate/declared/declared_patch.h"
#include "tests/passes/program.h"

namespace mixtune {

/// One line for each fault, such as "a.c:3: change an integer constant from 8 to 16".
inline std::string patch_faults(const TestProgram &program, const std::vector<ChangedFile> &changes) {
  const std::filesystem::path file = program.root() / "patch.cbor";
  write_file(file, encode(declare_patch(program.model, program.sources, changes)));
  const Captured run =
      capture({.arguments = {MIXTUNE_BIN_DIR "/mixtune-analyze", program.root() / "request.json", file}});
  if (!run.exit.succeeded()) throw std::runtime_error("the validator " + describe(run.exit) + ": " + run.errors);
  std::string lines;
  for (const PatchFault &fault : decode_faults(run.output))
    lines += fault.path + ":" + std::to_string(fault.line) + ": " + fault.effect + "\n";
  return lines;
}

} // namespace mixtune
