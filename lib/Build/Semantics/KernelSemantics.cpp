//===- KernelSemantics.cpp - What blocks and grids share ------------------===//

#include "Semantics/KernelSemantics.h"
#include "Capture/AddressTracker.h"
#include "Capture/CaptureTable.h"
#include "Evaluate/ConstantEvaluator.h"
#include "Evaluate/DeclEvaluator.h"
#include "Evaluate/ExprEvaluator.h"
#include "Evaluate/LValueEvaluator.h"
#include "Evaluate/StmtEvaluator.h"
#include "Library/MathModels.h"
#include "culoom/Syntax/Holders.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;
using namespace culoom::build;

static constexpr int WarpSize = 32;

void KernelSemantics::enter(const Stmt &) {
  Threads.emplace(Kernel);
  Loop &Across = R.Loops.emplace_back();
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    addIndices(Axis, Across);
  const auto AddArray = [&](const ParmVarDecl *Parameter) {
    Variable &Array =
        Captures.add(VariableKey::kernelArray(R.Variables.size()));
    Array.From = Variable::Captured;
    Array.IsArray = true;
    Array.Decl = Parameter;
    Array.Type = Parameter ? Parameter->getType() : Context.VoidPtrTy;
    Array.Name = Array.Spelling = Parameter ? Parameter->getName() : "memory";
    return &Array;
  };
  Kernel.Memory = AddArray(nullptr);
  // A kernel may move its pointers, so they are modelled as local variables.
  for (const ParmVarDecl *Parameter : Function.parameters())
    if (Parameter->getType()->isPointerType()) {
      const Value Start{0, AddArray(Parameter)};
      Decls.initialize(*Parameter, nullptr, &Start);
    } else if (Parameter == Kernel.Fixed.first) {
      const Value Given{Integer(Kernel.Fixed.second)};
      Decls.initialize(*Parameter, nullptr, &Given);
    }
}

Poly KernelSemantics::bytesIn(QualType Type) const {
  if (Type->isIncompleteType() || !Type->isConstantSizeType())
    return 1;
  return Integer(Context.getTypeSizeInChars(Type).getQuantity());
}

LValue KernelSemantics::staticVariable(const VarDecl &Decl) {
  const VariableKey Key = VariableKey::staticStorage(Decl);
  Variable *Var = Captures.find(Key);
  if (!Var) {
    Var = &Captures.add(Key);
    Var->From = Variable::Captured;
    Var->Name = Var->Spelling = Decl.getNameAsString();
    Var->Type = Decl.getType();
    Var->Decl = &Decl;
    Var->IsArray = true;
    Var->IsShared = Decl.hasAttr<CUDASharedAttr>();
  }
  return {Var, true};
}

void KernelSemantics::markEscaped(const Variable &Var) {
  if (!Var.IsArray)
    Pass.Learned.Escaped.insert(Captures.keyOf(&Var));
}

void KernelSemantics::touchMemory(const Stmt &S, Variable *Array) {
  LValues
      .record({Array ? Array : Kernel.Memory, true, unknown(Context.LongTy)},
              /*IsWrite=*/true, nullptr)
      .Loc = S.getBeginLoc();
}

void KernelSemantics::havoc(const Stmt &S) {
  anySubStmt(S, [&](const Stmt &Part) {
    const auto *Name = dyn_cast<DeclRefExpr>(&Part);
    const auto *Decl = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (Decl && !Decl->getType().isConstant(Context) &&
        (Pass.Locals.contains(Decl) || Decl->getDeclContext() == &Function))
      if (const Variable *Var = LValues.lvalue(Name).Var;
          Var && (!isa<LambdaExpr>(S) || mayChange(*Decl, S)))
        markEscaped(*Var);
    return false;
  });
  touchMemory(S);
}

void KernelSemantics::bindStructured(const Expr &Init) {
  if (!isa<ArrayInitLoopExpr>(Init))
    Exprs.value(&Init);
  if (Init.isGLValue() || isa<ArrayInitLoopExpr>(Init))
    havoc(Init);
}

void KernelSemantics::assembly(const GCCAsmStmt &Asm) {
  const std::string Text = Asm.getAsmString();
  for (const Expr *Input : Asm.inputs())
    Exprs.value(Input);
  for (unsigned Index = 0; Index < Asm.getNumOutputs(); ++Index) {
    const Expr *Output = Asm.getOutputExpr(Index);
    const LValue At = LValues.lvalue(Output);
    if (Asm.isOutputPlusConstraint(Index))
      LValues.load(At, *Output);
    const bool IsLane = StringRef(Text).starts_with("mov.") &&
                        StringRef(Text).rtrim("; ").ends_with("%%laneid");
    LValues.store(At,
                  {IsLane
                       ? Math.apply(Atom::Remainder, {threadRank(), WarpSize})
                       : unknown(Output->getType())},
                  Output, Output);
  }
  if (Asm.getNumClobbers() || StringRef(Text).contains('['))
    touchMemory(Asm);
  if (StringRef(Text).contains("sync") || StringRef(Text).contains("bar"))
    Kernel.Barriers.push_back({&Asm, Barrier::Collective,
                               StringRef(Text).contains("bar"), -1,
                               unsigned(R.Accesses.size()), Loops});
}

bool KernelSemantics::evaluateStatement(const Stmt &S, Node &N) {
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S)) {
    assembly(*Asm);
  } else if (isa<ForStmt, WhileStmt, DoStmt>(S)) {
    kernelLoop(S, N);
  } else if (isa<CXXForRangeStmt>(S)) {
    havoc(S);
    Now.Guard = Math.both(Now.Guard, unknown(Context.BoolTy));
  } else if (isa<ReturnStmt>(S) && Frames.empty()) {
    if (const Expr *Given = llvm::cast<ReturnStmt>(S).getRetValue())
      Stmts.discard(Given);
    Now.Guard = 0;
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&S)) {
    for (const Decl *Each : Declarations->decls())
      if (const auto *Parts = dyn_cast<DecompositionDecl>(Each))
        bindStructured(*Parts->getInit());
      else if (const auto *Var = dyn_cast<VarDecl>(Each);
               Var && (Var->hasLocalStorage() ||
                       (Var->hasInit() && Var->getType().isConstant(Context))))
        Decls.declare(*Var);
  } else {
    return false;
  }
  return true;
}

Poly KernelSemantics::threadRank() const {
  return Poly(Kernel.Thread[0]) +
         blockSize(Kernel, 0) * (Poly(Kernel.Thread[1]) +
                                 blockSize(Kernel, 1) * Poly(Kernel.Thread[2]));
}

std::optional<Poly> KernelSemantics::coordinate(const Expr &E) {
  const auto *Pseudo = dyn_cast<PseudoObjectExpr>(&E);
  const auto *Property = Pseudo
                             ? dyn_cast<MSPropertyRefExpr>(
                                   Pseudo->getSyntacticForm()->IgnoreParens())
                             : nullptr;
  if (!Property)
    return std::nullopt;
  const StringRef Owner =
      llvm::cast<RecordDecl>(Property->getPropertyDecl()->getDeclContext())
          ->getName();
  const StringRef Name = Property->getPropertyDecl()->getName();
  const size_t Axis = StringRef("xyz").find(Name);
  if (Axis == StringRef::npos)
    return std::nullopt;
  Kernel.NamesOtherAxes |=
      Axis > 0 && (Owner.contains("threadIdx") || Owner.contains("blockDim"));
  if (Owner.contains("threadIdx"))
    return Poly(Kernel.Thread[Axis]);
  if (Owner.contains("blockIdx"))
    return Poly(Kernel.Block[Axis]);
  return Owner.contains("blockDim") ? blockSize(Kernel, Axis)
                                    : gridSize(Kernel, Axis);
}

/// A constant keeps its spelling, so that the output can assert the value that
/// a proof relied on.
std::optional<Poly>
KernelSemantics::evaluateConstant(const Expr &E, bool IsMacro, bool HasName) {
  IsMacro &= !HasName;
  Expr::EvalResult Result;
  if (!E.EvaluateAsInt(Result, Context) || !limitsOf(E.getType()))
    return std::nullopt;
  const Integer Given = integerOf(Result.Val.getInt());
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  const bool NamesLocal = anySubStmt(E, [](const Stmt &Part) {
    const auto *Inner = dyn_cast<DeclRefExpr>(&Part);
    return Inner && Inner->getDecl()->getParentFunctionOrMethod();
  });
  // A macro that names a local has no meaning elsewhere, so look inside it.
  if (NamesLocal && IsMacro)
    return std::nullopt;
  if (NamesLocal || (Name && isLibrary(*Name->getDecl())))
    return Given;
  Atom Named{Atom::Invariant, {}, Captures.spell(E), limitsOf(E.getType())};
  const bool IsGlobal =
      Name && !IsMacro &&
      Name->getDecl()->getDeclContext()->getRedeclContext()->isFileContext();
  if (IsGlobal)
    Named.Text = spellGlobal(*Name->getDecl());
  Named.Value = Given;
  const FunctionDecl *Scope = Frames.empty() ? &Function : Frames.back().Callee;
  // One spelling may have another value in another instantiation.
  Named.Operands = {Given, Integer(Scope->getID())};
  Poly Made = Math.unique(Named);
  Kernel.Constants.try_emplace(
      Made.asAtom(),
      NamedConstant{&E, IsGlobal || (IsMacro && isLiteralArithmetic(E))
                            ? nullptr
                            : Scope});
  return Made;
}

std::optional<Value> KernelSemantics::evaluateValue(const Expr &E) {
  if (const std::optional<Poly> Own = coordinate(E))
    return Value{*Own};

  if (const auto *Parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Exprs.value(Parameter->getReplacement());
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(&E))
    return Exprs.value(Bound->getSubExpr());
  if (isa<LambdaExpr, StmtExpr, CXXNewExpr, CXXDeleteExpr, AtomicExpr,
          BinaryConditionalOperator, CXXThisExpr, ArrayInitLoopExpr,
          UnaryExprOrTypeTraitExpr>(E)) {
    if (!isa<CXXThisExpr, UnaryExprOrTypeTraitExpr>(E))
      havoc(E);
    return Value{unknown(E.getType())};
  }
  const auto *Cast = dyn_cast<CastExpr>(&E);
  if (!Cast || E.isGLValue())
    return std::nullopt;
  const Expr *Operand = Cast->getSubExpr();
  switch (Cast->getCastKind()) {
  case CK_BitCast:
    return Exprs.value(Operand);
  case CK_ArrayToPointerDecay: {
    const LValue Row = LValues.lvalue(Operand);
    Value Start = LValues.address(Row, *Operand);
    // `tile[0]` may well be meant as the start of the whole array.
    if (!Row.Offset.asConstant())
      Start.Row = {Row.Offset, bytesIn(Operand->getType())};
    return Start;
  }
  case CK_FunctionToPointerDecay:
    return Value{unknown(E.getType())};
  case CK_PointerToIntegral:
  case CK_IntegralToPointer:
  case CK_LValueToRValueBitCast:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
    Exprs.value(Operand);
    return Value{unknown(E.getType())};
  default:
    return std::nullopt;
  }
}

std::optional<LValue> KernelSemantics::evaluateLValue(const Expr &E) {
  if (isa<StringLiteral, PredefinedExpr>(E))
    return LValue();
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E)) {
    if (isa<BindingDecl>(Name->getDecl()))
      return LValue{Kernel.Memory, true, unknown(Context.LongTy)};
    const auto *Decl = dyn_cast<VarDecl>(Name->getDecl());
    if (Decl && !Decl->hasLocalStorage() && !Pass.Locals.contains(Decl))
      return staticVariable(*Decl);
  }
  if (const auto *Cast = dyn_cast<CastExpr>(&E);
      Cast && Cast->getCastKind() == CK_LValueBitCast) {
    LValue Whole = LValues.lvalue(Cast->getSubExpr());
    Whole.IsPartial |= !Whole.IsElement;
    Whole.Temporary = {unknown(E.getType())};
    return Whole;
  }
  if (isa<ConditionalOperator>(E) && !E.getType().isConstQualified()) {
    havoc(E);
    return LValue{Kernel.Memory, true, unknown(Context.LongTy)};
  }
  // A member of shared memory is some of its bytes.
  const auto *Member = dyn_cast<MemberExpr>(&E);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (!Field)
    return std::nullopt;
  if (isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    if (const auto Found = Bound.find({currentObject(), Field});
        Found != Bound.end())
      return Found->second;
  const Expr *Root = Member;
  while (isa<MemberExpr>(Root) && !llvm::cast<MemberExpr>(Root)->isArrow())
    Root = llvm::cast<MemberExpr>(Root)->getBase()->IgnoreParenImpCasts();
  if (capturesMembersOf(*Root))
    return std::nullopt;
  LValue Part = LValues.member(*Member);
  if (Variable *Given = argumentAt(Part, E))
    return LValue{Given};
  if (Part.IsElement && !Part.IsPartial) {
    Part.Path.clear();
    const Poly Inside = Integer(Context.getFieldOffset(Field) / 8);
    Part.Offset = Part.Offset + Inside;
  }
  return Part;
}

std::optional<Value> KernelSemantics::evaluateLoad(const LValue &From,
                                                   QualType Type) {
  if (!From.IsElement)
    return Known.Escaped.contains(Captures.keyOf(From.Var))
               ? std::optional(Value{unknown(Type)})
               : std::nullopt;
  if (From.Var == Kernel.Memory || From.Var->From != Variable::Captured ||
      From.Var->IsShared || Type.isVolatileQualified() || From.IsPartial ||
      !limitsOf(Type) ||
      Known.writesIn(nullptr).contains(Captures.keyOf(From.Var)))
    return Value{unknown(Type)};
  Atom Loaded{Atom::Data, {From.Offset}, From.Var->Name, limitsOf(Type)};
  Loaded.Loops = Loops;
  return Value{Math.fresh(Loaded)};
}

/// The size of a cooperative group, with 0 for a whole block.
static std::optional<Integer> groupSize(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !isLibrary(*Class) || !Class->getIdentifier())
    return std::nullopt;
  if (Class->getName() == "thread_block")
    return 0;
  const auto *Tile = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if (Tile && Class->getName() == "thread_block_tile")
    return Tile->getTemplateArgs()[0].getAsIntegral().getZExtValue();
  return std::nullopt;
}

/// A call to a library, through a pointer, to a lambda or to another file.
std::optional<LValue> KernelSemantics::evaluateCall(const CallExpr &Call) {

  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  const bool IsForeign =
      !Callee || !(isLibrary(*Callee) || Callee->getBuiltinID());
  if (Method && Method->isTrivial())
    return std::nullopt;
  if (Callee && IsForeign && Callee->hasBody() &&
      !(Method && (Method->getParent()->isLambda() || Method->isVirtual()))) {
    // The model depends on the template's arguments, so mark them as used.
    if (const auto *Name =
            dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts()))
      for (const TemplateArgumentLoc &Each : Name->template_arguments())
        if (Each.getArgument().getKind() == TemplateArgument::Expression)
          Threads->evaluate(Exprs.value(Each.getSourceExpression()).Number);
    return std::nullopt;
  }
  LValue Result;
  if (const std::optional<Value> Computed =
          IsForeign ? std::nullopt : MathModels(*this).mathCall(Call)) {
    Result.Temporary = *Computed;
    return Result;
  }

  const std::string Spelled = Callee ? Callee->getNameAsString() : "";
  const StringRef Name = Spelled;
  std::vector<const Expr *> Arguments(Call.arg_begin(), Call.arg_end());
  const auto *Member = dyn_cast<MemberExpr>(Call.getCallee()->IgnoreImpCasts());
  if (Member)
    Arguments.insert(Arguments.begin(), Member->getBase());
  const std::optional<Integer> Group =
      Arguments.empty() || IsForeign
          ? std::nullopt
          : groupSize(Arguments[0]->IgnoreParenImpCasts()->getType());
  if (const std::optional<Poly> Answer = groupQuery(Name, Group))
    return LValue::temporary({*Answer});

  if (!IsForeign && (Name == "__mul24" || Name == "__umul24")) {
    const Integer Half = 1 << 23;
    const Limits Factor =
        Name == "__mul24" ? Limits{-Half, Half - 1} : Limits{0, (2 * Half) - 1};
    const Poly Left = Math.wrap(Exprs.value(Call.getArg(0)).Number, Factor),
               Right = Math.wrap(Exprs.value(Call.getArg(1)).Number, Factor);
    return LValue::temporary(
        {Math.wrap(Left * Right, *limitsOf(Call.getType()))});
  }

  // The objects that the `warp` pass generates point only to registers.
  const bool IsOnRegisters =
      Callee &&
      Callee->getQualifiedNameAsString().starts_with("culoom::regs::");
  bool TouchesMemory =
      IsForeign || (Name.contains("fence") && fencesTouchMemory());
  Poly First = -1;
  for (const auto [Index, Argument] : llvm::enumerate(Arguments)) {
    const QualType Type = Argument->getType();
    const RecordDecl *Record = Type->getAsRecordDecl();
    TouchesMemory |=
        Record && holdsPointer(*Record) && !Group && !IsOnRegisters;
    const LValue At = LValues.lvalue(Argument);
    const bool IsOverwritten = Index == 0 && Name == "operator=";
    const Value Given = IsOverwritten ? Value() : LValues.load(At, *Argument);
    if (Type->isPointerType() && Name != "printf" && Name != "__assert_fail")
      touchMemory(Call, Given.Array);
    if (Index == 0 && limitsOf(Type))
      First = Given.Number;
    if (Argument->isGLValue() && !Type.isConstQualified())
      LValues.store(At, {unknown(Type)}, Argument, &Call);
  }
  const bool IsSync =
      !IsForeign && (Name == "__syncthreads" || Name == "__syncwarp" ||
                     (Group && Name == "sync"));
  if (IsSync || Name.ends_with("_sync") || Name.starts_with("__syncthreads") ||
      (Group && Name != "tiled_partition" && !Name.ends_with("_index")))
    Kernel.Barriers.push_back(
        {&Call,
         IsSync && !(Group > WarpSize) ? Barrier::Plain : Barrier::Collective,
         Name.starts_with("__syncthreads") || Group == 0 || Group > WarpSize,
         Name.starts_with("__syncthreads") ? -1 : First,
         unsigned(R.Accesses.size()), Loops});
  if (TouchesMemory)
    touchMemory(Call);
  Result.Temporary = {unknown(Call.getType())};
  if (Call.isGLValue() && !Call.getType().isConstQualified() &&
      !Name.ends_with("=") && !IsOnRegisters) {
    havoc(Call);
    return LValue{Kernel.Memory, true, unknown(Context.LongTy)};
  }
  return Result;
}

/// An element of a shared array that a function takes by reference is read, and
/// perhaps written, at the call.
LValue KernelSemantics::passByReference(const LValue &At,
                                        const Expr &Argument) {
  if (!At.Var || !At.Var->IsShared || Argument.getType()->isArrayType() ||
      !Argument.isGLValue())
    return At;
  LValue Copy;
  Copy.Temporary = LValues.load(At, Argument);
  if (!Argument.getType().isConstQualified())
    LValues.store(At, Copy.Temporary, &Argument, &Argument);
  return Copy;
}

const CXXConstructExpr *KernelSemantics::currentObject() const {
  for (const Frame &Each : llvm::reverse(Frames)) {
    const auto *Call = dyn_cast<CXXMemberCallExpr>(Each.Call);
    if (!Call)
      return dyn_cast<CXXConstructExpr>(Each.Call);
    if (!isa<CXXThisExpr>(
            Call->getImplicitObjectArgument()->IgnoreParenImpCasts()))
      return constructionOf(*Call);
  }
  return nullptr;
}

/// Only a holder's shared storage is followed, and the integers that may index
/// it.
bool KernelSemantics::bindMember(const CXXConstructExpr &Made,
                                 const CXXCtorInitializer &Initializer) {
  const CXXConstructorDecl &Constructor = *Made.getConstructor();
  const FieldDecl *Field = Initializer.getMember();
  if (!Field || Field->isBitField() || !isSettled(*Field) ||
      llvm::none_of(llvm::seq(Made.getNumArgs()), [&](unsigned Index) {
        return bindingOf(Constructor, Index);
      }))
    return false;
  Bound.erase({&Made, Field});
  const Expr &Init = *Initializer.getInit();
  if (Field->getType()->isReferenceType()) {
    const LValue At = Addresses.referent(*withoutSelfCast(&Init));
    if (At.Var && At.Var->IsShared)
      Bound[{&Made, Field}] = At;
    else if (At.Var)
      markEscaped(*At.Var);
    return true;
  }
  const Value Given = Exprs.value(&Init);
  Addresses.expose(Given);
  if (limitsOf(Field->getType()) || (Given.Array && Given.Array->IsShared))
    Bound[{&Made, Field}] = LValue::temporary(Given);
  return true;
}

void KernelSemantics::finish(const Stmt &) {
  R.FoldedConstants.insert_range(Threads->Used);
}

Poly KernelSemantics::sizeIn(QualType Type, const Variable &) {
  return bytesIn(Type);
}

LValue KernelSemantics::unknownElement(const Expr &) {
  return {Kernel.Memory, true, unknown(Context.LongTy)};
}

std::optional<Value> KernelSemantics::evaluateAddress(const LValue &Of) {
  if (Of.Var && Of.Var->IsArray && Of.Path.empty() && !Of.IsPartial)
    return std::nullopt;
  if (Of.Var)
    markEscaped(*Of.Var);
  return Value{unknown(Context.VoidPtrTy)};
}

void KernelSemantics::redirectPointer(const Loop &, const Variable &Pointer) {
  markEscaped(Pointer);
}

void KernelSemantics::noteRow(LValue &Array, QualType Type) {
  if (Type->isConstantArrayType())
    Array.Row = {Array.Offset, bytesIn(Type)};
}

void KernelSemantics::noteStatement(const Node &N) {
  Kernel.Instances.push_back(
      {N.Source, N.Guard, N.Begin, N.End, !Loops.empty()});
}

void KernelSemantics::noteBranch(const Stmt &S, const Poly &Condition) {
  Kernel.Tests.push_back({&S, Condition});
}
