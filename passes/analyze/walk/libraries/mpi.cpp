#include "passes/analyze/walk/libraries/mpi.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/libraries/count_tables.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSwitch.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The words of the library's description that say how a call's buffers meet those of others.
using Exchange = std::string;
using Reduction = std::string;

const Exchange point_to_point = "point to point";
const Reduction unknown_reduction = "unknown reduction";

const Messaging &messaging(const Scope &scope) { return scope.unit.text.libraries().messaging(); }

/// Nothing for a call whose data may leave the program or be seen as bytes.
std::optional<Exchange> exchange_of(const Messaging &library, StringRef name) {
  const auto is_in_name = [lower = name.lower()](const std::string &word) { return StringRef(lower).contains(word); };
  if (const auto word = llvm::find_if(library.collectives, is_in_name); word != library.collectives.end()) return *word;
  return llvm::any_of(library.point_to_point, is_in_name) ? std::optional(point_to_point) : std::nullopt;
}

/// The name of MPI's own macro that the expression is, also behind macros of the program.
StringRef mpi_macro(Scope &scope, const Expr *expr) {
  expr = expr->IgnoreParenImpCasts();
  return isa<CastExpr, IntegerLiteral, GNUNullExpr>(expr) ? scope.unit.text.library_macro(expr->getSourceRange()) : "";
}

/// Null if the datatype holds no floating-point numbers.
const Spelling *numbers_named(const Scope &scope, StringRef name) {
  const std::vector<Spelling> &all = messaging(scope).numbers;
  const auto found = llvm::find_if(all, [&](const Spelling &each) { return name == each.fp64 || name == each.fp32; });
  return found == all.end() ? nullptr : &*found;
}

RecordId record_sent(Scope &scope, const Expr *buffer) {
  const QualType type = element_type(without_byte_casts(buffer)->getType());
  return scope.shape(type).has_slot() ? none : record_id(scope, type);
}

Reduction reduction_of(Scope &scope, const Expr *operation) {
  const StringRef name = mpi_macro(scope, operation);
  return llvm::is_contained(messaging(scope).reductions, name) ? name.str() : unknown_reduction;
}

SlotId variable_reductions(Scope &scope, Format format) {
  return scope.shared_slot(shared::VariableReductions{format}, SlotKind::opaque, Format::follow);
}

/// In digits. Empty unless the call has one tag, which is a constant and no wildcard.
std::string constant_tag(Scope &scope, const CallSite &site) {
  std::set<std::string> tags;
  for (const auto [argument, parameter] : llvm::zip(site.arguments, site.callee->parameters())) {
    if (!parameter->getName().ends_with("tag")) continue;
    Expr::EvalResult known;
    const bool is_constant = !argument->isValueDependent() && argument->EvaluateAsInt(known, scope.unit.ast) &&
                             !known.Val.getInt().isNegative();
    tags.insert(is_constant ? std::to_string(known.Val.getInt().getLimitedValue()) : "");
  }
  return tags.size() == 1 ? *tags.begin() : "";
}

bool has_statement(const Stmt *within, llvm::function_ref<bool(const Stmt *)> fits) {
  return within != nullptr && (fits(within) || llvm::any_of(within->children(), [&](const Stmt *child) {
                                 return has_statement(child, fits);
                               }));
}

/// The name of the function around a collective, if both branches of an `if` there make the call. It then serves the
/// root and the other ranks, and does not meet another function that does so too. Otherwise empty.
std::string place_of_meeting(Scope &scope, const CallSite &site) {
  const auto is_alike = [&](const Stmt *each) {
    return isa<CallExpr>(each) && cast<CallExpr>(each)->getDirectCallee() == site.callee;
  };
  const auto serves_both = [&](const Stmt *each) {
    const auto *choice = dyn_cast<IfStmt>(each);
    return choice != nullptr && has_statement(choice->getThen(), is_alike) &&
           has_statement(choice->getElse(), is_alike) &&
           has_statement(choice, [&](const Stmt *inner) { return inner == site.expr; });
  };
  if (scope.current == nullptr || !has_statement(scope.current->getBody(), serves_both)) return "";
  return " in " + scope.current->getQualifiedNameAsString();
}

/// Each datatype describes the buffers and counts before it, as in (buffer, count, datatype).
class MessageCall {
public:
  MessageCall(Scope &scope, const CallSite &site, Exchange exchange)
      : scope_(scope), site_(site), exchange_(std::move(exchange)) {}

  void run() && {
    tag_ = exchange_ == point_to_point ? constant_tag(scope_, site_) : place_of_meeting(scope_, site_);
    scope_.unit.index.message_tags[exchange_].insert(tag_);
    for (const auto [argument, parameter] : llvm::zip(site_.arguments, site_.callee->parameters()))
      if (is_named(parameter->getType(), messaging(scope_).operation)) reduction_ = reduction_of(scope_, argument);
    for (const auto [argument, parameter] : llvm::zip(site_.arguments, site_.callee->parameters())) {
      const QualType type = parameter->getType();
      if (type->isVoidPointerType()) {
        for (const Expr *other : std::exchange(counts_, {})) leave(other);
        buffers_.push_back(argument);
      } else if (is_named(type, messaging(scope_).datatype)) {
        describe(argument);
      } else {
        counts_.push_back(argument);
      }
    }
    for (const Expr *buffer : buffers_)
      if (!leave_table(buffer)) escape(scope_, buffer, "its MPI datatypes are given in an array");
    for (const Expr *other : counts_) leave(other);
  }

private:
  /// The library may read or write the table as plain numbers. False for anything else.
  bool leave_table(const Expr *argument) {
    const SlotId table = table_behind(scope_, argument);
    if (table == none) return false;
    observe(scope_, count_of(table), site_.location());
    flow(scope_, count_of(none), table);
    return true;
  }

  void leave(const Expr *argument) {
    if (!leave_table(argument)) walk(scope_, argument);
  }

  /// One count, or a table each of counts and of displacements.
  Counts bytes_counted() {
    if (counts_.size() == 1 && is_count(counts_.front()->getType())) return counts(scope_, counts_.front());
    Counts size;
    for (const Expr *count : counts_) {
      const SlotId table = table_behind(scope_, count);
      if (table == none) walk(scope_, count);
      size = sum(size, count_of(table));
    }
    return size;
  }

  /// The slot for this call's messages. Two with different tags never meet, and one with an unknown tag may meet any.
  SlotId on_channel(llvm::function_ref<SlotId(const Exchange &)> slot_for) const {
    const SlotId own = slot_for(exchange_ + tag_);
    for (const std::string &other : scope_.unit.index.message_tags[exchange_])
      if (tag_.empty() || other.empty()) scope_.tie(own, slot_for(exchange_ + other), TieReason::message);
    return own;
  }

  /// An operation in a variable may be any of the others.
  SlotId messages(Format format) {
    const auto with = [&](const Reduction &reduction) {
      return on_channel([&](const Exchange &channel) {
        return scope_.shared_slot(shared::Messages{channel, reduction, format}, SlotKind::number, format);
      });
    };
    if (reduction_ != unknown_reduction) return with(reduction_);
    for (const Reduction &other : messaging(scope_).reductions)
      scope_.tie(with(reduction_), with(other), TieReason::message);
    scope_.tie(with(reduction_), variable_reductions(scope_, format), TieReason::message);
    return with(reduction_);
  }

  [[nodiscard]] SlotId byte_messages() const {
    return on_channel([&](const Exchange &channel) {
      return scope_.shared_slot(shared::ByteMessages{channel}, SlotKind::opaque, Format::follow);
    });
  }

  void describe(const Expr *datatype) {
    const bool as_bytes = llvm::is_contained(messaging(scope_).bytes, mpi_macro(scope_, datatype));
    const Spelling *numbers = numbers_named(scope_, mpi_macro(scope_, datatype));
    const bool is_pair = numbers != nullptr && numbers != &messaging(scope_).numbers.front();
    Counts size = counts(scope_, datatype);
    const bool one_count = counts_.size() == 1 && is_count(counts_.front()->getType());
    const std::vector<const Expr *> extent = one_count ? counts_ : std::vector{datatype};
    if (as_bytes && !counts_.empty() && !buffers_.empty())
      size = bytes_counted();
    else
      for (const Expr *count : counts_) leave(count);
    counts_.clear();

    // MPI_Get_count has a status in place of a buffer.
    if (buffers_.empty()) return count_received(size, as_bytes);
    for (const Expr *buffer : std::exchange(buffers_, {})) {
      if (llvm::is_contained(messaging(scope_).no_buffer, mpi_macro(scope_, buffer))) continue;
      if (leave_table(buffer)) {
        observe(scope_, size, site_.location());
        continue;
      }
      const QualType type = without_byte_casts(buffer)->getType();
      const Shape shape = scope_.shape(type);
      // A pair's integer would lie in the next element.
      if (!shape.has_slot() || is_pair || element_type(type)->isPointerType()) {
        if (!(as_bytes ? send_numbers_of_struct(buffer, extent, size) : is_pair && send_pair(buffer, size)))
          send_layout(buffer, size, as_bytes);
        continue;
      }
      const SlotId memory = accessed_memory(scope_, buffer, extent, as_bytes ? 1 : sizeof(double));
      scope_.tie(messages(shape.opaque ? Format::fp64 : shape.format), memory, TieReason::message);
      if (as_bytes) scope_.tie(byte_messages(), memory, TieReason::message);
      require(memory, size,
              as_bytes ? "its MPI byte count is not written with its own sizeof" : "its MPI datatype cannot follow it");
    }
  }

  void require(SlotId memory, const Counts &size, const char *otherwise) {
    if (memory != none)
      scope_.memory().size_uses.push_back({memory, size, Purpose::access, {otherwise, scope_.place(site_.location())}});
  }

  void count_received(const Counts &datatype, bool as_bytes) {
    // A status can be that of any message, whichever datatype it was sent with.
    if (as_bytes)
      for (const SlotId any : {byte_messages(), messages(Format::fp32), messages(Format::fp64)})
        scope_.pin(any, "the program counts the bytes of a message", site_.location(),
                   "count it with the datatype of its elements");
    else if (!factors(datatype).empty())
      require(messages(is_measure(scope_, datatype)
                           ? scope_.facts().slots[scope_.memory().measures.back().format].format
                           : Format::fp64),
              datatype, "the program counts a message with a datatype that cannot follow it");
  }

  /// A struct that holds only numbers of one format is an array of them, whatever the other side takes it for.
  bool send_numbers_of_struct(const Expr *buffer, llvm::ArrayRef<const Expr *> extent, const Counts &bytes) {
    const RecordId record = record_sent(scope_, buffer);
    if (record == none || !scope_.facts().records[record].homogeneous) return false;
    const std::vector<SlotId> fields = scope_.facts().records[record].fields;
    const auto format_of = [&](SlotId field) { return scope_.facts().slots[field].format; };
    if (fields.empty() || !llvm::all_equal(llvm::map_range(fields, format_of))) return false;
    for (const SlotId field : fields)
      scope_.tie(byte_messages(), scope_.tie(messages(format_of(field)), field, TieReason::message),
                 TieReason::message);
    require(accessed_memory(scope_, buffer, extent, 1), bytes, "its MPI byte count is not written with its own sizeof");
    return true;
  }

  /// A number and its location, as MPI_MINLOC takes them.
  bool send_pair(const Expr *buffer, const Counts &datatype) {
    const RecordId id = record_sent(scope_, buffer);
    if (id == none) return false;
    const std::vector<Record::Part> parts = scope_.facts().records[id].parts;
    // A layout names an integer by its bits.
    const std::string location = std::to_string(scope_.unit.ast.getTypeSize(scope_.unit.ast.IntTy));
    if (parts.size() != 2 || parts[0].slot == none || parts[1].type != location || parts[0].count != 1 ||
        parts[1].count != 1)
      return false;
    walk(scope_, without_byte_casts(buffer));
    scope_.tie(messages(scope_.facts().slots[parts[0].slot].format), parts[0].slot, TieReason::message);
    require(parts[0].slot, datatype, "its MPI datatype cannot follow it");
    return true;
  }

  /// Numbers that one side sees as a struct or as bytes must keep their format on the other side too.
  void send_layout(const Expr *buffer, const Counts &size, bool as_bytes) {
    constexpr const char *reason = "another message of its kind has a fixed layout";
    const bool staged = is_byte_pointer(without_byte_casts(buffer)->getType());
    const bool has_numbers = staged || !reachable_fields(scope_, without_byte_casts(buffer)->getType()).empty();
    escape(scope_, buffer, "its struct is sent through MPI");
    observe(scope_, size, site_.location(), reason);
    if (as_bytes && has_numbers) scope_.pin(byte_messages(), reason, site_.location());
    // A collective is one call for all ranks, as a rule, but a send meets a receive that is written elsewhere.
    if (has_numbers && (as_bytes ? exchange_ == point_to_point : !factors(size).empty()))
      for (const Format format : {Format::fp32, Format::fp64}) scope_.pin(messages(format), reason, site_.location());
  }

  Scope &scope_;
  const CallSite &site_;
  Exchange exchange_;
  std::string tag_;
  Reduction reduction_; ///< Empty if the call reduces nothing.
  std::vector<const Expr *> buffers_;
  std::vector<const Expr *> counts_;
};

} // namespace

std::optional<Counts> mpi_datatype(Scope &scope, const Expr *expr) {
  if (!is_named(expr->getType(), messaging(scope).datatype)) return std::nullopt;
  const StringRef name = mpi_macro(scope, expr);
  if (name.empty()) return std::nullopt;
  const Spelling *found = numbers_named(scope, name);
  if (found == nullptr) return count_of(none);
  const Spelling &numbers = *found;
  const Format format = name == numbers.fp64 ? Format::fp64 : Format::fp32;
  const SlotId slot = scope.fresh(Shape{format}, expr->getExprLoc());
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  if (text && isValidAsciiIdentifier(text->text))
    scope.add_site({.range = text->range, .subject = slot, .original = format, .form = site::Name{numbers}});
  else
    scope.pin(slot, "its MPI datatype is written inside a macro", expr->getExprLoc());
  return add_measure(scope, element::Numbers{}, slot);
}

std::optional<Counts> chosen_mpi_datatype(Scope &scope, const ConditionalOperator *choice) {
  const auto *test = dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts());
  if (!is_named(choice->getType(), messaging(scope).datatype) || test == nullptr || !test->isEqualityOp() ||
      !isa<UnaryExprOrTypeTraitExpr>(test->getLHS()->IgnoreParenImpCasts()))
    return std::nullopt;
  const std::set<StringRef> names{mpi_macro(scope, choice->getTrueExpr()), mpi_macro(scope, choice->getFalseExpr())};
  const Spelling &numbers = messaging(scope).numbers.front();
  if (names != std::set<StringRef>{numbers.fp32, numbers.fp64}) return std::nullopt;
  walk(scope, test->getRHS());
  Counts size = counts(scope, test->getLHS());
  if (is_measure(scope, size)) keep_unpacked(scope, scope.memory().measures.back().format);
  return size;
}

bool declares_messages(Scope &scope) {
  return scope.unit.ast.Idents.find(messaging(scope).datatype) != scope.unit.ast.Idents.end();
}

bool is_exchange(Scope &scope, StringRef function) {
  return function.starts_with(messaging(scope).prefix) && exchange_of(messaging(scope), function);
}

std::optional<Result> mpi_call(Scope &scope, const CallSite &site) {
  const Messaging &library = messaging(scope);
  if (!site.function_name().starts_with(library.prefix)) return std::nullopt;
  if (site.function_name() == library.own_reduction)
    for (const Format format : {Format::fp32, Format::fp64})
      scope.pin(variable_reductions(scope, format), "it may be reduced by an MPI operation of the program's own",
                site.location());
  const std::optional<Exchange> exchange = exchange_of(library, site.function_name());
  if (!exchange) return std::nullopt;
  MessageCall(scope, site, *exchange).run();
  return Result{};
}

} // namespace mixtune::analyze
