// Some builds preprocess twice so that a macro can expand to a #pragma, which a compiler refuses in a single pass.
// Where the header that defines it is a staged copy, a stand-in for that copy can define it again with _Pragma.
#pragma once

#include "tool/build/builders/staged_copies.h"

#include <optional>

namespace mixtune {

/// For each copy that needs a stand-in, the lines that follow its origin's text.
using PragmaStandIns = std::map<std::filesystem::path, std::string>;

/// Nothing if one of the commands, which run in `tree`, has such a macro that no stand-in can mend.
std::optional<PragmaStandIns> plan_pragma_stand_ins(const std::vector<CompileCommand> &commands,
                                                    const StagedCopies &copies, const std::filesystem::path &tree);

/// After link_to_origins().
void place_stand_ins(const PragmaStandIns &stand_ins, const std::filesystem::path &tree);

} // namespace mixtune
