// The entry of the pass plugin. It runs before any optimisation, while operations still match the source.
// It builds an emulated program if the environment names a plan, and a profiled one otherwise.
#include "passes/llvm_versions.h"
#include "passes/profile/emulate.h"
#include "passes/profile/instrument.h"
#include "passes/profile/long_code.h"
#include "runtime/emulation.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace {

struct ProfilePass : llvm::PassInfoMixin<ProfilePass> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*analyses*/) {
    for (llvm::Function &function : module) mixtune::ease_long_code(function);
    if (const char *plan = std::getenv(MIXTUNE_PLAN_VARIABLE))
      mixtune::emulate(module, plan);
    else
      mixtune::instrument(module);
    return llvm::PreservedAnalyses::none();
  }
};

} // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "mixtune-profile", "1", [](llvm::PassBuilder &builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) { passes.addPass(ProfilePass()); });
          }};
}
