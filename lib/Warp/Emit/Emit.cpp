//===- Emit.cpp - The text of arrays, accesses and helpers ----------------===//

#include "Emit/Emit.h"
#include "Emit/Emitter.h"
#include "Layout.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ParentMapContext.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

static QualType unqualified(QualType Type, const ASTContext &Context) {
  Qualifiers Dropped;
  return Context.getUnqualifiedArrayType(Type, Dropped);
}

static std::string spellType(QualType Type, const ASTContext &Context) {
  return unqualified(Type, Context).getAsString(Context.getPrintingPolicy());
}

/// The type \p Then if \p Holds, and otherwise \p Else, if there is one.
static std::string either(StringRef Holds, StringRef Then, StringRef Else) {
  if (Else.empty() || Else == Then)
    return Then.str();
  return llvm::formatv("std::conditional_t<{0},\n{1},\n{2}>", Holds, Then,
                       Else);
}

/// \p E's text, fit to have `.member` put after it.
static std::string postfix(const Expr &E, const std::string &Text) {
  return isa<UnaryOperator>(E) ? "(" + Text + ")" : Text;
}

std::string warp::readOf(const Use &At) {
  if (At.How == Use::Own)
    return ".own()";
  if (At.How == Use::Column)
    return ".column()";
  std::vector<std::string> Arguments{
      At.Patterns & Down  ? "culoom::regs::Via::Down"
      : At.Patterns & Up  ? "culoom::regs::Via::Up"
      : At.Patterns & Xor ? "culoom::regs::Via::Xor"
                          : "culoom::regs::Via::Index"};
  if (At.How == Use::Relay && At.Slope)
    Arguments.push_back(std::to_string(At.Slope));
  if (At.How == Use::Shuffle &&
      (At.IsShared || llvm::any_of(At.Of->Variants, [](const Variant &Each) {
         return Each.Places.Registers > 1;
       })))
    for (const std::set<int> &Each : At.Candidates)
      Arguments.push_back(
          llvm::formatv("culoom::regs::From<{0}>", llvm::iterator_range(Each)));
  const std::string Name = At.How == Use::Relay ? "relay" : "shuffle";
  if (Arguments.size() == 1 && !At.Patterns)
    return "." + Name + "()";
  return (At.IsInTemplate ? ".template " : ".") + Name + "<" +
         llvm::join(Arguments, ", ") + ">()";
}

void Emitter::editPointerPaths() {
  for (const auto &[Place, E] : P.Paths.Casts) {
    const auto *Cast = cast<ExplicitCastExpr>(E);
    Text.replace(Cast->getSourceRange(), [Cast](const SourceRewriter &Now) {
      return "culoom::regs::cast<" +
             Now.copy(
                 Cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange()) +
             ">(" + Now.copy(Cast->getSubExpr()->getSourceRange()) + ")";
    });
  }
  for (const auto &[Place, E] : P.Paths.Members) {
    const auto *Member = cast<MemberExpr>(E);
    Text.replace(Member->getSourceRange(), [Member, Name = P.name("whole")](
                                               const SourceRewriter &Now) {
      return llvm::formatv("{0}.member([](auto &{1}) {{ return &{1}.{2}; })",
                           Now.copy(Member->getBase()->getSourceRange()), Name,
                           Member->getMemberDecl()->getName())
          .str();
    });
  }
  for (const auto &[Place, E] : P.Paths.Decays)
    Text.replace(E->getSourceRange(), [E](const SourceRewriter &Now) {
      return postfix(*E, Now.copy(E->getSourceRange())) + ".data()";
    });
  for (const auto &[Place, Call] : P.Paths.Calls)
    if (!isa<CXXMemberCallExpr>(Call))
      Text.replace(calleeNameIn(*Call),
                   P.Helpers.at(keyOf(*Call->getDirectCallee())).Name);
  for (const auto &[Place, Declarations] : P.Paths.Aliases)
    Text.replace(
        Declarations->getSourceRange(),
        [Declarations](const SourceRewriter &Now) {
          std::vector<std::string> Each;
          for (const Decl *Alias : Declarations->decls())
            Each.push_back(
                "auto " + cast<VarDecl>(Alias)->getNameAsString() + " = " +
                Now.copy(cast<VarDecl>(Alias)->getInit()->getSourceRange()) +
                ";");
          return llvm::join(Each, " ");
        });
}

void Emitter::editUses() {
  for (const auto &[Place, At] : P.Uses)
    Text.replace(
        At.Source->getSourceRange(), [this, &At](const SourceRewriter &Now) {
          if (!At.Temporary.empty() && Unwrapped != &At)
            return At.Temporary;
          std::string Written = Now.copy(At.Source->getSourceRange());
          if (At.Fills)
            return postfix(*At.Source, Written) + ".acrossGroup()";
          if (At.IsWritten && !At.IsPassedByReference && Unwrapped != &At)
            return Written;
          Written = postfix(*At.Source, Written);
          if (Unwrapped == &At)
            return Written;
          return Written + (At.IsWritten ? ".edit().ref()" : readOf(At));
        });
}

/// The constants of \p Own that some other variant of the array lacks.
static std::vector<std::string> distinctConstants(const Array &Of,
                                                  const Variant &Own) {
  std::vector<std::string> Parts;
  for (const ConstantCheck &Each : Own.Constants)
    if (llvm::any_of(Of.Variants, [&](const Variant &Other) {
          return !Other.Constants.contains(Each);
        }))
      Parts.push_back(Each.text());
  return Parts;
}

/// The condition that tells \p Own from the array's other variants.
static std::string conditionOf(const Array &Of, const Variant &Own,
                               bool WithType = true) {
  std::vector<std::string> Parts = distinctConstants(Of, Own);
  if (WithType && llvm::any_of(Of.Variants, [&](const Variant &Other) {
        return Other.TypeCheck != Own.TypeCheck;
      }))
    Parts.push_back(Own.TypeCheck);
  return "(" + llvm::join(Parts, " && ") + ")";
}

std::string Emitter::layoutOf(const Array &Of, bool Transposed) const {
  std::string Result;
  for (const Variant &Each : llvm::reverse(Of.Variants)) {
    const Layout Places =
        Transposed ? transposed(Each.Places, Of.TransposedWords) : Each.Places;
    std::string Own =
        llvm::formatv("culoom::regs::Layout<{0}, {1}, {2}, {3}", P.LanesName,
                      Places.Width, Places.WordBytes, Places.Pitch);
    for (const auto [Index, Part] : llvm::enumerate(Places.Runs))
      Own += llvm::formatv(",{0}culoom::regs::Run<{1}, {2}, {3}, {4}, {5}>",
                           Index % 2 || Places.Runs.size() == 1 ? " " : "\n",
                           Part.Register, Part.Start, Part.Stride,
                           Part.FirstLane, Part.Count);
    Own += ">";
    Result = either(conditionOf(Of, Each), Own, Result);
  }
  return Result;
}

std::string Emitter::typeOf(const Array &Of) const {
  const std::string Name = Of.Decl->getNameAsString();
  if (Of.IsScoped)
    return "decltype(" + Name + ")";
  const VarDecl *Written = Of.Decl;
  anySubStmt(*writtenAs(*P.Owners[0]).getBody(), [&](const Stmt &Part) {
    if (const auto *Declarations = dyn_cast<DeclStmt>(&Part))
      for (const Decl *Each : Declarations->decls())
        if (Each->getLocation() == Of.Decl->getLocation())
          Written = cast<VarDecl>(Each);
    return false;
  });
  std::string Extents;
  TypeLoc Rest = Written->getTypeSourceInfo()->getTypeLoc();
  while (const auto Row = Rest.getAsAdjusted<ArrayTypeLoc>()) {
    Extents += Text.copy(Row.getBracketsRange());
    Rest = Row.getElementLoc();
  }
  return spellType(Rest.getType(), *P.Context) + Extents;
}

/// Names the lanes, and checks the block's shape.
std::string Emitter::preamble() const {
  const Array &First = P.Arrays[0];
  const bool Varies = llvm::any_of(First.Variants, [&](const Variant &Each) {
    return Each.Shapes != First.Variants[0].Shapes;
  });
  std::string Lanes;
  std::vector<std::string> Tests, Names;
  for (const Variant &Each :
       ArrayRef(First.Variants).take_front(Varies ? SIZE_MAX : 1)) {
    const std::string Holds = conditionOf(First, Each, /*WithType=*/false);
    const std::string Own =
        llvm::formatv("culoom::regs::Lanes<{0}, {1}, {2}, {3}>", Each.Shape.X,
                      Each.Shape.Y, Each.Shape.Z, P.Together);
    Lanes = either(Holds, Own, Lanes);
    const auto Allow = [&](const std::string &Test, const std::string &Name) {
      Tests.push_back(Varies ? "(" + Holds + " && culoom::regs::" + Test + ")"
                             : "culoom::regs::" + Test);
      if (!llvm::is_contained(Names, Name))
        Names.push_back(Name);
    };
    if (const std::string Most = std::to_string(Each.Shape.X);
        P.IsForWholeWarps &&
        Each.Shapes.size() * WarpSize == Each.Shape.threads()) {
      Allow("blockIsWholeWarps(" + Most + ")",
            "whole warps along x, of up to " + Most);
      continue;
    }
    for (const BlockShape Shape : Each.Shapes) {
      const std::string Sizes =
          llvm::formatv("({0}, {1}, {2})", Shape.X, Shape.Y, Shape.Z);
      Allow("blockIs" + Sizes, Sizes);
    }
  }
  const auto Require = [&](const std::string &Test, const std::string &What) {
    return "\nculoom::regs::requireBlock(" + Test + ", [] {\n  printf(" +
           culoom::quoted("culoom: " + P.Owners[0]->getNameAsString() +
                          " was rewritten for " + What + "\n") +
           ");\n});";
  };
  std::string Code =
      "using " + P.LanesName + " = " + Lanes + ";" +
      Require(llvm::join(Tests, " || "),
              "blocks of " + llvm::join(Names, " or ") + " threads");
  if (const std::string Width =
          P.WidthParameter ? P.WidthParameter->getNameAsString() : "";
      !Width.empty())
    Code += Require("culoom::regs::isGroupWidth(" + Width + ")",
                    "a " + Width + " that is a power of two up to 32");
  return Code;
}

std::string Emitter::declare(const Array &Of) const {
  const std::string Name = Of.Decl->getNameAsString();
  std::vector<std::string> Shapes;
  for (const Variant &Each : Of.Variants)
    if (!llvm::is_contained(Shapes, Each.TypeCheck))
      Shapes.push_back(Each.TypeCheck);
  std::string Arguments = Of.TypeName + ", " + layoutOf(Of, false);
  if (Of.TransposedWords)
    Arguments += ",\n" + layoutOf(Of, true);
  std::string Lines = "static_assert(" + llvm::join(Shapes, " || ") + ", " +
                      culoom::quoted(Name + " was laid out for another type") +
                      ");\n" + "culoom::regs::Registers<" +
                      replaceAll(Arguments, "\n", "\n    ") + "> " +
                      Of.RegistersName + ";\n";
  if (Of.IsScoped) {
    std::string Groups;
    for (const Variant &Each : llvm::reverse(Of.Variants)) {
      std::string Load =
          llvm::formatv("{0}.load({1}, {2}, {3}", Of.RegistersName, Name,
                        Each.Places.FirstGroup, Each.Places.LastGroup);
      for (const auto &[Words, Warps] : unusedWords(Each.Places))
        Load += llvm::formatv(",\n    culoom::regs::Unused{{{0:x}U, {1}, {2}}",
                              Warps, Words.first, Words.second);
      Load += ");\n";
      Groups = Groups.empty() || Groups == Load
                   ? Load
                   : llvm::formatv("if constexpr {0} {1}else {2}",
                                   conditionOf(Of, Each), Load, Groups)
                         .str();
    }
    Lines += Groups;
  }
  return Lines + "[[maybe_unused]] const auto " + Name + " = " +
         Of.RegistersName + ".array();";
}

void Emitter::editArrays(const Directive &D) {
  std::vector<const Array *> Own;
  for (const Array &Of : P.Arrays)
    if (Of.Source == &D)
      Own.push_back(&Of);
  const Stmt &S = *Own[0]->Statement;
  std::string Lines, After;
  for (const Array *Of : Own)
    Lines += "using " + Of->TypeName + " = " + typeOf(*Of) + ";\n";
  for (const Array *Of : Own) {
    Lines += declare(*Of) + (Of == Own.back() ? "" : "\n");
    After += "\n" + Of->RegistersName + ".storeBack();";
  }
  const auto Indented = [Break = "\n" + indentOf(S)](StringRef Code) {
    return replaceAll(Code, "\n", Break);
  };
  if (Own[0]->IsScoped)
    Text.replace(rangeOf(S),
                 [Range = rangeOf(S), Before = Indented("\n" + Lines + "\n"),
                  After = Indented(After),
                  End = Indented("\n}")](const SourceRewriter &Now) {
                   return "{" + deeper(Before + Now.copy(Range) + After) + End;
                 });
  else
    Text.replace(S.getSourceRange(), Indented(Lines));

  const StringRef Written =
      Lexer::getSourceText(D.Range, Sources, Macros.PP.getLangOpts()).rtrim();
  Text.replace({D.Range.getBegin(),
                Lexer::GetBeginningOfToken(D.Range.getBegin().getLocWithOffset(
                                               int(Written.size()) - 1),
                                           Sources, Macros.PP.getLangOpts())},
               std::string(1, Gone));
}

/// The function's body, which ends by asserting the constants that the proofs
/// used.
std::string Emitter::body(const FunctionDecl &Function, StringRef Start,
                          StringRef Usings) const {
  const auto &Body = *cast<CompoundStmt>(Function.getBody());
  std::string Code = Text.copy(Body.getSourceRange());
  SmallVector<StringRef> Lines;
  Usings.split(Lines, '\n', -1, /*KeepEmpty=*/false);
  if (StringRef(Code).contains(P.LanesName))
    Start.split(Lines, '\n');
  for (const StringRef Line : llvm::reverse(Lines))
    Code.insert(1, "\n" +
                       (Body.body_empty() ? "" : indentOf(*Body.body_back())) +
                       Line.str());
  // An instantiation that used no constant makes the whole assertion true.
  if (const std::set<ConstantChecks> &Checks = P.Checks[keyOf(Function)];
      !Checks.empty() && !Checks.contains({})) {
    std::vector<std::string> Alternatives;
    Alternatives.reserve(Checks.size());
    for (const ConstantChecks &Each : Checks)
      Alternatives.push_back(
          listOf(Each, std::mem_fn(&ConstantCheck::text), " && "));
    const std::string Line =
        "\n" + (Body.body_empty() ? "" : indentOf(*Body.body_back())) +
        "static_assert(" + disjunction(Alternatives) +
        ", \"the registers were laid out for other values\");";
    Code.insert(StringRef(Code).drop_back().rtrim().size(),
                Macros.IsOfDevice
                    ? "\n#ifdef __CUDA_ARCH__" + Line + "\n#endif\n"
                    : Line);
  }
  std::string Kept;
  for (const StringRef Line : llvm::split(Code, '\n'))
    if (Line.trim() != StringRef(&Gone, 1))
      Kept += Line.str() + "\n";
  std::erase(Kept, Gone);
  Kept.pop_back();
  return Kept;
}

std::string Emitter::helper(const Helper &Copied) const {
  const FunctionDecl &Written = writtenAs(*Copied.Function);
  FunctionCopy Copy{Written, Text, "static __device__ __forceinline__"};
  Copy.Style = FunctionCopy::ParameterStyle::WithDefaults;
  Copy.TemplateParameters = copyTemplateParameters(Written, Text);
  for (const auto [Index, Each] :
       llvm::enumerate(llvm::make_pointee_range(Written.parameters()))) {
    if (!Copied.Parameters.contains(Index))
      continue;
    const std::string Store = P.name("Store" + std::to_string(Index + 1));
    const QualType Type = Each.getType();
    // A parameter whose whole type is a template's takes a Pointer as it is.
    if (!Type->isPointerOrReferenceType()) {
      Copy.Replaced[Index] = Text.copy(Each.getSourceRange());
      continue;
    }
    Copy.TemplateParameters->push_back("class " + Store);
    Copy.Replaced[Index] =
        llvm::formatv("culoom::regs::{0}<{1}, {2}> {3}",
                      Type->isPointerType() ? "Pointer" : "Ref",
                      Type->isDependentType()
                          ? spellType(Type->getPointeeType(), *P.Context)
                          : Scope.fullyQualified(unqualified(
                                Type->getPointeeType(), *P.Context)),
                      Store, Each.getName())
            .str();
  }
  // The output is not formatted, so the body keeps its own layout.
  const std::string Head = Copy.head(Copied.Name);
  return "// " + Written.getNameAsString() + ", for an array in registers.\n" +
         Head + " " +
         body(*Copied.Function,
              "using " + P.LanesName + " = typename decltype(" +
                  Written.getParamDecl(*Copied.Parameters.begin())
                      ->getNameAsString() +
                  ")::Team;",
              Scope.usingDirectives(Written)) +
         "\n\n";
}

Refusal Emitter::run(WarpRewrite &Result) {
  const FunctionDecl &Owner = *P.Owners[0];
  std::set<std::string> Pins;
  // The proofs hold for no text but that which this build compiles.
  P.Trusted.insert_range(P.Functions);
  for (const FunctionDecl *Each : P.Trusted)
    if (Refusal Problem = pinOutcomes(Each->getBody()->getSourceRange(), Macros,
                                      Owner.getBody()->getBeginLoc(), Pins))
      return Problem;
  if (!Owner.getBody()->getBeginLoc().isFileID() ||
      !Owner.getBody()->getEndLoc().isFileID())
    return Message{Diag::DirectiveInMacro, P.Arrays[0].Source->Loc};

  for (const Variant &Each : P.Arrays[0].Variants)
    if (Each.Shapes != P.Arrays[0].Variants[0].Shapes &&
        distinctConstants(P.Arrays[0], Each).empty())
      return Message{Diag::WarpInstances, P.Arrays[0].Source->Loc};

  for (const auto &[Place, Each] : P.Helpers)
    Scope.protect(*Each.Function, Text);
  editPointerPaths();
  editUses();
  for (HolderClass &Each : llvm::make_second_range(P.Holders))
    editObjects(Each);
  for (const auto &[Place, Flag] : P.Jumps)
    Text.replace({Place.first, Place.second}, Flag + " = false");
  for (const auto &[Place, Source] : P.Unrolled)
    if (const auto Found = P.Steps.find(Place);
        Found != P.Steps.end() && !P.Divergent[WarpSize].contains(Place) &&
        isa<ForStmt>(Source) &&
        !P.Context->getParents(*Source)[0].get<AttributedStmt>())
      Text.replace(Source->getBeginLoc(), "_Pragma(\"unroll\") for");
  for (const auto &[Place, Own] : P.Steps)
    editStep(Own);
  std::set<const Directive *> Done;
  for (const Array &Of : P.Arrays)
    if (Done.insert(Of.Source).second)
      editArrays(*Of.Source);

  // A copy comes after the copies that it uses.
  std::vector<std::pair<SourceLocation, std::string>> Copies;
  for (const auto &[Place, Each] : P.Helpers)
    if (!isa<CXXMethodDecl>(Each.Function))
      Copies.emplace_back(Each.Function->getEndLoc(), helper(Each));
  for (const auto &[Place, Each] : P.Holders)
    Copies.emplace_back(Place, copyOf(Each));
  std::ranges::sort(Copies, [&](const auto &Left, const auto &Right) {
    return Sources.isBeforeInTranslationUnit(Left.first, Right.first);
  });
  for (const std::string &Each : llvm::make_second_range(Copies))
    Result.Helpers += Each;
  const auto [Begin, End] = keyOf(Owner);
  std::string Code = body(Owner, preamble());
  if (!Pins.empty())
    Code.insert(1, "\n" + ifPinsFail(Pins) + "#error " +
                       culoom::quoted(OtherConditions) + "\n#endif");
  Result.Edits.push_back(
      {Sources.getFileOffset(Begin),
       Sources.getFileOffset(End) + 1 - Sources.getFileOffset(Begin), Code});
  return std::nullopt;
}

Refusal warp::emit(Plan &P, const MacroRecord &Macros, WarpRewrite &Result) {
  // Text that stays in place, or moves down, keeps its macros.
  return Emitter(P, Macros, P.Owners[0]->getBody()->getEndLoc()).run(Result);
}
