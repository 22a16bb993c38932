// The named arrays of an HDF5, netCDF or VTK file, as mixtune-read sends them.
#include "support/error.h"
#include "tool/results/read/array_names.h"
#include "tool/results/read/element.h"
#include "tool/results/read/reader_process.h"
#include "tool/results/read/stream.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

class DatasetStream : public Stream {
public:
  DatasetStream(const std::string &format, const ResultFile &file, const std::filesystem::path &original,
                const Check &check, const TextRules &rules)
      : name_(file.name), check_(check), rules_(rules), reader_(format, file, original) {}

  const Token *next() override {
    while (frame_ != Frame::end) {
      if (frame_ == Frame::values && position_ < bytes_.size()) {
        if (read_value()) return &token_;
      } else if (frame_ == Frame::text && position_ < printed_.size()) {
        return read_printed();
      } else if (read_frame()) {
        return &token_;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::string place() const override {
    if (array_.empty()) return name_;
    if (values_ == 0 || parts_.empty()) return name_ + ":" + array_;
    const std::size_t rank = box_.size() / 2;
    std::vector<std::uint64_t> index(rank);
    std::uint64_t element = (values_ - 1) / parts_.size();
    for (std::size_t d = rank; d-- > 0; element /= box_[rank + d]) index[d] = box_[d] + (element % box_[rank + d]);
    return fmt::format("{}:{}{}{}", name_, array_, rank == 0 ? "" : fmt::format("[{}]", fmt::join(index, ",")),
                       parts_[part_].path);
  }

private:
  struct Part {
    std::string path;
    std::string label;
    int quantity = -1;
    bool ignored = false;
  };

  /// Whether the frame is a token by itself.
  bool read_frame() {
    frame_ = reader_.next(bytes_);
    position_ = 0;
    switch (frame_) {
    case Frame::array:
      array_ = bytes_;
      ignored_ = !array_.empty() && rules_.ignores(array_);
      parts_.clear();
      values_ = 0;
      break;
    case Frame::part: add_part(); break;
    case Frame::box:
      box_.resize(bytes_.size() / sizeof(std::uint64_t));
      for (std::size_t i = 0; i < box_.size(); ++i) box_[i] = load<std::uint64_t>(&bytes_[i * sizeof box_[i]]);
      values_ = 0;
      break;
    case Frame::values:
      if (ignored_) bytes_.clear();
      break;
    case Frame::text:
      printed_.clear();
      if (!ignored_) scan(bytes_, '.', printed_);
      break;
    case Frame::word: token_ = {.text = bytes_}; return !ignored_;
    case Frame::stamp: token_ = {.text = "a time stamp", .kind = Token::Kind::clock}; return !ignored_;
    case Frame::unknown_type:
      if (ignored_) break;
      throw Error(Status::original_failed, fmt::format("holds {}, which mixtune cannot compare", bytes_), place(),
                  "leave it out with the check's 'ignore', or judge the file with a check's 'command'");
    default: break;
    }
    return false;
  }

  void add_part() {
    static const RE2 subscript(R"(\[\d+\])");
    std::string member = bytes_;
    RE2::GlobalReplace(&member, subscript, "");
    const std::string label = array_ + member;
    parts_.push_back({bytes_, label, quantity_of_array(check_.quantities, label), rules_.ignores(label)});
  }

  const Part &advance() {
    part_ = values_++ == 0 || part_ + 1 == parts_.size() ? 0 : part_ + 1;
    return parts_[part_];
  }

  /// False if it is ignored.
  bool read_value() {
    const auto tag = static_cast<std::uint8_t>(bytes_[position_]);
    const char *value = &bytes_[position_ + 1];
    const Part &part = (tag & in_sequence) != 0 || announced_ ? parts_[part_] : advance();
    // Those who read the file take such a value for a gap, so it must be one in both results, and agree as well.
    announced_ = (tag & outside_valid_range) != 0 && !announced_;
    if (announced_) {
      token_ = {.text = "a value outside the valid range"};
      return !part.ignored;
    }
    position_ += value_bytes;
    token_ = array_value(0, true, part.label, part.quantity);
    switch (static_cast<ValueKind>(tag & ~(in_sequence | outside_valid_range))) {
    case ValueKind::real:
      token_.value = load<double>(value);
      token_.integer = false;
      break;
    case ValueKind::signed_integer: token_.value = load<std::int64_t>(value); break;
    case ValueKind::unsigned_integer: token_.value = load<std::uint64_t>(value); break;
    case ValueKind::missing: token_ = {.text = "the fill value"}; break;
    }
    return !part.ignored;
  }

  const Token *read_printed() {
    token_ = printed_[position_++];
    const Part &part = advance();
    if (!token_.is_number())
      throw Error(Status::original_failed, fmt::format("holds '{:.60}', which is no number", token_.text), place());
    token_.label = part.label;
    token_.after = {};
    token_.quantity = part.quantity;
    return &token_;
  }

  std::string name_;
  const Check &check_;
  const TextRules &rules_;
  ReaderProcess reader_;
  Frame frame_ = Frame::word;
  std::string bytes_;
  std::vector<Token> printed_;
  std::size_t position_ = 0; ///< In `bytes_`, or in `printed_` for a frame of text.
  std::string array_;
  bool ignored_ = false;
  bool announced_ = false; ///< The value at `position_` has been said to be outside the valid range.
  std::vector<Part> parts_;
  std::size_t part_ = 0;
  std::vector<std::uint64_t> box_;
  std::uint64_t values_ = 0; ///< Read from the box so far.
  Token token_;
};

} // namespace

std::unique_ptr<Stream> open_datasets(const std::string &format, const ResultFile &file,
                                      const std::filesystem::path &original, const Check &check,
                                      const TextRules &rules) {
  return std::make_unique<DatasetStream>(format, file, original, check, rules);
}

} // namespace mixtune
