// JSON as text, whatever bytes users' strings hold.
#pragma once

#include <nlohmann/json.hpp>

namespace mixtune {

/// Bytes that are not UTF-8 become U+FFFD.
template <class Json> std::string dump_json(const Json &value, int indent = -1) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace mixtune
