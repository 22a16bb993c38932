#include "passes/rewrite/helpers.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/format.h>

namespace mixtune {
namespace {

// C89, and C++98 for the streams. Sizes count bytes in memory, since the caller's sizeof follows its buffer.
constexpr std::string_view fread_text = R"(/* fread for a file of {file}s and a buffer of {memory}s. */
static size_t {name}(void *buffer, size_t size, size_t count, FILE *file) {{
  {memory} *to = ({memory} *)buffer;
  {file} block[256];
  size_t total = size * count / sizeof *to, done = 0, got = 1, i;
  for (; done < total && got > 0; done += got) {{
    got = fread(block, sizeof *block, total - done < 256 ? total - done : 256, file);
    for (i = 0; i < got; i++) to[done + i] = ({memory})block[i];
  }}
  return size ? done * sizeof *to / size : 0;
}}
)";

constexpr std::string_view fwrite_text = R"(/* fwrite for a buffer of {memory}s and a file of {file}s. */
static size_t {name}(const void *buffer, size_t size, size_t count, FILE *file) {{
  const {memory} *from = (const {memory} *)buffer;
  {file} block[256];
  size_t total = size * count / sizeof *from, done = 0, put = 1, i;
  for (; done < total && put > 0; done += put) {{
    for (i = 0; i < 256 && done + i < total; i++) block[i] = ({file})from[done + i];
    put = fwrite(block, sizeof *block, i, file);
  }}
  return size ? done * sizeof *from / size : 0;
}}
)";

// One call of read() leaves the stream as the original did, with its gcount(). An exception waits for the conversion.
constexpr std::string_view read_text = R"(#include <vector>
// Stream::read for a file of {file}s and a buffer of {memory}s.
template <class Stream> Stream &{name}(Stream &in, void *buffer, unsigned long bytes) {{
  {memory} *to = reinterpret_cast<{memory} *>(buffer);
  std::vector<{file}> stored(bytes / sizeof *to + 1);
  const typename Stream::iostate throws = in.exceptions();
  in.exceptions(Stream::goodbit);
  in.read(reinterpret_cast<char *>(&stored[0]), (stored.size() - 1) * sizeof stored[0]);
  for (unsigned long i = 0; i < in.gcount() / sizeof stored[0]; ++i) to[i] = static_cast<{memory}>(stored[i]);
  in.exceptions(throws);
  return in;
}}
)";

constexpr std::string_view write_text = R"(// Stream::write for a buffer of {memory}s and a file of {file}s.
template <class Stream> Stream &{name}(Stream &out, const void *buffer, unsigned long bytes) {{
  const {memory} *from = reinterpret_cast<const {memory} *>(buffer);
  for (unsigned long i = 0; i < bytes / sizeof *from; ++i) {{
    const {file} value = static_cast<{file}>(from[i]);
    out.write(reinterpret_cast<const char *>(&value), sizeof value);
  }}
  return out;
}}
)";

constexpr std::string_view copy_text = R"(/* memcpy from {from}s to {to}s. */
static void *{name}(void *target, const void *source, size_t bytes) {{
  {to} *to = ({to} *)target;
  const {from} *from = (const {from} *)source;
  size_t i;
  for (i = 0; i < bytes / sizeof *{counted}; i++) to[i] = {value};
  return target;
}}
)";

/// In the order of Helper.
constexpr std::array patterns{fread_text, fwrite_text, read_text, write_text};

std::string_view either(std::string_view own, std::string_view plain) { return own.empty() ? plain : own; }

} // namespace

std::string with_file_type(std::string_view name, std::string_view file_type) {
  return file_type.empty() ? std::string(name) : fmt::format("{}_as_{}", name, file_type);
}

std::string helper_text(Helper helper, Format memory, std::string_view file_type) {
  const bool narrow = memory != Format::fp64;
  const std::string name = with_file_type(helper_name(helper, memory), file_type);
  return guarded(name, fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(helper))), fmt::arg("name", name),
                                   fmt::arg("memory", narrow ? "float" : "double"),
                                   fmt::arg("file", either(file_type, narrow ? "double" : "float"))));
}

std::string ConvertedCopy::name() const {
  const std::string_view to = either(target_type, to_string(target));
  const std::string_view from = either(source_type, to_string(source));
  return counts_source ? fmt::format("mixtune_copy_from_{}_to_{}", from, to)
                       : fmt::format("mixtune_copy_to_{}_from_{}", to, from);
}

std::string ConvertedCopy::definition() const {
  std::string value = is_packed(source) ? fmt::format("mixtune_from_{}(from[i])", to_string(source)) : "from[i]";
  if (is_packed(target)) value = fmt::format("mixtune_to_{}({})", to_string(target), value);
  return guarded(name(), fmt::format(copy_text, fmt::arg("name", name()),
                                     fmt::arg("to", either(target_type, traits(target).type)),
                                     fmt::arg("from", either(source_type, traits(source).type)),
                                     fmt::arg("value", value), fmt::arg("counted", counts_source ? "from" : "to")));
}

void Definitions::add(const Range &place, const std::string &text) {
  const auto known = std::ranges::find_if(
      added_, [&](const Edit &each) { return each.range.file == place.file && each.text == text; });
  if (known == added_.end())
    added_.push_back({place, text, Edit::definition});
  else
    known->range = std::min(known->range, place);
}

std::vector<Edit> Definitions::edits(std::span<const std::string> sources, const Switch &names) const {
  std::vector<Edit> edits = added_;
  for (Edit &edit : edits) {
    // The size of a struct's stored layout is right in both states of a switch. A function would be unused in one.
    const bool is_layout = edit.text.starts_with("#ifndef MIXTUNE_STORED_");
    edit.text =
        with_newlines_of(sources[edit.range.file], (is_layout ? edit.text : names.only_tuned(edit.text, "\n")) + "\n");
  }
  return edits;
}

} // namespace mixtune
