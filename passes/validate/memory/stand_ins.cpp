#include "passes/validate/memory/stand_ins.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

namespace mixtune::validate {
namespace {

using namespace clang;

bool may_be_size(QualType type) { return type->isIntegerType() && !type->isBooleanType() && !type->isEnumeralType(); }

/// What is left of a type without its pointers and references.
QualType innermost(QualType type) {
  while (!type->getPointeeType().isNull()) type = type->getPointeeType();
  return type;
}

/// An integer with a library's own name for its type stands for an object of that library.
bool is_handle(const ParmVarDecl *parameter) {
  const auto *alias = parameter->getType()->getAs<TypedefType>();
  return alias != nullptr && !alias->getDecl()->getName().contains_insensitive("size");
}

class StandIn {
public:
  StandIn(const FunctionDecl *before, const FunctionDecl *after)
      : before_(before), after_(after),
        is_replaced_(after->getIdentifier() != nullptr && after->getNameAsString() != before->getNameAsString()) {
    const auto is_untyped = [](QualType type) { return innermost(type)->isVoidType() && !type->isVoidType(); };
    takes_void_ = is_untyped(after->getReturnType()) ||
                  llvm::any_of(after->parameters(), [&](const auto *each) { return is_untyped(each->getType()); });
  }

  Body make(Cell kept) && {
    const Cell result = body_.cells.emplace_back(body_.add_cell());
    if (is_buffer(after_->getReturnType().getNonReferenceType())) outputs_.push_back(body_.part_of(result));
    add_typed_scale(before_->getReturnType(), after_->getReturnType());
    for (const ParmVarDecl *parameter : after_->parameters())
      add_parameter(body_.cells.emplace_back(body_.add_cell()), parameter->getType().getNonReferenceType());
    for (const auto &[first, second] : llvm::zip(before_->parameters(), after_->parameters()))
      add_typed_scale(first->getType(), second->getType());
    join_buffers();
    for (const Cell answer : answers_) {
      body_.link(LinkKind::flow, answer, unchanged_cell);
      for (const Cell size : routine_.sizes) body_.link(LinkKind::derived, answer, size);
    }
    describe(result);
    exchange_with(kept);
    body_.routine = std::move(routine_);
    return std::move(body_);
  }

private:
  /// Beside a `void *`, a `char *` is text.
  [[nodiscard]] bool is_buffer(QualType type) const {
    return takes_void_ ? type->isVoidPointerType() : is_raw_pointer(type);
  }

  void add_parameter(Cell cell, QualType type) {
    if (may_be_size(type)) return routine_.sizes.push_back(cell);
    routine_.others.push_back(cell);
    const QualType target = type->getPointeeType();
    if (is_buffer(type)) return inputs_.push_back(body_.part_of(cell));
    has_handle_ |= !type->isEnumeralType();
    if (target.isNull()) return;
    if (is_buffer(target)) outputs_.push_back(body_.part_of(body_.part_of(cell)));
    if (may_be_size(target) && !is_raw(target) && !target.isConstQualified()) answers_.push_back(body_.part_of(cell));
    const auto *callback = target->getAs<FunctionProtoType>();
    if (callback == nullptr) return;
    const auto memory_at = [&](int part) { return body_.part_of(body_.part_of(body_.part_of(cell), part)); };
    if (callback->getReturnType()->isVoidPointerType()) taken_back_.push_back(memory_at(1));
    for (unsigned p = 0; p < callback->getNumParams(); ++p)
      if (callback->getParamType(p)->isVoidPointerType()) handed_on_.push_back(memory_at(static_cast<int>(p) + 2));
  }

  /// What a callback returns, or ends with, may come back from a call that is given only a handle.
  void exchange_with(Cell kept) {
    const auto is_size = [](const ParmVarDecl *each) { return may_be_size(each->getType()) && !is_handle(each); };
    if (after_->isNoReturn() && takes_void_) llvm::append_range(taken_back_, inputs_);
    if (routine_.allocates && takes_void_ && !after_->getReturnType()->isPointerType() && !routine_.sizes.empty() &&
        llvm::none_of(after_->parameters(), is_size)) {
      llvm::append_range(taken_back_, outputs_);
      routine_.needs_size = false;
    }
    for (const Cell memory : taken_back_) body_.link(LinkKind::same, memory, kept);
  }

  void add_typed_scale(QualType before, QualType after) {
    routine_.typed_scales.push_back(
        scale_of({before_->getASTContext(), innermost(before)}, {after_->getASTContext(), innermost(after)}));
    if (after->getPointeeType().isNull() || same_scale(routine_.typed_scales.back(), 1))
      routine_.typed_scales.pop_back();
  }

  void join_buffers() {
    if (inputs_.empty()) return;
    if (!handed_on_.empty()) {
      body_.link(LinkKind::same, handed_on_.front(), inputs_.front());
      body_.link(LinkKind::same, handed_on_.back(), inputs_.back());
    } else if (!is_replaced_ && !has_handle_ && inputs_.size() <= 2) {
      // With nothing to go by but sizes, it can only copy, compare or move the bytes.
      body_.link(LinkKind::same, inputs_.front(), inputs_.back());
      for (const Cell output : outputs_) body_.link(LinkKind::same, output, inputs_.front());
    }
  }

  void describe(Cell result) {
    routine_.name = before_->getNameAsString();
    routine_.buffers = inputs_;
    llvm::append_range(routine_.buffers, outputs_);
    const QualType answer = after_->getReturnType().getNonReferenceType();
    const bool is_sized = !routine_.sizes.empty();
    routine_.allocates = inputs_.empty() && !outputs_.empty();
    routine_.sizes_every_buffer = handed_on_.empty() && !is_replaced_;
    // A library's twin for another format says so by its name. A helper of the patch counts bytes as the original did.
    const bool counts_bytes = !is_replaced_ || (after_->hasBody() && inputs_.size() == 1);
    routine_.needs_size = (is_sized || routine_.allocates) && counts_bytes && !after_->hasAttr<ConstAttr>();
    // What keeps the bytes in memory answers with memory, with a status or not at all. A count, a digest or a stream is
    // the answer of something that has consumed or produced them.
    const bool answers_with_data = answer->isRecordType() || isa<CXXConstructorDecl>(after_) ||
                                   (may_be_size(answer) && after_->getASTContext().getTypeSize(answer) > 32);
    routine_.transfers = is_sized && routine_.buffers.size() == 1 && !routine_.allocates && handed_on_.empty() &&
                         !is_replaced_ && answers_with_data;
    const bool prints = after_->isVariadic() || after_->getOverloadedOperator() == OO_LessLess;
    const bool computes =
        routine_.buffers.empty() && may_be_size(answer) && after_->hasBody() && !isa<CXXMethodDecl>(after_) && !prints;
    routine_.ignores_sizes = prints || computes;
    if (computes)
      for (const Cell size : routine_.sizes) body_.link(LinkKind::flow, result, size);
  }

  const FunctionDecl *before_;
  const FunctionDecl *after_;
  bool is_replaced_;
  bool takes_void_ = false;
  bool has_handle_ = false;
  Body body_;
  Routine routine_;
  std::vector<Cell> inputs_;
  std::vector<Cell> outputs_;
  std::vector<Cell> handed_on_; ///< The raw memory that its callbacks get.
  std::vector<Cell> taken_back_;
  std::vector<Cell> answers_; ///< The integers that it may set through a pointer.
};

} // namespace

Body stand_in_for(const FunctionDecl *before, const FunctionDecl *after, Cell kept) {
  return StandIn(before, after).make(kept);
}

} // namespace mixtune::validate
