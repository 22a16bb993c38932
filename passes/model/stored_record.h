// The layout of a struct as files and sizes know it. A patch that changes the struct's fields keeps this in a twin.
#pragma once

#include "passes/model/ids.h"

#include <cstdint>
#include <string>

namespace mixtune {

/// How generated code can notice that a struct has gained a field. With neither, it cannot.
struct FieldCount {
  bool by_list = false;     ///< The struct can be initialised from a list.
  bool by_bindings = false; ///< The language has structured bindings.

  bool operator==(const FieldCount &) const = default;
};

struct StoredField {
  int depth = 0; ///< The fields of a struct follow it, one deeper.
  std::string name;
  std::string type; ///< Of an element. Empty for a struct, and `void *` for any pointer.
  std::vector<std::uint64_t> bounds;
  bool is_number = false; ///< Its format may change.
  FieldCount count;       ///< For a struct.

  bool operator==(const StoredField &) const = default;
};

struct StoredRecord {
  std::string type; ///< As code at file scope names it.
  std::string name; ///< The same as one identifier.
  std::vector<StoredField> fields;
  FieldCount count;

  bool operator==(const StoredRecord &) const = default;
};

using StoredRecordId = Id<StoredRecord>;

} // namespace mixtune
