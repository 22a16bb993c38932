#include "passes/analyze/source/configured_macros.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The name that the macro calls, if its body is only a call with its own parameters.
StringRef forwarded_name(const MacroInfo &macro) {
  const llvm::ArrayRef<Token> body = macro.tokens();
  if (macro.isVariadic() || macro.param_empty() || body.size() != (2 * macro.getNumParams()) + 2 ||
      body[0].getIdentifierInfo() == nullptr || macro.getParameterNum(body[0].getIdentifierInfo()) >= 0 ||
      body[1].isNot(tok::l_paren))
    return "";
  for (const auto [i, parameter] : llvm::enumerate(macro.params()))
    if (body[2 + (2 * i)].getIdentifierInfo() != parameter ||
        body[3 + (2 * i)].isNot(i + 1 == macro.getNumParams() ? tok::r_paren : tok::comma))
      return "";
  return body[0].getIdentifierInfo()->getName();
}

bool calls_twin(const SourceText &text, StringRef body, StringRef name) {
  const StringRef other = body.ltrim(':').split('(').first.trim();
  if (const std::optional<Routine> routine = text.libraries().routine(name)) return other == routine->other();
  return other == name.str() + "f" || name == other.str() + "f" || (name == "double" && other == "float") ||
         (name == "float" && other == "double");
}

/// A suffix on the argument would be doubled where the macro pastes one.
void guard_literals(SourceText &text, const MacroArgs &arguments, SourceRange use) {
  for (unsigned i = 0; i < arguments.getNumMacroArguments(); ++i) {
    const Token *first = arguments.getUnexpArgument(i);
    const Token *number = first->isOneOf(tok::minus, tok::plus) ? first + 1 : first;
    if (arguments.getNumMacroArguments() == 1 && number->is(tok::numeric_constant) && number[1].is(tok::eof)) {
      text.note_constant_macro(number->getLocation(), use);
      continue;
    }
    for (const Token *token = first; token->isNot(tok::eof); ++token)
      if (token->is(tok::numeric_constant)) text.freeze(token->getLocation());
  }
}

} // namespace

void ConfiguredMacros::add_skipped(StringRef branch) {
  for (StringRef line : llvm::split(branch, '\n')) {
    line = line.ltrim();
    if (!line.consume_front("#")) continue;
    line = line.ltrim();
    if (!line.consume_front("define")) continue;
    const auto [name, rest] = line.ltrim().split('(');
    if (rest.contains(')')) bodies_[name].push_back(rest.split(')').second.ltrim());
  }
}

void ConfiguredMacros::note_use(SourceText &text, const Token &name, const MacroInfo &macro, const MacroArgs &arguments,
                                SourceRange use) const {
  const auto others = bodies_.find(name.getIdentifierInfo()->getName());
  if (others == bodies_.end()) return;
  static const llvm::Regex suffix("## *[fFlL]([^[:alnum:]_]|$)");
  const StringRef forwarded = forwarded_name(macro);
  for (const StringRef body : others->second) {
    if (suffix.match(body)) guard_literals(text, arguments, use);
    if (!forwarded.empty() && calls_twin(text, body, forwarded)) text.note_forwarder(macro.tokens()[0].getLocation());
  }
}

} // namespace mixtune::analyze
