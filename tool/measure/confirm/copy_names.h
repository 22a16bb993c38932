// A patch may copy a function, under its name with a suffix such as "_fp32".
#pragma once

#include <re2/re2.h>
#include <string>

namespace mixtune {

inline std::string function_before_copying(std::string name) {
  static const RE2 copy_suffix(R"((?:_(?:fp64|fp32|fp16|bf16)(?:_\d+)?)+(::|$))", RE2::Latin1);
  RE2::GlobalReplace(&name, copy_suffix, R"(\1)");
  return name;
}

} // namespace mixtune
