// Edit sites: the ranges of source text that depend on formats. A site says what its text is, and passes/rewrite
// decides what becomes of it.
#pragma once

#include "passes/model/range.h"
#include "passes/model/spelling.h"
#include "passes/model/stored_record.h"

#include <optional>
#include <variant>

namespace mixtune {

/// Whose format a site shows, if anyone's. `Storage` is a unit; the analyzer has slots until it has made the units.
template <class Storage> using BasicSubject = std::variant<std::monostate, Storage, NodeId, AliasId>;
using Subject = BasicSubject<UnitId>;

/// The id that a subject holds, or `none` if it holds one of another kind.
template <class Wanted, class Storage> Wanted id_in(const BasicSubject<Storage> &subject) {
  const Wanted *id = std::get_if<Wanted>(&subject);
  return id == nullptr ? Wanted() : *id;
}

enum class Language : std::uint8_t { c, cplusplus };

/// The calls on binary files that a patch can replace by a converting helper. The last two are a stream's.
enum class Helper : std::uint8_t { fread, fwrite, read, write };

/// The operator of a compound assignment.
enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide };

/// When an operand needs a cast.
enum class CastNeed : std::uint8_t {
  exact,     ///< Its format is not the subject's.
  narrowing, ///< The subject is narrower: C++ braces.
  operand,   ///< The operation would not otherwise run in the subject's format.
};

// The forms of a site. Where one is `lazy`, narrowing alone is not worth an edit: it is a constant that is only stored.
namespace site {

struct Type {
  Spelling text;
  AliasId alias; ///< The typedef or type macro that the range names.
  bool lazy = false;
  bool exact = false; ///< It gives a constant its type, and that has the same value in fp32.
};

/// Of a function, a macro or a library's constant, which has a twin.
struct Name {
  Spelling text;
};

struct Literal {
  std::string digits;   ///< Without a suffix.
  bool integer = false; ///< An argument of an overloaded function, which would promote the call to double.
  bool lazy = false;
};

/// Such as M_PI, which takes a cast.
struct NamedConstant {
  Language language = Language::c;
  bool lazy = false;
};

/// A constant in a template whose instantiations differ in format.
struct GenericConstant {
  std::string parameter; ///< The template's name for that format.
  bool lazy = false;
};

/// Any other integer that would promote the call of an overloaded function to double.
struct IntegerArgument {
  Language language = Language::c;
};

/// The `lf` of a format for scanf.
struct ScanConversion {
  std::string letter;
};

/// An `auto`. The site's `other` is its initialiser.
struct Deduced {};

/// An expression whose value is the site's `other`.
struct Operand {
  CastNeed need = CastNeed::exact;
  Language language = Language::c;
  bool complex = false;
  bool loose = false; ///< It needs parentheses under a cast.
};

/// From the comma after the declarator of `other` up to that of the subject.
struct Comma {
  Range specifiers; ///< The text before the first declarator.
};

/// The end of a called function's name.
struct Callee {
  InstanceId instance;
};

/// The name in a call on a binary file. For a stream, the place before the stream.
struct FileCall {
  Helper helper = Helper::fread;
  StoredRecordId record; ///< `none` for plain numbers.
  Range member;          ///< For a stream: `.read(`.
  bool arrow = false;    ///< That is `->read(`.
  Range definitions;     ///< Where the helper can be defined.
};

/// The name of memcpy. The subject is its target, and `other` its source.
struct ByteCopy {
  bool counts_source = false; ///< Its size measures the source.
  Range definitions;
};

/// A sizeof of numbers that must keep its value.
struct FixedSize {
  bool of_array = false;
};

/// The same for a struct.
struct FixedRecordSize {
  StoredRecordId record;
  Range definitions;
};

/// A size that must stay a multiple of an alignment.
struct AlignedSize {
  std::string alignment; ///< One term of the program's own text.
  bool loose = false;    ///< The size binds more loosely than a sum.
};

/// A number that becomes the size of a workspace.
struct WorkspaceSize {
  Range definitions;
};

/// The end of a routine's prototype, where that of its twin can go.
struct Prototype {
  Spelling declaration;
};

/// A load from a unit that can have 16 bits.
struct Load {};

/// The value, which is the site's `other`, that is stored to one.
struct Store {};

/// A compound assignment to one.
struct Update {
  Arithmetic arithmetic = Arithmetic::add;
  Range symbol;
};

/// A part of a conversion that a merged patch has put around a 16-bit number.
struct MergedConversion {
  std::string unconverted; ///< What stands in its place when the number is wider.
};

/// The place before a merged patch's call that makes a working copy.
struct MergedCopy {};

// The subject of each of the following is the gene of a loop change.

/// The head of `for (start; counter < bound; counter++)`, whose sums can be made in lanes.
struct LaneLoop {
  std::string counter;
  std::string start;       ///< The first clause.
  std::string test;        ///< What follows the counter in the second, such as "< n".
  std::string suffix;      ///< Of a literal that can be added to the counter without an overflow.
  std::string block_head;  ///< Under OpenMP, where the threads share out blocks: "long lane_block = 0".
  std::string block_start; ///< With that: "int i = lane_block".
  Range body;              ///< From the end of the head.

  bool operator==(const LaneLoop &) const = default;
};

/// The name of a sum in such a loop. The site's `other` is the term that its statement adds.
struct LaneSum {};

/// The name of std::accumulate or std::inner_product. The site's `other` is the library's work.
struct LaneCall {
  bool products = false;
  Range definitions;
};

/// The name of a math function that glibc has for vectors. The site's `other` is the call.
struct VectorCall {
  int arguments = 1;
  int glibc_minor = 0; ///< The first version 2.x that has it.
  Range definitions;
};

/// The name of LAPACK's dgesv or dposv, for which it has a solver that refines. The site's `other` is the library's
/// work.
struct SolverCall {
  std::string symbol;    ///< Such as "dgesv_" or "LAPACKE_dposv".
  std::string integer;   ///< The type of its sizes.
  std::string result;    ///< The type that it is declared to return.
  bool declares = false; ///< The patch must declare the refining solver.
  Range definitions;

  bool operator==(const SolverCall &) const = default;
};

} // namespace site

using SiteForm =
    std::variant<site::Type, site::Name, site::Literal, site::NamedConstant, site::GenericConstant,
                 site::IntegerArgument, site::ScanConversion, site::Deduced, site::Operand, site::Comma, site::Callee,
                 site::FileCall, site::ByteCopy, site::FixedSize, site::FixedRecordSize, site::AlignedSize,
                 site::WorkspaceSize, site::Prototype, site::Load, site::Store, site::Update, site::MergedConversion,
                 site::MergedCopy, site::LaneLoop, site::LaneSum, site::LaneCall, site::VectorCall, site::SolverCall>;

/// Whether the text itself shows one format, so that all whom it serves must agree on that.
bool shows_format(const SiteForm &form);

bool is_lazy(const SiteForm &form);

/// Has no effect on a form that is no constant's.
void make_lazy(SiteForm &form);

/// Where the definitions go that its edit needs, if it needs any.
std::optional<Range> definitions_place(const SiteForm &form);

template <class Storage> struct BasicSite {
  Range range;
  BasicSubject<Storage> subject;
  BasicSubject<Storage> other;
  Format original = Format::fp64; ///< The format that the text has now.
  InstanceId instance;            ///< Set inside a function that is cloned: the copy that this site edits.
  SiteForm form;

  template <class... Forms> [[nodiscard]] bool is() const { return (std::holds_alternative<Forms>(form) || ...); }
  template <class Form> [[nodiscard]] const Form *as() const { return std::get_if<Form>(&form); }

  [[nodiscard]] AliasId alias() const { return is<site::Type>() ? as<site::Type>()->alias : none; }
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
