#include "passes/validate/memory/solution.h"

#include <numeric>

namespace mixtune::validate {
namespace {

/// Wrappers of wrappers multiply. Past this many cells their calls share a copy, which can only add faults.
constexpr std::size_t most_copied_cells = 2'000'000;

/// A product in a loop has no end of scales. One with this many fits no memory anyway.
constexpr std::size_t most_scales = 8;

bool has_two_operands(const Link &link) { return link.kind == LinkKind::product || link.kind == LinkKind::quotient; }

bool uses_tags(const Body &body) {
  return !body.tag_branches.empty() || llvm::any_of(body.calls, [](const Invocation &call) {
    return llvm::any_of(call.tags, [](const analyze::TagArgument &tag) { return tag.parameter.has_value(); });
  });
}

/// Returns whether `amount` grew.
bool join(Amount &amount, const Amount &more) {
  const auto state = [&] {
    return std::tuple(amount.scales.size(), amount.is_declared, amount.is_address, amount.is_moved, amount.is_torn,
                      amount.reach);
  };
  const auto before = state();
  for (const double scale : more.scales)
    if (amount.scales.size() < most_scales &&
        llvm::none_of(amount.scales, [&](double known) { return same_scale(known, scale); }))
      amount.scales.push_back(scale);
  amount.is_declared |= more.is_declared;
  amount.is_address |= more.is_address;
  amount.is_moved |= more.is_moved;
  amount.is_torn |= more.is_torn;
  amount.reach = std::min(amount.reach, more.reach);
  return state() != before;
}

Amount amount_through(LinkKind kind, const Amount &from, const Amount &other) {
  if (kind == LinkKind::flow) return from;
  if (kind == LinkKind::step) return {.is_moved = from.is_changed()};
  if (kind == LinkKind::derived) return {.is_declared = from.is_changed() || from.is_declared};
  Amount result{.is_declared = from.is_declared || other.is_declared, .is_address = from.is_address};
  for (const double left : from.scales)
    for (const double right : other.scales)
      result.scales.push_back(kind == LinkKind::product ? left * right : left / right);
  return result;
}

} // namespace

Solution::Solution(const Flows &flows, std::set<const Body *> generic)
    : flows_(flows), generic_(std::move(generic)), parents_(flows.globals.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  cell_budget_ = most_copied_cells;
  for (const auto &[name, body] : flows.bodies) cell_budget_ += body.cell_count;
  for (const auto &[name, body] : flows.bodies)
    if (!generic_.contains(&body)) copy_for(body, {});
  // Code that nothing calls is checked too.
  for (const auto &[name, body] : flows.bodies)
    if (!copied_.contains(&body)) copy_for(body, {});
  follow_addresses();
  spread_amounts();
  for (const Copy &copy : copies_)
    for (const Demand &demand : copy.demands())
      if (demand.kind == DemandKind::view)
        if (auto &views = views_[find(index_of(copy, demand.first))]; !llvm::is_contained(views, demand.number))
          views.push_back(static_cast<int>(demand.number));
}

std::vector<Demand> Solution::Copy::demands() const {
  std::vector<Demand> found;
  for (const auto [index, demand] : llvm::enumerate(body->demands))
    if (body->reaches(&TagBranch::Lengths::demands, index, tags)) found.push_back(demand);
  return found;
}

Solution::Copy Solution::copy_for(const Body &body, Position called_from, analyze::Tags tags) {
  // A recursive call may pass other tags, so it shares only a copy that has none.
  const auto caller = entered_.find(&body);
  if (caller != entered_.end() && caller->second.tags.empty()) return caller->second;
  if (caller != entered_.end() || !uses_tags(body)) tags.clear();
  if (body.routine || (generic_.contains(&body) && parents_.size() < cell_budget_))
    return add_copy(body, called_from, std::move(tags));
  if (const auto known = shared_.find(&body); known != shared_.end()) return known->second;
  return shared_[&body] = add_copy(body, called_from);
}

Solution::Copy Solution::add_copy(const Body &body, Position called_from, analyze::Tags tags) {
  Copy copy = copies_.emplace_back(Copy{&body, static_cast<int>(parents_.size()), called_from, std::move(tags)});
  for (int c = 0; c < body.cell_count; ++c) parents_.push_back(copy.first_cell + c);
  copied_.insert(&body);
  for (const auto [index, link] : llvm::enumerate(body.links)) {
    if (!body.reaches(&TagBranch::Lengths::links, index, copy.tags)) continue;
    const int to = index_of(copy, link.to);
    const int from = index_of(copy, link.from);
    if (link.kind == LinkKind::same)
      unite(to, from);
    else if (link.kind == LinkKind::part)
      set_part(from, link.other, to);
    else
      links_.push_back({link.kind, to, from, has_two_operands(link) ? index_of(copy, link.other) : from});
  }
  auto outer = entered_.extract(&body);
  entered_[&body] = copy;
  for (const auto [index, call] : llvm::enumerate(body.calls)) {
    if (!body.reaches(&TagBranch::Lengths::calls, index, copy.tags)) continue;
    const auto defined = flows_.bodies.find(call.callee);
    const Body *callee = defined != flows_.bodies.end() ? &defined->second : call.stand_in;
    if (callee == nullptr) continue;
    const Copy inner = copy_for(*callee, call.position, analyze::tags_of(call.tags, copy.tags));
    for (const auto &[outside, inside] : llvm::zip(call.cells, callee->cells))
      if (outside != no_cell && inside != no_cell) unite(index_of(copy, outside), index_of(inner, inside));
  }
  entered_.erase(&body);
  entered_.insert(std::move(outer));
  return copy;
}

int Solution::index_of(const Copy &copy, Cell cell) {
  return cell >= 0 ? copy.first_cell + cell : unchanged_cell - cell;
}

int Solution::find(int cell) const {
  while (parents_[cell] != cell) cell = parents_[cell] = parents_[parents_[cell]];
  return cell;
}

void Solution::unite(int one, int other) {
  one = find(one);
  other = find(other);
  if (one == other) return;
  if (other < one) std::swap(one, other);
  parents_[other] = one;
  const llvm::SmallVector<int, 1> parts = parts_.lookup(other);
  parts_.erase(other);
  for (int p = 0; p < std::ssize(parts); ++p)
    if (parts[p] != no_cell) set_part(one, p, parts[p]);
}

void Solution::set_part(int whole, int index, int part) {
  llvm::SmallVector<int, 1> &parts = parts_[find(whole)];
  if (std::ssize(parts) <= index) parts.resize(index + 1, no_cell);
  if (parts[index] == no_cell)
    parts[index] = part;
  else
    unite(parts[index], part);
}

void Solution::list_users() {
  users_.assign(parents_.size(), {});
  for (int l = 0; l < std::ssize(links_); ++l) {
    users_[find(links_[l].from)].push_back(l);
    if (has_two_operands(links_[l])) users_[find(links_[l].other)].push_back(l);
  }
}

/// Joins the memory whose address becomes an integer with the memory that is found through that integer.
void Solution::follow_addresses() {
  std::vector<std::pair<int, int>> waiting;
  for (const Link &link : links_)
    if (link.kind == LinkKind::to_integer) waiting.emplace_back(link.to, link.from);
  if (waiting.empty()) return;
  list_users();
  std::set<std::pair<int, int>> reached;
  std::vector<std::pair<int, int>> joined;
  while (!waiting.empty()) {
    const auto [integer, memory] = waiting.back();
    waiting.pop_back();
    if (!reached.emplace(find(integer), find(memory)).second) continue;
    for (const int user : users_[find(integer)]) {
      const Link &link = links_[user];
      if (link.kind == LinkKind::to_pointer) joined.emplace_back(link.to, memory);
      if (link.kind == LinkKind::flow || has_two_operands(link)) waiting.emplace_back(link.to, memory);
    }
  }
  for (const auto &[one, other] : joined) unite(one, other);
}

void Solution::spread_amounts() {
  std::erase_if(links_, [](const Link &link) { return link.kind >= LinkKind::to_integer; });
  list_users();
  amounts_.resize(parents_.size());
  std::vector<bool> is_given(parents_.size());
  std::vector<bool> is_computed(parents_.size());
  for (const Link &link : links_) (has_two_operands(link) ? is_computed : is_given)[find(link.to)] = true;
  std::vector<int> waiting;
  for (const Copy &copy : copies_)
    for (const auto &[cell, amount] : copy.body->sources) {
      const int source = waiting.emplace_back(find(index_of(copy, cell)));
      join(amounts_[source], amount);
      is_given[source] = true;
    }
  // What comes from nowhere is unchanged. So is what comes only from itself, which shows once the rest has spread.
  for (const bool is_first : {true, false}) {
    for (int cell = 0; cell < std::ssize(parents_); ++cell) {
      Amount &amount = amounts_[cell];
      if (find(cell) != cell || is_computed[cell] || (is_first && is_given[cell]) || !amount.scales.empty() ||
          amount.is_address || amount.is_declared)
        continue;
      amount.scales.push_back(1);
      waiting.push_back(cell);
    }
    spread_from(std::exchange(waiting, {}));
  }
}

void Solution::spread_from(std::vector<int> waiting) {
  while (!waiting.empty()) {
    const int cell = waiting.back();
    waiting.pop_back();
    for (const int user : users_[cell]) {
      const Link &link = links_[user];
      if (join(amounts_[find(link.to)],
               amount_through(link.kind, amounts_[find(link.from)], amounts_[find(link.other)])))
        waiting.push_back(find(link.to));
    }
  }
}

const Amount &Solution::amount(const Copy &copy, Cell cell) const {
  return amounts_[find(index_of(copy, cell == no_cell ? unchanged_cell : cell))];
}

llvm::ArrayRef<int> Solution::views(const Copy &copy, Cell cell) const {
  const auto known = cell == no_cell ? views_.end() : views_.find(find(index_of(copy, cell)));
  return known != views_.end() ? llvm::ArrayRef<int>(known->second) : llvm::ArrayRef<int>();
}

bool Solution::leads_to_change(int cell, int depth) const {
  cell = find(cell);
  const auto is_changed = [&](int view) { return flows_.views[view]->before != flows_.views[view]->after; };
  if (amounts_[cell].is_changed() || llvm::any_of(views_.lookup(cell), is_changed)) return true;
  return depth > 0 && llvm::any_of(parts_.lookup(cell),
                                   [&](int part) { return part != no_cell && leads_to_change(part, depth - 1); });
}

std::set<const Body *> Solution::generic_bodies() const {
  // As deep as the memory behind the parameter of a callback.
  constexpr int depth = 3;
  std::set<const Body *> generic;
  for (const Copy &copy : copies_)
    for (const Cell cell : copy.body->cells)
      if (!copy.body->routine && cell != no_cell && leads_to_change(index_of(copy, cell), depth))
        generic.insert(copy.body);
  return generic;
}

} // namespace mixtune::validate
