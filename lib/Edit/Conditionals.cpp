//===- Conditionals.cpp - `#if` in copied text ----------------------------===//

#include "culoom/Edit/Conditionals.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

static constexpr const char *OtherBuild =
    "#error \"the region was generated for another build: run culoom again\"\n";

namespace {

class ConditionalFixer {
public:
  ConditionalFixer(const MacroRecord &Macros, SourceRewriter &Text,
                   SourceLocation PinnedAt = {}, std::string *Pins = nullptr)
      : Macros(Macros), Text(Text), PinnedAt(PinnedAt), Pins(Pins) {}

  std::optional<Message> fix(SourceRange Range) {
    const SourceManager &Sources = Macros.PP.getSourceManager();
    const CharSourceRange Written = Lexer::getAsCharRange(
        Sources.getExpansionRange(Range), Sources, Macros.PP.getLangOpts());
    return fix(rawTokens(Written.getBegin(), Written.getEnd(), Macros.PP));
  }

private:
  std::optional<Message> fix(ArrayRef<Token> Tokens) {
    while (!Tokens.empty()) {
      size_t Start = 0;
      while (Start < Tokens.size() &&
             !keywordOf(Tokens.drop_front(Start)).starts_with("if"))
        ++Start;
      if (Start > 0)
        if (std::optional<Message> Refusal =
                Text.dropPreprocessorLines(rangeOf(Tokens.take_front(Start))))
          return Refusal;
      Tokens = Tokens.drop_front(Start);
      if (!Tokens.empty())
        if (std::optional<Message> Refusal = fixConditional(Tokens))
          return Refusal;
    }
    return std::nullopt;
  }

  static SourceRange rangeOf(ArrayRef<Token> Tokens) {
    return {Tokens.front().getLocation(), Tokens.back().getLocation()};
  }

  /// The word after `#`, if \p Tokens start a preprocessor line.
  static StringRef keywordOf(ArrayRef<Token> Tokens) {
    return Tokens.size() > 1 && Tokens[0].is(tok::hash) &&
                   Tokens[0].isAtStartOfLine() &&
                   Tokens[1].is(tok::raw_identifier)
               ? Tokens[1].getRawIdentifier()
               : "";
  }

  static size_t lineLength(ArrayRef<Token> Tokens) {
    return 1 + Tokens.drop_front()
                   .take_until(std::mem_fn(&Token::isAtStartOfLine))
                   .size();
  }

  /// The places of the `#if`, of each `#elif` and `#else`, and of the `#endif`.
  /// Empty if the conditional doesn't end among \p Tokens.
  static std::vector<size_t> linesOf(ArrayRef<Token> Tokens) {
    std::vector<size_t> Lines;
    for (size_t At = 0, Depth = 0; At < Tokens.size(); ++At) {
      const StringRef Word = keywordOf(Tokens.drop_front(At));
      Depth += Word.starts_with("if");
      if (Depth == 1 && (At == 0 || Word.starts_with("el") || Word == "endif"))
        Lines.push_back(At);
      if (Word == "endif" && --Depth == 0)
        return Lines;
    }
    return {};
  }

  /// Whether the branch between the lines \p Head and \p Next is left out.
  bool isSkipped(const Token &Head, const Token &Next) const {
    return llvm::any_of(Macros.Skipped, [&](SourceRange Each) {
      return Each.getBegin() <= Head.getLocation() &&
             Next.getLocation() < Each.getEnd();
    });
  }

  /// Whether a macro in \p Line is defined or undefined between there and the
  /// pins, in this build.
  bool mayDifferAtPins(ArrayRef<Token> Line) const {
    const SourceManager &Sources = Macros.PP.getSourceManager();
    return llvm::any_of(Line, [&](const Token &Each) {
      return Each.is(tok::raw_identifier) &&
             Sources.isBeforeInTranslationUnit(Each.getLocation(), PinnedAt) &&
             Macros.usersMacroAt(Each.getRawIdentifier(), Each.getLocation()) !=
                 Macros.usersMacroAt(Each.getRawIdentifier(), PinnedAt);
    });
  }

  /// Moves \p Line to the pins, if there are any.
  void pin(ArrayRef<Token> Line) {
    if (!Pins)
      return;
    *Pins += Lexer::getSourceText(CharSourceRange::getTokenRange(rangeOf(Line)),
                                  Macros.PP.getSourceManager(),
                                  Macros.PP.getLangOpts())
                 .str() +
             "\n";
    std::erase(*Pins, '\r');
    Text.replace(rangeOf(Line), "");
  }

  /// Takes the conditional that \p Rest starts with off it.
  std::optional<Message> fixConditional(ArrayRef<Token> &Rest) {
    const std::vector<size_t> Lines = linesOf(Rest);
    if (Lines.empty())
      return Message{Diag::SkippedText, Rest[0].getLocation()};
    const ArrayRef<Token> Whole = Rest.take_front(
        Lines.back() + lineLength(Rest.drop_front(Lines.back())));
    Rest = Rest.drop_front(Whole.size());
    // One that holds only pragmas is dropped. nvcc reads the text once for each
    // side, so no outcome of a test of the side can be fixed.
    if (!SourceRewriter(Macros, Whole[0].getLocation())
             .dropPreprocessorLines(rangeOf(Whole)) ||
        llvm::any_of(Whole, [](const Token &Each) {
          return Each.is(tok::raw_identifier) &&
                 Each.getRawIdentifier() == "__CUDA_ARCH__";
        }))
      return Text.dropPreprocessorLines(rangeOf(Whole));

    bool IsAnyTaken = false;
    for (const auto [Line, Next] : llvm::zip(Lines, llvm::drop_begin(Lines))) {
      const ArrayRef<Token>
          Head = Whole.slice(Line, lineLength(Whole.drop_front(Line))),
          Branch = Whole.slice(Line, Next - Line).drop_front(Head.size());
      if (Pins && mayDifferAtPins(Head))
        return Message{Diag::SkippedText, Whole[0].getLocation()};
      pin(Head);
      if (!isSkipped(Head.back(), Whole[Next])) {
        IsAnyTaken = true;
        if (std::optional<Message> Refusal = fix(Branch))
          return Refusal;
        continue;
      }
      if (Pins)
        *Pins += OtherBuild;
      if (!Branch.empty())
        Text.replace(rangeOf(Branch), Pins ? "" : OtherBuild);
      else if (!Pins)
        Text.surround(rangeOf(Head), "", std::string("\n") + OtherBuild);
    }
    const std::string Otherwise =
        IsAnyTaken &&
                keywordOf(Whole.drop_front(Lines[Lines.size() - 2])) != "else"
            ? std::string("#else\n") + OtherBuild
            : "";
    if (Pins)
      *Pins += Otherwise;
    else if (!Otherwise.empty())
      Text.surround(Whole[Lines.back()].getLocation(), Otherwise, "");
    pin(Whole.drop_front(Lines.back()));
    return std::nullopt;
  }

  const MacroRecord &Macros;
  SourceRewriter &Text;
  SourceLocation PinnedAt;
  std::string *Pins;
};

} // namespace

std::optional<Message> culoom::fixConditionals(SourceRange Range,
                                               const MacroRecord &Macros,
                                               SourceRewriter &Text) {
  return ConditionalFixer(Macros, Text).fix(Range);
}

std::optional<Message> culoom::resolveConditionals(SourceRange Range,
                                                   const MacroRecord &Macros,
                                                   SourceRewriter &Text,
                                                   SourceLocation PinnedAt,
                                                   std::string &Pins) {
  return ConditionalFixer(Macros, Text, PinnedAt, &Pins).fix(Range);
}

/// Whether the user's macros in \p Test, and in their definitions, are the same
/// at \p At.
static bool meansTheSameAt(const MacroRecord::Test &Test, SourceLocation At,
                           const MacroRecord &Macros) {
  llvm::SetVector<StringRef> Names;
  for (StringRef Rest = Test.Condition; !Rest.empty();
       Rest = Rest.drop_while(
           [](char C) { return !isAsciiIdentifierContinue(C); })) {
    const StringRef Word =
        Rest.take_while([](char C) { return isAsciiIdentifierContinue(C); });
    Names.insert(Word);
    Rest = Rest.drop_front(Word.size());
  }
  // The set grows meanwhile.
  for (size_t Next = 0; Next != Names.size();) {
    const StringRef Name = Names[Next++];
    const MacroInfo *Macro = Macros.usersMacroAt(Name, Test.Loc);
    if (Macro != Macros.usersMacroAt(Name, At))
      return false;
    for (const Token &Each : Macro ? Macro->tokens() : ArrayRef<Token>())
      if (Each.is(tok::identifier))
        Names.insert(Each.getIdentifierInfo()->getName());
  }
  return true;
}

std::optional<Message> culoom::pinOutcomes(SourceRange Function,
                                           const MacroRecord &Macros,
                                           SourceLocation At,
                                           std::set<std::string> &Pins) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  const SourceRange Range = Sources.getExpansionRange(Function).getAsRange();
  // Conditionals that hold only pragmas choose no code.
  const bool ChoosesCode =
      SourceRewriter(Macros, At).dropPreprocessorLines(Function).has_value();
  const std::vector<Token> Tokens =
      rawTokens(Range.getBegin(), Range.getEnd(), Macros.PP);
  for (const auto [Hash, Word] :
       llvm::zip(Tokens, llvm::drop_begin(Tokens, !Tokens.empty())))
    if (ChoosesCode && Hash.is(tok::hash) && Hash.isAtStartOfLine() &&
        Word.is(tok::raw_identifier) &&
        llvm::is_contained(
            {"define", "undef", "include", "elifdef", "elifndef"},
            Word.getRawIdentifier()))
      return Message{Diag::PreprocessorLine,
                     Hash.getLocation(),
                     {Word.getRawIdentifier().str()}};

  for (const MacroRecord::Test &Each : Macros.Tests) {
    const SourceRange Whole = Each.Whole;
    if (Whole.getEnd() < Range.getBegin() || Range.getEnd() < Whole.getBegin())
      continue;
    const bool IsAround = Whole.fullyContains(Range);
    if (IsAround ? !Macros.IsOfDevice : !ChoosesCode)
      continue;
    // One around the function whose macros have changed is an include guard.
    if (const bool Holds = meansTheSameAt(Each, At, Macros);
        Holds && (IsAround || Range.fullyContains(Whole)))
      Pins.insert((Each.Holds ? "(" : "!(") + Each.Condition + ")");
    else if (!IsAround)
      return Message{Diag::SkippedText, Whole.getBegin()};
  }
  return std::nullopt;
}

std::string culoom::ifPinsFail(const std::set<std::string> &Pins) {
  return "#if defined(__CUDA_ARCH__) && !(" + llvm::join(Pins, " && ") + ")\n";
}
