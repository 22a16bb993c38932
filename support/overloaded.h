// One visitor of a variant from a lambda for each alternative.
#pragma once

namespace mixtune {

template <class... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace mixtune
