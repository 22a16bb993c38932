#include "passes/rewrite/plan/clones.h"

#include "passes/rewrite/plan/templates.h"
#include "passes/rewrite/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace mixtune {
namespace {

std::string plain_name(const Function &function) { return function.name.substr(function.name.rfind(':') + 1); }

class Cloner {
public:
  Cloner(const Model &model, std::span<const std::string> sources, const Choice &choice, EditsByInstance edits,
         bool templates)
      : model_(model), sources_(sources), choice_(choice), edits_(std::move(edits)), templates_(templates) {
    for (const Site &site : model.sites)
      if (const auto *callee = site.as<site::Callee>()) calls_[callee->instance].push_back(&site);
  }

  Plan run() && {
    // Callees first: the copy that a function calls is one of its own edits.
    for (const Function &function : std::views::reverse(model_.functions)) {
      if (function.declarations.empty()) continue;
      const auto copies = std::ranges::find(model_.working_copies, function.instances.front(), &WorkingCopy::worker);
      if (copies == model_.working_copies.end())
        clone(function);
      else
        add_worker(function, *copies);
    }
    edit_in_place(none);
    return std::move(plan_);
  }

private:
  /// One version of a function, with the first instance that has it and the calls of all that do.
  struct Copy {
    InstanceId instance;
    std::vector<const Site *> calls;
  };

  [[nodiscard]] bool has_changed(UnitId unit) const {
    return choice_.formats.units[unit] != model_.units[unit].original;
  }

  [[nodiscard]] long changed_buffers(InstanceId instance) const {
    return std::ranges::count_if(model_.instances[instance].buffers, [&](UnitId unit) { return has_changed(unit); });
  }

  void edit_in_place(InstanceId instance) {
    plan_.insert(plan_.end(), edits_[instance].begin(), edits_[instance].end());
  }

  Clone clone_of(const Declaration &declaration, InstanceId instance, const std::string &suffix) {
    Clone clone{declaration, suffix};
    for (const InstanceId owner : {instance, InstanceId()})
      std::ranges::copy_if(edits_[owner], std::back_inserter(clone.edits), [&](const Edit &edit) {
        return declaration.text.contains(edit.range) && edit.range.end > declaration.text.begin;
      });
    return clone;
  }

  /// The instance with the fewest changed buffers, and then the fewest edits, keeps the function's name and place.
  void clone(const Function &function) {
    std::vector<InstanceId> instances = function.instances;
    std::ranges::stable_sort(instances, {}, [&](InstanceId instance) {
      return std::pair(changed_buffers(instance), edits_[instance].size());
    });
    std::vector<Copy> copies;
    for (const InstanceId instance : instances) {
      std::ranges::stable_sort(edits_[instance], {}, &Edit::range);
      auto same =
          std::ranges::find_if(copies, [&](const Copy &copy) { return edits_[copy.instance] == edits_[instance]; });
      if (same == copies.end()) same = copies.insert(same, {.instance = instance});
      std::ranges::copy(calls_[instance], std::back_inserter(same->calls));
    }
    if (copies.size() == 2 && make_template(function, copies[0], copies[1])) return;

    edit_in_place(copies.front().instance);
    int taken = 0;
    for (const Copy &copy : std::span(copies).subspan(1)) {
      const std::string suffix = free_suffix(function, copy.instance, taken);
      for (const Declaration &declaration : function.declarations)
        plan_.emplace_back(clone_of(declaration, copy.instance, suffix));
      edit_calls(copy, edit::CallClone{suffix});
    }
  }

  bool make_template(const Function &function, const Copy &wide, const Copy &narrow) {
    // `mixtune check` widens the merged template through the buffers that it is called with.
    if (!templates_ || changed_buffers(narrow.instance) == 0) return false;
    std::vector<Range> calls;
    for (const Copy *copy : {&wide, &narrow})
      for (const Site *call : copy->calls) calls.push_back(call->range);
    std::optional<Template> made =
        as_template(model_, sources_, function, calls, edits_[wide.instance], edits_[narrow.instance]);
    if (!made) return false;
    plan_.emplace_back(std::move(*made));
    edit_calls(wide, edit::CallTemplate{Format::fp64});
    edit_calls(narrow, edit::CallTemplate{Format::fp32});
    return true;
  }

  void edit_calls(const Copy &copy, const EditForm &form) {
    for (const Site *call : copy.calls) {
      const auto [file, begin, end] = call->range;
      const Range name{file, end - static_cast<int>(word_before(sources_[file], end).size()), end};
      edits_[call->instance].push_back({name, form});
    }
  }

  void add_worker(const Function &function, const WorkingCopy &offer) {
    edit_in_place(offer.entry);
    for (const Transformation &transformation : choice_.transformations) {
      const auto *copies = std::get_if<CopyBuffers>(&transformation);
      if (copies == nullptr || copies->function != &offer) continue;
      int taken = 0;
      const std::string suffix = free_suffix(function, offer.worker, taken);
      plan_.emplace_back(Delegate{
          *copies, clone_of(function.declarations.front(), offer.worker, suffix), plain_name(function) + suffix,
          offer.result == none ? offer.result_type : std::string(traits(choice_.formats.units[offer.result]).type)});
    }
  }

  std::string free_suffix(const Function &function, InstanceId instance, int &copies) const {
    Format format = Format::fp32;
    for (const UnitId unit : model_.instances[instance].buffers)
      if (has_changed(unit) && choice_.formats.units[unit] != Format::fp32) format = choice_.formats.units[unit];
    while (true) {
      std::string suffix = fmt::format("_{}{}", to_string(format), ++copies > 1 ? fmt::format("_{}", copies) : "");
      const std::string name = plain_name(function) + suffix;
      if (std::ranges::none_of(sources_, [&](const std::string &source) { return source.find(name) != npos; }))
        return suffix;
    }
  }

  const Model &model_;
  std::span<const std::string> sources_;
  const Choice &choice_;
  EditsByInstance edits_;
  bool templates_;
  std::map<InstanceId, std::vector<const Site *>> calls_;
  Plan plan_;
};

} // namespace

Plan merge_instances(const Model &model, std::span<const std::string> sources, const Choice &choice,
                     EditsByInstance edits, bool templates) {
  return Cloner(model, sources, choice, std::move(edits), templates).run();
}

} // namespace mixtune
