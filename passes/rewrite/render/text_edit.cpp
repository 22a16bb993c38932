#include "passes/rewrite/render/text_edit.h"

#include "support/error.h"

#include <algorithm>
#include <tuple>

namespace mixtune {
namespace {

Error overlap(std::string_view source, const TextEdit &first, const TextEdit &second) {
  const auto shown = [&](const TextEdit &edit) {
    return fmt::format("'{}' to '{}'", source.substr(edit.range.begin, edit.range.end - edit.range.begin), edit.text);
  };
  return {Status::usage,
          fmt::format("two edits overlap on line {}: {}, and {}",
                      1 + std::ranges::count(source.substr(0, second.range.begin), '\n'), shown(first), shown(second)),
          {},
          "this is a fault in mixtune; to go on, list a variable of that line under 'keep'"};
}

} // namespace

std::string apply_edits(std::string_view source, const Range &range, const std::vector<TextEdit> &edits,
                        std::vector<KeptText> *kept) {
  std::vector<const TextEdit *> inside;
  for (const TextEdit &edit : edits)
    if (range.contains(edit.range)) inside.push_back(&edit);
  // At one offset: insertions first, then the longest replacement.
  std::ranges::stable_sort(inside, {}, [](const TextEdit *edit) {
    return std::tuple(edit->range.begin, edit->range.end > edit->range.begin, edit->order, -edit->range.end);
  });

  std::string text;
  int copied = range.begin;
  const auto keep_up_to = [&](int end) {
    if (kept != nullptr && end > copied) kept->push_back({static_cast<int>(text.size()), copied, end - copied});
    text += source.substr(copied, end - copied);
  };
  const TextEdit *last = nullptr;
  for (const TextEdit *edit : inside) {
    if (last != nullptr && *edit == *last) continue;
    if (edit->range.begin < copied) throw overlap(source, *last, *edit);
    keep_up_to(edit->range.begin);
    if (kept != nullptr)
      for (const auto &[patched, original, size] : edit->kept)
        kept->push_back({static_cast<int>(text.size()) + patched, original, size});
    text += edit->text;
    copied = edit->range.end;
    last = edit;
  }
  keep_up_to(range.end);
  return text;
}

} // namespace mixtune
