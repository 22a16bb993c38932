#include "passes/rewrite/render/render.h"

#include "passes/model/opt_in.h"
#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/render/comments.h"
#include "passes/rewrite/render/edits.h"
#include "passes/rewrite/render/lanes.h"
#include "passes/rewrite/render/patched_files.h"
#include "passes/rewrite/render/switched_wording.h"
#include "passes/rewrite/render/working_copies.h"
#include "passes/rewrite/source_text.h"

#include <algorithm>

namespace mixtune {
namespace {

/// One function for each kind of entry gives its text.
class PlanWriter {
public:
  PlanWriter(const Model &model, std::span<const std::string> sources, Wording &wording)
      : model_(model), sources_(sources), wording_(wording) {}

  std::vector<TextEdit> run(const Plan &plan) {
    for (const PlanEntry &entry : plan) std::visit([&](const auto &each) { write(each); }, entry);
    for (const PlanEntry &entry : plan)
      if (const auto *edit = std::get_if<Edit>(&entry)) add_lanes(*edit, written_);
    add(render_remarks(sources_, remarks_, written_));
    add(needs_.definitions.edits(sources_, wording_));
    return std::move(written_);
  }

  [[nodiscard]] const std::set<FileId> &packed_files() const { return needs_.packed_files; }

private:
  void add(std::vector<TextEdit> edits) { std::ranges::move(edits, std::back_inserter(written_)); }

  void add_lanes(const Edit &edit, std::vector<TextEdit> &edits) {
    if (const auto *lanes = std::get_if<edit::SumInLanes>(&edit.form))
      write_lanes(sources_[edit.range.file], edit.range, *lanes, wording_, edits);
  }

  /// The text of the clone at `place`, with `before` in front.
  TextEdit copy_of(const Clone &clone, const Range &place, const std::string &before) {
    const Range &text = clone.declaration.text;
    std::vector<TextEdit> edits = render_edits(model_, sources_, clone.edits, wording_, needs_);
    for (const Edit &edit : clone.edits) add_lanes(edit, edits);
    edits.push_back({{text.file, clone.declaration.name_end, clone.declaration.name_end}, clone.suffix});
    TextEdit copy{.range = place};
    copy.text = before + apply_edits(sources_[text.file], text, edits, &copy.kept);
    for (KeptText &piece : copy.kept) piece.patched += static_cast<int>(before.size());
    return copy;
  }

  void write(const Edit &edit) { add(render_edits(model_, sources_, {&edit, 1}, wording_, needs_)); }

  void write(const Comment &remark) { remarks_.push_back(remark); }

  void write(const Clone &clone) {
    const auto [file, begin, end] = clone.declaration.text;
    const std::string_view source = sources_[file];
    const std::string_view original = text_of(sources_, clone.declaration.text);
    const std::string_view newline = newline_of(source);
    const bool is_long = original.find('\n') != std::string_view::npos && original.ends_with('}');
    const int at = past_line_comment(source, end);
    const std::string before = fmt::format("{}{}{}", newline, is_long ? newline : "", indent_at(source, begin));
    written_.push_back(wording_.only_tuned_at(copy_of(clone, {file, at, at}, before), source));
  }

  void write(const Template &generic) {
    TemplateWording wording(generic.parameter);
    add(render_edits(model_, sources_, generic.edits, wording, needs_));
    for (const Declaration &declaration : generic.function->declarations) {
      const std::string_view source = sources_[declaration.text.file];
      const std::string gap = text_of(sources_, declaration.text).ends_with(';')
                                  ? " "
                                  : fmt::format("{}{}", newline_of(source), indent_at(source, declaration.text.begin));
      written_.push_back({declaration.text.at_begin(), fmt::format("template <class {}>{}", generic.parameter, gap)});
    }
  }

  /// The worker stands before the function, so that no header has to declare it.
  void write(const Delegate &delegate) {
    const Range &place = delegate.copies.function->before;
    const std::string_view source = sources_[place.file];
    const std::string newline(newline_of(source));
    const std::string worker = copy_of(delegate.worker, place, "static ").text + newline;
    written_.push_back({place, wording_.only_tuned(place.file, worker, newline) + newline, TextEdit::closing});
    written_.push_back(wording_.only_tuned_at(call_worker(delegate, source, needs_.definitions), source));
  }

  const Model &model_;
  std::span<const std::string> sources_;
  Wording &wording_;
  Needs needs_;
  std::vector<Comment> remarks_;
  std::vector<TextEdit> written_;
};

} // namespace

std::vector<ChangedFile> render(const Model &model, std::span<const std::string> sources, const Plan &plan,
                                const PatchStyle &style) {
  Wording plain;
  std::optional<SwitchedWording> switched;
  if (!style.switch_macro.empty()) switched.emplace(style, model, sources);
  PlanWriter writer(model, sources, switched ? *switched : plain);
  PatchedFiles files(model, sources);
  files.add(writer.run(plan));
  if (switched) {
    files.add(switched->names().header_edits());
    files.include(style.opt_in ? opt_in_header_name : switch_header_name, switched->names().header_text(),
                  switched->files());
  }
  files.include(packed_header_name, packed_header_text(), writer.packed_files());
  return files.changes();
}

} // namespace mixtune
