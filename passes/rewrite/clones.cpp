#include "passes/rewrite/clones.h"

#include "passes/rewrite/templates.h"
#include "passes/rewrite/words.h"
#include "passes/rewrite/working_copies.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace mixtune {
namespace {

class Cloner {
public:
  Cloner(const Model &model, std::span<const std::string> sources, const Formats &formats, EditsByInstance edits,
         Definitions &definitions, Switch &names)
      : model_(model), sources_(sources), formats_(formats), edits_(std::move(edits)), definitions_(definitions),
        switch_(names) {
    for (const Site &site : model.sites)
      if (site.kind == SiteKind::callee) calls_[site.callee].push_back(&site);
  }

  std::vector<Edit> run() && {
    // Callees first: the name of the copy that a function calls is part of its own text.
    for (const Function &function : std::views::reverse(model_.functions)) {
      if (function.declarations.empty()) continue;
      const auto copies = std::ranges::find(model_.working_copies, function.instances.front(), &WorkingCopy::worker);
      if (copies == model_.working_copies.end())
        clone(function);
      else
        add_worker(function, *copies);
    }
    merged_.insert(merged_.end(), edits_[none].begin(), edits_[none].end());
    return std::move(merged_);
  }

private:
  /// One text of a function, with the first instance that has it and the calls of all that do.
  struct Copy {
    InstanceId instance;
    std::vector<const Site *> calls;
  };

  [[nodiscard]] int changed_buffers(InstanceId instance) const {
    return static_cast<int>(std::ranges::count_if(model_.instances[instance].buffers, [&](UnitId unit) {
      return formats_.units[unit] != model_.units[unit].original;
    }));
  }

  std::string render(const Declaration &declaration, InstanceId instance, const std::string &suffix,
                     std::vector<KeptText> *kept = nullptr) {
    std::vector<Edit> edits = edits_[instance];
    std::ranges::copy_if(edits_[none], std::back_inserter(edits), [&](const Edit &edit) {
      return declaration.text.contains(edit.range) && edit.range.end > declaration.text.begin;
    });
    edits.push_back({{declaration.text.file, declaration.name_end, declaration.name_end}, suffix});
    return apply_edits(sources_[declaration.text.file], declaration.text, edits, kept);
  }

  /// The instance with the fewest changed buffers, and then the fewest edits, keeps the function's name and place.
  void clone(const Function &function) {
    std::vector<InstanceId> instances = function.instances;
    std::ranges::stable_sort(instances, {}, [&](InstanceId instance) {
      return std::pair(changed_buffers(instance), edits_[instance].size());
    });
    std::vector<Copy> copies;
    std::map<std::string, std::size_t> by_text;
    for (const InstanceId instance : instances) {
      std::string text;
      for (const Declaration &declaration : function.declarations) text += render(declaration, instance, "");
      const auto [entry, is_new] = by_text.try_emplace(text, copies.size());
      if (is_new) copies.push_back({.instance = instance});
      std::ranges::copy(calls_[instance], std::back_inserter(copies[entry->second].calls));
    }
    if (copies.size() == 2 && make_template(function, copies[0], copies[1])) return;

    std::ranges::copy(edits_[copies.front().instance], std::back_inserter(merged_));
    int taken = 0;
    for (const Copy &copy : std::span(copies).subspan(1)) {
      const std::string suffix = free_suffix(function, copy.instance, taken);
      for (const Declaration &declaration : function.declarations) insert_copy(declaration, copy.instance, suffix);
      rename_calls(copy, suffix);
    }
  }

  /// A compiler may inline a template in another way, and so round in another way. Under a switch, the original must
  /// come back exactly.
  bool make_template(const Function &function, const Copy &wide, const Copy &narrow) {
    // `mixtune check` widens the merged template through the buffers that it is called with.
    if (switch_.is_used() || changed_buffers(narrow.instance) == 0) return false;
    std::vector<Range> calls;
    for (const Copy *copy : {&wide, &narrow})
      for (const Site *call : copy->calls) calls.push_back(call->range);
    const std::optional<std::vector<Edit>> edits =
        as_template(model_, sources_, function, calls, edits_[wide.instance], edits_[narrow.instance]);
    if (!edits) return false;
    std::ranges::copy(*edits, std::back_inserter(merged_));
    rename_calls(wide, "<double>");
    rename_calls(narrow, "<float>");
    return true;
  }

  void rename_calls(const Copy &copy, const std::string &suffix) {
    for (const Site *call : copy.calls) {
      const auto [file, begin, end] = call->range;
      const std::string name(word_before(sources_[file], end));
      edits_[call->instance].push_back(
          {{file, end - static_cast<int>(name.size()), end}, switch_.name(name + suffix, name + suffix, name)});
    }
  }

  /// The worker stands before the function, so that no header has to declare it.
  void add_worker(const Function &function, const WorkingCopy &copies) {
    merged_.insert(merged_.end(), edits_[copies.entry].begin(), edits_[copies.entry].end());
    if (std::ranges::none_of(copies.extents, [&](const Extent &each) { return is_copied(each, formats_); })) return;
    int taken = 0;
    const std::string suffix = free_suffix(function, copies.worker, taken);
    const std::string_view source = sources_[copies.body.file];
    const std::string worker = render(function.declarations.front(), copies.worker, suffix);
    const std::string newline(newline_of(source));
    merged_.push_back(
        {copies.before, switch_.only_tuned("static " + worker + newline, newline) + newline, Edit::closing});
    const std::string name = function.name.substr(function.name.rfind(':') + 1) + suffix;
    Edit call = call_worker(model_, copies, name, formats_, source, definitions_);
    call.text = switch_.only_tuned_at(call.text, source, call.range.begin);
    merged_.push_back(std::move(call));
  }

  std::string free_suffix(const Function &function, InstanceId instance, int &copies) const {
    Format format = Format::fp32;
    for (const UnitId unit : model_.instances[instance].buffers)
      if (formats_.units[unit] != model_.units[unit].original && formats_.units[unit] != Format::fp32)
        format = formats_.units[unit];
    const std::string name = function.name.substr(function.name.rfind(':') + 1);
    while (true) {
      std::string suffix = fmt::format("_{}{}", to_string(format), ++copies > 1 ? fmt::format("_{}", copies) : "");
      if (std::ranges::none_of(
              sources_, [&](const std::string &source) { return source.find(name + suffix) != std::string::npos; }))
        return suffix;
    }
  }

  void insert_copy(const Declaration &declaration, InstanceId instance, const std::string &suffix) {
    const auto [file, begin, end] = declaration.text;
    const std::string_view source = sources_[file];
    std::vector<KeptText> kept;
    const std::string copy = render(declaration, instance, suffix, &kept);
    const std::string_view newline = newline_of(source);
    const std::string_view blank = copy.find('\n') != std::string::npos && copy.ends_with('}') ? newline : "";
    const int at = past_line_comment(source, end);
    const std::string code = fmt::format("{}{}{}{}", newline, blank, indent_at(source, begin), copy);
    for (KeptText &piece : kept)
      piece.patched += static_cast<int>(code.size() - copy.size() + switch_.opening(newline).size());
    merged_.push_back({.range = {file, at, at}, .text = switch_.only_tuned_at(code, source, at), .kept = kept});
  }

  const Model &model_;
  std::span<const std::string> sources_;
  const Formats &formats_;
  EditsByInstance edits_;
  Definitions &definitions_;
  Switch &switch_;
  std::map<InstanceId, std::vector<const Site *>> calls_;
  std::vector<Edit> merged_;
};

} // namespace

std::vector<Edit> merge_instances(const Model &model, std::span<const std::string> sources, const Formats &formats,
                                  EditsByInstance edits, Definitions &definitions, Switch &names) {
  return Cloner(model, sources, formats, std::move(edits), definitions, names).run();
}

} // namespace mixtune
