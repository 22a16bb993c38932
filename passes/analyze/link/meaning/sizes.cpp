// A sizeof follows a buffer only where it is proved to size that buffer. Any other use keeps its value, and a sizeof
// that has both kinds of use pins the buffer.
#include "passes/analyze/link/count_values.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/value_flows.h"
#include "passes/analyze/link/views.h"

#include <algorithm>

namespace mixtune::analyze {
namespace {

bool measures_pointers(const Measure *measure) { return std::holds_alternative<element::Pointers>(measure->element); }

class Sizes {
public:
  Sizes(const Facts &facts, Program &program)
      : facts_(facts), program_(program), memory_(program.body.memory), values_(program),
        uses_(find_uses(facts, program)) {
    if (!program.tails.empty()) with_headers_.emplace(program, true);
  }

  void run() && {
    // The uses were found before any size ties their classes.
    std::vector<const Uses *> buffers;
    buffers.reserve(memory_.size_uses.size());
    for (const SizeUse &use : memory_.size_uses) buffers.push_back(&uses_[program_.find(use.buffer)]);
    pin_unproved_blocks(buffers);
    for (std::size_t i = 0; i < buffers.size(); ++i) follow(memory_.size_uses[i], *buffers[i]);
    for (const Agreement &agreement : memory_.agreements) follow(agreement);
    for (const Observation &observation : memory_.observations)
      if (values_.has_measure(observation.count)) keep(values_.of({{observation.count}}, observed_), observation.pin);
    keep_converted();
    for (const auto &[measure, pin] : kept_) hold(*measure, pin);
    for (View &view : new_views_) memory_.views.push_back(std::move(view));
  }

private:
  /// Memory may hold both pointers and the numbers that they lead to, if one allocation has a sizeof for each.
  void pin_unproved_blocks(const std::vector<const Uses *> &buffers) {
    std::set<SlotId> proved;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i]->table == nullptr || memory_.size_uses[i].purpose != Purpose::allocation) continue;
      const CountValue size = values_.of(memory_.size_uses[i].size);
      if (std::ranges::any_of(size.measures, measures_pointers) &&
          !std::ranges::all_of(size.measures, measures_pointers))
        proved.insert(program_.find(buffers[i]->table->target));
    }
    for (const auto &[storage, uses] : uses_)
      if (uses.table != nullptr && uses.is_numeric() && !proved.contains(storage))
        program_.pin(uses.table->memory, uses.table->pin);
  }

  /// `none` unless the memory is seen only as one struct, which has a tail.
  [[nodiscard]] SlotId tail_of(const Uses &buffer) const {
    if (buffer.is_numeric() || buffer.table != nullptr) return none;
    SlotId tail;
    for (const auto &[record, view] : buffer.records) {
      if (!facts_.records[record].defined) continue;
      if (tail != none || !program_.tails.contains(record)) return none;
      tail = program_.tails.at(record);
    }
    return tail;
  }

  [[nodiscard]] Format format_of(const Uses &buffer) const {
    const auto tail = tail_of(buffer) == none ? uses_.end() : uses_.find(program_.find(tail_of(buffer)));
    return tail == uses_.end() ? buffer.format : tail->second.format;
  }

  void follow(const SizeUse &use, const Uses &buffer) {
    CountValue size = (tail_of(buffer) == none ? values_ : *with_headers_).of(use.size);
    std::vector<const Measure *> pointers;
    std::ranges::copy_if(size.measures, std::back_inserter(pointers), measures_pointers);
    std::erase_if(size.measures, measures_pointers);
    if (use.round_up)
      for (const Measure *measure : size.measures) keep_multiple(*measure, *use.round_up, use.pin.place);
    if (buffer.table != nullptr) {
      // `sizeof(double *)` has one value in every format, but reads better when it follows.
      for (const Measure *measure : pointers)
        if (measure->format != none && facts_.slots[program_.base[measure->format]].kind == SlotKind::number)
          program_.tie(measure->format, buffer.table->target, TieReason::size, use.pin.place);
      if (!pointers.empty() && use.purpose == Purpose::allocation) return follow_block(use, size, buffer.table->target);
      if (!buffer.is_numeric()) return keep(size, {"its sizeof also sizes a table of pointers", use.pin.place});
      if (!pointers.empty() && size.measures.empty() && !size.plain) return;
    } else {
      size.plain |= !pointers.empty();
    }
    if (!buffer.is_numeric() && buffer.records.empty())
      return keep(size, {"its sizeof also sizes memory of another type", use.pin.place});
    if (size.measures.empty() || (size.plain && use.purpose == Purpose::access)) program_.pin(use.buffer, use.pin);
    // A plain number of bytes holds more narrow numbers, but fewer wide ones.
    else if (size.plain && format_of(buffer) == Format::fp32)
      program_.pin(use.buffer, {use.pin.reason, use.pin.place, PinKind::precaution});
    for (const Measure *measure : size.measures)
      if (!claim(*measure, use, buffer)) {
        program_.pin(use.buffer, use.pin);
        kept_.try_emplace(measure, use.pin);
      }
  }

  /// The text is right for every format, so all instances share it.
  void keep_multiple(const Measure &measure, const RoundUp &text, const Place &place) {
    for (const SlotId format : formats_of(measure)) {
      if (format == none) continue;
      const Slot &slot = facts_.slots[program_.base[format]];
      if (!text.size || !facts_.files[text.size->file].editable || slot.kind != SlotKind::number) {
        program_.pin(format, {"its size in bytes must stay a multiple of an alignment", place, PinKind::necessary,
                              "round that size up to the alignment in the call"});
        continue;
      }
      program_.body.sites.push_back(
          {.range = *text.size, .subject = format, .original = slot.format, .form = text.form});
    }
  }

  void follow_block(const SizeUse &use, const CountValue &size, SlotId rows) {
    for (const Measure *measure : size.measures) {
      if (std::holds_alternative<element::Numbers>(measure->element))
        tie(*measure, rows, use.pin.place);
      else
        kept_.try_emplace(measure, use.pin);
    }
  }

  /// False unless the measure is of what the buffer holds.
  bool claim(const Measure &measure, const SizeUse &use, const Uses &buffer) {
    if (const auto *id = std::get_if<RecordId>(&measure.element)) {
      claimed_.insert(&measure);
      new_views_.push_back({use.buffer, *id, none, {"its size is written with the sizeof of a struct", use.pin.place}});
      const Record &measured = facts_.records[*id];
      return std::ranges::all_of(buffer.records, [&](const auto &seen) {
        const Record &record = facts_.records[seen.first];
        return is_prefix(measured, record) || record.fields.empty() || is_measured_too(seen.first, use);
      });
    }
    SlotId target = use.buffer;
    if (std::holds_alternative<element::Object>(measure.element)) {
      if (std::ranges::none_of(buffer.objects, [&](const View *view) { return view->element == measure.element; }))
        return false;
    } else if (!buffer.objects.empty() && buffer.numbers == nullptr) {
      return false;
    } else if (tail_of(buffer) != none) {
      target = tail_of(buffer);
    } else if (!buffer.is_numeric()) {
      for (const auto &[record, view] : buffer.records)
        if (facts_.records[record].flexible != none) target = facts_.records[record].flexible;
    }
    tie(measure, target, use.pin.place);
    return true;
  }

  /// One allocator may serve several structs, each with its own sizeof.
  [[nodiscard]] bool is_measured_too(RecordId record, const SizeUse &use) const {
    return std::ranges::any_of(values_.of(use.size).measures,
                               [&](const Measure *measure) { return measure->element == Element(record); });
  }

  void tie(const Measure &measure, SlotId buffer, const Place &place) {
    claimed_.insert(&measure);
    if (measure.format != none) program_.tie(measure.format, buffer, TieReason::size, place);
  }

  void follow(const Agreement &agreement) {
    CountValue both = values_.of(agreement.left);
    const CountValue right = values_.of(agreement.right);
    both.measures.insert(both.measures.end(), right.measures.begin(), right.measures.end());
    if (both.measures.empty()) return;
    const Measure &first = *both.measures.front();
    if (!both.plain && !right.plain &&
        std::ranges::all_of(both.measures, [&](const Measure *each) { return each->element == first.element; })) {
      for (const Measure *measure : both.measures) {
        if (std::holds_alternative<RecordId>(measure->element)) claimed_.insert(measure);
        if (first.format != none && !measures_pointers(measure)) tie(*measure, first.format, agreement.place);
      }
    } else if (!both.plain && !right.plain &&
               std::ranges::all_of(both.measures, [&](const Measure *each) { return scales(*each); })) {
      const SlotId anchor = formats_of(first).front();
      for (const Measure *measure : both.measures) {
        claimed_.insert(measure);
        for (const SlotId format : formats_of(*measure)) program_.tie(format, anchor, TieReason::size, agreement.place);
      }
    } else {
      keep(both, {"its size in bytes is compared with, or divided by, another kind of number", agreement.place});
    }
  }

  /// Whether its value is in proportion to the size of one format.
  [[nodiscard]] bool scales(const Measure &measure) const {
    const auto *record = std::get_if<RecordId>(&measure.element);
    return record != nullptr ? facts_.records[*record].homogeneous
                             : std::holds_alternative<element::Numbers>(measure.element) && measure.format != none;
  }

  [[nodiscard]] std::vector<SlotId> formats_of(const Measure &measure) const {
    const auto *record = std::get_if<RecordId>(&measure.element);
    return record != nullptr ? facts_.records[*record].fields : std::vector{measure.format};
  }

  /// A size may become a floating-point number to be reported, as a bandwidth is. It may not decide anything as one.
  void keep_converted() {
    const List<Operation, NodeId> &operations = program_.body.operations;
    std::vector<NodeId> conversions = operations.ids();
    std::erase_if(conversions, [&](NodeId n) {
      return std::ranges::none_of(operations[n].counts, [&](SlotId count) { return values_.has_measure(count); });
    });
    if (conversions.empty()) return;
    const auto decides = [](const Node &root) { return root.role == Role::to_integer || root.role == Role::equality; };
    for (const auto &[root, conversion] : ValueFlows(facts_, program_).roots_depending_on(conversions, decides))
      keep(values_.of({operations[conversion].counts}, observed_),
           {"its size in bytes is also used as a plain number", operations[root].node.place});
  }

  void keep(const CountValue &value, const Pin &otherwise) {
    for (const Measure *measure : value.measures)
      if (!measures_pointers(measure)) kept_.try_emplace(measure, otherwise);
  }

  void hold(const Measure &measure, const Pin &pin) {
    const std::vector<SlotId> formats = formats_of(measure);
    const auto slot = [&](SlotId format) -> const Slot & { return facts_.slots[program_.base[format]]; };
    const bool can_keep =
        measure.keep_value && !claimed_.contains(&measure) && facts_.files[measure.keep_value->range.file].editable &&
        !differs_between_instances(measure) &&
        std::ranges::all_of(formats, [&](SlotId each) { return slot(each).kind == SlotKind::number; });
    for (const SlotId format : formats) {
      if (!can_keep) {
        program_.pin(format, pin);
        continue;
      }
      SiteFact &site = program_.body.sites.emplace_back(*measure.keep_value);
      site.subject = format;
      site.original = slot(format).format;
      program_.body.unpacked.push_back(format);
    }
  }

  /// Instances that share their text cannot each decide whether a sizeof follows.
  [[nodiscard]] bool differs_between_instances(const Measure &measure) const {
    return program_.instance_of[measure.count] != none && measure.keep_value->instance == none;
  }

  const Facts &facts_;
  Program &program_;
  MemoryFacts &memory_;
  CountValues values_;
  std::optional<CountValues> with_headers_;
  std::map<SlotId, Uses> uses_;
  std::set<SlotId> observed_; ///< The counts whose measures are all kept already.
  std::set<const Measure *> claimed_;
  std::map<const Measure *, Pin> kept_;
  std::vector<View> new_views_;
};

} // namespace

void tie_sizes(const Facts &facts, Program &program) { Sizes(facts, program).run(); }

} // namespace mixtune::analyze
