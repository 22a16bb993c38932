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

constexpr std::string_view read_text = R"(// Stream::read for a file of {file}s and a buffer of {memory}s.
template <class Stream> Stream &{name}(Stream &in, char *buffer, unsigned long bytes) {{
  {memory} *to = reinterpret_cast<{memory} *>(buffer);
  {file} value = 0;
  for (unsigned long i = 0; i < bytes / sizeof *to && in.read(reinterpret_cast<char *>(&value), sizeof value); ++i)
    to[i] = static_cast<{memory}>(value);
  return in;
}}
)";

constexpr std::string_view write_text = R"(// Stream::write for a buffer of {memory}s and a file of {file}s.
template <class Stream> Stream &{name}(Stream &out, const char *buffer, unsigned long bytes) {{
  const {memory} *from = reinterpret_cast<const {memory} *>(buffer);
  for (unsigned long i = 0; i < bytes / sizeof *from; ++i) {{
    const {file} value = static_cast<{file}>(from[i]);
    out.write(reinterpret_cast<const char *>(&value), sizeof value);
  }}
  return out;
}}
)";

/// In the order of Helper.
constexpr std::array patterns{fread_text, fwrite_text, read_text, write_text};

} // namespace

std::string helper_text(Helper helper, Format memory, std::string_view newline) {
  const bool narrow = memory != Format::fp64;
  const std::string name = helper_name(helper, memory);
  std::string guard = name;
  std::ranges::transform(guard, guard.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  const std::string definition =
      fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(helper))), fmt::arg("name", name),
                  fmt::arg("memory", narrow ? "float" : "double"), fmt::arg("file", narrow ? "double" : "float"));
  // The guard is for a header and a source file that both need it.
  std::string text;
  for (const char c : fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n\n", guard, definition))
    text += c == '\n' ? newline : std::string_view(&c, 1);
  return text;
}

} // namespace mixtune
