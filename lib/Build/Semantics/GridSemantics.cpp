//===- GridSemantics.cpp - A whole grid of any shape ----------------------===//

#include "Semantics/GridSemantics.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/Arithmetic.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "culoom/Analysis/Threads.h"
#include "culoom/Syntax/Syntax.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

Variable &GridSemantics::partOf(const Variable &Whole, const VariableKey &Key,
                                StringRef Suffix, QualType Type,
                                const Expr &E) {
  const VariableKey Full = Type->isPointerType() ? Key.pointee() : Key;
  if (Variable *Found = Captures.find(Full))
    return *Found;
  const std::string Spelling = Whole.Spelling + Suffix.str();
  Variable &Part = Captures.add(Full);
  Part.From = Variable::Captured;
  Part.Name = Captures.freshName(Spelling, Spelling);
  Part.Spelling = Spelling;
  Part.Precondition = Whole.Precondition;
  Part.IsInaccessible = Whole.IsInaccessible;
  Part.Type = Type;
  Part.IsArray = Type->isPointerType();
  Part.Mentions.insert(&E);
  Captures.setPath(Part, Captures.pathOf(&Whole));
  return Part;
}

Variable *GridSemantics::argumentAt(const LValue &At, const Expr &E) {
  Variable *Var = At.Var;
  if (!Var || At.IsPartial || !Var->Type->isRecordType() || Var->IsArray)
    return nullptr;
  if (Var->From == Variable::Local) {
    const Atom *Held = current(Now, *Var).Held.Number.asAtom();
    if (!Held || !Held->Var || Known.Escaped.contains(Captures.keyOf(Var)))
      return nullptr;
    Var = Captures.find(Captures.keyOf(Held->Var));
  }
  const VariableKey Root = Captures.keyOf(Var).outermostStruct();
  const auto IsRelated = [&](const VariableKey &Other) {
    return Other.outermostStruct() == Root;
  };
  // A write to an array's elements leaves the argument's pointer unchanged.
  const auto IsChanged = [&](const VariableKey &Other) {
    return IsRelated(Other) && !Other.isPointee();
  };
  if (llvm::any_of(llvm::make_first_range(Known.writesIn(nullptr)),
                   IsChanged) ||
      llvm::any_of(Known.Escaped, IsRelated))
    return nullptr;
  for (const FieldDecl *Field : At.Path) {
    if (!Field->getIdentifier() || Field->getParent()->isUnion() ||
        Field->getType()->isArrayType())
      return nullptr;
    Var = &partOf(*Var, Captures.keyOf(Var).member(*Field),
                  "." + Field->getNameAsString(), Field->getType(), E);
    if (Field->getAccess() != AS_public)
      Var->IsInaccessible = true;
  }
  return Var;
}

/// Whether \p Function is a lambda that only computes a value from others.
static bool isPureLambda(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (!Method || !Method->getParent()->isLambda() || !Method->hasBody() ||
      Method->isDependentContext() ||
      Method->getReturnType()->isReferenceType())
    return false;
  const Stmt &Body = *Method->getBody();
  return !anySubStmt(Body, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    if (!Name || isLibrary(*Name->getDecl()))
      return isa<AsmStmt, MemberExpr, CXXConstructExpr, CXXThisExpr,
                 ExplicitCastExpr>(Part) &&
             !(isa<ExplicitCastExpr>(Part) &&
               llvm::cast<Expr>(Part).getType()->isArithmeticType());
    const auto *Var = dyn_cast<VarDecl>(Name->getDecl());
    return !Var || !Var->getType()->isArithmeticType() ||
           (Var->getDeclContext() != Method &&
            ((!Var->hasLocalStorage() && !Var->getType().isConstQualified()) ||
             mayChange(*Var, Body)));
  });
}

std::optional<Value> GridSemantics::evaluateValue(const Expr &E) {
  if (const auto *Op = dyn_cast<BinaryOperator>(&E);
      Op && Op->isComparisonOp() && Op->getOpcode() != BO_Cmp &&
      Op->getLHS()->getType()->isPointerType()) {
    const Value Left = Exprs.value(Op->getLHS()),
                Right = Exprs.value(Op->getRHS());
    return Value{Left.Array && Left.Array == Right.Array
                     ? Arith.compare(Op->getOpcode(), Left.Number, Right.Number)
                     : unknown(E.getType())};
  }

  if (const auto *Op = dyn_cast<UnaryOperator>(&E);
      Op && Op->getOpcode() == UO_AddrOf) {
    const LValue At = LValues.lvalue(Op->getSubExpr());
    if (!At.Var || At.IsElement || At.Var->Type->isArrayType())
      return LValues.address(At, E);
    Pass.Learned.Escaped.insert(Captures.keyOf(At.Var));
    Variable *Stack = Captures.find(VariableKey::stack());
    if (!Stack) {
      Stack = &Captures.add(VariableKey::stack());
      Stack->IsArray = true;
      Stack->Type = Context.VoidPtrTy;
    }
    return Value{unknown(Context.LongTy), Stack};
  }

  if (isa<DeclRefExpr>(E.IgnoreParenImpCasts()) && E.isGLValue() &&
      E.getType()->isRecordType()) {
    const LValue At = LValues.lvalue(&E);
    const Variable *Argument = argumentAt(At, E);
    if (!Argument)
      return LValues.load(At, *E.IgnoreParens());
    Atom Whole{Atom::Invariant, {}, Argument->Name};
    Whole.IsInteger = false;
    Whole.Var = Argument;
    return Value{Math.unique(Whole)};
  }

  if (const auto *Lambda = dyn_cast<LambdaExpr>(&E);
      Lambda && isPureLambda(*Lambda->getCallOperator()) &&
      llvm::none_of(Lambda->captures(), [&](const LambdaCapture &Each) {
        return Lambda->isInitCapture(&Each);
      }))
    return Value{unknown(E.getType())};
  return KernelSemantics::evaluateValue(E);
}

static StringRef classNameOf(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && isLibrary(*Class) && Class->getIdentifier() ? Class->getName()
                                                              : "";
}

std::optional<LValue> GridSemantics::viewCall(const CallExpr &Call) {
  ArrayRef<const Expr *> Indices(Call.getArgs(), Call.getNumArgs());
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  const Expr *Object = Member ? Member->getImplicitObjectArgument()
                       : isa<CXXOperatorCallExpr>(Call)
                           ? Indices.consume_front()
                           : nullptr;
  if (!Object || !isa<DeclRefExpr>(Object->IgnoreParenImpCasts()) ||
      classNameOf(Object->getType()) != "mdspan" ||
      !llvm::all_of(Indices, [](const Expr *Index) {
        return Index->getType()->isIntegerType();
      }))
    return std::nullopt;
  const ArrayRef<TemplateArgument> Traits =
      templateArgumentsOf(Object->getType());
  const StringRef Layout = classNameOf(Traits[2].getAsType());
  const std::string Name = Call.getDirectCallee()->getNameAsString();
  const bool IsElement = Name == "operator()" || Name == "operator[]";
  const Variable *View = argumentAt(LValues.lvalue(Object), *Object);
  if (!View || classNameOf(Traits[3].getAsType()) != "default_accessor" ||
      !llvm::is_contained({"layout_right", "layout_left", "layout_stride"},
                          Layout) ||
      !(IsElement ||
        (Name == "extent" && Indices[0]->isIntegerConstantExpr(Context))))
    return std::nullopt;

  const auto Property = [&](StringRef Method, size_t Dimension) {
    const std::string Text =
        ("." + Method + "(" + Twine(Dimension) + ")").str();
    const QualType Index =
        templateArgumentsOf(Traits[1].getAsType())[0].getAsType();
    return current(Now, partOf(*View, Captures.keyOf(View).accessor(Text), Text,
                               Index, Call))
        .Held.Number;
  };
  if (!IsElement) {
    return LValue::temporary({Property(
        "extent", Indices[0]->EvaluateKnownConstInt(Context).getZExtValue())});
  }
  Poly Offset;
  for (const auto [Dimension, Index] : llvm::enumerate(Indices)) {
    Poly Stride = Layout == "layout_stride" ? Property("stride", Dimension) : 1;
    for (size_t Other = 0; Other < Indices.size(); ++Other)
      if (Layout == "layout_right"
              ? Other > Dimension
              : Layout == "layout_left" && Other < Dimension)
        Stride = Stride * Property("extent", Other);
    Offset = Offset + Stride * Exprs.value(Index).Number;
  }
  Variable &Array =
      partOf(*View, Captures.keyOf(View).accessor(".data_handle()"),
             ".data_handle()", Context.getPointerType(Call.getType()), Call);
  return LValues.element({0, &Array}, Offset, Call);
}

std::optional<LValue> GridSemantics::gridCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (Callee && isPureLambda(*Callee) && isa<CXXOperatorCallExpr>(Call) &&
      isa<DeclRefExpr>(Call.getArg(0)->IgnoreParenImpCasts())) {
    for (const Expr *Argument : llvm::drop_begin(Call.arguments()))
      Exprs.value(Argument);
    LValue Result;
    Result.Temporary = {unknown(Call.getType())};
    return Result;
  }
  if (!Callee || !isLibrary(*Callee))
    return std::nullopt;
  if (isa<CXXMethodDecl>(Callee))
    return viewCall(Call);
  const std::string Name = Callee->getNameAsString();
  // The other hints ask for what another block has stored.
  const bool Loads = llvm::is_contained({"__ldg", "__ldca", "__ldcs", "__ldlu"},
                                        Name),
             Stores = llvm::is_contained(
                 {"__stwb", "__stcg", "__stcs", "__stwt"}, Name);
  if ((!Loads && !Stores && !StringRef(Name).starts_with("atomic")) ||
      !Callee->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
      !Call.getNumArgs() || !Call.getArg(0)->getType()->isPointerType())
    return std::nullopt;
  if (Stores) {
    const Expr &Given = *Call.getArg(1);
    const LValue At = LValues.element(Exprs.value(Call.getArg(0)), 0, Given);
    LValues.store(At, Exprs.value(&Given), &Given, &Call);
    return LValue();
  }
  const LValue At = LValues.element(Exprs.value(Call.getArg(0)), 0, Call);
  for (const Expr *Operand : llvm::drop_begin(Call.arguments()))
    Exprs.value(Operand);
  LValue Result;
  Result.Temporary = LValues.load(At, Call);
  if (!Loads)
    LValues.store(At, {unknown(Call.getType())}, &Call, &Call);
  return Result;
}

std::optional<LValue> GridSemantics::evaluateCall(const CallExpr &Call) {
  if (std::optional<LValue> Own = gridCall(Call))
    return Own;
  return KernelSemantics::evaluateCall(Call);
}

void GridSemantics::addIndices(unsigned Axis, const Loop &Across) {
  const std::string Name(1, "xyz"[Axis]);
  Atom Thread{
      Atom::Counter, {}, "threadIdx." + Name, Limits{0, MaxBlockThreads - 1}};
  Atom Block{Atom::Counter, {}, "blockIdx." + Name, Limits{0, INT32_MAX}};
  Thread.Loops = Block.Loops = {&Across};
  Kernel.Thread[Axis] = Math.fresh(Thread).asAtom();
  Kernel.Block[Axis] = Math.unique(Block).asAtom();
}

bool GridSemantics::followsConstReferences() const { return true; }

/// Evaluates one iteration on unknown values, finds the variables that moved by
/// a fixed step, and substitutes their closed forms into the accesses.
bool GridSemantics::runIterations(const LoopParts &Parts, Loop &L, Node &N) {
  Atom Trip{Atom::Counter, {}, "trip", Limits{0, INT64_MAX}};
  Trip.Loops = {&L};
  L.Index = Math.fresh(Trip).asAtom();
  const State Entry = Now;
  const size_t OldTests = Kernel.Tests.size();
  Stmts.forget(L.Source);
  const State Start = Now;
  anyTrip(Parts, L, N);

  llvm::DenseMap<const Atom *, Poly> Solved;
  for (const auto &[Var, Bound] : Start.Scalars) {
    const Atom *Old = Bound.Held.Number.asAtom();
    const Value New = current(Now, *Var).Held;
    if (!Old || Old->Id < L.Index->Id || New.Array != Bound.Held.Array)
      continue;
    const Atom *Next = New.Number.asAtom();
    const bool Wraps = Next && Next->Op == Atom::Wrap && Old->Range &&
                       Next->Range->size() == Old->Range->size() && !New.Array;
    const Poly Step = (Wraps ? Next->Operands[0] : New.Number) - Poly(Old);
    if (Step.variesIn(&L))
      continue;
    const Poly Exact = current(Entry, *Var).Held.Number + Poly(L.Index) * Step;
    Solved[Old] = Wraps ? Math.wrap(Exact, *Old->Range) : Exact;
  }
  const auto Solve = [&](Poly &P) {
    P = Math.substitute(P, [&](const Atom &A) {
      return Solved.contains(&A) ? std::optional(Solved[&A]) : std::nullopt;
    });
  };
  for (Access &A : llvm::drop_begin(R.Accesses, L.Begin))
    if (A.Var->IsArray) {
      Solve(A.Offset);
      Solve(A.Guard);
    }
  for (BranchTest &Each : llvm::drop_begin(Kernel.Tests, OldTests))
    Solve(Each.Condition);
  return false;
}
