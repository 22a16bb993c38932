#include "passes/rewrite/render/helpers.h"

#include <array>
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

} // namespace

std::string_view to_string(Helper helper) {
  return std::array{"fread", "fwrite", "read", "write"}.at(static_cast<std::size_t>(helper));
}

std::string original_name(const ValueType &type) {
  return type.own_name.empty() ? std::string(traits(type.original).type) : type.own_name;
}

Definition file_helper(Helper helper, const ValueType &type) {
  constexpr std::array patterns{fread_text, fwrite_text, read_text, write_text};
  const std::string name = fmt::format("mixtune_{}_{}{}{}", to_string(helper), to_string(type.format),
                                       type.own_name.empty() ? "" : "_as_", type.own_name);
  return {name, fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(helper))), fmt::arg("name", name),
                            fmt::arg("memory", traits(type.format).type), fmt::arg("file", original_name(type)))};
}

Definition copy_helper(const edit::ConvertCopy &copy) {
  const auto own_or = [](const ValueType &end, std::string_view plain) {
    return end.format == end.original && !end.own_name.empty() ? std::string_view(end.own_name) : plain;
  };
  const Format target = copy.target.format;
  const Format source = copy.source.format;
  const std::string_view to = own_or(copy.target, to_string(target));
  const std::string_view from = own_or(copy.source, to_string(source));
  const std::string name = copy.counts_source ? fmt::format("mixtune_copy_from_{}_to_{}", from, to)
                                              : fmt::format("mixtune_copy_to_{}_from_{}", to, from);
  std::string value = is_packed(source) ? fmt::format("mixtune_from_{}(from[i])", to_string(source)) : "from[i]";
  if (is_packed(target)) value = fmt::format("mixtune_to_{}({})", to_string(target), value);
  return {name, fmt::format(copy_text, fmt::arg("name", name), fmt::arg("to", own_or(copy.target, traits(target).type)),
                            fmt::arg("from", own_or(copy.source, traits(source).type)), fmt::arg("value", value),
                            fmt::arg("counted", copy.counts_source ? "from" : "to"))};
}

Definition size_helper() {
  return {"mixtune_safe_size", R"(/* A float may have rounded a size down, if it is over 2^24. */
static double mixtune_safe_size(double size) { return size < 16777216.0 ? size : size * 1.000001; }
)"};
}

} // namespace mixtune
