// Why two places must share a format.
#pragma once

#include <cstdint>
#include <string_view>

namespace mixtune {

enum class TieReason : std::uint8_t {
  assignment,
  argument,
  result,
  same_storage,
  pointer_comparison,
  copied_bytes,
  size,
  layout,
  equality,
  bound,
  shared_text,
  same_function,
  declared_type,
  deduction,
  template_argument,
  downcast,
  override,
  function_pointer,
  library_call,
  library_state,
  message,
};

constexpr int tie_reason_count = static_cast<int>(TieReason::message) + 1;

/// The name in a saved model.
std::string_view to_string(TieReason reason);

/// Completes "'a' is tied to 'b': ...".
std::string_view explain(TieReason reason);

} // namespace mixtune
