#include "passes/model/site.h"

namespace mixtune {
namespace {

template <class... Forms> bool is_any(const SiteForm &form) { return (std::holds_alternative<Forms>(form) || ...); }

} // namespace

bool shows_format(const SiteForm &form) {
  using namespace site;
  if (const auto *call = std::get_if<FileCall>(&form)) return call->record == none;
  return is_any<Type, Name, Literal, NamedConstant, GenericConstant, IntegerArgument, ScanConversion, FixedSize,
                MergedConversion, MergedCopy>(form);
}

bool is_lazy(const SiteForm &form) {
  return std::visit(
      [](const auto &each) {
        if constexpr (requires { each.lazy; }) return each.lazy;
        return false;
      },
      form);
}

void make_lazy(SiteForm &form) {
  std::visit(
      [](auto &each) {
        if constexpr (requires { each.lazy; }) each.lazy = true;
      },
      form);
}

std::optional<Range> definitions_place(const SiteForm &form) {
  return std::visit(
      [](const auto &each) -> std::optional<Range> {
        if constexpr (requires { each.definitions; }) return each.definitions;
        return std::nullopt;
      },
      form);
}

} // namespace mixtune
