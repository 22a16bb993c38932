#include "passes/rewrite/clones.h"

#include "passes/rewrite/working_copies.h"

#include <algorithm>
#include <fmt/core.h>
#include <ranges>

namespace mixtune {
namespace {

class Cloner {
public:
  Cloner(const Model &model, std::span<const std::string> sources, const Formats &formats, EditsByInstance edits,
         Definitions &definitions)
      : model_(model), sources_(sources), formats_(formats), edits_(std::move(edits)), definitions_(definitions) {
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
  [[nodiscard]] int changed_buffers(InstanceId instance) const {
    return static_cast<int>(std::ranges::count_if(model_.instances[instance].buffers, [&](UnitId unit) {
      return formats_.units[unit] != model_.units[unit].original;
    }));
  }

  std::string render(const Declaration &declaration, InstanceId instance, const std::string &suffix) {
    std::vector<Edit> edits = edits_[instance];
    std::ranges::copy_if(edits_[none], std::back_inserter(edits), [&](const Edit &edit) {
      return declaration.text.contains(edit.range) && edit.range.end > declaration.text.begin;
    });
    edits.push_back({{declaration.text.file, declaration.name_end, declaration.name_end}, suffix});
    return apply_edits(sources_[declaration.text.file], declaration.text, edits);
  }

  /// The instance with the fewest changed buffers, and then the fewest edits, keeps the function's name and place.
  void clone(const Function &function) {
    std::vector<InstanceId> instances = function.instances;
    std::ranges::stable_sort(instances, {}, [&](InstanceId instance) {
      return std::pair(changed_buffers(instance), edits_[instance].size());
    });
    std::map<std::string, std::string> suffixes;
    int copies = 0;
    for (const InstanceId instance : instances) {
      std::string text;
      for (const Declaration &declaration : function.declarations) text += render(declaration, instance, "");
      const auto [entry, is_new] = suffixes.try_emplace(text);
      if (suffixes.size() == 1 && is_new) {
        merged_.insert(merged_.end(), edits_[instance].begin(), edits_[instance].end());
      } else if (is_new) {
        entry->second = free_suffix(function, instance, copies);
        for (const Declaration &declaration : function.declarations) insert_copy(declaration, instance, entry->second);
      }
      if (!entry->second.empty())
        for (const Site *call : calls_[instance]) edits_[call->instance].push_back({call->range, entry->second});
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
    merged_.push_back({copies.before, fmt::format("static {0}{1}{1}", worker, newline_of(source)), Edit::closing});
    const std::string name = function.name.substr(function.name.rfind(':') + 1) + suffix;
    merged_.push_back(call_worker(copies, name, formats_, source, definitions_));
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
    const std::string copy = render(declaration, instance, suffix);
    const std::string_view newline = newline_of(source);
    const std::string_view blank = copy.find('\n') != std::string::npos && copy.ends_with('}') ? newline : "";
    // A comment at the end of the line stays with the original.
    const std::size_t next = source.find_first_not_of(" \t", end);
    const bool comment = next != std::string_view::npos && source.substr(next).starts_with("//");
    const int at = comment ? static_cast<int>(std::min(source.find_first_of("\r\n", next), source.size())) : end;
    merged_.push_back({{file, at, at}, fmt::format("{}{}{}{}", newline, blank, indent_at(source, begin), copy)});
  }

  const Model &model_;
  std::span<const std::string> sources_;
  const Formats &formats_;
  EditsByInstance edits_;
  Definitions &definitions_;
  std::map<InstanceId, std::vector<const Site *>> calls_;
  std::vector<Edit> merged_;
};

} // namespace

std::vector<Edit> merge_instances(const Model &model, std::span<const std::string> sources, const Formats &formats,
                                  EditsByInstance edits, Definitions &definitions) {
  return Cloner(model, sources, formats, std::move(edits), definitions).run();
}

} // namespace mixtune
