//===- ConstantEvaluator.cpp - Named constants ----------------------------===//

#include "Evaluate/ConstantEvaluator.h"
#include "Capture/CaptureTable.h"
#include "Semantics/Semantics.h"
#include "culoom/Syntax/Names.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

Integer build::integerOf(const llvm::APSInt &Given) {
  return Given.isSigned() ? Integer(Given.getSExtValue())
                          : Integer(Given.getZExtValue());
}

/// Whether \p Part is \p Whole, or an arm of a `?:` at the top of \p Whole.
static bool mayBeResultOf(const Expr &Whole, const Expr &Part) {
  const Expr *Bare = Whole.IgnoreParenImpCasts();
  const auto *Choice = dyn_cast<ConditionalOperator>(Bare);
  return Choice ? mayBeResultOf(*Choice->getTrueExpr(), Part) ||
                      mayBeResultOf(*Choice->getFalseExpr(), Part)
                : Bare == &Part;
}

/// The variable that \p E names, if more than its value is needed.
static const VarDecl *addressedBy(const Expr &E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E);
      Name && !Name->isNonOdrUse())
    return dyn_cast<VarDecl>(Name->getDecl());
  const auto *Member = dyn_cast<MemberExpr>(&E);
  return Member && !Member->isNonOdrUse()
             ? dyn_cast<VarDecl>(Member->getMemberDecl())
             : nullptr;
}

Variable &ConstantEvaluator::constantField(const std::string &Spelling,
                                           const Expr &E, bool NeedsAddress) {
  const QualType Type = E.getType();
  Variable &Var = Captures.captureAs(
      {VariableKey::constant(Spelling, NeedsAddress),
       StringRef(Spelling).ltrim(':').str() + (NeedsAddress ? "_copy" : ""),
       Spelling, "", Type, nullptr, nullptr, E.getExprLoc()});
  if (limitsOf(Type) && !Type->isScopedEnumeralType() && !NeedsAddress)
    Var.From = Variable::Constant;
  Var.Value = &E;
  return Var;
}

std::optional<Poly> ConstantEvaluator::constant(const Expr *E) {
  const QualType Type = E->getType();
  if (!Type->isArithmeticType() && !Type->isEnumeralType())
    return std::nullopt;
  const SourceManager &Sources = Context.getSourceManager();
  const LangOptions &Language = Context.getLangOpts();
  SourceLocation Start, Finish;
  const bool IsMacro =
      E->getBeginLoc().isMacroID() && E->getEndLoc().isMacroID() &&
      !isa<ImplicitCastExpr>(E) &&
      Lexer::isAtStartOfMacroExpansion(E->getBeginLoc(), Sources, Language,
                                       &Start) &&
      Lexer::isAtEndOfMacroExpansion(E->getEndLoc(), Sources, Language,
                                     &Finish) &&
      Start == Finish;
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  const auto *Call = dyn_cast<CallExpr>(E);
  const auto *Member = dyn_cast<MemberExpr>(E);
  const bool HasName =
      Name || (Call && !Call->getNumArgs() && !isa<CXXMemberCallExpr>(Call)) ||
      (Member && !isa<FieldDecl>(Member->getMemberDecl())) ||
      isa<SubstNonTypeTemplateParmExpr, UnaryExprOrTypeTraitExpr,
          SizeOfPackExpr, TypeTraitExpr>(E);
  if (!IsMacro && !HasName)
    return std::nullopt;
  if (Name && isa<VarDecl>(Name->getDecl()) &&
      (Pass.Locals.contains(llvm::cast<VarDecl>(Name->getDecl())) ||
       !llvm::cast<VarDecl>(Name->getDecl())
            ->isUsableInConstantExpressions(Context)))
    return std::nullopt;

  return semantics().evaluateConstant(*E, IsMacro, HasName);
}

std::optional<Poly>
ConstantEvaluator::outlinedConstant(const Expr *E, bool IsMacro, bool HasName) {
  const QualType Type = E->getType();
  const SourceManager &Sources = Context.getSourceManager();
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  const auto *Call = dyn_cast<CallExpr>(E);

  Expr::EvalResult Result;
  if (!E->EvaluateAsRValue(Result, Context) || Result.HasSideEffects ||
      !(Result.Val.isInt() || Result.Val.isFloat()))
    return std::nullopt;
  if (IsMacro &&
      (!isLiteralArithmetic(*E) || !Pass.Options.KeepsMacro(E->getBeginLoc())))
    IsMacro = false;
  if (!IsMacro && !HasName)
    return std::nullopt;

  // `sizeof a[i]` is the same for every `i`.
  const Expr *Measured = E;
  std::string Subscripts;
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(E);
      Size && !IsMacro && Size->getKind() == UETT_SizeOf &&
      !Size->isArgumentType())
    for (const Expr *Part = Size->getArgumentExpr();
         const auto *Row =
             dyn_cast<ArraySubscriptExpr>(Part->IgnoreParenImpCasts());
         Subscripts += "[0]")
      Measured = Part = Row->getBase();
  Atom Named{Atom::Invariant,
             {},
             Measured == E ? Captures.spell(*E)
                           : "sizeof((" + Captures.spell(*Measured) + ")" +
                                 Subscripts + ")",
             limitsOf(Type)};
  Named.IsInteger = Named.Range.has_value();
  if (Named.IsInteger)
    Named.Value = integerOf(Result.Val.getInt());
  const DeclContext *Home = Name ? Name->getDecl()->getDeclContext() : nullptr;
  if (isa_and_nonnull<EnumDecl>(Home))
    Home = Home->getParent();
  const bool IsGlobal = Home && Home->getRedeclContext()->isFileContext();
  const bool IsHostCall =
      Call && !IsMacro &&
      !(Call->getDirectCallee() && isDeviceCallable(*Call->getDirectCallee()));
  // A name that the region or a lambda declares isn't visible at the directive.
  bool NamesLocal = false;
  forEachName(*Measured, [&](const NameUse &Use) {
    const DeclContext *Owner = Use.Found->getParentFunctionOrMethod();
    NamesLocal |= Owner && !Use.Found->isTemplateParameter() &&
                  ((!Frames.empty() && Owner == Frames.back().Callee) ||
                   Pass.Locals.contains(dyn_cast<VarDecl>(Use.Found)) ||
                   Sources.isBeforeInTranslationUnit(Pass.RegionStart,
                                                     Use.Found->getLocation()));
  });
  const bool IsSpelled = Captures.isInFunction() && !NamesLocal;
  const VarDecl *Addressed =
      Pass.CopiedArgument && mayBeResultOf(*Pass.CopiedArgument, *E)
          ? nullptr
          : addressedBy(*E);
  if (Addressed && (IsSpelled || mayName(*Addressed, Function)))
    Captures.mention(
        constantField(IsSpelled ? Named.Text : spellGlobal(*Addressed), *E,
                      /*NeedsAddress=*/true),
        *E);

  if (IsMacro) {
    R.ConstantMacros.insert(E);
  } else if (IsGlobal) {
    Named.Text = spellGlobal(*Name->getDecl());
    // The struct stands above the function, and can't name a later constant.
    if (Sources.isBeforeInTranslationUnit(Function.getEndLoc(),
                                          Name->getDecl()->getLocation()))
      Named.Text = constantField(Named.Text, *E, /*NeedsAddress=*/false).Name;
  } else if (IsHostCall && !IsSpelled) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || !isLibrary(*Callee))
      return std::nullopt;
    Variable &Var =
        constantField(spellGlobal(*Callee) + "()", *E, /*NeedsAddress=*/false);
    Captures.mention(Var, *E);
    Named.Text = Var.Name;
  } else if (Home && Home->isRecord() && !Captures.isInFunction() &&
             isa_and_nonnull<CXXDefaultArgExpr>(openDefault()) &&
             mayName(*Name->getDecl(), Function)) {
    Variable &Var = constantField(spellGlobal(*Name->getDecl()), *E,
                                  /*NeedsAddress=*/false);
    if (!Addressed)
      Captures.mention(Var, *E);
    Named.Text = Var.Name;
  } else if (!IsSpelled) {
    return Named.Value ? *Named.Value : unknown(Type, /*IsVague=*/true);
  } else {
    Variable &Var = constantField(Named.Text, *E, /*NeedsAddress=*/false);
    if (!Addressed)
      Captures.mention(Var, *E);
    Named.Text = Var.Name;
  }
  Poly Symbol = Math.unique(Named);
  if (!Named.Value || !Pass.Options.Folded.contains(Named.Text))
    return Symbol;
  R.FoldedConstants.insert(Symbol.asAtom());
  return *Named.Value;
}
