// A constant beyond the range of fp32 is either a quantity or a bound. A bound is there only to lose against real
// values: 1e99 starts a search for a minimum, and 1e-99 keeps a divisor from zero. Any other number that is far enough
// out does the same, so a patch writes one that fp32 holds. What depends on a quantity is pinned.
#include "passes/model/bounds.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <fmt/format.h>
#include <iterator>
#include <llvm/ADT/STLExtras.h>
#include <map>
#include <set>

namespace mixtune::analyze {
namespace {

/// Each further size in one family moves its translation a power of ten towards the real values.
constexpr std::size_t most_sizes = 4;
/// No guard in fp32 survives more than being squared.
constexpr int square_halves = 4;

/// Far constants that meet in a variable, in a comparison or in one piece of text. All are translated, or none.
struct Family {
  std::vector<NodeId> constants;
  std::vector<NodeId> copies; ///< They, and the loads that may read one.
  bool acts_as_bound = false;
  bool refused = false;
};

class Bounds {
public:
  Bounds(const Facts &facts, Program &program, std::vector<NodeId> far)
      : program_(program), flows_(facts, program), far_(std::move(far)),
        members_(program.base.size() + program.body.operations.size()) {
    for (const auto &[copy, source] : flows_.copies_of(far_)) source_of_.emplace(copy, source);
  }

  void run() && {
    find_families();
    find_replaced();
    for (const auto &[copy, source] : flows_.unchosen_copies_of(far_, replaced_)) judge_use(copy);
    refuse_visible();
    find_powers();
    refuse_exported();
    std::map<NodeId, std::string> texts;
    std::array<std::vector<NodeId>, 2> kept; // The huge ones, and the rest.
    for (const auto &[member, family] : families_) {
      const std::map<double, double> sizes = translations(family);
      for (const NodeId constant : family.constants)
        if (sizes.empty())
          kept.at(size_of(constant) > 1 ? 0 : 1).push_back(constant);
        else
          texts.emplace(constant, fmt::format("1e{}f", std::lround(std::log10(sizes.at(size_of(constant))))));
      if (!sizes.empty()) tie_family(family);
    }
    // Once real values have had their chance against a huge number, what is left of it may as well be infinite.
    pin_copies(flows_.unchosen_copies_of(kept[0], replaced_));
    pin_copies(flows_.copies_of(kept[1]));
    settle_texts(texts);
  }

private:
  [[nodiscard]] const Node &node(NodeId n) const { return flows_.node(n); }
  [[nodiscard]] double size_of(NodeId copy) const { return std::abs(node(source_of_.at(copy)).value.value_or(0)); }
  [[nodiscard]] unsigned member(NodeId copy) const {
    return node(copy).op == Op::load ? flows_.storage(copy) : program_.base.size() + copy;
  }
  Family &family_of(NodeId copy) { return families_[members_.findLeader(member(copy))]; }

  [[nodiscard]] std::vector<NodeId> tree(NodeId top) const {
    std::vector<NodeId> found{top};
    for (std::size_t i = 0; i < found.size(); ++i) llvm::append_range(found, flows_.operands(found[i]));
    return found;
  }

  [[nodiscard]] std::set<SlotId> read_by(NodeId top) const {
    std::set<SlotId> found;
    for (const NodeId n : tree(top))
      if (node(n).op == Op::load) found.insert(flows_.storage(n));
    return found;
  }

  /// The operand of `use` that `copy` does not lie in.
  [[nodiscard]] NodeId other_side(NodeId copy, NodeId use) const {
    while (node(copy).parent != use) copy = node(copy).parent;
    return flows_.operands(use).front() == copy ? flows_.operands(use).back() : flows_.operands(use).front();
  }

  void find_families() {
    std::map<NodeId, NodeId> first_at;
    for (const auto &[copy, source] : source_of_) {
      const NodeId use = flows_.past_copies(copy);
      if (node(use).op == Op::store) members_.join(member(copy), flows_.storage(use));
      if (node(use).op == Op::compare)
        members_.join(member(copy), member(first_at.try_emplace(use, copy).first->second));
      if (node(copy).spelling != none) members_.join(member(copy), member(node(copy).spelling));
    }
    for (const auto &[copy, source] : source_of_) {
      family_of(copy).copies.push_back(copy);
      if (copy == source) family_of(copy).constants.push_back(copy);
    }
  }

  /// Whether the test decides if the variable is given another value, or asks if it has been.
  [[nodiscard]] bool tests_for_replacement(NodeId load, NodeId test) const {
    const NodeId other = other_side(load, test);
    const auto is_same_constant = [&](NodeId n) { return source_of_.contains(n) && size_of(n) == size_of(load); };
    const std::vector<NodeId> &stores = flows_.stores_of(flows_.storage(load));
    if (stores.size() > 1 && node(other).op != Op::load &&
        std::ranges::all_of(flows_.copied_by(other), is_same_constant))
      return true;
    const auto is_rival = [&](NodeId stored) {
      return !read_by(stored).empty() &&
             (node(stored).op != Op::load || flows_.storage(stored) != flows_.storage(load)) &&
             std::ranges::any_of(flows_.copied_by(other), [&](NodeId tested) { return is_alike(tested, stored); });
    };
    return std::ranges::any_of(stores, [&](NodeId store) {
      return node(store).instance == node(test).instance && std::ranges::any_of(flows_.copied_by(store), is_rival);
    });
  }

  /// Whether two expressions do the same operations on the same variables.
  [[nodiscard]] bool is_alike(NodeId one, NodeId other) const {
    return std::ranges::equal(tree(one), tree(other), [&](NodeId a, NodeId b) {
      return node(a).op == node(b).op && flows_.storage(a) == flows_.storage(b);
    });
  }

  [[nodiscard]] bool is_chosen(NodeId copy) const {
    for (NodeId n = node(copy).parent; n != none && node(n).op == Op::cheap; n = node(n).parent)
      if (flows_.chooses(n)) return true;
    return false;
  }

  void find_replaced() {
    for (const auto &[copy, source] : source_of_)
      if (const NodeId use = flows_.past_copies(copy); node(copy).op == Op::load && node(use).op == Op::compare &&
                                                       !replaced_.contains(flows_.storage(copy)) &&
                                                       tests_for_replacement(copy, use))
        replaced_.insert(flows_.storage(copy));
    std::set<NodeId> unchosen;
    for (const auto &[copy, source] : flows_.unchosen_copies_of(far_, replaced_)) unchosen.insert(copy);
    for (const auto &[copy, source] : source_of_)
      if (const NodeId use = flows_.past_copies(copy);
          node(use).op == Op::store && (is_chosen(copy) || !unchosen.contains(copy)))
        replaced_.insert(flows_.storage(use));
  }

  [[nodiscard]] bool is_divisor(NodeId n) const {
    const NodeId parent = node(n).parent;
    return parent != none && node(parent).op == Op::divide && flows_.operands(parent).back() == n;
  }

  /// Whether the value goes where zero would do harm: under a division or a root.
  [[nodiscard]] bool must_not_vanish(NodeId n, bool through_variable = true) const {
    for (; node(n).parent != none; n = node(n).parent) {
      const Op op = node(node(n).parent).op;
      if (op == Op::math) return false;
      if (op == Op::sqrt || is_divisor(n)) return true;
    }
    return through_variable && node(n).op == Op::store &&
           std::ranges::any_of(flows_.loads_of(flows_.storage(n)),
                               [&](NodeId load) { return must_not_vanish(load, false); });
  }

  /// As in `a / (b + 1e-99)`.
  [[nodiscard]] bool guards_sum(NodeId copy, NodeId sum) const {
    if (node(sum).op != Op::add || size_of(copy) > 1 || !must_not_vanish(sum)) return false;
    const auto is_copy = [&](NodeId n) { return source_of_.contains(n); };
    const auto stores_copy = [&](NodeId store) { return std::ranges::all_of(flows_.copied_by(store), is_copy); };
    const NodeId other = other_side(copy, sum);
    return !read_by(other).empty() && std::ranges::none_of(tree(other), is_copy) &&
           (node(copy).op != Op::load || std::ranges::all_of(flows_.stores_of(flows_.storage(copy)), stores_copy));
  }

  /// For a copy that no real value has had the chance to replace.
  void judge_use(NodeId copy) {
    Family &family = family_of(copy);
    const NodeId use = flows_.past_copies(copy);
    if (is_chosen(copy) || guards_sum(copy, use) ||
        (node(use).op == Op::store && replaced_.contains(flows_.storage(use))))
      family.acts_as_bound = true;
    else if (node(use).op != Op::store && node(use).op != Op::compare)
      family.refused = true;
    if (node(use).op == Op::store && node(use).memory && size_of(copy) > 1) marked_.insert(flows_.storage(use));
    if (!is_chosen(copy) && (node(use).op == Op::multiply || node(use).op == Op::divide)) factors_.push_back(copy);
  }

  /// A logarithm makes an ordinary number of a guard's size, and a printed array shows the markers that are left in it.
  /// Nor is a constant far from values that are multiples of another.
  void refuse_visible() {
    std::set<NodeId> rivalled;
    for (const auto &[multiple, factor] : flows_.multiples_of(factors_)) rivalled.insert(flows_.past_copies(multiple));
    for (const auto &[copy, source] : source_of_) {
      const NodeId use = flows_.past_copies(copy);
      if ((node(use).op == Op::math && size_of(copy) < 1) ||
          (rivalled.contains(use) && (is_chosen(copy) || node(use).op == Op::compare)) ||
          (node(use).role == Role::printed && node(copy).memory && marked_.contains(flows_.storage(copy))))
        family_of(copy).refused = true;
    }
  }

  /// Files and libraries may give a marker a meaning of their own.
  void refuse_exported() {
    const auto refuse = [&](SlotId slot) {
      if (slot == none) return;
      if (const auto family = families_.find(members_.findLeader(flows_.class_of(slot))); family != families_.end())
        family->second.refused = true;
    };
    for (const SiteFact &site : program_.body.sites)
      if (site.is<site::FileCall>()) refuse(id_in<SlotId>(site.subject));
    for (const RoutineFact &routine : program_.body.routines) refuse(routine.slot);
  }

  /// The part of its statement that gives the constant its format.
  [[nodiscard]] std::vector<NodeId> deciding_nodes(NodeId constant) const {
    NodeId top = constant;
    while (node(top).parent != none && read_by(top).empty()) top = node(top).parent;
    return tree(top);
  }

  /// Arithmetic on integers alone keeps its format where it is stored.
  [[nodiscard]] bool can_follow(NodeId constant) const {
    const std::vector<NodeId> deciding = deciding_nodes(constant);
    const bool reads = !read_by(deciding.front()).empty();
    return node(constant).op == Op::constant && std::ranges::none_of(deciding, [&](NodeId n) {
             return node(n).op == Op::fixed || (node(n).op == Op::integer && !reads) ||
                    node(n).original != Format::fp64 || (node(n).rigid && node(n).op != Op::load);
           });
  }

  /// The sizes of the ordinary constants that the family is compared with or chosen against.
  [[nodiscard]] std::vector<double> rivals_of(const Family &family) const {
    std::set<SlotId> variables;
    std::vector<NodeId> met;
    for (const NodeId copy : family.copies) {
      const NodeId use = flows_.past_copies(copy);
      if (node(use).op == Op::compare) llvm::append_range(met, flows_.copied_by(other_side(copy, use)));
      if (is_chosen(copy)) llvm::append_range(met, flows_.copied_by(node(copy).parent));
    }
    for (const NodeId n : met)
      if (node(n).op == Op::load) variables.insert(flows_.storage(n));
    for (const SlotId variable : variables)
      for (const NodeId store : flows_.stores_of(variable)) llvm::append_range(met, flows_.copied_by(store));
    std::vector<double> sizes;
    for (const NodeId n : met)
      if (const double size = std::abs(node(n).value.value_or(0)); size >= FLT_MIN && size <= FLT_MAX)
        sizes.push_back(size);
    return sizes;
  }

  /// The operations whose values shrink with that of `n`, which is a guard or shrinks with one.
  [[nodiscard]] std::vector<NodeId> shrinking_with(NodeId n) const {
    if (node(n).op == Op::store) return flows_.loads_of(flows_.storage(n));
    const NodeId parent = node(n).parent;
    if (parent == none) return {};
    if (source_of_.contains(n) && guards_sum(n, flows_.past_copies(n))) return {flows_.past_copies(n)};
    const Op op = node(parent).op;
    const bool passes = op == Op::cheap || op == Op::store || op == Op::multiply || op == Op::sqrt ||
                        (op == Op::divide && flows_.operands(parent).front() == n);
    return passes ? std::vector{parent} : std::vector<NodeId>();
  }

  /// Finds the power of a guard that each value can be as small as, in halves, up to the first that is too high.
  void find_powers() {
    std::vector<NodeId> stack;
    for (const NodeId constant : far_)
      if (size_of(constant) < 1) halves_[stack.emplace_back(constant)] = 2;
    while (!stack.empty()) {
      const NodeId n = stack.back();
      stack.pop_back();
      for (const NodeId next : shrinking_with(n)) {
        int halves = node(next).op == Op::sqrt ? (halves_[n] + 1) / 2 : halves_[n];
        if (node(next).op == Op::multiply && flows_.operands(next).size() == 2) halves += halves_[other_side(n, next)];
        halves = std::min(halves, square_halves + 1);
        if (halves <= halves_[next]) continue;
        halves_[next] = halves;
        stack.push_back(next);
      }
    }
  }

  /// The highest of those powers that the family's guards reach in a divisor.
  [[nodiscard]] int highest_power(const Family &family) const {
    std::vector<NodeId> stack;
    std::ranges::copy_if(family.constants, std::back_inserter(stack), [&](NodeId each) { return size_of(each) < 1; });
    int highest = 0;
    for (std::set<NodeId> seen; !stack.empty();) {
      const NodeId n = stack.back();
      stack.pop_back();
      if (!seen.insert(n).second) continue;
      if (is_divisor(n)) highest = std::max(highest, halves_.at(n));
      llvm::append_range(stack, shrinking_with(n));
    }
    return highest;
  }

  /// The size in fp32 for each size in the family, in the same order. Empty if the family must stay as it is.
  [[nodiscard]] std::map<double, double> translations(const Family &family) const {
    const auto is_narrow = [&](NodeId copy) {
      return node(copy).original != Format::fp64 || node(flows_.past_copies(copy)).original != Format::fp64;
    };
    if (family.refused || !family.acts_as_bound || std::ranges::any_of(family.copies, is_narrow) ||
        !std::ranges::all_of(family.constants, [&](NodeId each) { return can_follow(each); }))
      return {};
    std::map<double, double> sizes;
    for (const NodeId constant : family.constants) sizes[size_of(constant)];
    const int power = highest_power(family);
    if (power > square_halves) return {};
    double guard = (power > 2 ? fp32_squared_guard : fp32_guard) / 10;
    double marker = fp32_marker * 10;
    for (auto &[size, narrow] : sizes)
      if (size < 1) narrow = guard *= 10;
    for (auto &[size, narrow] : llvm::reverse(sizes))
      if (size > 1) narrow = marker /= 10;
    const auto changes_sides = [&](double rival) {
      return (sizes.begin()->first < 1 && rival < 2 * guard) || (sizes.rbegin()->first > 1 && rival > marker / 2);
    };
    if (sizes.size() > most_sizes || std::ranges::any_of(rivals_of(family), changes_sides)) return {};
    return sizes;
  }

  /// The constants are translated exactly if all that holds them narrows.
  void tie_family(const Family &family) {
    const Place &place = node(family.constants.front()).place;
    SlotId first;
    const auto tie = [&](SlotId slot) {
      if (slot != none) program_.tie(slot, first = first == none ? slot : first, TieReason::bound, place);
    };
    for (const NodeId copy : family.copies) {
      NodeId use = flows_.past_copies(copy);
      if (guards_sum(copy, use)) use = flows_.past_copies(use);
      tie(flows_.operation(copy).slot);
      tie(flows_.operation(copy).matched);
      if (node(use).op == Op::store) tie(flows_.operation(use).slot);
      if (node(copy).op == Op::constant)
        for (const NodeId n : deciding_nodes(copy)) tie(flows_.operation(n).slot);
      if (node(copy).op == Op::constant || size_of(copy) < 1)
        program_.pin(flows_.operation(flows_.root(copy)).compute,
                     {fmt::format("it must run in the format that {} is written for",
                                  flows_.operation(source_of_.at(copy)).constant),
                      place, PinKind::precaution});
    }
  }

  /// Pins every variable that is given such a copy, or the result of one operation on it.
  void pin_copies(const std::vector<ValueFlows::Arrival> &copies) {
    for (const auto &[copy, source] : copies) {
      const Pin pin{fmt::format("it depends on {}, which fp32 cannot hold", flows_.operation(source).constant),
                    node(source).place, PinKind::precaution};
      NodeId n = flows_.past_copies(copy);
      if (node(n).op >= Op::add && node(n).op <= Op::divide) n = flows_.past_copies(n);
      if (node(n).op == Op::store) program_.pin(flows_.operation(n).slot, pin);
      program_.pin(flows_.operation(flows_.root(n)).compute, pin);
      program_.pin(flows_.operation(copy).matched, {pin.reason, pin.place});
    }
  }

  /// A constant that has no translation becomes a fixed value.
  void settle_texts(const std::map<NodeId, std::string> &texts) {
    for (const NodeId n : far_) {
      Node &constant = program_.body.operations[n].node;
      if (texts.contains(n) || constant.op != Op::constant) continue;
      constant.op = Op::fixed;
      constant.rigid = true;
      constant.spelling = none;
    }
    std::erase_if(program_.body.sites, [&](const SiteFact &site) {
      const auto n = id_in<NodeId>(site.subject);
      return site.is<site::Name>() && std::ranges::binary_search(far_, n) && !texts.contains(n);
    });
    for (SiteFact &site : program_.body.sites)
      if (const auto text = texts.find(id_in<NodeId>(site.subject)); text != texts.end() && site.is<site::Name>())
        std::get<site::Name>(site.form).text.fp32 = text->second;
  }

  Program &program_;
  ValueFlows flows_;
  std::vector<NodeId> far_;
  std::map<NodeId, NodeId> source_of_; ///< For the constants and each load that may read one.
  llvm::IntEqClasses members_;         ///< Of families: the classes of slots, and then the nodes.
  std::map<unsigned, Family> families_;
  std::map<NodeId, int> halves_;
  std::vector<NodeId> factors_; ///< The copies that are quantities in a product or a quotient.
  std::set<SlotId> marked_;     ///< The classes of memory that are filled with a huge constant.
  std::set<SlotId> replaced_;   ///< The classes in which real values take the place of a far constant.
};

} // namespace

void translate_bounds(const Facts &facts, Program &program) {
  std::vector<NodeId> far = program.body.operations.ids();
  std::erase_if(far, [&](NodeId n) { return program.body.operations[n].hazard != Hazard::out_of_range; });
  if (!far.empty()) Bounds(facts, program, std::move(far)).run();
}

} // namespace mixtune::analyze
