#include "passes/rewrite/plan/frame_edits.h"

#include "passes/rewrite/words.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

constexpr std::size_t most_holders = 4;

/// Gives each shift of each frame one constant, which is named after a variable that has it.
class FrameConstants {
public:
  FrameConstants(const Model &model, std::span<const std::string> sources) : model_(model), sources_(sources) {}

  const edit::Reframe &of(const Frame &frame, const Shift &shift) {
    const auto [entry, is_new] = known_.try_emplace({&frame, shift}, edit::Reframe{shift});
    if (!is_new) return entry->second;
    const std::vector<std::string> names = holders(frame, shift);
    std::string stem = names.empty() ? "term" : names.front();
    std::ranges::transform(stem, stem.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    std::string &constant = entry->second.constant;
    for (int copy = 1; constant.empty() || has_word(sources_, constant) || !taken_.insert(constant).second; ++copy)
      constant =
          fmt::format("{}{}_{}", stem, copy > 1 ? std::to_string(copy) : "", shift.exponent != 0 ? "UNIT" : "OFFSET");
    entry->second.holders =
        names.empty()
            ? "a term"
            : fmt::format("{}{}", fmt::join(std::span(names).first(std::min(names.size(), most_holders)), ", "),
                          names.size() > most_holders ? " and others" : "");
    return entry->second;
  }

private:
  /// The variables that own buffers come first.
  [[nodiscard]] std::vector<std::string> holders(const Frame &frame, const Shift &shift) const {
    std::vector<const Variable *> variables;
    for (const auto &[unit, own] : frame.units)
      for (const VariableId v : model_.units[unit].variables)
        if (own == shift && is_identifier(model_.variables[v].name) && model_.variables[v].kind != VariableKind::result)
          variables.push_back(&model_.variables[v]);
    std::ranges::stable_sort(variables, {}, [](const Variable *each) {
      return std::pair(!each->buffer, each->kind == VariableKind::parameter);
    });
    std::vector<std::string> names;
    for (const Variable *variable : variables)
      if (std::ranges::count(names, variable->name) == 0) names.push_back(variable->name);
    return names;
  }

  const Model &model_;
  std::span<const std::string> sources_;
  std::map<std::pair<const Frame *, Shift>, edit::Reframe> known_;
  std::set<std::string> taken_;
};

/// By store: whether its value is a product, a quotient or a load, and so needs no parentheses before an operator.
std::vector<bool> find_tight_values(const Model &model) {
  std::vector<bool> tight(model.nodes.size());
  // The last operand decides, which for a compound assignment is its right side.
  for (const Node &node : model.nodes) {
    if (node.parent == none) continue;
    const NodeId above = model.nodes[node.parent].parent;
    const bool is_tight = node.op == Op::load || node.op == Op::multiply || node.op == Op::divide;
    if (above != none && model.nodes[above].updates) tight[above] = is_tight;
    if (!model.nodes[node.parent].updates) tight[node.parent] = is_tight;
  }
  return tight;
}

} // namespace

void add_frame_edits(const Model &model, std::span<const std::string> sources, const Choice &choice,
                     EditsByInstance &edits) {
  if (model.frames.empty()) return;
  FrameConstants constants(model, sources);
  const std::vector<bool> tight = find_tight_values(model);
  for (const Transformation &each : choice.transformations) {
    const Frame *const *frame = std::get_if<const Frame *>(&each);
    if (frame == nullptr) continue;
    for (const NodeId n : (*frame)->conversions) {
      const Node &node = model.nodes[n];
      std::vector<Edit> &own = edits[owner_of_text(model, node.text, node.instance)];
      const auto add = [&](const Edit &edit) {
        if (std::ranges::count(own, edit) == 0) own.push_back(edit);
      };
      edit::Reframe conversion = constants.of(**frame, (*frame)->nodes.at(n));
      conversion.stores = node.op != Op::load;
      conversion.loose = node.op == Op::store ? !tight[n] : node.op == Op::constant;
      conversion.encloses = node.op != Op::store || std::ranges::any_of(own, [&](const Edit &edit) {
                              return edit.range == node.text && std::holds_alternative<edit::Cast>(edit.form);
                            });
      add({node.text, conversion});
      if (node.op == Op::constant && choice.formats.nodes[node.parent] != Format::fp64) add({node.text, edit::Cast{}});
    }
  }
}

bool has_merged_frames(std::span<const std::string> sources) {
  static const RE2 constant(R"(float(?:'s range| keeps its digits)\. \*/\s+#define \w+_(?:UNIT|OFFSET) )", RE2::Latin1);
  return std::ranges::any_of(sources, [](const std::string &source) { return RE2::PartialMatch(source, constant); });
}

} // namespace mixtune
