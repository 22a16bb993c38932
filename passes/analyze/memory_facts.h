// The facts that memory safety rests on: how memory is seen, what each sizeof measures, and where sizes go.
#pragma once

#include "passes/model/model.h"

namespace mixtune::analyze {

using SlotId = Id<struct Slot>;
using RecordId = Id<struct Record>;

/// The layout of a struct, as far as formats decide it.
struct Record {
  /// A field that is no struct, or an array of them.
  struct Part {
    std::string type;
    std::int64_t count;
    SlotId slot;
  };

  std::string name; ///< The same for every struct of this name, whatever its fields.
  bool defined = false;
  std::vector<SlotId> fields; ///< The numbers that it holds by value.
  std::vector<Part> parts;
  bool homogeneous = false; ///< It holds nothing but numbers, so it can be read as an array of them.
  SlotId flexible;          ///< An array of numbers at its end, which may be longer than it is declared.
};

namespace element {
/// Numbers of one format, and nothing else: `double`, `double[3]`, `std::complex<double>`.
struct Numbers {
  bool operator==(const Numbers &) const = default;
};
/// Pointers, whose size no format changes.
struct Pointers {
  bool operator==(const Pointers &) const = default;
};
/// A class template over numbers whose size is not in proportion to theirs: `std::pair<int, double>`.
struct Object {
  std::string name;
  bool plain_data;
  bool operator==(const Object &) const = default;
};
/// Anything that holds no numbers.
struct Foreign {
  bool operator==(const Foreign &) const = default;
};
} // namespace element

/// What a piece of memory is an array of.
using Element = std::variant<element::Foreign, element::Numbers, element::Pointers, element::Object, RecordId>;

/// Untyped memory is used as an array of `element`.
struct View {
  SlotId memory;
  Element element;
  SlotId target; ///< For pointers: what they lead to.
  Pin pin;       ///< For when the memory's other uses do not agree with this one.
};

/// A field that is one number. A pointer to it may be used to reach the fields after it.
struct ScalarField {
  SlotId slot;
  RecordId record;
};

/// The counts that are multiplied. With none, it is a plain number that no sizeof is part of.
using Product = std::vector<SlotId>;
/// The terms that an integer is the sum of, or the values that it is one of. With none, it is zero.
using Counts = std::vector<Product>;

/// A sizeof, or something else that is in proportion to a format: a pitch, or an MPI datatype.
struct Measure {
  SlotId count; ///< Stands for its value.
  Element element;
  SlotId format; ///< What decides its value, unless a record does: its own text, or its operand.
  /// For `sizeof x` and the size of a struct: the edit that keeps its value when x or a field changes.
  std::optional<BasicSite<SlotId>> keep_value;
};

struct CountFlow {
  Product from;
  SlotId to;
};

/// An allocation may be larger than its buffer needs. Any other size must be exact.
enum class Purpose : std::uint8_t { allocation, access };

/// A size that must stay a multiple of an alignment.
struct RoundUp {
  std::optional<Range> size; ///< Nothing if its text cannot be edited.
  site::AlignedSize form;
};

/// `size` is a number of bytes of `buffer`. The buffer is pinned unless sizeofs of its element make up the size.
struct SizeUse {
  SlotId buffer;
  Counts size;
  Purpose purpose;
  Pin pin;
  std::optional<RoundUp> round_up;
};

/// A memcpy between two buffers of numbers, which can convert them unless linking finds that they hold something else.
struct ByteCopy {
  SlotId target;
  SlotId source;
  Counts size;
  Place place;
};

/// Two integers are compared or divided, so any sizeofs in them must change together.
struct Agreement {
  Counts left;
  Counts right;
  Place place;
};

/// A count is used as a plain number, so each sizeof behind it must keep its value.
struct Observation {
  SlotId count;
  Pin pin;
};

/// An integer that is shown to the user.
struct PrintedCount {
  std::vector<SlotId> factors;
  Range range;
};

enum class AddressUse : std::uint8_t {
  stepped,  ///< It is used to reach more than the one number that it points at.
  offset,   ///< It yields an address whose alignment depends on the format.
  promised, ///< The program says that it is aligned.
  table,    ///< It is cast to a table of pointers, which need more alignment than narrow numbers give.
};

struct AddressFact {
  SlotId slot;
  AddressUse use;
  Place place;
  Counts bytes; ///< The length of an offset that is given in bytes.
};

/// An address just past a struct, where one allocation may hold the numbers that the struct points at.
struct HeaderStep {
  SlotId memory;
  SlotId moved;
  RecordId header;
  std::optional<SizeUse> bytes; ///< The step, if it is given in bytes.
  Place place;
};

/// Memory that is read from a file or written to one through a `void *`.
struct UntypedFile {
  SlotId memory;
  Pin pin; ///< For when it holds anything but numbers.
};

struct MemoryFacts {
  std::vector<View> views;
  std::vector<Measure> measures;
  std::vector<CountFlow> flows;
  std::vector<SizeUse> size_uses;
  std::vector<ByteCopy> copies;
  std::vector<Agreement> agreements;
  std::vector<Observation> observations;
  std::vector<PrintedCount> printed;
  std::vector<AddressFact> addresses;
  std::vector<HeaderStep> header_steps;
  std::vector<Measure> header_sizes; ///< Of such structs that hold no numbers. Elsewhere they are plain numbers.
  std::vector<UntypedFile> files;
};

} // namespace mixtune::analyze
