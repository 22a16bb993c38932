// A distinct type for each kind of index, and lists that refuse any other index.
#pragma once

#include <compare>
#include <concepts>
#include <fmt/format.h>
#include <functional>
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

  // Every stored format holds an id as a plain number.
  template <class Json> friend void to_json(Json &out, Id id) { out = id.position_; }
  template <class Json> friend void from_json(const Json &in, Id &id) { id.position_ = in.template get<int>(); }

private:
  int position_ = -1;
};

template <class A, class B> bool operator==(Id<A>, Id<B>) = delete;

template <class T, class Index = Id<T>> class List : public std::vector<T> {
public:
  using std::vector<T>::vector;

  T &operator[](Index id) { return this->data()[static_cast<int>(id)]; }
  const T &operator[](Index id) const { return this->data()[static_cast<int>(id)]; }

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
  /// Last first. For nodes, that puts each parent before its operands.
  [[nodiscard]] std::vector<Index> reversed_ids() const {
    const std::vector<Index> all = ids();
    return {all.rbegin(), all.rend()};
  }

private:
  using std::vector<T>::at;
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

template <class Tag> struct std::hash<mixtune::Id<Tag>> : std::hash<int> {};

template <class Tag> struct fmt::formatter<mixtune::Id<Tag>> : fmt::formatter<int> {
  auto format(mixtune::Id<Tag> id, format_context &context) const {
    return fmt::format_to(context.out(), "{}", static_cast<int>(id));
  }
};
