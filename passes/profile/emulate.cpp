// Rounding the exact result of +, -, *, / or sqrt first to double and then to float gives what float arithmetic gives,
// so the program keeps its types and its layout, and only its values change.
#include "passes/profile/emulate.h"

#include "passes/model/bounds.h"
#include "passes/profile/plan_file.h"
#include "passes/profile/repeatable.h"

#include <cfloat>
#include <cmath>
#include <fstream>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <map>

namespace mixtune {
namespace {

using namespace llvm;

bool is_double(const Value *value) { return value->getType()->isDoubleTy(); }
bool is_number(const Value *value) { return is_double(value) || value->getType()->isFloatTy(); }

/// The kinds of entry that can stand for the instruction, the likeliest first.
std::vector<mixtune_entry_kind> kinds_of(const Instruction &instruction) {
  if (isa<StoreInst, FCmpInst>(instruction) ? !is_number(instruction.getOperand(0)) : !is_number(&instruction))
    return {};
  switch (instruction.getOpcode()) {
  case Instruction::Load: return {mixtune_entry_load};
  case Instruction::Store: return {mixtune_entry_store};
  case Instruction::FAdd:
  case Instruction::FSub: return {mixtune_entry_add};
  case Instruction::FMul: return {mixtune_entry_multiply};
  case Instruction::FDiv: return {mixtune_entry_divide};
  case Instruction::FCmp: return {mixtune_entry_compare};
  case Instruction::FNeg: return {mixtune_entry_other};
  // To the model, calling a function of the program is loading its result.
  case Instruction::Call:
  case Instruction::Invoke: return {mixtune_entry_other, mixtune_entry_load};
  default: return {};
  }
}

/// Not loads or bit operations, since vector libraries keep masks in doubles.
bool is_library_arithmetic(const Instruction &instruction) {
  if (!instruction.getType()->getScalarType()->isDoubleTy()) return false;
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return isa<BinaryOperator>(instruction) ||
         (call != nullptr && is_contained({Intrinsic::fma, Intrinsic::sqrt}, call->getIntrinsicID()));
}

bool is_exact_in_float(const Value *value) {
  const auto *constant = dyn_cast<ConstantFP>(value);
  if (constant == nullptr) return isa<FPExtInst>(value);
  const double number = constant->getValueAPF().convertToDouble();
  return number == static_cast<float>(number);
}

/// About what a patch writes for a constant beyond the range of fp32. Null for any other value.
Constant *translation_of(Value *value) {
  const auto *constant = dyn_cast<ConstantFP>(value);
  const double number = constant == nullptr ? 0 : constant->getValueAPF().convertToDouble();
  const double size = std::abs(number);
  if (!std::isnormal(size) || (size >= FLT_MIN && size <= FLT_MAX)) return nullptr;
  float narrow = size > 1 ? fp32_marker : fp32_guard;
  if (size == DBL_MAX || size == DBL_MIN) narrow = size > 1 ? FLT_MAX : FLT_MIN;
  return ConstantFP::get(value->getType(), std::copysign(narrow, number));
}

int bits_for(const Use &operand) {
  const bool is_constant = isa<Constant>(operand);
  if (operand.getOperandNo() == 0) return mixtune_rounds_first | (is_constant ? mixtune_rounds_first_constant : 0);
  return mixtune_rounds_others | (is_constant ? mixtune_rounds_other_constants : 0);
}

bool starts_threads(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee != nullptr && (callee->getName().starts_with("__kmpc_fork") || callee->getName().contains("omp_task") ||
                               callee->getName().contains("omp_outlined"));
}

bool is_team_body(const Function &function) {
  return function.getName().contains("omp_outlined") || function.getName().contains("omp_task");
}

class Emulator {
public:
  Emulator(Module &module, PlanFile &plan) : module_(module), plan_(plan), builder_(module.getContext()) {}

  void add(Function &function) {
    if (!is_library(&function))
      add_own(function);
    else if (plan_.has_library_entries)
      add_library(function);
  }

  /// The lines of the pass's answer.
  [[nodiscard]] const std::string &matches() const { return matches_; }

private:
  using Matches = std::vector<std::pair<Instruction *, unsigned>>;

  struct Work {
    Matches operations;
    Matches packings;
    Matches calls;
    Matches library_calls;
    std::vector<Instruction *> thread_starts;
    bool has_copies = false;
  };

  bool is_library(const Function *function) { return plan_.file_of(function->getSubprogram()) < 0; }

  Work find_work(Function &function) {
    Work work;
    std::map<const Entries *, unsigned> seen;
    const auto match = [&](Instruction &instruction, mixtune_entry_kind kind, Matches &matches) {
      const Entries *entries = plan_.find(instruction, kind);
      if (entries == nullptr) return false;
      matches.emplace_back(&instruction, entries->first + (seen[entries]++ % entries->count));
      if (entries->packs) work.packings.push_back(matches.back());
      work.has_copies |= entries->has_copies;
      return true;
    };
    for (Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && call->isMustTailCall()) continue;
      for (const mixtune_entry_kind kind : kinds_of(instruction))
        if (match(instruction, kind, work.operations)) break;
      if (call == nullptr || isa<IntrinsicInst, CallBrInst>(call)) continue;
      const Function *callee = call->getCalledFunction();
      if (starts_threads(*call))
        work.thread_starts.push_back(&instruction);
      else if (callee != nullptr && !callee->isDeclaration() && is_library(callee))
        match(instruction, mixtune_entry_library, work.library_calls);
      else
        match(instruction, mixtune_entry_call, work.calls);
    }
    const unsigned line = is_team_body(function) ? 0 : function.getSubprogram()->getLine();
    for (const auto &[entries, count] : seen) matches_ += formatv("{0} {1} {2}\n", entries->first, count, line);
    return work;
  }

  void add_own(Function &function) {
    const Work work = find_work(function);
    if (work.operations.empty() && work.calls.empty() && work.library_calls.empty() && work.thread_starts.empty())
      return;
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({});
    const bool in_team = is_team_body(function);
    Value *number = builder_.getInt8(0);
    if (in_team && work.has_copies)
      number = builder_.CreateLoad(builder_.getInt8Ty(), team_row());
    else if (!in_team && (work.has_copies || !work.thread_starts.empty()))
      number = exchange("mixtune_emulation_row", builder_.getInt8(0));
    Value *table =
        load_steady(builder_.getPtrTy(), module_.getOrInsertGlobal("mixtune_emulation_table", builder_.getPtrTy()));
    row_ = builder_.CreatePtrAdd(table, builder_.CreateMul(builder_.CreateZExt(number, builder_.getInt64Ty()),
                                                           builder_.getInt64(plan_.row_size)));

    round_operations(work.operations);
    for (const auto &[access, entry] : work.packings) pack(access, entry);
    for (const auto &[call, entry] : work.calls) {
      builder_.SetInsertPoint(call);
      exchange("mixtune_emulation_row", byte_of(entry));
    }
    for (const auto &[call, entry] : work.library_calls) {
      builder_.SetInsertPoint(call);
      Value *before = exchange("mixtune_emulation_library", byte_of(entry));
      move_past(call);
      exchange("mixtune_emulation_library", before);
    }
    if (in_team) return;
    for (Instruction *start : work.thread_starts) {
      builder_.SetInsertPoint(start);
      builder_.CreateStore(number, team_row());
    }
  }

  void round_operations(const Matches &operations) {
    SmallPtrSet<const Value *, 32> matched;
    for (const auto &[operation, entry] : operations) matched.insert(operation);
    for (const auto &[operation, entry] : operations) {
      builder_.SetInsertPoint(operation);
      for (Use &operand : operation->operands())
        if (is_double(operand) && !matched.contains(operand) && !is_exact_in_float(operand))
          operand = rounded(operand, has_bit(entry, bits_for(operand)));
    }
    for (const auto &[operation, entry] : operations) {
      if (!is_double(operation)) continue;
      move_past(operation);
      round_result(operation, has_bit(entry, mixtune_rounds_result));
    }
  }

  void pack(Instruction *access, unsigned entry) {
    const auto packed = [&](Value *value) {
      const FunctionCallee rounding = module_.getOrInsertFunction("mixtune_emulation_pack", builder_.getDoubleTy(),
                                                                  builder_.getDoubleTy(), builder_.getInt32Ty());
      Value *wide = builder_.CreateFPCast(value, builder_.getDoubleTy());
      Value *byte = builder_.CreateZExt(byte_of(entry), builder_.getInt32Ty());
      return builder_.CreateFPCast(builder_.CreateCall(rounding, {wide, byte}), value->getType());
    };
    if (isa<StoreInst>(access)) {
      builder_.SetInsertPoint(access);
      return access->setOperand(0, packed(access->getOperand(0)));
    }
    const SmallVector<Use *> uses(make_pointer_range(access->uses()));
    move_past(access);
    Value *result = packed(access);
    for (Use *use : uses) use->set(result);
  }

  void add_library(Function &function) {
    std::vector<Instruction *> operations;
    for (Instruction &instruction : instructions(function))
      if (is_library_arithmetic(instruction)) operations.push_back(&instruction);
    if (operations.empty()) return;
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({});
    Value *rounds =
        builder_.CreateIsNotNull(builder_.CreateLoad(builder_.getInt8Ty(), thread_byte("mixtune_emulation_library")));
    for (Instruction *operation : operations) {
      move_past(operation);
      round_result(operation, rounds);
    }
  }

  void move_past(Instruction *instruction) {
    auto *invoke = dyn_cast<InvokeInst>(instruction);
    if (invoke == nullptr) return builder_.SetInsertPoint(instruction->getNextNode());
    BasicBlock *next = BasicBlock::Create(module_.getContext(), "", invoke->getFunction(), invoke->getNormalDest());
    invoke->getNormalDest()->replacePhiUsesWith(invoke->getParent(), next);
    builder_.SetInsertPoint(BranchInst::Create(invoke->getNormalDest(), next));
    invoke->setNormalDest(next);
  }

  Value *rounded(Value *value, Value *condition) {
    if (Constant *translated = translation_of(value)) return builder_.CreateSelect(condition, translated, value);
    Value *narrow = builder_.CreateFPTrunc(value, value->getType()->getWithNewType(builder_.getFloatTy()));
    return builder_.CreateSelect(condition, builder_.CreateFPExt(narrow, value->getType()), value);
  }

  void round_result(Instruction *operation, Value *condition) {
    const SmallVector<Use *> uses(make_pointer_range(operation->uses()));
    Value *result = rounded(operation, condition);
    for (Use *use : uses) use->set(result);
  }

  /// The table never changes, so its loads may leave their loops.
  Value *load_steady(Type *type, Value *address) {
    LoadInst *load = builder_.CreateLoad(type, address);
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module_.getContext(), {}));
    return load;
  }

  Value *byte_of(unsigned entry) {
    return load_steady(builder_.getInt8Ty(), builder_.CreatePtrAdd(row_, builder_.getInt64(entry)));
  }
  Value *has_bit(unsigned entry, int bit) { return builder_.CreateIsNotNull(builder_.CreateAnd(byte_of(entry), bit)); }
  Value *team_row() { return module_.getOrInsertGlobal("mixtune_emulation_team_row", builder_.getInt8Ty()); }

  Value *thread_byte(StringRef name) {
    auto *variable = cast<GlobalVariable>(module_.getOrInsertGlobal(name, builder_.getInt8Ty()));
    variable->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    return builder_.CreateThreadLocalAddress(variable);
  }

  Value *exchange(StringRef name, Value *value) {
    Value *address = thread_byte(name);
    Value *old = builder_.CreateLoad(builder_.getInt8Ty(), address);
    builder_.CreateStore(value, address);
    return old;
  }

  Module &module_;
  PlanFile &plan_;
  IRBuilder<> builder_;
  std::string matches_;
  Value *row_ = nullptr; ///< Of the function at hand.
};

} // namespace

void emulate(Module &module, const char *plan_file) {
  const ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(plan_file);
  if (!text) return module.getContext().emitError(Twine(plan_file) + ": " + text.getError().message());
  PlanFile plan((*text)->getBuffer());
  Emulator emulator(module, plan);
  const bool rounds = std::getenv(MIXTUNE_COUNTERPART_VARIABLE) == nullptr;
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::Naked)) continue;
    make_repeatable(function, plan.math_functions);
    if (rounds) emulator.add(function);
  }
  // Several compilers append at once, and one write keeps each one's lines together.
  std::ofstream answer;
  answer.rdbuf()->pubsetbuf(nullptr, 0);
  answer.open(std::string(plan_file) + MIXTUNE_MATCHES_SUFFIX, std::ios::app);
  answer << emulator.matches();
}

} // namespace mixtune
