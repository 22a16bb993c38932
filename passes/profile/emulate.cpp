// Rounding the exact result of +, -, *, / or sqrt first to double and then to float gives what float arithmetic gives,
// so the program keeps its types and its layout, and only its values change.
#include "passes/profile/emulate.h"

#include "runtime/emulation.h"

#include <filesystem>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <map>
#include <sstream>

namespace mixtune {
namespace {

using namespace llvm;

/// The operations of one kind at one place. A macro has several.
struct Slots {
  unsigned first = 0;
  unsigned count = 0;
  bool has_copies = false;
};

class Plan {
public:
  explicit Plan(StringRef text) {
    SmallVector<StringRef> records;
    text.split(records, '\0', -1, false);
    std::size_t files = 0;
    std::istringstream(records.front().str()) >> row_size >> files;
    for (std::size_t f = 0; f < files; ++f) files_[records[1 + f]] = static_cast<int>(f);
    for (const StringRef record : drop_begin(records, 1 + files)) {
      std::array<int, 4> key{};
      Slots slots;
      std::istringstream(record.str()) >> key[0] >> key[1] >> key[2] >> key[3] >> slots.first >> slots.count >>
          slots.has_copies;
      places_[key] = slots;
      has_library_slots |= key[3] == mixtune_slot_library;
    }
  }

  /// Negative for a file that is not the model's.
  int file_of(const DIScope *scope) {
    if (scope == nullptr) return -1;
    const auto [entry, is_new] = known_files_.try_emplace(scope->getFile(), -1);
    if (is_new) {
      const std::string path = std::filesystem::path(scope->getDirectory().str()) / scope->getFilename().str();
      SmallString<256> real;
      if (!sys::fs::real_path(path, real) && files_.contains(real)) entry->second = files_[real];
    }
    return entry->second;
  }

  const Slots *find(const Instruction &instruction, mixtune_slot_kind kind) {
    const DILocation *at = instruction.getDebugLoc().get();
    if (at == nullptr) return nullptr;
    const int column = kind == mixtune_slot_library ? 0 : static_cast<int>(at->getColumn());
    const auto found = places_.find({file_of(at->getScope()), static_cast<int>(at->getLine()), column, kind});
    return found == places_.end() ? nullptr : &found->second;
  }

  std::uint64_t row_size = 0;
  bool has_library_slots = false;

private:
  StringMap<int> files_;
  std::map<const DIFile *, int> known_files_;
  std::map<std::array<int, 4>, Slots> places_;
};

bool is_double(const Value *value) { return value->getType()->isDoubleTy(); }

/// The kinds of slot that can stand for the instruction, the likeliest first.
std::vector<mixtune_slot_kind> kinds_of(const Instruction &instruction) {
  if (isa<StoreInst, FCmpInst>(instruction) ? !is_double(instruction.getOperand(0)) : !is_double(&instruction))
    return {};
  switch (instruction.getOpcode()) {
  case Instruction::Load: return {mixtune_slot_load};
  case Instruction::Store: return {mixtune_slot_store};
  case Instruction::FAdd:
  case Instruction::FSub: return {mixtune_slot_add};
  case Instruction::FMul: return {mixtune_slot_multiply};
  case Instruction::FDiv: return {mixtune_slot_divide};
  case Instruction::FCmp: return {mixtune_slot_compare};
  case Instruction::FNeg: return {mixtune_slot_other};
  // To the model, calling a function of the program is loading its result.
  case Instruction::Call:
  case Instruction::Invoke: return {mixtune_slot_other, mixtune_slot_load};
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

class Emulator {
public:
  Emulator(Module &module, Plan &plan) : module_(module), plan_(plan), builder_(module.getContext()) {}

  void add(Function &function) {
    if (!is_library(&function))
      add_own(function);
    else if (plan_.has_library_slots)
      add_library(function);
  }

private:
  using Matches = std::vector<std::pair<Instruction *, unsigned>>;

  struct Work {
    Matches operations;
    Matches calls;
    Matches library_calls;
    std::vector<Instruction *> thread_starts;
    bool has_copies = false;
  };

  bool is_library(const Function *function) { return plan_.file_of(function->getSubprogram()) < 0; }

  Work find_work(Function &function) {
    Work work;
    std::map<const Slots *, unsigned> seen;
    const auto match = [&](Instruction &instruction, mixtune_slot_kind kind, Matches &matches) {
      const Slots *slots = plan_.find(instruction, kind);
      if (slots == nullptr) return false;
      matches.emplace_back(&instruction, slots->first + (seen[slots]++ % slots->count));
      work.has_copies |= slots->has_copies;
      return true;
    };
    for (Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && call->isMustTailCall()) continue;
      for (const mixtune_slot_kind kind : kinds_of(instruction))
        if (match(instruction, kind, work.operations)) break;
      if (call == nullptr || isa<IntrinsicInst, CallBrInst>(call)) continue;
      const Function *callee = call->getCalledFunction();
      if (starts_threads(*call))
        work.thread_starts.push_back(&instruction);
      else if (callee != nullptr && !callee->isDeclaration() && is_library(callee))
        match(instruction, mixtune_slot_library, work.library_calls);
      else
        match(instruction, mixtune_slot_call, work.calls);
    }
    return work;
  }

  void add_own(Function &function) {
    const Work work = find_work(function);
    if (work.operations.empty() && work.calls.empty() && work.library_calls.empty() && work.thread_starts.empty())
      return;
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({});
    const bool in_team = function.getName().contains("omp_outlined") || function.getName().contains("omp_task");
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
    for (const auto &[call, slot] : work.calls) {
      builder_.SetInsertPoint(call);
      exchange("mixtune_emulation_row", byte_of(slot));
    }
    for (const auto &[call, slot] : work.library_calls) {
      builder_.SetInsertPoint(call);
      Value *before = exchange("mixtune_emulation_library", byte_of(slot));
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
    for (const auto &[operation, slot] : operations) matched.insert(operation);
    for (const auto &[operation, slot] : operations) {
      builder_.SetInsertPoint(operation);
      for (Use &operand : operation->operands())
        if (is_double(operand) && !matched.contains(operand) && !is_exact_in_float(operand))
          operand = rounded(operand, has_bit(slot, bits_for(operand)));
    }
    for (const auto &[operation, slot] : operations) {
      if (!is_double(operation)) continue;
      move_past(operation);
      round_result(operation, has_bit(slot, mixtune_rounds_result));
    }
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

  Value *byte_of(unsigned slot) {
    return load_steady(builder_.getInt8Ty(), builder_.CreatePtrAdd(row_, builder_.getInt64(slot)));
  }
  Value *has_bit(unsigned slot, int bit) { return builder_.CreateIsNotNull(builder_.CreateAnd(byte_of(slot), bit)); }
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
  Plan &plan_;
  IRBuilder<> builder_;
  Value *row_ = nullptr; ///< Of the function at hand.
};

} // namespace

void emulate(Module &module, const char *plan_file) {
  const ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(plan_file);
  if (!text) return module.getContext().emitError(Twine(plan_file) + ": " + text.getError().message());
  Plan plan((*text)->getBuffer());
  Emulator emulator(module, plan);
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked)) emulator.add(function);
}

} // namespace mixtune
