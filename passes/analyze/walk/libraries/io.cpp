#include "passes/analyze/walk/libraries/io.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/marks.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/definitions.h"
#include "passes/analyze/walk/libraries/messages.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/record_files.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <clang/Basic/TargetInfo.h>
#include <fmt/format.h>
#include <llvm/Support/Regex.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// Makes `%lf` follow its argument. False if the conversion or its text does not allow that.
bool bind_conversion(Scope &scope, const StringLiteral *format, std::size_t offset, StringRef conversion, SlotId slot) {
  const Format original = scope.facts().slots[slot].format;
  const std::string letter(1, conversion.back());
  const Spelling text{letter, "l" + letter};
  if (!StringRef("aefgAEFG").contains(letter) || conversion != text.in(original) || scope.is_template()) return false;
  const ASTContext &ast = scope.unit.ast;
  const std::optional<Located> written =
      scope.unit.text.bytes(ast.getSourceManager().getSpellingLoc(format->getLocationOfByte(
                                offset, ast.getSourceManager(), ast.getLangOpts(), ast.getTargetInfo())),
                            conversion.size());
  if (!written || written->text != conversion) return false;
  scope.add_site(
      {.range = written->range, .subject = slot, .original = original, .form = site::ScanConversion{letter}});
  return true;
}

Result scan_call(Scope &scope, const CallSite &site) {
  const unsigned first = site.callee->getNumParams();
  for (const Expr *argument : site.arguments.take_front(first)) walk(scope, argument);
  const auto *format = dyn_cast<StringLiteral>(site.arguments[first - 1]->IgnoreParenImpCasts());
  const StringRef whole = format != nullptr && format->isOrdinary() ? format->getString() : "";
  StringRef rest = whole.contains('$') ? "" : whole;
  const llvm::Regex directive(R"(%(\*?)[0-9]*m?([hlLqjzt]*(\[\^?]?[^]]*]|.)))");
  for (const Expr *argument : site.arguments.drop_front(first)) {
    llvm::SmallVector<StringRef> parts;
    while (directive.match(rest, &parts)) {
      rest = rest.drop_front(parts[0].end() - rest.begin());
      if (parts[1].empty() && parts[2] != "%") break;
      parts.clear();
    }
    const SlotId slot = storage(scope, argument);
    if (slot == none) continue;
    const bool numbers = scope.kind(slot) == SlotKind::number;
    if (!numbers || parts.empty() || !bind_conversion(scope, format, parts[2].begin() - whole.begin(), parts[2], slot))
      scope.pin(slot, fmt::format("{}() reads it with a format that cannot be edited", site.function_name().str()),
                site.location());
  }
  return {};
}

/// The site through which `fread(` or `in.read(` can become a call of a helper, without its subject.
std::optional<SiteFact> file_call_site(Scope &scope, const CallSite &site, Helper helper, StoredRecordId record) {
  const auto *member = dyn_cast<MemberExpr>(site.name);
  const std::optional<Located> name = scope.unit.text.range(site.name->getSourceRange());
  const std::optional<Range> place = definition_place(scope);
  if (!name || !place || (record != none && place->file != name->range.file)) return std::nullopt;
  site::FileCall call{.helper = helper, .record = record, .definitions = *place};
  if (member == nullptr) return SiteFact{.range = name->range, .form = call};
  const std::optional<Located> dot = scope.unit.text.token(member->getOperatorLoc());
  const std::optional<Located> parenthesis = scope.unit.text.next_token(member->getMemberLoc());
  // The helper takes the stream by reference, which a temporary does not bind to.
  const Expr *stream = member->getBase()->IgnoreParenImpCasts();
  if (!dot || !parenthesis || !dot->is_plain() || isa<CallExpr>(stream) || (!member->isArrow() && !stream->isLValue()))
    return std::nullopt;
  call.member = {name->range.file, dot->range.begin, parenthesis->range.end};
  call.arrow = member->isArrow();
  return SiteFact{.range = name->range.at_begin(), .form = call};
}

Pin file_pin(Scope &scope, const CallSite &site) {
  return {fmt::format("its bytes are passed to {}()", site.function_name().str()), scope.place(site.location()),
          PinKind::necessary,
          "pass a typed array of numbers or of plain structs, with its size written as a count times sizeof"};
}

/// The arguments that give the size of fread, fwrite, or the read or write of a stream.
llvm::ArrayRef<const Expr *> size_arguments(const CallSite &site) {
  return site.arguments.slice(1, site.object == nullptr ? 2 : 1);
}

/// Walks such a call, and gives the slot of its memory beside its result. Sizes go on counting bytes in memory.
std::pair<SlotId, Result> walk_transfer(Scope &scope, const CallSite &site) {
  walk(scope, site.object);
  const llvm::ArrayRef<const Expr *> sizes = size_arguments(site);
  const SlotId slot = accessed_memory(scope, without_byte_casts(site.arguments.front()), sizes);
  const Counts each = size_from(scope, sizes.drop_back());
  const Counts items = counts(scope, sizes.back());
  use_size(scope, slot, product(scope, each, items), Purpose::access, site.location());
  if (site.object != nullptr) return {slot, {}};
  walk(scope, site.arguments.back());
  const SlotId done = scope.add_slot(SlotKind::count, Format::follow, scope.function);
  flow(scope, items, done);
  return {slot, {.slot = done}};
}

std::optional<Result> transfer_numbers(Scope &scope, const CallSite &site, Helper helper, Format original) {
  std::optional<SiteFact> call = file_call_site(scope, site, helper, none);
  if (!call) return std::nullopt;
  const auto [slot, result] = walk_transfer(scope, site);
  call->subject = slot;
  call->original = original;
  scope.add_site(std::move(*call));
  return result;
}

/// Linking finds what each caller hands over, and lets a copy of the function convert that.
std::optional<Result> transfer_untyped(Scope &scope, const CallSite &site, Helper helper) {
  const std::optional<Result> result = can_call_helper(scope) && !is_file_helper(scope.current)
                                           ? transfer_numbers(scope, site, helper, Format::fp64)
                                           : std::nullopt;
  if (result) scope.memory().files.push_back({id_in<SlotId>(scope.body().sites.back().subject), file_pin(scope, site)});
  return result;
}

/// What a struct only points at is no part of the file, and is left free.
std::optional<Result> transfer_records(Scope &scope, const CallSite &site, Helper helper, QualType type) {
  const RecordId record = scope.shape(type).has_slot() ? none : record_id(scope, type);
  if (record == none || !scope.facts().records[record].defined || !counts_records(scope, size_arguments(site), type))
    return std::nullopt;
  const std::vector<SlotId> fields = scope.facts().records[record].fields;
  if (fields.empty()) {
    walk(scope, site.object);
    for (const Expr *argument : site.arguments) walk(scope, without_byte_casts(argument));
    return Result{};
  }
  const StoredRecordId stored = stored_record(scope, type);
  std::optional<SiteFact> call = stored == none ? std::nullopt : file_call_site(scope, site, helper, stored);
  if (!call) return std::nullopt;
  for (const SlotId field : fields) {
    keep_unpacked(scope, field);
    call->subject = field;
    call->original = scope.facts().slots[field].format;
    scope.add_site(*call);
  }
  return walk_transfer(scope, site).second;
}

std::optional<Result> binary_call(Scope &scope, const CallSite &site, Helper helper) {
  if (site.arguments.size() != (site.object == nullptr ? 4 : 2)) return std::nullopt;
  const QualType element = element_type(without_byte_casts(site.arguments.front())->getType());
  if (element->isVoidType()) return transfer_untyped(scope, site, helper);
  return is_number(element) ? transfer_numbers(scope, site, helper, scalar_format(element))
                            : transfer_records(scope, site, helper, element);
}

void print_count(Scope &scope, const Expr *argument) {
  std::vector<SlotId> sources = factors(counts(scope, argument));
  if (const std::optional<Range> range = markable_range(scope, argument))
    scope.memory().printed.push_back({std::move(sources), *range});
}

/// A size that is shown to the user may change with its buffer. One that goes into a file or a string may be read back.
void print(Scope &scope, const Expr *argument, bool to_user) {
  if (is_number(argument->getType()))
    store(scope, argument, none, Fit::converts, Role::printed);
  else if (is_count(argument->getType()) && to_user)
    print_count(scope, argument);
  else if (is_count(argument->getType()))
    word_count(scope, argument);
  else
    walk(scope, argument);
}

Result print_call(Scope &scope, const CallSite &site) {
  const bool to_user = site.function_name() == "printf" || is_terminal(site.arguments.front());
  for (const Expr *argument : site.arguments) print(scope, without_byte_casts(argument), to_user);
  return {};
}

/// Whether a chain of `<<` starts at std::cout or its kin.
bool is_console(const Expr *stream) {
  while (const auto *chained = dyn_cast<CXXOperatorCallExpr>(stream = stream->IgnoreParenImpCasts()))
    stream = chained->getArg(0);
  const auto *name = dyn_cast<DeclRefExpr>(stream);
  return name != nullptr && llvm::is_contained({"cout", "cerr", "clog"}, plain_name(name->getDecl()));
}

} // namespace

bool is_file_helper(const FunctionDecl *decl) {
  constexpr std::array prefixes{"mixtune_fread_", "mixtune_fwrite_", "mixtune_read_", "mixtune_write_"};
  return decl != nullptr &&
         llvm::any_of(prefixes, [&](const char *prefix) { return plain_name(decl).starts_with(prefix); });
}

std::optional<Result> io_call(Scope &scope, const CallSite &site) {
  const StringRef name = site.function_name();
  const auto *method = dyn_cast<CXXMethodDecl>(site.callee);
  const bool stream = method != nullptr && plain_name(method->getParent()).ends_with("stream") && is_parametric(method);
  if (llvm::is_contained({"scanf", "fscanf", "sscanf"}, name) && site.callee->getNumParams() > 0)
    return scan_call(scope, site);
  if (name.contains("printf") && site.object == nullptr && !site.arguments.empty()) return print_call(scope, site);
  if (site.callee->getOverloadedOperator() == OO_LessLess && is_parametric(site.callee) && site.object != nullptr &&
      (is_number(site.arguments.front()->getType()) || is_count(site.arguments.front()->getType())) && stream) {
    walk(scope, site.object);
    print(scope, site.arguments.front(), is_console(site.object));
    return Result{};
  }
  if (stream ? name != "read" && name != "write" : name != "fread" && name != "fwrite") return std::nullopt;
  const Helper reads = stream ? Helper::read : Helper::fread;
  const Helper writes = stream ? Helper::write : Helper::fwrite;
  if (std::optional<Result> converted = binary_call(scope, site, name.ends_with("read") ? reads : writes))
    return converted;
  walk(scope, site.object);
  const Pin pin = file_pin(scope, site);
  for (const Expr *argument : site.arguments) escape(scope, argument, pin.reason, pin.remedy);
  return Result{};
}

} // namespace mixtune::analyze
