// A distinct type for each kind of index, and lists that refuse an index of another kind.
#pragma once

#include <compare>
#include <concepts>
#include <fmt/format.h>
#include <vector>

namespace mixtune {

struct None {
  constexpr operator int() const { return -1; }
};

/// The value of any index that points at nothing.
constexpr None none;

/// A position in a list of `Tag`s. It reads as an int, so that tables beside the list can be plain vectors, but
/// neither an int nor an id of another kind converts to it.
template <class Tag> class Id {
public:
  constexpr Id() = default;
  constexpr Id(None /*nothing*/) {}
  constexpr explicit Id(std::integral auto position) : position_(static_cast<int>(position)) {}

  constexpr operator int() const { return position_; }

  friend constexpr bool operator==(Id, Id) = default;
  friend constexpr auto operator<=>(Id, Id) = default;

private:
  int position_ = -1;
};

template <class A, class B> bool operator==(Id<A>, Id<B>) = delete;

template <class T, class Index = Id<T>> class List : public std::vector<T> {
public:
  using std::vector<T>::vector;

  T &operator[](Index id) { return this->data()[static_cast<int>(id)]; }
  const T &operator[](Index id) const { return this->data()[static_cast<int>(id)]; }
  T &operator[](std::integral auto position) { return this->data()[position]; }
  const T &operator[](std::integral auto position) const { return this->data()[position]; }

  Index add(T element) {
    this->push_back(std::move(element));
    return Index(this->size() - 1);
  }

  [[nodiscard]] bool has(Index id) const { return id >= 0 && id < std::ssize(*this); }
  [[nodiscard]] std::vector<Index> ids() const {
    std::vector<Index> all(this->size());
    for (std::size_t position = 0; position < all.size(); ++position) all[position] = Index(position);
    return all;
  }
};

using FileId = Id<struct SourceFile>;
using VariableId = Id<struct Variable>;
using UnitId = Id<struct Unit>;
using NodeId = Id<struct Node>;
using LoopId = Id<struct Loop>;
using FunctionId = Id<struct Function>;
using InstanceId = Id<struct Instance>;
using CallId = Id<struct Call>;
using AliasId = Id<struct Alias>;

} // namespace mixtune

template <class Tag> struct fmt::formatter<mixtune::Id<Tag>> : fmt::formatter<int> {
  auto format(mixtune::Id<Tag> id, format_context &context) const {
    return fmt::format_to(context.out(), "{}", static_cast<int>(id));
  }
};
