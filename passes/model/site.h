// Edit sites: the ranges of source text that depend on formats, and what they become.
#pragma once

#include "passes/model/format.h"
#include "passes/model/ids.h"

#include <string>
#include <variant>
#include <vector>

namespace mixtune {

/// Bytes [begin, end) of one of the model's files.
struct Range {
  FileId file;
  int begin = 0;
  int end = 0;

  [[nodiscard]] bool contains(const Range &inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
  auto operator<=>(const Range &) const = default;
};

/// Whose format a site shows, if anyone's. `Storage` is a unit; the analyzer has slots until it has made the units.
template <class Storage> using BasicSubject = std::variant<std::monostate, Storage, NodeId, AliasId>;
using Subject = BasicSubject<UnitId>;

/// The id that a subject holds, or `none` if it holds one of another kind.
template <class Wanted, class Storage> Wanted id_in(const BasicSubject<Storage> &subject) {
  const Wanted *id = std::get_if<Wanted>(&subject);
  return id == nullptr ? Wanted() : *id;
}

/// The calls on binary files that a patch can replace by a converting helper.
enum class Helper : std::uint8_t { fread, fwrite, read, write };

/// Such as mixtune_fread_fp32, for a buffer that has the format `memory`.
std::string helper_name(Helper helper, Format memory);

/// The definition of `name` inside an #ifndef, for a header and a source file that both need it.
std::string guarded(std::string name, const std::string &definition);

/// One piece of text in each format.
struct Spelling {
  std::string fp32;
  std::string fp64;

  /// A type's text in a 16-bit format is derived from that in fp32.
  [[nodiscard]] std::string in(Format format) const;
  [[nodiscard]] bool is_type() const { return in(Format::fp16) != fp32; }
};

/// The text of a converted copy.
constexpr std::string_view counts_target = "target";
constexpr std::string_view counts_source = "source";

enum class SiteKind : std::uint8_t {
  spelling,       ///< The range becomes `text` in the subject's format: a type, a literal, a function's name.
  lazy_spelling,  ///< The same, but narrowing alone is not worth an edit: a constant that is only stored.
  deduced,        ///< `auto` is spelled out when the subject's format is not that of `other`, its initialiser.
  exact_cast,     ///< The range, whose value is `other`, is cast when its format is not the subject's.
  narrowing_cast, ///< The same, but only when the subject is narrower: C++ braces.
  operand_cast,   ///< The same, but only when the operation would not otherwise run in the subject's format.
  split,          ///< A comma between declarators ends the declaration when the subject differs from `other`.
  callee,         ///< The end of a called function's name; `callee` says which copy the call needs.
  helper,         ///< `helper` is defined here when the subject has changed.
  replacement,    ///< The range becomes `text` when the subject has changed. Several subjects may ask for one edit.
  converted_copy, ///< The name of memcpy, when its target `subject` and its source `other` differ; `text` says whose
                  ///< bytes it counts.
  unpack,         ///< The range, a load, is converted when its unit has 16 bits.
  pack,           ///< The same for the range, whose value is `other`, that a store writes.
  update,         ///< The same for a compound assignment; `text` is its verb.
};

template <class Storage> struct BasicSite {
  SiteKind kind = SiteKind::spelling;
  Range range;
  BasicSubject<Storage> subject;
  BasicSubject<Storage> other;
  Format original = Format::fp64; ///< The format that the text has now.
  Spelling text;
  AliasId alias;       ///< The typedef or type macro that the range names.
  InstanceId instance; ///< Set inside a function that is cloned: the copy that this site edits.
  InstanceId callee;
  Range specifiers;         ///< For a split: the text before the first declarator. For an update: the operator.
  bool parentheses = false; ///< For a cast: the operand binds more loosely than a cast does.
  bool exact = false;       ///< For a constant: it has the same value in fp32.
  std::optional<Helper> helper;
  /// For a replacement: the definitions that its text needs. They go where `specifiers` is, as a converted copy's does.
  std::vector<std::string> definitions;
};

using Site = BasicSite<UnitId>;

/// A typedef or type macro. Its uses are replaced one by one, or its definition is, whichever is shorter.
struct Alias {
  std::string name;
  Format original = Format::fp64;
  bool changeable = false; ///< Every use is a site, so the definition may change.
  /// An array or pointer typedef cannot be spelled out where it is used. It gets a twin, inserted at `end`.
  Spelling twin;
  Range end;
};

} // namespace mixtune
