#include "passes/model/stored/text_sites.h"

#include "support/error.h"

#include <algorithm>
#include <re2/re2.h>
#include <sstream>

namespace mixtune {
namespace {

template <class Enum> std::optional<Enum> named(std::string_view word, std::initializer_list<std::string_view> words) {
  const auto *found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional(static_cast<Enum>(found - words.begin()));
}

Language language_of(const std::string &cast) {
  return cast.starts_with("static_cast") ? Language::cplusplus : Language::c;
}

void read_bounds(re2::StringPiece text, StoredField &field) {
  static const RE2 bound(R"(\[(\d+)\])");
  for (std::uint64_t size = 0; RE2::Consume(&text, bound, &size);) field.bounds.push_back(size);
}

/// From the definition of a twin, which has one field on each line.
std::optional<StoredRecord> read_twin(const std::string &definition) {
  static const RE2 head(R"(/\* (.+) in the layout .*\nstruct mixtune_stored_(\w+) \{\n((?: .*\n)*)\};)");
  static const RE2 declaration(R"( +(.*?) ?\b(\w+)((?:\[\d+\])*);)");
  static const RE2 number("(_Complex )?(float|double)");
  StoredRecord record;
  std::string body;
  if (!RE2::PartialMatch(definition, head, &record.type, &record.name, &body)) return std::nullopt;
  std::vector<std::size_t> open;
  std::istringstream lines(body);
  for (std::string line; std::getline(lines, line);) {
    StoredField field{.depth = static_cast<int>(open.size())};
    if (line.ends_with("struct {")) {
      open.push_back(record.fields.size());
      record.fields.push_back(field);
      continue;
    }
    std::string bounds;
    if (!RE2::FullMatch(line, declaration, &field.type, &field.name, &bounds)) return std::nullopt;
    read_bounds(bounds, field);
    field.is_number = RE2::FullMatch(field.type, number);
    if (field.type == "}" && !open.empty()) {
      record.fields[open.back()] = {.depth = field.depth - 1, .name = field.name, .bounds = field.bounds};
      open.pop_back();
    } else {
      record.fields.push_back(field);
    }
  }
  return record;
}

class SiteReader {
public:
  SiteReader(std::span<const TextSite> sites, Model &model, const std::string &origin)
      : sites_(sites), model_(model), origin_(origin) {}

  void run() && {
    for (; next_ < sites_.size();) {
      const TextSite &old = sites_[next_++];
      Site site{old.range, old.subject, old.other, old.original, old.instance};
      if (std::optional<SiteForm> form = read(old, site.range)) {
        site.form = std::move(*form);
        if (old.kind == "lazy_spelling") make_lazy(site.form);
        model_.sites.push_back(std::move(site));
      }
    }
  }

private:
  template <class T> [[nodiscard]] T known(std::optional<T> value) const {
    if (value) return std::move(*value);
    throw Error(Status::usage, fmt::format("the model is damaged: sites[{}] has a wrong 'text'", next_ - 1), origin_,
                "make the model again with 'mixtune analyze --json'");
  }

  /// Some edits took several sites in a row.
  template <class Test> const TextSite *take_next_if(Test test) {
    return next_ < sites_.size() && test(sites_[next_]) ? &sites_[next_++] : nullptr;
  }

  /// Nothing for the rest of an edit that lay partly in a file which cannot be edited. Its unit is pinned.
  std::optional<SiteForm> read(const TextSite &old, Range &range) {
    const std::string &text = old.text.fp32;
    if (old.kind == "helper" || text == ", ") return std::nullopt;
    if (text == old.text.fp64 && text.starts_with("mixtune_")) return read_file_call(old);
    if (old.kind == "spelling" || old.kind == "lazy_spelling") return read_spelling(old, range);
    if (const auto need = named<CastNeed>(old.kind, {"exact_cast", "narrowing_cast", "operand_cast"}))
      return site::Operand{*need, language_of(text), text.find("_Complex") != std::string::npos, old.parentheses};
    if (old.kind == "deduced") return site::Deduced{};
    if (old.kind == "split") return site::Comma{old.specifiers};
    if (old.kind == "callee") return site::Callee{old.callee};
    if (old.kind == "converted_copy") return site::ByteCopy{text == "source", old.specifiers};
    if (old.kind == "unpack") return site::Load{};
    if (old.kind == "pack") return site::Store{};
    if (old.kind == "update")
      return site::Update{known(named<Arithmetic>(text, {"add", "subtract", "multiply", "divide"})), old.specifiers};
    if (text.starts_with('\n') && old.text.fp64.starts_with('\n'))
      return site::Prototype{{text.substr(1), old.text.fp64.substr(1)}};
    return site::FixedRecordSize{record_of(old), old.specifiers};
  }

  SiteForm read_spelling(const TextSite &old, Range &range) {
    const auto &[narrow, wide] = old.text;
    if (old.alias != none || id_in<AliasId>(old.subject) != none)
      return site::Type{old.text, old.alias, false, old.exact};
    if (narrow == wide && narrow.find("sizeof(") != std::string::npos) return site::FixedSize{narrow.starts_with('(')};
    if (narrow == wide) return site::MergedConversion{narrow};
    if (narrow.empty()) return site::MergedCopy{};
    if (narrow.size() == 1 && wide == "l" + narrow) return site::ScanConversion{narrow};
    if (wide.empty()) {
      const TextSite *closing = take_next_if([](const TextSite &each) { return each.text.fp32 == ")"; });
      range.end = known(closing == nullptr ? std::nullopt : std::optional(closing->range.end));
      return site::IntegerArgument{language_of(narrow)};
    }
    if (id_in<NodeId>(old.subject) != none) {
      if (wide.find_first_of(".0123456789") == 0 && narrow.starts_with(wide))
        return site::Literal{wide, narrow == wide + ".0f"};
      if (narrow.starts_with("static_cast<float>(") || narrow.starts_with("(float)"))
        return site::NamedConstant{language_of(narrow)};
      if (narrow.ends_with("(" + wide + ")")) return site::GenericConstant{narrow.substr(0, narrow.find('('))};
    }
    if (old.text.has_packed_forms()) return site::Type{old.text};
    return site::Name{old.text};
  }

  std::optional<SiteForm> read_file_call(const TextSite &old) {
    static const RE2 name(R"(mixtune_([a-z]+)_.*)");
    std::string verb;
    RE2::FullMatch(old.text.fp32, name, &verb);
    site::FileCall call{.helper = known(named<Helper>(verb, {"fread", "fwrite", "read", "write"})),
                        .arrow = old.text.fp32.ends_with('*'),
                        .definitions = old.specifiers};
    if (const TextSite *member = take_next_if([](const TextSite &each) { return each.text.fp32 == ", "; }))
      call.member = member->range;
    if (!old.definitions.empty()) {
      call.record = record_of(old);
      return call;
    }
    const TextSite *helper = take_next_if([](const TextSite &each) { return each.kind == "helper"; });
    if (helper == nullptr) return std::nullopt;
    call.definitions = helper->range;
    return call;
  }

  StoredRecordId record_of(const TextSite &old) {
    const StoredRecord record = known(old.definitions.empty() ? std::nullopt : read_twin(old.definitions.front()));
    const auto same = std::ranges::find(model_.stored_records, record);
    return same == model_.stored_records.end() ? model_.stored_records.add(record)
                                               : StoredRecordId(same - model_.stored_records.begin());
  }

  std::span<const TextSite> sites_;
  Model &model_;
  const std::string &origin_;
  std::size_t next_ = 0;
};

} // namespace

void add_typed_sites(std::span<const TextSite> sites, Model &model, const std::string &origin) {
  SiteReader(sites, model, origin).run();
}

} // namespace mixtune
