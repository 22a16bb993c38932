#include "passes/rewrite/render/edits.h"

#include "passes/rewrite/plan/shared_types.h"
#include "passes/rewrite/render/arithmetic_helpers.h"
#include "passes/rewrite/render/helpers.h"
#include "passes/rewrite/render/refined_solvers.h"
#include "passes/rewrite/render/stored_records.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// What may go around one expression, from the inside out.
enum class Layer : std::uint8_t { update, unpack, from_frame, to_frame, cast, pack, size, count };

/// One function for each form of edit gives its text.
class EditWriter {
public:
  EditWriter(const Model &model, std::span<const std::string> sources, Wording &wording, Needs &needs)
      : model_(model), sources_(sources), wording_(wording), needs_(needs) {}

  std::vector<TextEdit> run(std::span<const Edit> edits) && {
    for (const Edit &edit : edits) {
      is_skipped_ = std::ranges::any_of(model_.files[edit.range.file].skipped,
                                        [&](const Range &branch) { return branch.contains(edit.range); });
      std::visit([&](const auto &form) { write(edit.range, form); }, edit.form);
    }
    return std::move(written_);
  }

private:
  [[nodiscard]] std::string_view text(const Range &range) const { return text_of(sources_, range); }

  void replace(const Range &range, const std::string &tuned) {
    written_.push_back({range, wording_.either(range, tuned, text(range))});
  }

  void wrap(const Range &range, Layer layer, std::string opening, std::string closing) {
    const int depth = ((range.end - range.begin) * static_cast<int>(Layer::count)) + static_cast<int>(layer) + 1;
    written_.push_back({range.at_begin(), std::move(opening), -depth});
    if (!closing.empty()) written_.push_back({range.at_end(), std::move(closing), TextEdit::closing + depth});
  }

  void uses(const Range &range, Format format) {
    if (is_packed(format)) needs_.packed_files.insert(range.file);
  }

  std::string define(const Range &place, Definition definition) {
    std::string name = definition.name;
    definition.may_be_unused = is_skipped_;
    needs_.definitions.add(place, std::move(definition));
    return name;
  }

  std::string name_of(const Range &range, const ValueType &type) {
    uses(range, type.format);
    if (type.format == type.original) return original_name(type);
    return wording_.type(range, keywords(), type.format, original_name(type));
  }

  TextEdit retyped(const Range &range, const edit::Retype &type) {
    if (!type.names_twin) uses(range, type.format);
    return {range, wording_.type(range, type.type, type.format, type.original)};
  }

  void write(const Range &range, const edit::Retype &type) { written_.push_back(retyped(range, type)); }

  void write(const Range &range, const edit::AliasTwin &twin) {
    const Alias &alias = model_.aliases[twin.alias];
    const auto name_in = [&](Format format) { return fmt::format("{}_{}", alias.name, to_string(format)); };
    std::string original =
        replace_words(alias.twin.in(alias.original), name_in(alias.original), name_in(twin.type.format));
    original = replace_words(original, traits(alias.original).type, original_name(twin.type));
    const std::string_view source = sources_[range.file];
    const int at = past_line_comment(source, range.end);
    uses(range, twin.type.format);
    written_.push_back({{range.file, at, at},
                        fmt::format("{}{}{}", newline_of(source), indent_at(source, range.begin),
                                    wording_.type(range, alias.twin, twin.type.format, original))});
  }

  void write(const Range &range, const edit::DeclareSharedType &declared) {
    const std::string datatype = declared.with_mpi ? fmt::format("#define {} MPI_FLOAT\n", shared_datatype) : "";
    needs_.definitions.add(range, {shared_type_guard, fmt::format("typedef float {};\n{}", shared_type, datatype)});
  }

  void write(const Range &range, const edit::SpellOut &deduced) {
    written_.push_back({range, name_of(range, deduced.type)});
  }

  /// The range runs from the comma to the next declarator, and may hold a line break or a comment.
  void write(const Range &range, const edit::Split &split) {
    const std::string_view source = sources_[range.file];
    std::vector<TextEdit> types;
    types.reserve(split.types.size());
    for (const auto &[place, type] : split.types) types.push_back(retyped(place, type));

    const Range after_comma{range.file, range.begin + 1, range.end};
    const std::string_view gap = text(after_comma);
    const std::string indent(indent_at(source, split.specifiers.begin));
    TextEdit next{after_comma, " "};
    if (const std::size_t last_break = gap.rfind('\n'); last_break != npos && starts_line(source, range.end)) {
      next.text = std::string(gap.substr(0, last_break + 1)) + indent;
      next.breaks_line = gap.starts_with(newline_of(source));
    } else if (gap.find_first_not_of(" \t") != npos) {
      next.text = gap;
    } else if (starts_line(source, split.specifiers.begin)) {
      next.text = std::string(newline_of(source)) + indent;
      next.breaks_line = true;
    }
    next.text += apply_edits(source, split.specifiers, types) + " ";
    written_.push_back({{range.file, range.begin, after_comma.begin}, ";"});
    written_.push_back(std::move(next));
  }

  void write(const Range &range, const edit::Literal &literal) { written_.push_back(wording_.literal(range, literal)); }

  void write(const Range &range, const edit::GenericConstant &constant) {
    wrap(range, Layer::cast, wording_.function(range, constant.parameter, {}) + "(", ")");
  }

  void write(const Range &range, const edit::Cast &cast) {
    // The project's own name may be a typedef, which takes no _Complex.
    const std::string type =
        cast.complex ? name_of(range, {cast.type.format, cast.type.original}) + " _Complex" : name_of(range, cast.type);
    if (cast.language == Language::cplusplus)
      wrap(range, Layer::cast, fmt::format("static_cast<{}>(", type), ")");
    else
      wrap(range, Layer::cast, fmt::format("({}){}", type, cast.loose ? "(" : ""), cast.loose ? ")" : "");
  }

  void write(const Range &range, const edit::Twin &twin) {
    written_.push_back(wording_.twin(range, twin, text(range)));
  }

  void write(const Range &range, const edit::DeclareTwin &twin) {
    written_.push_back({range, with_newlines_of(sources_[range.file], "\n" + twin.declaration)});
  }

  void write(const Range &range, const edit::CallClone &call) {
    const std::string name(text(range));
    written_.push_back({range, wording_.function(range, name + call.suffix, {name})});
  }

  void write(const Range &range, const edit::CallTemplate &call) {
    const std::string argument = call.argument ? keywords().in(*call.argument) : name_of(range, {});
    written_.push_back({range, fmt::format("{}<{}>", text(range), argument)});
  }

  void write(const Range &range, const edit::ScanConversion &conversion) {
    written_.push_back(wording_.scan_conversion(range, conversion));
  }

  void write(const Range &range, const edit::ConvertFile &call) {
    if (call.record != none) define(call.definitions, record_twin(model_.stored_records[call.record]));
    const std::string helper =
        define(call.definitions, call.record == none ? file_helper(call.helper, call.type)
                                                     : record_helper(model_.stored_records[call.record], call.helper));
    if (call.helper < Helper::read) return replace(range, helper);
    const Otherwise member{fmt::format("(stream).{}(__VA_ARGS__)", to_string(call.helper)), "(stream, ...)"};
    written_.push_back({range, wording_.function(range, helper, member) + (call.arrow ? "(*" : "(")});
    written_.push_back({call.member, ", "});
  }

  void write(const Range &range, const edit::ConvertCopy &copy) {
    uses(range, copy.target.format);
    uses(range, copy.source.format);
    replace(range, define(copy.definitions, copy_helper(copy)));
  }

  void write(const Range &range, const edit::KeepSize &size) {
    const std::string kept = fmt::format("sizeof({})", original_name(size.type));
    if (size.of_array)
      wrap(range, Layer::size, "(", fmt::format(" / sizeof({}) * {})", name_of(range, size.type), kept));
    else
      written_.push_back({range, kept});
  }

  void write(const Range &range, const edit::KeepRecordSize &size) {
    const std::string twin = define(size.definitions, record_twin(model_.stored_records[size.record]));
    written_.push_back({range, fmt::format("sizeof(struct {})", twin)});
  }

  /// It is right in both states of a switch.
  void write(const Range &range, const edit::AlignSize &size) {
    wrap(range, Layer::size, size.loose ? "((" : "(",
         fmt::format("{0} + {1} - 1) & ~({1} - 1ULL)", size.loose ? ")" : "", size.alignment));
  }

  void write(const Range &range, const edit::RoundUpSize &size) {
    wrap(range, Layer::size, wording_.function(range, define(size.definitions, size_helper()), {}) + "(", ")");
  }

  /// The opening of a call of mixtune16.h.
  std::string conversion(const Range &range, std::string_view verb, Format format, const Otherwise &otherwise = {}) {
    uses(range, format);
    return wording_.function(range, fmt::format("mixtune_{}_{}", verb, to_string(format)), otherwise) + "(";
  }

  void write(const Range &range, const edit::Unpack &load) {
    wrap(range, Layer::unpack, conversion(range, "from", load.format), ")");
  }

  void write(const Range &range, const edit::Pack &store) {
    wrap(range, Layer::pack, conversion(range, "to", store.format), ")");
  }

  void write(const Range &range, const edit::Update &update) {
    const auto which = static_cast<std::size_t>(update.arithmetic);
    const Otherwise assignment{fmt::format("(*(stored) {}= (__VA_ARGS__))", "+-*/"[which]), "(stored, ...)"};
    const char *verb = std::array{"add", "subtract", "multiply", "divide"}.at(which);
    wrap(range, Layer::update, conversion(range, verb, update.format, assignment) + "&", ")");
    written_.push_back({update.symbol, ","});
  }

  void write(const Range &range, const edit::Unconvert &conversion) { replace(range, conversion.text); }

  void write(const Range &range, const edit::SkipCopy & /*form*/) { written_.push_back({range, "1 ? NULL : "}); }

  /// Its text holds that of the other edits in its loop: see lanes.h.
  static void write(const Range & /*range*/, const edit::SumInLanes & /*form*/) {}

  void write(const Range &range, const edit::CallLanes &call) {
    call_helper(range, call.definitions, lanes_helper(call.products));
  }

  void write(const Range &range, const edit::CallVectorMath &call) {
    call_helper(range, call.definitions, vector_math_helper(call));
  }

  void write(const Range &range, const edit::RefineSolver &solver) {
    call_helper(range, solver.call.definitions, refined_solver(solver.call));
  }

  void call_helper(const Range &range, const Range &place, NamedDefinition helper) {
    define(place, std::move(helper.definition));
    written_.push_back({range, wording_.function(range, helper.name, {std::string(text(range))})});
  }

  void write(const Range &range, const edit::Reframe &conversion) {
    const int top = past_opening_comments(sources_[range.file]);
    define({range.file, top, top}, frame_constant(conversion));
    const bool scales = conversion.shift.exponent != 0;
    const char symbol = (scales ? "*/" : "+-")[conversion.stores ? 1 : 0];
    // Adding a positive zero would change a negative one.
    const std::string constant = wording_.function(range, conversion.constant,
                                                   {scales          ? "1"
                                                    : symbol == '+' ? "(-0.0)"
                                                                    : "0"});
    const bool loose = conversion.loose && text(range).find_first_not_of("0123456789.e") != npos;
    const auto brackets = [](bool needed, const char *bracket) { return std::string(needed ? bracket : ""); };
    wrap(range, conversion.stores ? Layer::to_frame : Layer::from_frame,
         brackets(conversion.encloses, "(") + brackets(loose, "("),
         fmt::format("{} {} {}{}", brackets(loose, ")"), symbol, constant, brackets(conversion.encloses, ")")));
  }

  const Model &model_;
  std::span<const std::string> sources_;
  Wording &wording_;
  Needs &needs_;
  bool is_skipped_ = false; ///< The edit being written is in a branch that the build skips.
  std::vector<TextEdit> written_;
};

} // namespace

std::vector<TextEdit> render_edits(const Model &model, std::span<const std::string> sources,
                                   std::span<const Edit> edits, Wording &wording, Needs &needs) {
  return EditWriter(model, sources, wording, needs).run(edits);
}

} // namespace mixtune
