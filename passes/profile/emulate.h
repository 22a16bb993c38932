// Makes a module of unoptimised LLVM IR round its doubles to float wherever a table says so at run time.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace mixtune {

/// runtime/emulation.h describes the plan and the table.
void emulate(llvm::Module &module, const char *plan_file);

} // namespace mixtune
