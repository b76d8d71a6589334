//===- MacroRecord.cpp - What macros expanded to --------------------------===//

#include "culoom/Edit/MacroRecord.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/SourceRewriter.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;

static bool isUsers(const MacroInfo &Macro, const SourceManager &Sources) {
  const SourceLocation Loc = Macro.getDefinitionLoc();
  return Loc.isValid() && (Sources.isWrittenInCommandLineFile(Loc) ||
                           !(Sources.isInSystemHeader(Loc) ||
                             Sources.isWrittenInBuiltinFile(Loc)));
}

/// The record of the outermost expansion around \p Range, in a user's file.
static MacroRecord::Expansion *enter(MacroRecord &Record, SourceRange Range) {
  const SourceManager &Sources = Record.PP.getSourceManager();
  const CharSourceRange Outer = Sources.getExpansionRange(Range);
  if (Record.PP.isParsingIfOrElifDirective() ||
      Sources.isInSystemHeader(Outer.getBegin()))
    return nullptr;
  // A macro in another's argument is expanded first, from the file.
  auto Open = Record.Expansions.upper_bound(Outer.getBegin());
  if (Open != Record.Expansions.begin() &&
      Outer.getBegin() < std::prev(Open)->second.End)
    --Open;
  else
    Open = Record.Expansions.try_emplace(Outer.getBegin()).first;
  Open->second.End = std::max(
      Open->second.End,
      Lexer::getAsCharRange(Outer, Sources, Record.PP.getLangOpts()).getEnd());
  return &Open->second;
}

namespace {

struct Listener : PPCallbacks {
  explicit Listener(MacroRecord &Record) : Record(Record) {}

  void FileChanged(SourceLocation, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    IsInSystemHeader = isSystem(Kind);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (!IsInSystemHeader)
      Record.Skipped.push_back(Range);
  }

  void If(SourceLocation Loc, SourceRange Condition,
          ConditionValueKind Value) override {
    Elif(Loc, Condition, Value, Loc);
  }
  void Elif(SourceLocation Loc, SourceRange, ConditionValueKind Value,
            SourceLocation IfLoc) override {
    if (IsInSystemHeader || Value == CVK_NotEvaluated)
      return;
    const Preprocessor &PP = Record.PP;
    const SourceManager &Sources = PP.getSourceManager();
    const FileID File = Sources.getFileID(Loc);
    const StringRef Buffer = Sources.getBufferData(File);
    Lexer Raw(Sources.getLocForStartOfFile(File), PP.getLangOpts(),
              Buffer.begin(), Sources.getCharacterData(Loc), Buffer.end());
    std::string Text;
    Token Next;
    Raw.LexFromRawLexer(Next);
    while (Raw.LexFromRawLexer(Next),
           Next.isNot(tok::eof) && !Next.isAtStartOfLine())
      Text += (Next.hasLeadingSpace() && !Text.empty() ? " " : "") +
              PP.getSpelling(Next);
    Record.Tests.push_back({Loc, Text, Value == CVK_True, {IfLoc, {}}});
  }
  void Ifdef(SourceLocation Loc, const Token &Name,
             const MacroDefinition &Found) override {
    if (!IsInSystemHeader)
      Record.Tests.push_back({Loc,
                              "defined(" + Record.PP.getSpelling(Name) + ")",
                              bool(Found),
                              {Loc, {}}});
  }
  void Ifndef(SourceLocation Loc, const Token &Name,
              const MacroDefinition &Found) override {
    Ifdef(Loc, Name, Found);
  }
  void Endif(SourceLocation Loc, SourceLocation IfLoc) override {
    if (IsInSystemHeader)
      return;
    for (MacroRecord::Test &Each : llvm::reverse(Record.Tests)) {
      if (Each.Whole.getBegin() == IfLoc)
        Each.Whole.setEnd(Loc);
      if (Each.Loc == IfLoc)
        break;
    }
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Definition,
                    SourceRange Range, const MacroArgs *) override {
    if (IsInSystemHeader)
      return;
    MacroRecord::Expansion *Open = enter(Record, Range);
    const MacroInfo &Macro = *Definition.getMacroInfo();
    if (Open && isUsers(Macro, Record.PP.getSourceManager()))
      Open->Definitions.emplace_back(Name.getIdentifierInfo(), &Macro);
    else if (Open)
      Open->UsesSystemMacros = true;
  }

  MacroRecord &Record;
  /// Cached, since looking up the file of each token in the system headers
  /// would take a sixth of a parse.
  bool IsInSystemHeader = false;
};

} // namespace

MacroRecord::MacroRecord(Preprocessor &PP) : PP(PP) {
  auto Own = std::make_unique<Listener>(*this);
  const Listener *State = Own.get();
  PP.addPPCallbacks(std::move(Own));
  PP.setTokenWatcher([this, State](const Token &Next) {
    if (State->IsInSystemHeader || Next.isAnnotation() ||
        !Next.getLocation().isMacroID())
      return;
    if (Expansion *Open = enter(*this, Next.getLocation())) {
      Places[Next.getLocation()] = Open->Tokens.size();
      Open->Tokens.push_back(this->PP.getSpelling(Next));
      Open->Locations.push_back(Next.getLocation());
    }
  });
}

const MacroRecord::Expansion *MacroRecord::around(SourceLocation Loc) const {
  const auto Next = Expansions.upper_bound(Loc);
  return Next != Expansions.begin() && Loc < std::prev(Next)->second.End
             ? &std::prev(Next)->second
             : nullptr;
}

bool MacroRecord::holdsAt(const Expansion &Whole, SourceLocation Loc) const {
  const auto IsNewMacro = [&](const std::string &Name) {
    return usersMacroAt(Name, Loc) && !usersMacroAt(Name, Whole.End);
  };
  return llvm::none_of(Whole.Tokens, IsNewMacro) &&
         llvm::all_of(Whole.Definitions, [&](const auto &Used) {
           const MacroInfo *There = usersMacroAt(Used.first->getName(), Loc);
           return There == Used.second ||
                  (There && There->isIdenticalTo(*Used.second, PP,
                                                 /*Syntactically=*/true));
         });
}

bool MacroRecord::holdsAt(SourceLocation Token, SourceLocation Loc) const {
  const Expansion *Whole = around(PP.getSourceManager().getExpansionLoc(Token));
  return !Whole || holdsAt(*Whole, PP.getSourceManager().getExpansionLoc(Loc));
}

const MacroInfo *MacroRecord::usersMacroAt(StringRef Name,
                                           SourceLocation Loc) const {
  const IdentifierTable &Known = PP.getIdentifierTable();
  const auto Found = Known.find(Name);
  const MacroInfo *Macro =
      Found == Known.end()
          ? nullptr
          : PP.getMacroDefinitionAtLoc(Found->second, Loc).getMacroInfo();
  return Macro && isUsers(*Macro, PP.getSourceManager()) ? Macro : nullptr;
}

std::vector<std::string> MacroRecord::definedAt(SourceLocation Loc) const {
  std::vector<std::string> Names;
  for (const auto &[Name, State] : PP.macros())
    if (usersMacroAt(Name->getName(), Loc))
      Names.push_back(Name->getName().str());
  llvm::sort(Names);
  return Names;
}

std::vector<std::string>
MacroRecord::staticChecks(ArrayRef<SourceRange> Analyzed,
                          const std::set<SourceLocation> &Free,
                          SourceLocation At) const {
  const SourceManager &Sources = PP.getSourceManager();
  std::vector<std::string> Checks;
  llvm::StringSet<> Seen;
  for (const SourceRange Range : Analyzed) {
    const CharSourceRange InFile = Sources.getExpansionRange(Range);
    for (const auto &[Start, Whole] :
         within(InFile.getBegin(), InFile.getEnd().getLocWithOffset(1))) {
      const StringRef Written =
          Lexer::getSourceText(CharSourceRange::getCharRange(Start, Whole.End),
                               Sources, PP.getLangOpts());
      if (!Whole.UsesSystemMacros && !Free.contains(Start) &&
          !Whole.Tokens.empty() && holdsAt(Whole, At) &&
          Seen.insert(Written).second)
        Checks.push_back("culoom::sameTokens(CULOOM_EXPANSION(" +
                         tagFor(Start) + replaceAll(Written, "\r", "") + "), " +
                         culoom::quoted(llvm::join(Whole.Tokens, " ")) + ")");
    }
  }
  return Checks;
}
