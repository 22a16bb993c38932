// Chooses the comments that say why a variable stays wide among narrowed ones.
#pragma once

#include "passes/model/resolve.h"

#include <map>
#include <span>

namespace mixtune {

/// Reasons, by the ids of variables.
using Remarks = std::map<std::string, std::string>;

/// The remarks that a reader of the patch would miss: those on variables that are declared next to a narrowed
/// one, or whose own declaration changes. `reasons` is by unit, and empty where none is known. With no reasons at all,
/// there are no remarks.
Remarks choose_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                       std::span<const std::string> reasons);

} // namespace mixtune
