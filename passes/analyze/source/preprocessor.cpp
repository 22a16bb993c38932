#include "passes/analyze/source/preprocessor.h"

#include "passes/analyze/source/configured_macros.h"
#include "passes/analyze/source/expression_limit.h"

namespace mixtune::analyze {
namespace {

using clang::SourceLocation;

bool is_format_keyword(const clang::Token &token) { return token.isOneOf(clang::tok::kw_double, clang::tok::kw_float); }

/// Such as `(const double (*)[3])`.
bool is_pointer_cast(llvm::ArrayRef<clang::Token> body) {
  using namespace clang::tok;
  const auto is_part = [](const clang::Token &token) {
    return is_format_keyword(token) ||
           token.isOneOf(l_paren, r_paren, l_square, r_square, star, kw_const, numeric_constant);
  };
  return body.size() > 3 && body.front().is(l_paren) && body.back().is(r_paren) && llvm::all_of(body, is_part) &&
         (is_format_keyword(body[1]) || body[1].is(kw_const)) && llvm::count_if(body, is_format_keyword) == 1 &&
         llvm::any_of(body, [](const clang::Token &token) { return token.is(star); });
}

class Watcher : public clang::PPCallbacks {
public:
  Watcher(clang::Preprocessor &preprocessor, const HostCompiler &host, Index &index, SourceText &text,
          std::vector<TypeMacroUse> &uses)
      : preprocessor_(preprocessor), host_(host), index_(index), text_(text), uses_(uses) {}

  /// Library headers must go on seeing Clang, or they use gcc's built-ins.
  void FileChanged(SourceLocation location, FileChangeReason /*reason*/, clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    if (identities_.empty() && preprocessor_.isMacroDefined("__clang__")) find_identities();
    const clang::FileID id = preprocessor_.getSourceManager().getFileID(location);
    const bool project = text_.file(id) != none;
    if (project && index_.entered.insert(text_.file(id)).second) first_entries_.insert(id);
    if (identities_.empty() || project == as_host_) return;
    as_host_ = project;
    for (const Identity &identity : identities_)
      set_macro(identity.name, as_host_ ? identity.host : identity.own, location);
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange range,
                    const clang::MacroArgs *arguments) override {
    const clang::MacroInfo &macro = *definition.getMacroInfo();
    note_repeated_text(name.getLocation());
    if (arguments != nullptr) {
      if (text_.is_project(name.getLocation())) freeze_arguments(macro, *arguments);
      if (text_.is_project(macro.getDefinitionLoc())) configured_.note_use(text_, name, macro, *arguments, range);
      return;
    }
    const llvm::ArrayRef<clang::Token> body = macro.tokens();
    const auto *keyword = llvm::find_if(body, is_format_keyword);
    if (keyword == body.end() || (body.size() > 1 && !is_pointer_cast(body))) return;
    uses_.push_back({name.getIdentifierInfo()->getName().str(),
                     keyword->is(clang::tok::kw_double) ? Format::fp64 : Format::fp32, keyword->getLocation(),
                     name.getLocation()});
    if (body.size() > 1) uses_.back().cast = {body.front().getLocation(), body.back().getLocation()};
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*end*/) override {
    const clang::SourceManager &sources = preprocessor_.getSourceManager();
    const clang::FileID id = sources.getFileID(range.getBegin());
    const FileId file = text_.file(id);
    if (file == none) return;
    const Range skipped{file, static_cast<int>(sources.getFileOffset(range.getBegin())),
                        static_cast<int>(sources.getFileOffset(range.getEnd()))};
    // A header's guard skips all of it the second time, which is no untaken branch.
    if (!first_entries_.contains(id)) return;
    text_.skipped_branches().emplace_back(skipped, range);
    configured_.add_skipped(llvm::StringRef(sources.getCharacterData(range.getBegin()), skipped.end - skipped.begin));
  }

  /// A macro that selects another configuration keeps its value, though a header such as config.h defines it.
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override {
    const auto forced = host_.forced.find(name.getIdentifierInfo()->getName().str());
    if (forced == host_.forced.end() || !text_.is_project(name.getLocation())) return;
    const llvm::ArrayRef<clang::Token> body = directive->getMacroInfo()->tokens();
    if (body.size() == 1 && preprocessor_.getSpelling(body.front()) == forced->second) return;
    index_.overrode = true;
    set_macro(name.getIdentifierInfo(), forced->second.empty() ? nullptr : number_macro(forced->second),
              name.getLocation());
  }

private:
  struct Identity {
    clang::IdentifierInfo *name;
    clang::MacroInfo *own;
    clang::MacroInfo *host;
  };

  /// Null undefines it.
  void set_macro(clang::IdentifierInfo *name, clang::MacroInfo *macro, SourceLocation at) {
    if (macro != nullptr)
      preprocessor_.appendDefMacroDirective(name, macro, at);
    else
      preprocessor_.appendMacroDirective(
          name, std::construct_at(preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>(), at));
  }

  /// C's templates: a file that is included again with other macros has one text for several meanings.
  void note_repeated_text(SourceLocation use) {
    const clang::FileID id = preprocessor_.getSourceManager().getFileID(use);
    if (use.isFileID() && !first_entries_.contains(id) && !preprocessor_.isParsingIfOrElifDirective() &&
        text_.file(id) != none)
      index_.facts.files[text_.file(id)].editable = false;
  }

  void find_identities() {
    for (const auto &[spelling, value] : host_.identity) {
      clang::IdentifierInfo *name = preprocessor_.getIdentifierInfo(spelling);
      identities_.push_back({name, preprocessor_.getMacroInfo(name), value.empty() ? nullptr : number_macro(value)});
    }
  }

  clang::MacroInfo *number_macro(const std::string &value) {
    clang::Token token{};
    token.startToken();
    token.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(value, token);
    clang::MacroInfo *macro = preprocessor_.AllocateMacroInfo(token.getLocation());
    macro->setTokens({token}, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(token.getLocation());
    return macro;
  }

  /// An edit to such an argument would change a name, or text that the program prints. A library's strings, such as
  /// those of assert, do not count.
  void freeze_arguments(const clang::MacroInfo &macro, const clang::MacroArgs &arguments) {
    const llvm::ArrayRef<clang::Token> body = macro.tokens();
    const bool own = text_.is_project(macro.getDefinitionLoc());
    for (std::size_t i = 0; i < body.size(); ++i) {
      const int parameter =
          body[i].is(clang::tok::identifier) ? macro.getParameterNum(body[i].getIdentifierInfo()) : -1;
      if (parameter < 0) continue;
      const bool after_comma = i > 1 && body[i - 2].is(clang::tok::comma); // ", ## __VA_ARGS__" pastes nothing
      const bool pasted = (i > 0 && body[i - 1].is(clang::tok::hashhash) && !after_comma) ||
                          (i + 1 < body.size() && body[i + 1].is(clang::tok::hashhash));
      if (!pasted && !(own && i > 0 && body[i - 1].is(clang::tok::hash))) continue;
      const clang::Token *first = arguments.getUnexpArgument(parameter);
      for (const clang::Token *token = first; token->isNot(clang::tok::eof); ++token) {
        // A type in a quoted argument is nearly always part of an error message, as in CHECK(allocate(sizeof(double))).
        const bool in_expression = std::any_of(
            first, token, [](const clang::Token &each) { return each.isOneOf(clang::tok::l_paren, clang::tok::less); });
        const bool type = (in_expression && token->isOneOf(clang::tok::kw_double, clang::tok::kw_float)) ||
                          (token - first >= 2 && token[-2].is(clang::tok::kw_sizeof));
        if (type && !pasted) continue;
        text_.freeze(token->getLocation());
        if (const std::optional<Located> use = text_.token(token->getLocation())) text_.freeze(use->start);
      }
    }
  }

  clang::Preprocessor &preprocessor_;
  const HostCompiler &host_;
  Index &index_;
  SourceText &text_;
  std::vector<TypeMacroUse> &uses_;
  ConfiguredMacros configured_;
  std::vector<Identity> identities_;
  llvm::DenseSet<clang::FileID> first_entries_;
  bool as_host_ = false;
};

} // namespace

void watch_preprocessor(clang::Preprocessor &preprocessor, const HostCompiler &host, Index &index, SourceText &text,
                        std::vector<TypeMacroUse> &uses) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor, host, index, text, uses));
  preprocessor.setTokenWatcher([&text, limit = ExpressionLimit(preprocessor.getSourceManager()),
                                previous = clang::tok::unknown](const clang::Token &token) mutable {
    limit.count(token);
    const bool is_member = previous == clang::tok::period || previous == clang::tok::arrow;
    if (token.is(clang::tok::identifier) && !is_member && text.is_project(token.getLocation()))
      text.occurrences(token.getIdentifierInfo()).push_back(token.getLocation());
    previous = token.getKind();
  });
}

} // namespace mixtune::analyze
