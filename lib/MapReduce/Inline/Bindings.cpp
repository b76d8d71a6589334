//===- Bindings.cpp - An inlined function's names -------------------------===//

#include "Decompose/StatementText.h"
#include "Emit/Assembler.h"
#include "Inline/Expander.h"
#include "Inline/Inlinable.h"
#include "Lower/Callables.h"
#include "culoom/Analysis/Liveness.h"
#include "culoom/Edit/Outline.h"
#include "culoom/Frontend/CallSites.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

std::string Expander::nameFor(StringRef Own) {
  std::string Name =
      In.fresh(StringRef(Stem).rtrim('_').str() + "_" + Own.ltrim('_').str());
  // Another function may have a variable of that name.
  const IdentifierTable &Known = Function.getASTContext().Idents;
  if (In.D.Renamed && Known.find(Name) == Known.end())
    In.D.Renamed->note(Name, Own);
  return Name;
}

std::string Expander::referenceTo(const ValueDecl &Field,
                                  const CloneScope &Scope) {
  std::string &Name = Sealed[&Field];
  if (Name.empty()) {
    const std::string Key = In.freshGlobal(structStem(*In.At.Function) + "_" +
                                           Field.getNameAsString() + "_key");
    Name = nameFor(Field.getName());
    In.Definitions += defineKey(Key, Scope.Sealed.lookup(&Field));
    In.Before +=
        (cast<CXXMethodDecl>(Function).isConst() ? "const auto &" : "auto &") +
        Name + " = (" + Self + ").*memberOf(" + Key + "());\n";
  }
  return Name;
}

/// Whether a lambda in \p Body captures \p Parameter. Its capture needs a name.
static bool isCaptured(const ParmVarDecl &Parameter, const Stmt &Body) {
  return anySubStmt(Body, [&](const Stmt &S) {
    return isa<LambdaExpr>(S) && countMentions(S, Parameter);
  });
}

/// Whether \p E names one element throughout \p Body: its subscripts are
/// variables that \p Body can't reach.
static bool isFixedElement(const Expr &E, const Stmt &Body,
                           const FunctionDecl &Caller) {
  const auto *Op = dyn_cast<CXXOperatorCallExpr>(&E);
  const auto *Plain = dyn_cast<ArraySubscriptExpr>(&E);
  if (!Plain && !(Op && Op->getOperator() == OO_Subscript &&
                  isLibrary(*Op->getDirectCallee())))
    return false;
  return isPure(E) &&
         !readsMemory(Plain ? *Plain->getBase() : *Op->getArg(0)) &&
         !readsMemory(Plain ? *Plain->getIdx() : *Op->getArg(1)) &&
         !anySubStmt(E, [&](const Stmt &S) {
           const VarDecl *Var =
               isa<DeclRefExpr>(S) ? variableIn(cast<Expr>(S)) : nullptr;
           return isa<DeclRefExpr, MemberExpr>(S) &&
                  cast<Expr>(S).getType()->isScalarType() &&
                  !(Var && keepsItsValue(*Var, Body, Caller));
         });
}

/// Whether \p Argument has the value of \p Parameter throughout the call.
bool Expander::canSubstitute(const ParmVarDecl &Parameter,
                             const Expr &Argument) const {
  const Expr *Bare = &asWritten(Argument);
  const Stmt &Body = *Function.getBody();
  const QualType Type = Parameter.getType();
  if (isCaptured(Parameter, Body) ||
      (!In.Context.hasSameUnqualifiedType(Type.getNonReferenceType(),
                                          Bare->getType()) &&
       !(Type->isPointerType() && Bare->getType()->isPointerType() &&
         In.Context.hasSimilarType(Type, Bare->getType()))))
    return false;
  // Nothing changes while one pure expression is evaluated.
  if (soleResultOf(Function) && isPure(Body) && isPure(*Bare) &&
      !mayChange(Parameter, Body) && !hasLongLoop(Function) &&
      (Bare->isLValue() || countMentions(Body, Parameter) == 1) &&
      Type.getNonReferenceType().isTriviallyCopyableType(In.Context))
    return true;
  if (Type->isReferenceType())
    return isNamePath(*Bare) || isFixedElement(*Bare, Body, Outer->Function);
  if (!Bare->getType()->isScalarType() || !isNeverChanged(Parameter, Body))
    return false;
  const VarDecl *Var = variableIn(*Bare);
  const FunctionDecl &Caller = Outer->Function;
  // A lambda may assign the caller's variable.
  return isa<IntegerLiteral, FloatingLiteral>(Bare) ||
         (Var && !Var->getType()->isReferenceType() &&
          (Var->getType().isConstQualified() ||
           (Var->getDeclContext() == &Caller && Var->hasLocalStorage() &&
            !usageOf(*Var, *Caller.getBody(), Caller).Escapes)));
}

std::string Expander::bindObject(const Expr *Object, const CloneScope &Scope) {
  if (Scope.SelfType.empty())
    return "";
  HasInvariantSelf = Outer->isInvariant(*Object);
  if (isa<CXXThisExpr>(Object->IgnoreParenImpCasts())) {
    Self = Outer->Self;
    return "";
  }
  const std::string Given = copyObject(*Object, Outer->Text);
  if (!Object->getType()->isPointerType() &&
      isNamePath(*Object->IgnoreParenImpCasts())) {
    Self = Given;
    return "";
  }
  Self = nameFor("self");
  return "[[maybe_unused]] " + Scope.SelfType + Self + " = " + Given + ";\n";
}

/// Whether a call of \p Callee converts nothing that one through a
/// `std::function` or a pointer of \p Type wouldn't.
static bool hasSignature(const FunctionDecl *Callee, QualType Type) {
  Type = Type.getNonReferenceType();
  if (Type->isRecordType() && libraryClass(Type) != "std::function")
    return true;
  const auto *Wanted =
      (Type->isRecordType()    ? templateArgumentsOf(Type)[0].getAsType()
       : Type->isPointerType() ? Type->getPointeeType()
                               : Type)
          ->getAs<FunctionProtoType>();
  if (!Callee || !Wanted || Callee->getNumParams() != Wanted->getNumParams())
    return false;
  const auto IsSame = [&](QualType Left, QualType Right) {
    return Callee->getASTContext().hasSameType(Left, Right);
  };
  return (Wanted->getReturnType()->isVoidType() ||
          IsSame(Callee->getReturnType(), Wanted->getReturnType())) &&
         llvm::all_of(llvm::zip(Callee->parameters(), Wanted->param_types()),
                      [&](const auto &Each) {
                        return IsSame(std::get<0>(Each)->getType(),
                                      std::get<1>(Each));
                      });
}

/// Makes the calls of \p Parameter go straight to what it was given.
std::optional<std::string> Expander::bindCallable(const ParmVarDecl &Parameter,
                                                  const Expr &Argument) {
  const QualType Type = Parameter.getType();
  const bool IsForwarded = Outer->Substituted.contains(variableIn(Argument));
  if (!IsForwarded && !hasSignature(functionOf(Argument), Type)) {
    All.Obstacle = {Argument.getBeginLoc(),
                    "this is no lambda, function object or name of a function "
                    "with the parameter's own signature"};
    return std::nullopt;
  }
  const std::optional<NamedCallable> Named = nameCallable(
      Argument,
      !Type->isReferenceType() ||
          libraryClass(Type.getNonReferenceType()) == "std::function",
      Stem + "_" + Parameter.getNameAsString(), Outer->Function, Outer->Text,
      In);
  if (!Named)
    return std::nullopt;
  Substituted[&Parameter] = Named->Name;
  // The new call has no origin, since it may convert its arguments otherwise.
  anySubStmt(*Function.getBody(), [&](const Stmt &S) {
    const auto *Call = dyn_cast<CallExpr>(&S);
    const Expr *Callee = !Call                            ? nullptr
                         : isa<CXXOperatorCallExpr>(Call) ? Call->getArg(0)
                                                          : Call->getCallee();
    if (const auto *Star =
            Callee ? dyn_cast<UnaryOperator>(&asWritten(*Callee)) : nullptr)
      Callee = Star->getSubExpr();
    if (Callee && variableIn(*Callee) == &Parameter &&
        (!Call->getDirectCallee() || isLibrary(*Call->getDirectCallee())))
      Text.replace(S.getSourceRange(),
                   [Call, Name = Named->Name](const SourceRewriter &Inner) {
                     std::vector<std::string> Given;
                     for (const Expr *Each : operandsOf(*Call).second)
                       Given.push_back(Inner.copy(Each->getSourceRange()));
                     return Name + "(" + llvm::join(Given, ", ") + ")";
                   });
    return false;
  });
  return Named->Copies + Named->Declaration;
}

std::optional<std::string> Expander::bindParameters(const Call &From) {
  std::string Statements;
  if (From.Target)
    Substituted[From.Target] = Outer->Renamed.contains(From.Target)
                                   ? Outer->Renamed.at(From.Target)
                                   : From.Target->getNameAsString();
  for (const auto [Parameter, Each, Type] :
       llvm::zip(Function.parameters(), operandsOf(From.Source).second,
                 From.Scope.ParameterTypes)) {
    const auto *Default = dyn_cast<CXXDefaultArgExpr>(Each);
    const Expr &Argument = Default ? *Default->getExpr() : *Each;
    const CXXRecordDecl *Class =
        Parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (isCallable(*Parameter) &&
        (!Class || Class->isLambda() || isLibrary(*Class))) {
      const std::optional<std::string> Own = bindCallable(*Parameter, Argument);
      if (!Own)
        return std::nullopt;
      Statements += *Own;
      continue;
    }
    const std::string Given = Outer->Text.copy(Argument.getSourceRange());
    // The target's old value is dead, so the callee may even change it.
    if (From.Target && variableIn(Argument) == From.Target &&
        !isCaptured(*Parameter, *Function.getBody()) &&
        In.Context.hasSameUnqualifiedType(
            Parameter->getType().getNonReferenceType(),
            From.Target->getType())) {
      Substituted[Parameter] = Given;
    } else if (canSubstitute(*Parameter, Argument)) {
      Substituted[Parameter] = parenthesized(Given);
      if (Outer->isInvariant(Argument))
        Invariant.insert(Parameter);
    } else {
      Renamed[Parameter] =
          nameFor(Parameter->getIdentifier() ? Parameter->getName() : "unused");
      Statements += (Parameter->isReferenced() ? "" : "[[maybe_unused]] ") +
                    Type + " " + tagFor(*Parameter) + Renamed[Parameter] +
                    " = " + Given + ";\n";
    }
  }
  return Statements;
}

/// A type of several words, such as `unsigned long`, can't replace the `T` of
/// `T(0)`, and so gets an alias.
std::string Expander::meaningOf(const NameUse &Use, const std::string &Meaning,
                                std::string &Statements) {
  if (Use.Type.isNull() || !StringRef(Meaning).contains(' '))
    return Meaning;
  std::string &Alias = Renamed[Use.Target];
  if (Alias.empty())
    Statements +=
        "using " + (Alias = nameFor(Use.spelling())) + " = " + Meaning + ";\n";
  return Alias;
}

/// Gives the callee's locals new names, and its other names their meanings.
std::string Expander::editNames(const CloneScope &Scope) {
  std::string Statements;
  // A lambda in an inlined function may use that function's variables.
  if (isLambdaCallOperator(&Function))
    for (const Expander *Around = Outer; Around; Around = Around->Outer)
      if (Around->Function.Encloses(&Function)) {
        Renamed.insert(Around->Renamed.begin(), Around->Renamed.end());
        Substituted.insert(Around->Substituted.begin(),
                           Around->Substituted.end());
      }
  llvm::DenseSet<SourceLocation> Done;
  forEachName(*Function.getBody(), [&](const NameUse &Use) {
    const std::string Tag = tagFor(Use.location());
    if (!Done.insert(Use.location()).second)
      return;
    if (Use.How == NameUse::Declared)
      Renamed[Use.Target] = nameFor(Use.spelling());
    if (const auto Given = Substituted.find(Use.Target);
        Given != Substituted.end())
      Text.replace(Use.location(), Given->second);
    else if (const auto New = Renamed.find(Use.Target); New != Renamed.end())
      Text.replace(Use.location(),
                   (Use.Type.isNull() ? Tag : "") + New->second);
    else if (const auto Known = Scope.Meanings.find(Use.spelling());
             Known != Scope.Meanings.end() && Use.How == NameUse::Unqualified &&
             !In.Context.getSourceManager().isInSystemMacro(Use.location()))
      Text.replace(Use.location(), meaningOf(Use, Known->second, Statements));
  });
  if (!Scope.SelfType.empty())
    editMembers(Scope);
  return Statements;
}

void Expander::editMembers(const CloneScope &Scope) {
  const std::string Member = Self == "*this" ? "this->" : Self + ".";
  anySubStmt(*Function.getBody(), [&](const Stmt &S) {
    const auto *Access = dyn_cast<MemberExpr>(&S);
    const auto *Op = dyn_cast<UnaryOperator>(&S);
    if (Access && Scope.Sealed.contains(Access->getMemberDecl()))
      Text.replace(S.getSourceRange(),
                   referenceTo(*Access->getMemberDecl(), Scope));
    else if (Access && Access->isImplicitAccess())
      Text.surround(S.getSourceRange(), Member, "");
    else if (Access && isa<CXXThisExpr>(Access->getBase()->IgnoreImpCasts()))
      Text.replace({S.getBeginLoc(), Access->getOperatorLoc()}, Member);
    else if (Op && Op->getOpcode() == UO_Deref &&
             isa<CXXThisExpr>(Op->getSubExpr()))
      Text.replace(S.getSourceRange(), Self == "*this" ? "(*this)" : Self);
    return false;
  });
}

/// An argument of one of the callee's clauses, with the new names.
std::string Expander::renamed(StringRef Clause) const {
  std::string Result;
  while (!Clause.empty()) {
    const StringRef Word = Clause.take_while(
        [](char C) { return isAsciiIdentifierContinue(C) || !isASCII(C); });
    const StringRef Before = StringRef(Result).rtrim();
    std::string New = Clause.take_front(std::max<size_t>(Word.size(), 1)).str();
    if (!Word.empty() && !Before.ends_with(".") && !Before.ends_with("->") &&
        !Before.ends_with("::")) {
      if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
          Method && Self != "*this" &&
          !Method->getParent()->lookup(&In.Context.Idents.get(Word)).empty())
        New = Self + "." + New;
      for (const auto *Names : {&Sealed, &Substituted, &Renamed})
        for (const auto &[Old, Own] : *Names)
          if (Old && Old->getName() == Word)
            New = Own;
    }
    Result += untagged(New);
    Clause = Clause.drop_front(std::max<size_t>(Word.size(), 1));
  }
  return Result;
}
