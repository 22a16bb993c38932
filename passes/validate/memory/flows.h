// How the integers and pointers of a patched program flow, and what their uses demand of them, as plain data.
#pragma once

#include "passes/analyze/tags.h"
#include "passes/validate/memory/layouts.h"
#include "passes/validate/version.h"

#include <deque>
#include <limits>
#include <set>

namespace mixtune::validate {

/// An integer or a pointer, or the memory that holds one, or the memory behind a pointer. A body numbers its own cells
/// from 0. Those of globals and fields are below `no_cell`.
using Cell = int;
constexpr Cell no_cell = -1;
/// Any integer that the patch leaves alone.
constexpr Cell unchanged_cell = -2;

/// How a value after the patch stands to the value before it.
struct Amount {
  llvm::SmallVector<double, 2> scales; ///< One for each of its terms and sources. A term that is unchanged has 1.
  bool is_declared = false;            ///< The patch wrote it, or a library worked it out, so it is taken as meant.
  bool is_address = false;             ///< It is an integer that was made from a pointer.
  bool is_moved = false;               ///< It points into a buffer, at another distance from the start than it did.
  bool is_torn = false;                ///< It points to a field, whose struct is no longer an array of such numbers.
  /// How many of the original's bytes from that field on can still be read as an array.
  std::int64_t reach = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_changed() const {
    return llvm::any_of(scales, [](double scale) { return !same_scale(scale, 1); });
  }
};

enum class LinkKind : std::uint8_t {
  flow,       ///< `to` may hold `from`, or a sum with it.
  same,       ///< They are one cell.
  part,       ///< `to` is what `from` points to. If `other` is not 0, it is that cell of the function `from`.
  product,    ///< `to` is `from` times `other`.
  quotient,   ///< `to` is `from` divided by `other`.
  step,       ///< The pointer `to` was moved by `from` bytes.
  derived,    ///< A library worked out `to` from the size `from`.
  to_integer, ///< `to` is the address of the memory `from`.
  to_pointer, ///< `to` is the memory at the address `from`.
};

struct Link {
  LinkKind kind = LinkKind::flow;
  Cell to = no_cell;
  Cell from = no_cell;
  int other = 0;
};

enum class DemandKind : std::uint8_t {
  view,       ///< The memory `first` is seen as the view with this `number`.
  count,      ///< `first` counts elements or picks a case, so it may not change.
  comparison, ///< `first` and `second` must change alike.
  bound,      ///< The raw memory `first` has `second` bytes.
  step,       ///< A pointer into the raw memory `first` moves by `second` bytes.
  alignment,  ///< The code relies on the low bits of the address `first`.
  reach,      ///< `number` of the original's bytes are read from the pointer `first` on. 0 if that is not known.
  variadic,   ///< The memory `first` is passed without a type, and `second` stands for the arguments that describe it.
};

struct Demand {
  DemandKind kind = DemandKind::view;
  Position position;
  Cell first = no_cell;
  Cell second = no_cell;
  std::int64_t number = 0;
};

/// What the signature of a function without a body says about it.
struct Routine {
  std::string name;
  std::vector<Cell> buffers; ///< The raw memory that it takes or gives.
  std::vector<Cell> sizes;   ///< Its integers, any of which may be a size.
  std::vector<Cell> others;
  std::vector<double> typed_scales; ///< Those of the memory that it takes with a type.
  bool needs_size = false;          ///< It cannot know a buffer's length unless it is told.
  bool sizes_every_buffer = false;
  bool allocates = false;
  bool transfers = false; ///< The bytes come from or go to where they cannot be followed.
  bool ignores_sizes = false;
};

struct Body;

struct Invocation {
  std::string callee;
  const Body *stand_in = nullptr; ///< For a callee that the program does not define.
  std::vector<Cell> cells;        ///< As Body::cells.
  Position position;
  std::vector<analyze::TagArgument> tags;
};

/// A statement that runs only for some values of a type tag, as the places at which it starts and ends in its body.
struct TagBranch {
  struct Lengths {
    std::size_t links = 0;
    std::size_t demands = 0;
    std::size_t calls = 0;
  };
  std::vector<analyze::TagTest> tests;
  Lengths start;
  Lengths end;
};

/// A function, or the initialiser of a variable.
struct Body {
  int cell_count = 0;
  std::vector<Cell> cells; ///< The result, and then the parameters.
  std::vector<Link> links;
  std::vector<std::pair<Cell, Amount>> sources;
  std::vector<Demand> demands;
  std::vector<Invocation> calls;
  std::optional<Routine> routine; ///< Set in a stand-in.
  std::vector<TagBranch> tag_branches;

  [[nodiscard]] TagBranch::Lengths lengths() const { return {links.size(), demands.size(), calls.size()}; }

  /// Whether a call with these tags can come to the entry at `index` of the list that `list` names.
  [[nodiscard]] bool reaches(std::size_t TagBranch::Lengths::*list, std::size_t index,
                             const analyze::Tags &tags) const {
    return llvm::all_of(tag_branches, [&](const TagBranch &branch) {
      return index < branch.start.*list || index >= branch.end.*list || analyze::may_run(branch.tests, tags);
    });
  }

  Cell add_cell() { return cell_count++; }

  void link(LinkKind kind, Cell to, Cell from, int other = 0) {
    if (to != no_cell && from != no_cell) links.push_back({kind, to, from, other});
  }

  Cell part_of(Cell whole, int index = 0) {
    if (whole == no_cell || whole == unchanged_cell) return no_cell;
    link(LinkKind::part, cell_count, whole, index);
    return add_cell();
  }

  Cell add_source(Amount amount) {
    sources.emplace_back(cell_count, std::move(amount));
    return add_cell();
  }
};

struct Flows {
  std::map<std::string, Body> bodies;
  std::set<std::string> inherited; ///< The bodies that come from another configuration, and give way to this one's.
  std::deque<Body> stand_ins;
  std::map<std::string, Cell> globals{{"", unchanged_cell}};
  std::map<View, int> view_numbers;
  std::vector<const View *> views;

  Cell global(const std::string &name) {
    return globals.try_emplace(name, unchanged_cell - static_cast<int>(globals.size())).first->second;
  }

  int number_of(View view) {
    const auto [known, is_new] = view_numbers.try_emplace(std::move(view), static_cast<int>(views.size()));
    if (is_new) views.push_back(&known->first);
    return known->second;
  }
};

} // namespace mixtune::validate
