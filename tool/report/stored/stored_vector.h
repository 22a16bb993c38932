// A precision vector as outcome.cbor holds it: a number for each format.
#pragma once

#include "passes/model/model.h"

#include <nlohmann/json.hpp>

// A model spells its formats as words. If a Format were converted here too, the library's templates would have two
// definitions, and a build that does not inline them would use one for both files.
template <> struct nlohmann::adl_serializer<mixtune::Vector> {
  static void to_json(json &out, const mixtune::Vector &vector) {
    out = json::array();
    for (const mixtune::Format format : vector) out.push_back(static_cast<unsigned>(format));
  }

  static void from_json(const json &in, mixtune::Vector &vector) {
    vector.clear();
    for (const json &number : in) vector.push_back(static_cast<mixtune::Format>(number.get<unsigned>()));
  }
};
