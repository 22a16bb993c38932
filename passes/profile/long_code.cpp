#include "passes/profile/long_code.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace mixtune {
namespace {

/// In instructions, before any optimisation. A block that was written by hand is far shorter.
constexpr std::size_t long_block = 10'000;
constexpr std::size_t short_block = 100;

} // namespace

void ease_long_code(llvm::Function &function) {
  using namespace llvm;
  if (none_of(function, [](const BasicBlock &block) { return block.size() > long_block; })) return;
  for (const Attribute::AttrKind kind : {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize})
    function.removeFnAttr(kind);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);

  std::vector<Instruction *> cuts;
  std::size_t length = 0;
  for (Instruction &instruction : instructions(function))
    if (++length > short_block && isa<BinaryOperator, LoadInst, IntrinsicInst>(instruction)) {
      cuts.push_back(&instruction);
      length = 0;
    }
  // From the end, so that each instruction moves once.
  for (Instruction *cut : reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

} // namespace mixtune
