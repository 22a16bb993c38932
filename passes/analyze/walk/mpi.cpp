// MPI. A datatype follows its buffer as a sizeof does. Which send meets which receive is known only at run time, so all
// the buffers that could meet share a format.
#include "passes/analyze/walk/walk.h"

#include <fmt/core.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The calls that one with this name can meet on another rank; empty if its data may leave the program.
std::string meeting(StringRef name) {
  const std::string lower = name.lower();
  for (const char *collective :
       {"reduce_scatter", "allreduce", "reduce", "allgather", "gather", "scatter", "alltoall", "bcast", "scan"})
    if (StringRef(lower).contains(collective)) return collective;
  const bool message = llvm::any_of(std::array{"send", "recv", "pack", "get_count"},
                                    [&](const char *part) { return StringRef(lower).contains(part); });
  return message ? "message" : "";
}

std::string macro_name(Scope &scope, const Expr *expr) {
  const std::optional<Located> text =
      expr->getBeginLoc().isMacroID() ? scope.unit.text.range(expr->getSourceRange()) : std::nullopt;
  return text ? text->text : "";
}

} // namespace

SlotId mpi_datatype(Scope &scope, const Expr *expr) {
  if (!is_named(expr->getType(), "MPI_Datatype")) return none;
  const std::string name = macro_name(scope, expr);
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  if (!text || (name != "MPI_DOUBLE" && name != "MPI_FLOAT")) return none;
  const Format format = name == "MPI_DOUBLE" ? Format::fp64 : Format::fp32;
  const SlotId slot = scope.fresh(Shape{format}, expr->getExprLoc());
  scope.add_site({.range = text->range, .subject = slot, .original = format, .text = {"MPI_FLOAT", "MPI_DOUBLE"}});
  return slot;
}

std::optional<Result> mpi_call(Scope &scope, const CallSite &site) {
  std::string key = site.function_name().starts_with("MPI_") ? meeting(site.function_name()) : "";
  if (key.empty()) return std::nullopt;
  std::vector<const Expr *> buffers;
  Counts datatypes;
  Counts sizes;
  const char *problem = nullptr;
  for (const auto [argument, parameter] : llvm::zip(site.arguments, site.callee->parameters())) {
    const std::string macro = macro_name(scope, argument);
    if (parameter->getType()->isVoidPointerType()) {
      if (macro != "MPI_IN_PLACE" && macro != "NULL") buffers.push_back(without_byte_casts(argument));
    } else if (is_named(parameter->getType(), "MPI_Op")) {
      key += " " + macro;
      if (!StringRef(macro).starts_with("MPI_")) problem = "it is reduced by an MPI operation of the program's own";
    } else {
      const bool datatype =
          is_named(parameter->getType(), "MPI_Datatype") && macro != "MPI_BYTE" && macro != "MPI_CHAR";
      llvm::append_range(datatype ? datatypes : sizes, counts(scope, argument));
    }
  }

  const auto messages = [&](Format format) {
    return scope.shared_slot(fmt::format("MPI {} {}", key, to_string(format)), SlotKind::number, format);
  };
  SlotId slot = buffers.empty() ? messages(Format::fp64) : none;
  for (const Expr *buffer : buffers) {
    const Shape shape = scope.shape(buffer->getType());
    if (shape.has_slot())
      slot = scope.tie(messages(shape.opaque ? Format::fp64 : shape.format), scope.tie(slot, storage(scope, buffer)));
    else
      escape(scope, buffer, "its struct is sent through MPI");
  }
  if (slot == none) {
    // Doubles that one side sees as a struct or as bytes must stay doubles on the other side too.
    if (llvm::any_of(datatypes, [&](SlotId source) { return scope.facts().slots[source].kind == SlotKind::number; }))
      scope.pin(messages(Format::fp64), "another message of its kind has a fixed layout", site.location());
    return Result{};
  }
  if (buffers.empty() && datatypes.empty()) return Result{};
  if (problem != nullptr) scope.pin(slot, problem, site.location());
  llvm::append_range(datatypes, sizes);
  scope.body().size_uses.push_back(
      {slot, std::move(datatypes), {"its MPI datatype cannot follow it", scope.place(site.location())}});
  return Result{};
}

} // namespace mixtune::analyze
