#include "passes/rewrite/render/stored_records.h"

#include "passes/rewrite/render/helpers.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

// C89, and C++98 for the streams. Sizes count bytes in memory, since the caller's sizeof follows its buffer.
constexpr std::string_view record_fread =
    R"(static size_t {name}(void *buffer, size_t size, size_t count, FILE *file) {{
  {type} *item = ({type} *)buffer;
  struct {twin} stored;
  size_t done{indices};
  for (done = 0; done < size * count / sizeof *item && fread(&stored, sizeof stored, 1, file); done++, item++) {{
{copies}  }}
  return size ? done * sizeof *item / size : 0;
}}
)";

constexpr std::string_view record_fwrite =
    R"(static size_t {name}(const void *buffer, size_t size, size_t count, FILE *file) {{
  const {type} *item = (const {type} *)buffer;
  struct {twin} stored;
  size_t done{indices};
  memset(&stored, 0, sizeof stored);
  for (done = 0; done < size * count / sizeof *item; done++, item++) {{
{copies}    if (!fwrite(&stored, sizeof stored, 1, file)) break;
  }}
  return size ? done * sizeof *item / size : 0;
}}
)";

// One call of read() leaves the stream as the original did, with its gcount(). An exception waits for the conversion.
constexpr std::string_view record_read = R"(#include <vector>
template <class Stream> Stream &{name}(Stream &in, void *buffer, size_t bytes) {{
  {type} *item = reinterpret_cast<{type} *>(buffer);
  std::vector<{twin}> all(bytes / sizeof *item + 1);
  size_t done{indices};
  const typename Stream::iostate throws = in.exceptions();
  in.exceptions(Stream::goodbit);
  in.read(reinterpret_cast<char *>(&all[0]), (all.size() - 1) * sizeof all[0]);
  for (done = 0; done < in.gcount() / sizeof all[0]; ++done, ++item) {{
    const {twin} &stored = all[done];
{copies}  }}
  in.exceptions(throws);
  return in;
}}
)";

constexpr std::string_view record_write =
    R"(template <class Stream> Stream &{name}(Stream &out, const void *buffer, size_t bytes) {{
  const {type} *item = reinterpret_cast<const {type} *>(buffer);
  {twin} stored;
  size_t done{indices};
  memset(&stored, 0, sizeof stored);
  for (done = 0; done < bytes / sizeof *item; ++done, ++item) {{
{copies}    out.write(reinterpret_cast<const char *>(&stored), sizeof stored);
  }}
  return out;
}}
)";

// It holds for any formats of the fields. A list of values finds a new field even where it fits into padding.
constexpr std::string_view fields_guard = R"(#ifdef __GNUC__
/* The build stops here once {type} has other fields. Make the same change to the layout above,
 * to each function that converts through it, and to these lines. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
__attribute__((unused)) static __inline__ void {name}({type} *item, struct {twin} *stored) {{
  struct known {{
{fields}  }};
{tests}  (void)sizeof(char[sizeof *item == sizeof(struct known) ? 1 : -1]);
  (void)stored;
}}
#pragma GCC diagnostic pop
#endif
)";

/// The fields of one struct, with those of the structs in it.
using Fields = std::span<const StoredField>;

/// Calls `visit(field, inner)` for each of the struct's own fields.
template <class Visit> void for_each_field(Fields fields, Visit visit) {
  while (!fields.empty()) {
    const Fields rest = fields.subspan(1);
    const auto size = static_cast<std::size_t>(
        std::ranges::find_if(rest, [&](const StoredField &each) { return each.depth <= fields.front().depth; }) -
        rest.begin());
    visit(fields.front(), rest.first(size));
    fields = rest.subspan(size);
  }
}

std::string twin_name(const StoredRecord &record) { return "mixtune_stored_" + record.name; }

std::string declarations(Fields fields, const std::string &indent) {
  std::string text;
  for_each_field(fields, [&](const StoredField &field, Fields inner) {
    text += indent;
    text +=
        field.type.empty() ? fmt::format("struct {{\n{}{}}}", declarations(inner, indent + "  "), indent) : field.type;
    text += (field.type.ends_with('*') ? "" : " ") + field.name;
    for (const std::uint64_t bound : field.bounds) text += fmt::format("[{}]", bound);
    text += ";\n";
  });
  return text;
}

/// Code that builds only while a struct has the fields that its twin was written for.
class FieldsGuard {
public:
  std::string text(const StoredRecord &record) && {
    std::string fields;
    for_each_field(record.fields, [&](const StoredField &field, Fields /*inner*/) {
      fields += fmt::format("    __typeof__(item->{0}) {0};\n", field.name);
    });
    add_record(record.fields, record.count, "(*item)", "");
    return fmt::format(fields_guard, fmt::arg("type", record.type),
                       fmt::arg("name", "mixtune_fields_of_" + record.name), fmt::arg("twin", twin_name(record)),
                       fmt::arg("fields", fields), fmt::arg("tests", tests_));
  }

private:
  /// `path` leads from the outermost struct to the fields of `object`.
  void add_record(Fields fields, FieldCount count, const std::string &object, const std::string &path) {
    std::vector<std::string> values;
    std::vector<std::string> names;
    for_each_field(fields, [&](const StoredField &field, Fields inner) {
      values.push_back(add_field(field, inner, path + field.name));
      names.push_back(fmt::format("field{}", names.size()));
    });
    if (count.by_list)
      tests_ += fmt::format("  {{ __extension__ __typeof__({}) all = {{{}}}; (void)all; }}\n", object,
                            fmt::join(values, ", "));
    // A list may leave out a field that has a default value.
    if (count.by_bindings)
      tests_ += fmt::format("#if defined __cplusplus && __cplusplus >= 201703L\n"
                            "  {{ [[maybe_unused]] auto &[{}] = {}; }}\n#endif\n",
                            fmt::join(names, ", "), object);
  }

  /// Gives the field's value in a list.
  std::string add_field(const StoredField &field, Fields inner, std::string path) {
    for (const std::uint64_t bound : field.bounds) {
      require(fmt::format("sizeof item->{0} / sizeof item->{0}[0] == {1}", path, bound));
      path += "[0]";
    }
    if (field.type.empty())
      add_record(inner, field.count, "item->" + path, path + ".");
    else if (!field.is_number)
      require(fmt::format("sizeof item->{0} == sizeof stored->{0}", path));
    return std::string(field.bounds.size(), '{') + "item->" + path + std::string(field.bounds.size(), '}');
  }

  void require(const std::string &condition) {
    tests_ += fmt::format("  (void)sizeof(char[{} ? 1 : -1]);\n", condition);
  }

  std::string tests_;
};

/// The statements that copy each field from one struct to the other.
struct FieldCopies {
  const char *to;
  const char *from;
  std::string text;
  std::size_t indices = 0;

  /// `loops` are those over the arrays around the struct.
  void add(Fields fields, const std::string &path, const std::string &loops, std::size_t depth) {
    for_each_field(fields, [&](const StoredField &field, Fields inner) {
      std::string element = path + field.name;
      std::string head = loops;
      std::size_t level = depth;
      if (field.is_number || field.type.empty())
        for (const std::uint64_t bound : field.bounds) {
          element += fmt::format("[i{}]", level);
          head += fmt::format("for (i{0} = 0; i{0} < {1}; i{0}++) ", level++, bound);
        }
      indices = std::max(indices, level);
      if (field.type.empty())
        add(inner, element + ".", head, level);
      else if (field.is_number)
        text += fmt::format("    {0}{1}{3} = {2}{3};\n", head, to, from, element);
      else
        text += fmt::format("    {0}memcpy(&{1}{3}, &{2}{3}, sizeof stored.{3});\n", head, to, from, element);
    });
  }
};

} // namespace

Definition record_twin(const StoredRecord &record) {
  return {.name = twin_name(record),
          .text =
              fmt::format("/* {} in the layout that files and sizes rely on. */\nstruct {} {{\n{}}};\n{}", record.type,
                          twin_name(record), declarations(record.fields, "  "), FieldsGuard().text(record)),
          .only_tuned = false};
}

Definition record_helper(const StoredRecord &record, Helper helper) {
  constexpr std::array patterns{record_fread, record_fwrite, record_read, record_write};
  const bool reads = helper == Helper::fread || helper == Helper::read;
  FieldCopies copies{reads ? "item->" : "stored.", reads ? "stored." : "item->"};
  copies.add(record.fields, "", "", 0);
  std::string indices;
  for (std::size_t level = 0; level < copies.indices; ++level) indices += fmt::format(", i{}", level);
  const std::string name = fmt::format("mixtune_{}_{}", to_string(helper), record.name);
  return {name, "#include <string.h>\n" + fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(helper))),
                                                      fmt::arg("name", name), fmt::arg("type", record.type),
                                                      fmt::arg("twin", twin_name(record)), fmt::arg("indices", indices),
                                                      fmt::arg("copies", copies.text))};
}

} // namespace mixtune
