// Where the text of a patched file comes from.
#pragma once

namespace mixtune {

/// Bytes that a patch takes over from the original file. All other text of a patched file is the patch's own.
struct KeptText {
  int patched = 0; ///< The offset in the patched file.
  int original = 0;
  int size = 0;

  bool operator==(const KeptText &) const = default;
};

} // namespace mixtune
