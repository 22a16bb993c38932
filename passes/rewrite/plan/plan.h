// The edit plan, which lies between a choice and the text of its patch. It says what changes, and leaves the wording to
// passes/rewrite/render. Where an entry has the `original` beside its `format`, that is what a switch turns back to.
#pragma once

#include "passes/model/choice.h"
#include "passes/rewrite/plan/remarks.h"

#include <set>
#include <span>

namespace mixtune {

/// The type of a value, before and after.
struct ValueType {
  Format format = Format::fp32;
  Format original = Format::fp64;
  std::string own_name; ///< Of the original, if the project's own switch picks that.

  bool operator==(const ValueType &) const = default;
};

namespace edit {

struct Retype {
  Spelling type;
  Format format = Format::fp32;
  std::string original;
  bool names_twin = false; ///< The type is one that an AliasTwin declares.

  bool operator==(const Retype &) const = default;
};

/// Declares an array or pointer typedef once more, for another format.
struct AliasTwin {
  AliasId alias;
  ValueType type;

  bool operator==(const AliasTwin &) const = default;
};

/// Declares the name that a header gives to its narrowed numbers.
struct DeclareSharedType {
  bool with_mpi = false;

  bool operator==(const DeclareSharedType &) const = default;
};

/// Puts a type in place of `auto`.
struct SpellOut {
  ValueType type;

  bool operator==(const SpellOut &) const = default;
};

/// Ends a declaration at a comma, and begins another.
struct Split {
  Range specifiers;
  std::vector<std::pair<Range, Retype>> types; ///< Of the specifiers, as the new declaration has them.

  bool operator==(const Split &) const = default;
};

struct Literal {
  std::string digits;
  bool integer = false;
  ValueType type;

  bool operator==(const Literal &) const = default;
};

/// Gives a constant the type that a template's parameter names.
struct GenericConstant {
  std::string parameter;

  bool operator==(const GenericConstant &) const = default;
};

struct Cast {
  ValueType type;
  Language language = Language::c;
  bool complex = false;
  bool loose = false;

  bool operator==(const Cast &) const = default;
};

/// Names the twin of a function or of a library's constant.
struct Twin {
  std::string name;
  /// A macro such as `F77_NAME(dgemm)` pastes its argument, so a switch must pick the whole of it.
  std::optional<Range> decorated;

  bool operator==(const Twin &) const = default;
};

struct DeclareTwin {
  std::string declaration;

  bool operator==(const DeclareTwin &) const = default;
};

/// The range is the name of the function.
struct CallClone {
  std::string suffix;

  bool operator==(const CallClone &) const = default;
};

/// Likewise. With no format, it passes on the parameter of the template that it stands in.
struct CallTemplate {
  std::optional<Format> argument;

  bool operator==(const CallTemplate &) const = default;
};

struct ScanConversion {
  std::string letter;
  ValueType type;

  bool operator==(const ScanConversion &) const = default;
};

/// Has a helper convert between memory and a file, which keeps its format.
struct ConvertFile {
  Helper helper = Helper::fread;
  StoredRecordId record;
  ValueType type; ///< Of plain numbers.
  Range member;
  bool arrow = false;
  Range definitions;

  bool operator==(const ConvertFile &) const = default;
};

/// Has a helper stand in for memcpy between two formats.
struct ConvertCopy {
  ValueType target;
  ValueType source;
  bool counts_source = false;
  Range definitions;

  bool operator==(const ConvertCopy &) const = default;
};

struct KeepSize {
  ValueType type;
  bool of_array = false;

  bool operator==(const KeepSize &) const = default;
};

struct KeepRecordSize {
  StoredRecordId record;
  Range definitions;

  bool operator==(const KeepRecordSize &) const = default;
};

struct AlignSize {
  std::string alignment;
  bool loose = false;

  bool operator==(const AlignSize &) const = default;
};

/// Makes up for a size that a float may have rounded down.
struct RoundUpSize {
  Range definitions;

  bool operator==(const RoundUpSize &) const = default;
};

/// Converts what is loaded from 16 bits.
struct Unpack {
  Format format = Format::fp16;

  bool operator==(const Unpack &) const = default;
};

struct Pack {
  Format format = Format::fp16;

  bool operator==(const Pack &) const = default;
};

/// A compound assignment to 16 bits becomes a call.
struct Update {
  Format format = Format::fp16;
  Arithmetic arithmetic = Arithmetic::add;
  Range symbol;

  bool operator==(const Update &) const = default;
};

/// Takes out what a merged patch did for 16 bits.
struct Unconvert {
  std::string text;

  bool operator==(const Unconvert &) const = default;
};

/// Has a merged patch go on without its working copy.
struct SkipCopy {
  bool operator==(const SkipCopy &) const = default;
};

/// Puts a copy of a loop in front of it, which takes all but its last few passes and sums in lanes. The range is its
/// head.
struct SumInLanes {
  struct Sum {
    Format format = Format::fp32; ///< Of its lanes.
    std::set<Range> names;

    bool operator==(const Sum &) const = default;
  };

  site::LaneLoop loop;
  std::map<std::string, Sum> sums;

  bool operator==(const SumInLanes &) const = default;
};

/// Has a helper stand in for std::accumulate or std::inner_product.
struct CallLanes {
  bool products = false;
  Range definitions;

  bool operator==(const CallLanes &) const = default;
};

struct CallVectorMath {
  std::string function; ///< Its name in that format.
  Format format = Format::fp32;
  int arguments = 1;
  int glibc_minor = 0;
  Range definitions;

  bool operator==(const CallVectorMath &) const = default;
};

struct RefineSolver {
  site::SolverCall call;

  bool operator==(const RefineSolver &) const = default;
};

/// Converts a number from its frame, or to it.
struct Reframe {
  Shift shift;
  bool stores = false;
  bool loose = false;   ///< The number's text binds less tightly than the conversion.
  bool encloses = true; ///< What is around it may bind more tightly.
  std::string constant; ///< The name of the scale or the offset.
  std::string holders;  ///< The names of the variables that are stored so.

  bool operator==(const Reframe &) const = default;
};

} // namespace edit

using EditForm =
    std::variant<edit::Retype, edit::AliasTwin, edit::DeclareSharedType, edit::SpellOut, edit::Split, edit::Literal,
                 edit::GenericConstant, edit::Cast, edit::Twin, edit::DeclareTwin, edit::CallClone, edit::CallTemplate,
                 edit::ScanConversion, edit::ConvertFile, edit::ConvertCopy, edit::KeepSize, edit::KeepRecordSize,
                 edit::AlignSize, edit::RoundUpSize, edit::Unpack, edit::Pack, edit::Update, edit::Unconvert,
                 edit::SkipCopy, edit::SumInLanes, edit::CallLanes, edit::CallVectorMath, edit::RefineSolver,
                 edit::Reframe>;

/// A change to one type, name or expression.
struct Edit {
  Range range;
  EditForm form;

  bool operator==(const Edit &) const = default;
};

/// One declaration of a function stands a second time, under another name and with edits of its own.
struct Clone {
  Declaration declaration;
  std::string suffix;
  std::vector<Edit> edits;
};

/// A function becomes a template, which is the original for `double` and has the edits for `float`.
struct Template {
  const Function *function = nullptr;
  std::string parameter;
  std::vector<Edit> edits;
};

/// A function makes narrow copies of its buffers, and hands them to a clone.
struct Delegate {
  CopyBuffers copies;
  Clone worker;
  std::string worker_name;
  std::string result_type; ///< Empty for `void`.
};

/// Says why a variable stays wide. The range is its name.
struct Comment {
  Range range;
  std::string reason;
  bool names_variable = false; ///< Its line declares other numbers too.
};

using PlanEntry = std::variant<Edit, Clone, Template, Delegate, Comment>;
using Plan = std::vector<PlanEntry>;

/// `model` must outlive the plan. A compiler may inline a template in another way than a function, and so round in
/// another way, so a patch from which the original must come back exactly has no `templates`.
Plan make_plan(const Model &model, std::span<const std::string> sources, const Choice &choice, bool templates);

/// Adds an entry for each variable that has a remark and is still wide.
void plan_remarks(const Model &model, std::span<const std::string> sources, const Formats &formats,
                  const Remarks &remarks, Plan &plan);

} // namespace mixtune
