//===- Pragma.cpp - Parsing `#pragma culoom` ------------------------------===//
//
// Recursive descent over the pragma's tokens. Expressions are only delimited
// here: they go into the marker (see Marker.h), where Clang parses them.
//
//===----------------------------------------------------------------------===//

#include "culoom/Frontend/Directive.h"
#include "culoom/Syntax/Marker.h"
#include "clang/Lex/LiteralSupport.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace culoom;

const Clause *Directive::find(Clause::Kind Name) const {
  const auto Found = std::ranges::find(Clauses, Name, &Clause::Name);
  return Found == Clauses.end() ? nullptr : &*Found;
}

/// Each table is in the order of its enumeration.
static constexpr StringRef ClauseNames[] = {
    "async",   "device",   "extent", "if",        "independent",
    "ordered", "schedule", "stream", "workspace", "reduce",
    "regroup", "einsum",   "init",   "combine",   "target",
    "array",   "block",    "width",  "using"};
static constexpr StringRef DirectiveNames[] = {"map_reduce", "einsum", "warp",
                                               "coalesce"};
static constexpr StringRef TargetNames[] = {"host", "device"};
static constexpr StringRef RemedyNames[] = {"swap", "tile", "copy"};
static constexpr StringRef ScheduleNames[] = {"thread", "warp", "block",
                                              "grid"};

StringRef culoom::nameOf(Directive::Kind Name) { return DirectiveNames[Name]; }
StringRef culoom::nameOf(Clause::Kind Name) { return ClauseNames[Name]; }
StringRef culoom::nameOf(ScheduleKind Schedule) {
  return ScheduleNames[static_cast<size_t>(Schedule)];
}
StringRef culoom::nameOf(Remedy Which) {
  return RemedyNames[static_cast<size_t>(Which)];
}

static std::vector<Clause::Kind> clausesOf(Directive::Kind Name) {
  using enum Clause::Kind;
  switch (Name) {
  case Directive::MapReduce:
    return {Async,    Device, Extent,    If,     Independent, Ordered,
            Schedule, Stream, Workspace, Reduce, Regroup};
  case Directive::Einsum:
    return {Init, Combine, Target,   Async,  Device,
            If,   Ordered, Schedule, Stream, Workspace};
  case Directive::Warp:
    return {Array, Block, Width};
  case Directive::Coalesce:
    return {Using, Block, Extent};
  }
  llvm_unreachable("every directive is handled");
}

/// Reads up to the brace that opens a function's body, and returns true. Or
/// reads until it is plain that a statement or another declaration follows.
static bool lexFunctionHead(Preprocessor &PP, std::vector<Token> &Head) {
  bool HasParameters = false, HasInitializers = false;
  for (int Depth = 0, Angles = 0;;) {
    const tok::TokenKind Before =
        Head.empty() ? tok::unknown : Head.back().getKind();
    PP.Lex(Head.emplace_back());
    const Token &Last = Head.back();
    if (Last.is(tok::eof) ||
        (Head.size() == 2 && Before == tok::l_square && Last.isNot(Before)))
      return false;
    // A constructor's `size{n}` opens no body.
    const bool IsInitializer = HasInitializers && (Before == tok::identifier ||
                                                   Before == tok::greater);
    if (Depth == 0 && Last.is(tok::l_brace) && !IsInitializer)
      return HasParameters;
    Depth += Last.isOneOf(tok::l_paren, tok::l_brace) -
             Last.isOneOf(tok::r_paren, tok::r_brace);
    if (Depth > 0)
      continue;
    if (!HasParameters && Before != tok::kw_operator)
      Angles += Last.is(tok::less) - Last.is(tok::greater) -
                2 * Last.is(tok::greatergreater);
    HasParameters |= Last.is(tok::r_paren);
    HasInitializers |= HasParameters && Last.is(tok::colon);
    if (Depth < 0 ||
        Last.isOneOf(tok::semi, tok::kw_for, tok::kw_while, tok::kw_do,
                     tok::kw_if, tok::kw_switch, tok::kw_try, tok::kw_return) ||
        (Last.is(tok::equal) && Angles <= 0 && Before != tok::kw_operator))
      return false;
  }
}

/// Whether the tokens that lexFunctionHead read start a declaration: a
/// specifier comes first, or a name follows a type.
static bool startsDeclaration(ArrayRef<Token> Head) {
  if (Head[0].isOneOf(tok::kw_const, tok::kw_auto, tok::kw_static,
                      tok::kw_typename, tok::kw_decltype, tok::kw_struct) ||
      (Head[0].isOneOf(tok::kw_bool, tok::kw_char, tok::kw_short, tok::kw_int,
                       tok::kw_long, tok::kw_signed, tok::kw_unsigned,
                       tok::kw_float, tok::kw_double) &&
       Head[1].isNot(tok::l_paren)))
    return true;
  if (!Head[0].isOneOf(tok::identifier, tok::coloncolon))
    return false;
  int Angles = 0;
  for (const auto [Before, Each] : llvm::zip(Head, Head.drop_front())) {
    if (Angles == 0 && Each.is(tok::identifier) &&
        Before.isNot(tok::coloncolon))
      return true;
    const bool WasOpen = Angles > 0;
    Angles += Each.is(tok::less) - Each.is(tok::greater) -
              2 * Each.is(tok::greatergreater);
    if (Angles < 0 ||
        !(WasOpen || Each.isOneOf(tok::identifier, tok::coloncolon, tok::less,
                                  tok::star, tok::amp, tok::kw_const)))
      break;
  }
  return false;
}

namespace {

/// Reads one directive's tokens, and writes the marker's.
class Parser {
public:
  Parser(Preprocessor &PP, Directive &Result, ArrayRef<Token> Line,
         std::vector<Message> &Problems)
      : PP(PP), Result(Result), Rest(Line), Problems(Problems) {}

  std::vector<Token> parse(unsigned Number) {
    emit({tok::kw_if, tok::l_paren, tok::l_paren, tok::kw_void, tok::r_paren,
          tok::string_literal});
    PP.CreateString(("\"" + MarkerPrefix + Twine(Number) + "\"").str(),
                    Marker.back(), Result.Loc, Result.Loc);
    if (const auto Which = name("directive", DirectiveNames))
      Result.Name = static_cast<Directive::Kind>(*Which);
    if (Result.Name == Directive::Einsum)
      indices();
    while (Result.IsValid && Rest.front().isNot(tok::eod))
      if (Result.Clauses.empty() || !accept(tok::comma))
        clause();
    emit({tok::comma, tok::kw_false, tok::r_paren, tok::semi, tok::kw_else});
    if (Result.Name != Directive::MapReduce && !Result.find(Clause::Array))
      emit(tok::semi);
    return Marker;
  }

private:
  void fail(Message Problem) {
    if (std::exchange(Result.IsValid, false))
      Problems.push_back(std::move(Problem));
  }
  void expected(StringRef What) {
    fail({Diag::Expected, Rest.front().getLocation(), {What.str()}});
  }

  bool accept(tok::TokenKind Kind) {
    if (Rest.front().isNot(Kind))
      return false;
    Rest = Rest.drop_front();
    return true;
  }
  void expect(tok::TokenKind Kind) {
    if (!accept(Kind))
      expected(("'" + Twine(tok::getPunctuatorSpelling(Kind)) + "'").str());
  }

  std::optional<size_t> name(StringRef What, ArrayRef<StringRef> Known) {
    const Token &Word = Rest.front();
    if (!Word.getIdentifierInfo()) {
      expected(("a " + What + ": " + llvm::join(Known, ", ")).str());
      return std::nullopt;
    }
    Rest = Rest.drop_front();
    const StringRef Given = Word.getIdentifierInfo()->getName();
    const StringRef *Nearest =
        std::ranges::min_element(Known, {}, [&](StringRef Each) {
          return Each.edit_distance_insensitive(Given);
        });
    if (*Nearest == Given)
      return Nearest - Known.begin();
    Message Unknown{Diag::UnknownName,
                    Word.getLocation(),
                    {What.str(), Given.str(), Nearest->str()}};
    if (Word.getLocation().isFileID())
      Unknown.Fixes = {{Word.getLocation(), Word.getEndLoc(), Nearest->str()}};
    fail(std::move(Unknown));
    return std::nullopt;
  }

  void emit(ArrayRef<tok::TokenKind> Kinds) {
    for (const tok::TokenKind Kind : Kinds) {
      Token &Made = Marker.emplace_back();
      Made.startToken();
      Made.setKind(Kind);
      Made.setLocation(Result.Loc);
      if (const char *Keyword = tok::getKeywordSpelling(Kind))
        Made.setIdentifierInfo(PP.getIdentifierInfo(Keyword));
    }
  }

  /// The text of \p Tokens, with the macros that lie wholly inside unexpanded.
  std::string spell(ArrayRef<Token> Tokens) const {
    const SourceManager &Sources = PP.getSourceManager();
    const CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(Tokens.front().getLocation(),
                                       Tokens.back().getLocation()),
        Sources, PP.getLangOpts());
    const StringRef Written =
        Lexer::getSourceText(Range, Sources, PP.getLangOpts());
    if (Result.Loc.isFileID() && !Written.empty() && !Written.contains('\n'))
      return Written.str();
    std::string Text;
    for (const Token &Each : Tokens)
      Text += (Text.empty() ? "" : " ") + PP.getSpelling(Each);
    return Text;
  }

  /// Takes an expression, and has Sema convert it to \p Type if that is given.
  ClauseExpr expression(ArrayRef<tok::TokenKind> Type = {},
                        StringRef TypeName = "") {
    size_t Length = 0;
    for (int Depth = 0, Choices = 0; Rest[Length].isNot(tok::eod); ++Length) {
      const Token &Next = Rest[Length];
      Depth += Next.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
      Depth -= Next.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
      Choices += Next.is(tok::question) - Next.is(tok::colon);
      if (Depth < 0 || (Depth == 0 && (Next.is(tok::comma) || Choices < 0)))
        break;
    }
    return take(Length, Type, TypeName);
  }

  ClauseExpr take(size_t Length, ArrayRef<tok::TokenKind> Type,
                  StringRef TypeName) {
    if (Length == 0) {
      expected("an expression");
      return {};
    }
    emit({tok::comma, tok::l_paren, tok::kw_void, tok::r_paren});
    if (!Type.empty()) {
      emit({tok::kw_static_cast, tok::less});
      emit(Type);
      if (!TypeName.empty())
        Marker.back().setIdentifierInfo(PP.getIdentifierInfo(TypeName));
      emit(tok::greater);
    }
    emit(tok::l_paren);
    llvm::append_range(Marker, Rest.take_front(Length));
    emit(tok::r_paren);
    std::vector<std::string> &Arguments = Result.Clauses.back().Arguments;
    Arguments.push_back(spell(Rest.take_front(Length)));
    Rest = Rest.drop_front(Length);
    return {Arguments.back(), Expressions++};
  }

  ClauseExpr size() { return expression({tok::kw_long, tok::kw_long}); }

  void section() {
    const ArrayRef<Token> Name = Rest.take_until([](const Token &Each) {
      return Each.isOneOf(tok::l_square, tok::eod, tok::comma, tok::r_paren);
    });
    const ClauseExpr Pointer = take(Name.size(), {}, "");
    if (!accept(tok::l_square))
      return expected("'[start:count]'");
    const ClauseExpr Start = size();
    expect(tok::colon);
    Result.Arrays.push_back({Result.Clauses.back().Loc, Pointer,
                             ArrayAssertion::Section{Start, size()}});
    expect(tok::r_square);
  }

  void counter() {
    if (Rest.front().isNot(tok::identifier))
      return expected("a loop counter's name");
    Result.Clauses.back().Arguments.push_back(PP.getSpelling(Rest.front()));
    accept(tok::identifier);
  }

  void list(llvm::function_ref<void()> ParseItem) {
    do
      ParseItem();
    while (Result.IsValid && accept(tok::comma));
  }

  void indices() {
    Result.Clauses.push_back({Clause::Indices, Rest.front().getLocation()});
    expect(tok::l_paren);
    const ArrayRef<Token> Parts = Rest.take_while(
        [](const Token &Each) { return Each.is(tok::string_literal); });
    if (Parts.empty())
      return expected("a string such as \"ik,kj->ij\"");
    Result.Clauses.back().Loc = Parts[0].getLocation();
    Result.Clauses.back().Arguments = {
        StringLiteralParser(Parts, PP).GetString().str()};
    Rest = Rest.drop_front(Parts.size());
    expect(tok::r_paren);
  }

  /// Takes the text up to the next of \p Ends. The accumulator of a `reduce`
  /// may not be declared yet.
  std::string words(ArrayRef<tok::TokenKind> Ends, StringRef What) {
    size_t Length = 0;
    for (int Depth = 0;
         Rest[Length].isNot(tok::eod) &&
         (Depth > 0 || !llvm::is_contained(Ends, Rest[Length].getKind()));
         ++Length)
      Depth += Rest[Length].isOneOf(tok::l_paren, tok::l_square) -
               Rest[Length].isOneOf(tok::r_paren, tok::r_square);
    if (Length == 0) {
      expected(What);
      return "";
    }
    std::string &Text = Result.Clauses.back().Arguments.emplace_back();
    for (const Token &Each : Rest.take_front(Length))
      Text += PP.getSpelling(Each);
    Rest = Rest.drop_front(Length);
    return Text;
  }

  void reductions() {
    const std::string Function =
        words({tok::colon, tok::r_paren}, "a function or an operator");
    expect(tok::colon);
    list([&] {
      Result.Reductions.push_back(
          {Result.Clauses.back().Loc, Function,
           words({tok::comma, tok::r_paren}, "an accumulator")});
    });
  }

  /// An unknown word makes the directive invalid, so any result will do then.
  template <class Enum>
  Enum keyword(StringRef What, ArrayRef<StringRef> Known) {
    const size_t Which = name(What, Known).value_or(0);
    Result.Clauses.back().Arguments = {Known[Which].str()};
    return static_cast<Enum>(Which);
  }

  void clause() {
    const SourceLocation Loc = Rest.front().getLocation();
    const std::vector<Clause::Kind> Allowed = clausesOf(Result.Name);
    const std::optional<size_t> Which =
        name("clause", llvm::map_to_vector(Allowed, [](Clause::Kind Each) {
               return ClauseNames[Each];
             }));
    if (!Which)
      return;
    const Clause::Kind Kind = Allowed[*Which];
    if (Result.find(Kind) && Kind != Clause::Device && Kind != Clause::Extent &&
        Kind != Clause::Reduce)
      return fail({Diag::RepeatedClause, Loc, {ClauseNames[Kind].str()}});
    Result.Clauses.push_back({Kind, Loc, {}, Expressions});
    if (Kind == Clause::Async || Kind == Clause::Ordered ||
        Kind == Clause::Regroup ||
        (Kind == Clause::Independent && Rest.front().isNot(tok::l_paren)))
      return;

    expect(tok::l_paren);
    if (Kind == Clause::Device) {
      list([&] { Result.Arrays.push_back({Loc, expression(), std::nullopt}); });
    } else if (Kind == Clause::Array) {
      list([&] { expression(); });
    } else if (Kind == Clause::Extent) {
      list([&] { section(); });
    } else if (Kind == Clause::Independent) {
      list([&] { counter(); });
    } else if (Kind == Clause::If) {
      expression(tok::kw_bool);
    } else if (Kind == Clause::Stream) {
      expression(tok::identifier, "cudaStream_t");
    } else if (Kind == Clause::Workspace) {
      expression({tok::kw_void, tok::star});
      expect(tok::comma);
      size();
    } else if (Kind == Clause::Reduce) {
      reductions();
    } else if (Kind == Clause::Init || Kind == Clause::Combine) {
      expression();
    } else if (Kind == Clause::Target) {
      Result.Target = keyword<EinsumTarget>("target", TargetNames);
    } else if (Kind == Clause::Block) {
      list([&] { size(); });
    } else if (Kind == Clause::Width) {
      size();
    } else if (Kind == Clause::Using) {
      Result.Using = keyword<Remedy>("remedy", RemedyNames);
    } else if (Kind == Clause::Schedule) {
      Result.Schedule = keyword<ScheduleKind>("schedule", ScheduleNames);
    }
    expect(tok::r_paren);
  }

  Preprocessor &PP;
  Directive &Result;
  /// The unread tokens. The last is always the end of the line.
  ArrayRef<Token> Rest;
  std::vector<Message> &Problems;
  std::vector<Token> Marker;
  unsigned Expressions = 0;
};

class Handler : public PragmaHandler {
public:
  Handler(std::deque<Directive> &Found, std::vector<Message> &Problems)
      : PragmaHandler("culoom"), Found(Found), Problems(Problems) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &) override {
    std::vector<Token> Line;
    do
      PP.Lex(Line.emplace_back());
    while (Line.back().isNot(tok::eod));

    const SourceManager &Sources = PP.getSourceManager();
    Directive &Result = Found.emplace_back();
    Result.Loc = Introducer.Loc;
    Result.Range = CharSourceRange::getCharRange(Introducer.Loc,
                                                 Line.back().getLocation());
    if (Introducer.Kind != PIK_HashPragma) {
      Result.Loc = Line.front().getLocation();
      Result.Range = Lexer::getAsCharRange(
          Sources.getExpansionRange(Result.Loc), Sources, PP.getLangOpts());
    }

    std::vector<Token> Marker =
        Parser(PP, Result, Line, Problems).parse(Found.size() - 1);
    // An einsum's clauses are checked in the body that it gets.
    if (!Result.IsValid || Result.Name == Directive::Einsum)
      return;
    // MacroRecord must see the user's tokens that are read ahead, and not the
    // marker's.
    for (Token &Each : Marker)
      Each.setFlag(Token::IsReinjected);
    if (Result.Name == Directive::Coalesce) {
      std::vector<Token> Head;
      if (lexFunctionHead(PP, Head))
        llvm::append_range(Head, Marker);
      Marker = Head;
    } else if (Result.Name == Directive::MapReduce) {
      std::vector<Token> Head;
      Result.IsOnFunction = lexFunctionHead(PP, Head);
      Result.IsOnDeclaration = !Result.IsOnFunction && startsDeclaration(Head);
      // The marker ends in `; else`, which now needs a statement.
      if (const Token Semicolon = Marker[Marker.size() - 2];
          Result.IsOnFunction || Result.IsOnDeclaration)
        Marker.push_back(Semicolon);
      Marker.insert(Result.IsOnFunction ? Marker.begin() : Marker.end(),
                    Head.begin(), Head.end());
    }
    auto Tokens = std::make_unique<Token[]>(Marker.size());
    llvm::copy(Marker, Tokens.get());
    PP.EnterTokenStream(std::move(Tokens), Marker.size(),
                        /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  }

private:
  std::deque<Directive> &Found;
  std::vector<Message> &Problems;
};

} // namespace

void culoom::addPragmaHandler(Preprocessor &PP, std::deque<Directive> &Found,
                              std::vector<Message> &Problems) {
  PP.AddPragmaHandler(new Handler(Found, Problems));
}
