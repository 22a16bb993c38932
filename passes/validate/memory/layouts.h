// How one view of memory lays it out before and after a patch, and whether two views still agree.
#pragma once

#include <clang/AST/ASTContext.h>
#include <optional>
#include <string>
#include <vector>

namespace mixtune::validate {

enum class ScalarKind : std::uint8_t { byte, integer, real, pointer };

struct Scalar {
  ScalarKind kind = ScalarKind::byte;
  std::int64_t offset = 0;
  std::int64_t size = 0;
  std::size_t target = 0; ///< A hash of the type that a pointer leads to.

  auto operator<=>(const Scalar &) const = default;
};

struct Layout {
  std::int64_t size = 0;
  std::vector<Scalar> scalars; ///< Of a long array, only the first few.

  auto operator<=>(const Layout &) const = default;
};

/// A type through which memory is seen. A *scale* is a size after the patch, divided by that size before it.
struct View {
  std::string name;
  Layout before;
  Layout after;
  bool is_record = false;
  std::int64_t count = 0; ///< How many lie in a row. 0 if that is not known.
  double tail_scale = 1;  ///< That of the elements of an array at a struct's end, which may be longer than declared.

  [[nodiscard]] double scale() const;
  /// Whether any number has another place or size.
  [[nodiscard]] bool is_changed() const;
  /// Whether a size with this scale can measure the same part of the memory as it did.
  [[nodiscard]] bool fits(double size_scale) const;

  auto operator<=>(const View &) const = default;
};

/// A type in one version of the program.
struct Typed {
  const clang::ASTContext &ast;
  clang::QualType type;
};

bool same_scale(double one, double other);

/// `void` and the types of single bytes say nothing of what the memory holds.
bool is_raw(clang::QualType type);
bool is_raw_pointer(clang::QualType type);

/// That of the elements, for an array. 1 for a type without a size.
double scale_of(const Typed &before, const Typed &after);

/// Nothing for a type without contents. An array is seen as its elements.
std::optional<View> view_of(const Typed &before, const Typed &after);

/// Views that agreed on a number must still agree on it. Those that never agreed read each other's bits, and so neither
/// may change.
bool can_share_memory(const View &one, const View &other);

} // namespace mixtune::validate
