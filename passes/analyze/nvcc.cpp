#include "passes/analyze/nvcc.h"

#include <clang/Basic/Cuda.h>
#include <filesystem>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace mixtune::analyze {
namespace {

bool is_nvccs_macro(llvm::StringRef name) {
  return name.starts_with("__CUDA") || name.starts_with("__NVCC") || name.starts_with("CUDA_API_") ||
         name == "CUDA_DOUBLE_MATH_FUNCTIONS";
}

NvccPass read_pass(llvm::ArrayRef<const char *> words, const std::string &toolkit, const CompileCommand &command) {
  NvccPass pass{.command = {.directory = command.directory, .file = command.file}};
  for (std::size_t i = 0; i < words.size(); ++i) {
    llvm::StringRef word = words[i];
    const llvm::StringRef next = i + 1 < words.size() ? words[i + 1] : "";
    if ((word == "-include" && next == "cuda_runtime.h") || (word == "-x" && is_cuda(command))) {
      ++i;
    } else if (word.starts_with("-D") && is_nvccs_macro(word.drop_front(2))) {
      const auto [name, value] = word.drop_front(2).split('=');
      // Clang's own headers define __CUDACC__.
      if (name != "__CUDACC__") pass.macros[name.str()] = value.empty() ? "1" : value;
      if (name == "__CUDA_ARCH__") pass.gpu = std::stoi(value.str());
    } else if (!toolkit.empty() && word.starts_with("-I" + toolkit)) {
      pass.command.arguments.push_back("-isystem" + word.drop_front(2).str());
    } else {
      pass.command.arguments.emplace_back(word);
    }
  }
  return pass;
}

} // namespace

NvccSteps read_nvcc_steps(const std::string &dry_run, const CompileCommand &command) {
  NvccSteps steps;
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  const std::filesystem::path source = std::filesystem::path(command.file).filename();
  for (llvm::StringRef line : llvm::split(dry_run, '\n')) {
    if (!line.consume_front("#$ ")) continue;
    if (line.consume_front("TOP=")) steps.toolkit = line.trim();
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    // Later steps of the host compiler read nvcc's own files.
    const auto is_source = [&](const char *word) { return std::filesystem::path(word).filename() == source; };
    if (llvm::is_contained(words, llvm::StringRef("-x")) && llvm::any_of(words, is_source))
      steps.passes.push_back(read_pass(words, steps.toolkit, command));
  }
  std::ranges::sort(steps.passes, {}, &NvccPass::gpu);
  return steps;
}

std::string clang_gpu_name(int gpu) {
  for (int number = gpu / 10; number > 0; --number)
    if (std::string name = "sm_" + std::to_string(number);
        clang::StringToOffloadArch(name) != clang::OffloadArch::UNKNOWN)
      return name;
  return "sm_75";
}

} // namespace mixtune::analyze
