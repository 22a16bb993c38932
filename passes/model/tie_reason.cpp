#include "passes/model/tie_reason.h"

#include <array>

namespace mixtune {
namespace {

struct Wording {
  std::string_view name;
  std::string_view explanation;
};

constexpr std::array<Wording, tie_reason_count> wordings{{
    {"assignment", "one is assigned the other's address or contents"},
    {"argument", "one is passed as the other"},
    {"result", "one is returned as the other"},
    {"same_storage", "they can name the same storage"},
    {"pointer_comparison", "their addresses are compared or subtracted"},
    {"copied_bytes", "their bytes are copied or compared"},
    {"size", "one sizeof gives the size of both"},
    {"layout", "they are laid out together, and read as one array or as another struct"},
    {"equality", "their values are tested for equality, so they must round alike"},
    {"bound", "they meet one marker or guard, which has another value in fp32"},
    {"shared_text", "one piece of text gives both their types"},
    {"same_function", "they pass through one function, which is not cloned"},
    {"declared_type", "the type of one is written in terms of the other"},
    {"deduction", "their types must match where no cast can be written"},
    {"template_argument", "one template argument gives both their types"},
    {"downcast", "a cast or typeid looks for objects of exactly this type"},
    {"override", "one method overrides the other"},
    {"function_pointer", "they pass through one function pointer or callback"},
    {"library_call", "one call to a library takes both"},
    {"library_state", "their library keeps a state for each format"},
    {"message", "one MPI message could join them"},
}};

} // namespace

std::string_view to_string(TieReason reason) { return wordings.at(static_cast<std::size_t>(reason)).name; }

std::string_view explain(TieReason reason) { return wordings.at(static_cast<std::size_t>(reason)).explanation; }

} // namespace mixtune
