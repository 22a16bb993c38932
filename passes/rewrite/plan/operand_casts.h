// Decides which operands need a cast, so that each operation runs in the format that was chosen for it.
#pragma once

#include "passes/model/resolve.h"

namespace mixtune {

class OperandCasts {
public:
  /// Both must outlive this.
  OperandCasts(const Model &model, const Formats &formats);

  /// Whether the operand of this site, which has the format `given`, is cast to `wanted`. One cast up is enough for an
  /// operation, so ask once for each site.
  bool take(const Site &site, CastNeed need, Format wanted, Format given);

  /// Whether a constant that fp32 holds exactly meets a double anyway, so that `Real(0.5)` can stay as it is written.
  [[nodiscard]] bool meets_wide_operand(NodeId constant) const;

private:
  [[nodiscard]] bool has_changed(const Subject &subject) const;

  const Model &model_;
  const Formats &formats_;
  std::vector<bool> widened_;   ///< By node: some operand already has the operation's format.
  std::vector<bool> is_forced_; ///< By node: its statement has a compute format.
};

} // namespace mixtune
