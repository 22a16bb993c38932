#include "tool/results/read/fortran_records.h"

#include "support/error.h"
#include "tool/results/read/array_names.h"
#include "tool/results/read/element.h"

#include <array>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

/// "3*int32". The kind 'c' is a character, which is not compared.
struct RecordItem {
  Element element;
  std::uint64_t count = 0; ///< 0 if none is given.
};

struct RecordTypes {
  std::vector<std::vector<RecordItem>> records;
  std::size_t repeat_from = 0;

  [[nodiscard]] const std::vector<RecordItem> &of(std::uint64_t record) const {
    return records[record < repeat_from ? record
                                        : repeat_from + ((record - repeat_from) % (records.size() - repeat_from))];
  }
};

RecordTypes parse_records(const Check &check) {
  const auto refuse = [&](const std::string &cause) {
    return Error(Status::usage, cause, check.place,
                 R"(list each record's types, as in records = ["80*char 2*int32", "float64"]; the types are float64, )"
                 "float32, int64, int32, int16, int8 and char");
  };
  static const RE2 item(R"(\s*(?:([1-9]\d{0,11})\s*\*\s*)?(?:(f)loat(32|64)|(i)nt(8|16|32|64)|char)(?:\s*,\s*|\s+|$))");
  RecordTypes types;
  std::optional<std::size_t> repeat;
  for (const std::string &text : check.records) {
    if (text == "repeat" && !repeat) {
      repeat = types.records.size();
      continue;
    }
    std::vector<RecordItem> &items = types.records.emplace_back();
    re2::StringPiece rest(text);
    for (std::string count, real, real_bits, integer, integer_bits;
         RE2::Consume(&rest, item, &count, &real, &real_bits, &integer, &integer_bits);) {
      const std::string kind = real + integer;
      items.push_back({kind.empty() ? Element{'c', 1} : Element{kind[0], std::stoul(real_bits + integer_bits) / 8},
                       count.empty() ? 0 : std::stoull(count)});
    }
    if (items.empty() || !rest.empty()) throw refuse(fmt::format("'{}' in 'records' is no list of types", text));
  }
  if (repeat == types.records.size())
    throw refuse(R"("repeat" in 'records' must be followed by the records to repeat)");
  types.repeat_from = repeat.value_or(types.records.size() - 1);
  return types;
}

/// Reads the records' bytes without their lengths. gfortran cuts a record over 2 GiB into pieces, and a negative
/// length before a piece says that another follows.
class RecordReader {
public:
  RecordReader(const std::filesystem::path &path, Element marker)
      : in_(path, std::ios::binary), size_(std::filesystem::file_size(path)), marker_(marker) {}

  [[nodiscard]] bool at_end() const { return next_ == size_; }
  [[nodiscard]] std::uint64_t left_in_piece() const { return left_; }
  [[nodiscard]] bool at_end_of_record() const { return left_ == 0 && !continues_; }
  [[nodiscard]] bool is_swapped() const { return marker_.swapped; }

  /// False if the next piece does not lie between two equal lengths within the file.
  bool enter_piece() {
    if (size_ - next_ < 2 * marker_.size) return false;
    const long double length = marker_at(next_);
    if (std::abs(length) > size_ - next_ - (2 * marker_.size)) return false;
    left_ = static_cast<std::uint64_t>(std::abs(length));
    continues_ = length < 0;
    const std::uint64_t data = next_ + marker_.size;
    next_ = data + left_ + marker_.size;
    return std::abs(marker_at(data + left_)) == left_ && in_.seekg(static_cast<std::streamoff>(data));
  }

  /// How many of the bytes the record had. Empty if the file is damaged.
  std::optional<std::size_t> read(char *bytes, std::size_t size) {
    std::size_t done = 0;
    while (done < size && !at_end_of_record()) {
      if (left_ == 0 && !enter_piece()) return std::nullopt;
      const std::size_t part = std::min<std::uint64_t>(size - done, left_);
      if (!in_.read(bytes + done, static_cast<std::streamsize>(part))) return std::nullopt;
      done += part;
      left_ -= part;
    }
    return done;
  }

private:
  long double marker_at(std::uint64_t offset) {
    std::array<char, 8> bytes{};
    in_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(marker_.size));
    return decode(bytes.data(), marker_);
  }

  std::ifstream in_;
  std::uint64_t size_;
  Element marker_;
  std::uint64_t next_ = 0;
  std::uint64_t left_ = 0;
  bool continues_ = false;
};

/// The form of length under which the first records hold most. A run of zeros reads as empty records under any.
std::optional<Element> find_marker(const std::filesystem::path &path) {
  constexpr int records_tried = 16;
  std::optional<Element> best;
  int most = 0;
  for (const Element marker : {Element{'i', 4, false}, {'i', 4, true}, {'i', 8, false}, {'i', 8, true}}) {
    RecordReader reader(path, marker);
    int filled = 0;
    for (int r = 0; r < records_tried && reader.enter_piece(); ++r) filled += reader.left_in_piece() > 0 ? 1 : 0;
    if (filled > 0 && reader.at_end()) return marker;
    if (filled > most) best = marker;
    most = std::max(most, filled);
  }
  return best;
}

Element require_marker(const ResultFile &file) {
  open_result(file);
  if (const std::optional<Element> marker = find_marker(file.path)) return *marker;
  throw Error(Status::original_failed, "is cut short, or does not hold Fortran's sequential records", file.name,
              "a file with access='stream' or 'direct' has no records: give its check an 'encoding' instead");
}

class FortranStream : public Stream {
public:
  FortranStream(const ResultFile &file, const Check &check)
      : name_(file.name), check_(check), types_(parse_records(check)), reader_(file.path, require_marker(file)) {}

  const Token *next() override {
    while (!reader_.at_end_of_record())
      if (read_value()) return &token_;
    if (reader_.at_end()) return nullptr;
    items_ = &types_.of(records_);
    label_ = fmt::format("record {}", ++records_);
    quantity_ = quantity_of_array(check_.quantities, label_);
    item_ = used_ = values_ = 0;
    if (!reader_.enter_piece()) throw damaged();
    token_ = {.text = label_};
    return &token_;
  }

  [[nodiscard]] std::string place() const override {
    return values_ == 0 ? name_ + ":" + label_ : fmt::format("{}:{}[{}]", name_, label_, values_ - 1);
  }

private:
  [[nodiscard]] Error damaged() const { return {Status::original_failed, "is cut short or damaged", place()}; }

  [[nodiscard]] Error misfit(std::string_view how) const {
    return {Status::original_failed, fmt::format("the record {} the types that 'records' gives it", how), place(),
            "a type with no count stands for one value, or for all the rest if it is the record's last"};
  }

  /// False for a character.
  bool read_value() {
    const RecordItem *item = &(*items_)[item_];
    const bool is_last = item_ + 1 == items_->size();
    if (is_last && item->count > 0 && used_ == item->count) throw misfit("is longer than");
    if (!is_last && used_ == std::max<std::uint64_t>(item->count, 1)) {
      item = &(*items_)[++item_];
      used_ = 0;
    }
    ++used_;
    std::array<char, 8> bytes{};
    const std::optional<std::size_t> size = reader_.read(bytes.data(), item->element.size);
    if (!size) throw damaged();
    if (*size < item->element.size) throw misfit("ends within one of");
    if (reader_.at_end_of_record() && (used_ < item->count || item_ + 1 < items_->size()))
      throw misfit("is shorter than");
    if (item->element.kind == 'c') return false;
    ++values_;
    token_ = array_value(decode(bytes.data(), {item->element.kind, item->element.size, reader_.is_swapped()}),
                         item->element.kind == 'i', label_, quantity_);
    return true;
  }

  std::string name_;
  const Check &check_;
  RecordTypes types_;
  RecordReader reader_;
  const std::vector<RecordItem> *items_ = nullptr;
  std::uint64_t records_ = 0;
  std::uint64_t item_ = 0;
  std::uint64_t used_ = 0; ///< Of the item's count.
  std::uint64_t values_ = 0;
  std::string label_;
  int quantity_ = -1;
  Token token_;
};

} // namespace

bool has_fortran_records(const std::filesystem::path &file) { return find_marker(file).has_value(); }

void validate_records(const Check &check) { parse_records(check); }

std::unique_ptr<Stream> open_fortran_records(const ResultFile &file, const Check &check) {
  return std::make_unique<FortranStream>(file, check);
}

} // namespace mixtune
