#include "passes/rewrite/render/arithmetic_helpers.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

// The lanes have the elements' type, so they follow the buffer back to double.
constexpr std::string_view lanes_text = R"(#include <iterator>
// std::{original}, in 32 lanes that the compiler can vectorise. Each short block is added to the total.
template <class First, {second_class}class Total> Total {name}(First at, First end, {second_parameter}Total total) {{
  while (end - at >= 32) {{
    typename std::iterator_traits<First>::value_type lanes[32] = {{0}};
    for (int row = 0; row < 32 && end - at >= 32; ++row)
      for (int lane = 0; lane < 32; ++lane) lanes[lane] += {term};
    for (int lane = 0; lane < 8; ++lane) total += (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 16] + lanes[lane + 24]);
  }}
  while (at != end) total += {term};
  return total;
}}
)";

// Other compilers define __GNUC__ too, but would not call the vector form, or would not link.
constexpr std::string_view vector_math_text =
    R"(/* glibc has a vector form of {function}, but declares it only under -ffast-math. */
#if defined __x86_64__ && defined __GLIBC__ && __GLIBC_MINOR__ >= {minor} && defined __GNUC__ && __GNUC__ >= 6 && \
    !defined __clang__ && !defined __INTEL_COMPILER && !defined __NVCOMPILER && !defined __CUDACC__
__attribute__((simd("notinbranch"), const, nothrow)) {type} {name}({type}{second}) __asm__("{function}");
#else
#define {name} {function}
#endif
)";

NamedDefinition guarded_as_ours(const std::string &name, std::string text) {
  return {name, {"mixtune_" + name, std::move(text)}};
}

} // namespace

NamedDefinition lanes_helper(bool products) {
  const std::string original = products ? "inner_product" : "accumulate";
  const std::string name = original + "_in_lanes";
  return guarded_as_ours(name, fmt::format(lanes_text, fmt::arg("original", original), fmt::arg("name", name),
                                           fmt::arg("second_class", products ? "class Second, " : ""),
                                           fmt::arg("second_parameter", products ? "Second other, " : ""),
                                           fmt::arg("term", products ? "*at++ * *other++" : "*at++")));
}

NamedDefinition vector_math_helper(const edit::CallVectorMath &call) {
  const std::string name = std::string(vector_math_prefix) + call.function;
  const std::string type(traits(call.format).type);
  return guarded_as_ours(name,
                         fmt::format(vector_math_text, fmt::arg("function", call.function), fmt::arg("name", name),
                                     fmt::arg("minor", call.glibc_minor), fmt::arg("type", type),
                                     fmt::arg("second", call.arguments == 2 ? ", " + type : "")));
}

Definition frame_constant(const edit::Reframe &conversion) {
  const auto [exponent, offset] = conversion.shift;
  std::string value = fmt::format("{}", exponent != 0 ? std::ldexp(1, exponent) : offset);
  if (value.find_first_of(".e") == std::string::npos) value += ".0";
  const std::string comment =
      exponent != 0 ? fmt::format("The unit of {}. It is 2^{}, which keeps the arithmetic in float's range.",
                                  conversion.holders, exponent)
                    : fmt::format("What is stored in {} is the difference from this, so float keeps its digits.",
                                  conversion.holders);
  return {.name = conversion.constant,
          .text = fmt::format("/* {} */\n#define {} {}\n", comment, conversion.constant,
                              offset < 0 ? "(" + value + ")" : value),
          .may_repeat = true};
}

} // namespace mixtune
