//===- Analyze.cpp - From directives to a plan ----------------------------===//

#include "Analyze.h"
#include "Layout.h"
#include "Predication/Predication.h"
#include "Shuffles.h"
#include "Uses.h"
#include "culoom/Analysis/Launches.h"
#include "culoom/Build/Build.h"
#include "culoom/Edit/SourceRewriter.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

std::string Plan::name(const std::string &Wanted, Key Place) {
  std::string &Name = Names[{Wanted, Place}];
  if (Name.empty())
    Name = Allocator.fresh(Wanted, [&](StringRef Each) {
      return isSpelledIn(Context->Idents, Each);
    });
  return Name;
}

namespace {

/// An array in one instantiation.
struct Target {
  Array *Of;
  const VarDecl *Decl;
  const Stmt *Statement;
  unsigned Width = 0;
};

/// One instantiation of the function with the directives.
struct Instance {
  std::vector<Target> Targets;
  std::optional<BlockShape> Shape;
  const ParmVarDecl *Width = nullptr;
};

} // namespace

static Refusal readClauses(const Directive &D, const Site &At, Instance &Own,
                           unsigned &Width) {
  const ASTContext &Context = At.Function->getASTContext();
  if (const Clause *Given = D.find(Clause::Width)) {
    const std::optional<BlockShape> Lanes =
        shapeOf(At.expressions(*Given), Context);
    const auto *Name =
        dyn_cast<DeclRefExpr>(At.expressions(*Given)[0]->IgnoreParenImpCasts());
    const auto *Parameter =
        Name ? dyn_cast<ParmVarDecl>(Name->getDecl()) : nullptr;
    if (Parameter && At.Function->hasAttr<CUDAGlobalAttr>() &&
        Parameter->getType()->isIntegerType() &&
        (!Own.Width || Own.Width == Parameter))
      Own.Width = Parameter;
    else if (!Lanes || Lanes->X > WarpSize || !llvm::isPowerOf2_32(Lanes->X))
      return Message{Diag::WarpClause,
                     Given->Loc,
                     {"a width must be the constant 1, 2, 4, 8, 16 or 32, or "
                      "one parameter of the kernel"}};
    Width = Lanes ? Lanes->X : WarpSize;
  }
  const Clause *Given = D.find(Clause::Block);
  if (!Given)
    return std::nullopt;
  const std::optional<BlockShape> Shape =
      shapeOf(At.expressions(*Given), Context);
  if (!Shape)
    return Message{Diag::WarpClause,
                   Given->Loc,
                   {"a block's shape must be up to three positive constants, "
                    "for at most 1024 threads"}};
  if (Own.Shape && Own.Shape != Shape)
    return Message{Diag::WarpClause,
                   Given->Loc,
                   {"another directive gives this block another shape"}};
  Own.Shape = Shape;
  return std::nullopt;
}

static std::vector<const Decl *> arraysOf(const Directive &D, const Site &At) {
  const Clause *Named = D.find(Clause::Array);
  if (!Named)
    return {cast<DeclStmt>(At.Body)->decl_begin(),
            cast<DeclStmt>(At.Body)->decl_end()};
  std::vector<const Decl *> Found;
  for (const Expr *E : At.expressions(*Named)) {
    const auto *Name = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
    Found.push_back(Name && !Name->hasQualifier() ? Name->getDecl() : nullptr);
  }
  return Found;
}

static Refusal addTargets(Plan &P, const Directive &D, const Site &At,
                          Instance &Own) {
  unsigned Width = 0;
  if (Refusal Problem = readClauses(D, At, Own, Width))
    return Problem;
  P.Markers.insert(keyOf(*At.Marker));
  const bool IsScoped = D.find(Clause::Array);
  for (const Decl *Each : arraysOf(D, At)) {
    const auto *Var = dyn_cast_or_null<VarDecl>(Each);
    if (!Var || !Var->hasAttr<CUDASharedAttr>() ||
        !Var->getType()->isArrayType())
      return Message{IsScoped ? Diag::WarpNotShared : Diag::WarpMisplaced,
                     D.Loc};
    const std::string Name = Var->getNameAsString();
    if (!IsScoped && !Var->getType()->isConstantArrayType())
      return Message{Diag::WarpRuntimeSize, Var->getLocation(), {Name}};
    // Some of CUDA's own types have copy operations that only copy.
    const QualType Element = P.Context->getBaseElementType(Var->getType());
    if (const RecordDecl *Record = Element->getAsRecordDecl();
        Record && !isLibrary(*Record) &&
        !Element.getUnqualifiedType().isTriviallyCopyableType(*P.Context))
      return Message{Diag::WarpElementType, Var->getLocation(), {Name}};
    if (llvm::any_of(Own.Targets, [&](const Target &Old) {
          return Old.Decl == Var &&
                 (!Old.Of->IsScoped ||
                  P.Context->getSourceManager().isPointWithin(
                      D.Loc, Old.Of->Source->Loc, Old.Statement->getEndLoc()));
        }))
      return Message{Diag::NestedDirective, D.Loc};

    const auto Found = llvm::find_if(P.Arrays, [&](const Array &Old) {
      return Old.Source == &D && Old.Decl->getLocation() == Var->getLocation();
    });
    Array &Of = Found != P.Arrays.end()
                    ? *Found
                    : P.Arrays.emplace_back(Array{&D, Var, At.Body, IsScoped});
    Of.TypeName = P.name(Name + "_type", keyOf(*At.Body));
    Of.RegistersName = P.name(Name + "_registers", keyOf(*At.Body));
    Own.Targets.push_back({&Of, Var, At.Body, Width});
    if (Refusal Problem =
            findUses(P, Of, *Var, *At.Function,
                     IsScoped ? *At.Body : *At.Function->getBody()))
      return Problem;
  }
  return std::nullopt;
}

static std::vector<const Access *> accessesOf(const KernelRegion &R,
                                              const Target &T) {
  std::vector<const Access *> Found;
  const auto Add = [&](ArrayRef<Access> Among) {
    for (const Access &A : Among)
      if (A.Var->Decl &&
          A.Var->Decl->getCanonicalDecl() == T.Decl->getCanonicalDecl())
        Found.push_back(&A);
  };
  if (!T.Of->IsScoped)
    Add(R.Accesses);
  for (const StatementInstance &Each : R.Instances)
    if (T.Of->IsScoped && keyOf(*Each.Source) == keyOf(*T.Statement))
      Add(R.accesses(Each));
  if (const auto *Marked = dyn_cast<AttributedStmt>(T.Statement))
    return accessesOf(R, {T.Of, T.Decl, Marked->getSubStmt()});
  return Found;
}

/// Whether two variables may alias. Distinct shared arrays can't, except that
/// all arrays of unknown size start at the same address.
static bool mayConflict(const Variable &Left, const Variable &Right,
                        const KernelRegion &R) {
  const auto IsApart = [](const Variable &Var) {
    return Var.Decl &&
           (!isa<ParmVarDecl>(Var.Decl) || Var.Type.isRestrictQualified());
  };
  const auto IsDynamic = [](const Variable &Var) {
    return Var.IsShared && Var.Type->isIncompleteArrayType();
  };
  if (&Left == &Right || &Left == R.Memory || &Right == R.Memory ||
      (IsDynamic(Left) && IsDynamic(Right)))
    return true;
  if (Left.IsShared || Right.IsShared)
    return false;
  return !(IsApart(Left) && IsApart(Right)) &&
         !Left.Type.isRestrictQualified() && !Right.Type.isRestrictQualified();
}

/// The statement after `array(...)` works on a copy, which is made at its
/// start.
static Refusal checkStatement(const KernelRegion &R, const Target &T) {
  const auto *Marked = dyn_cast<AttributedStmt>(T.Statement);
  const Stmt &S = Marked ? *Marked->getSubStmt() : *T.Statement;
  const SourceManager &Sources = R.Context->getSourceManager();
  for (const StatementInstance &Each : R.Instances) {
    if (keyOf(*Each.Source) != keyOf(S))
      continue;
    for (const Barrier &Wait : R.Barriers)
      if (Wait.IsBlockWide &&
          ((Each.Begin < Wait.Order && Wait.Order < Each.End) ||
           Sources.isPointWithin(Wait.Source->getBeginLoc(), S.getBeginLoc(),
                                 S.getEndLoc())))
        return limitation(
            Wait.Source->getBeginLoc(),
            "a block's barrier in the statement after 'array(...)'",
            "end the statement before the barrier");
    for (const Access &A : R.accesses(Each))
      if (A.Var == R.Memory || (A.Var->IsShared && A.Var->Decl != T.Decl &&
                                A.Var->Type->isIncompleteArrayType() &&
                                T.Decl->getType()->isIncompleteArrayType()))
        return limitation(A.Loc,
                          "an access that may or may not be to '" +
                              T.Decl->getNameAsString() + "'",
                          "move it out of the statement after 'array(...)'");
  }
  return std::nullopt;
}

/// A barrier stays if it may order anything but \p Moved.
static void joinBarriers(Plan &P, const KernelRegion &R,
                         const std::set<const Access *> &Moved,
                         ThreadEvaluator &Threads) {
  for (const Barrier &Each : R.Barriers) {
    BarrierUse &Own = P.Barriers[keyOf(*Each.Source)];
    Own.IsPlain = Each.Does == Barrier::Plain;
    Own.IsBlockWide = Each.IsBlockWide;
    Own.HasFixedMask |= !Each.Mask.dependsOnData();
    Own.NamesAllLanes |=
        !Each.Mask.dependsOnData() &&
        llvm::any_of(Threads.evaluate(Each.Mask), [](const ThreadValue &Mask) {
          return Mask.is(-1) || Mask.is(UINT32_MAX);
        });
    const Loop *Around = Each.Loops.empty() ? nullptr : Each.Loops.front();
    std::map<const Variable *, bool> Before, After;
    for (const Access &A : R.Accesses) {
      if (!A.Var->IsArray || A.Var->From == Variable::Local ||
          Moved.contains(&A))
        continue;
      if (A.Order < Each.Order || A.isIn(Around))
        Before[A.Var] |= A.IsWrite;
      if (A.Order >= Each.Order || A.isIn(Around))
        After[A.Var] |= A.IsWrite;
    }
    for (const auto &[First, Writes] : Before)
      for (const auto &[Second, AlsoWrites] : After)
        Own.IsNeeded |=
            (Writes || AlsoWrites) && mayConflict(*First, *Second, R);
  }
}

static std::string typeCheckOf(const Target &T, const ASTContext &Context) {
  std::string Text =
      "culoom::regs::HasShape<" + T.Of->TypeName + ", " +
      std::to_string(
          Context
              .getTypeSizeInChars(Context.getBaseElementType(T.Decl->getType()))
              .getQuantity());
  for (const ArrayType *Rows = Context.getAsArrayType(T.Decl->getType()); Rows;
       Rows = Context.getAsArrayType(Rows->getElementType())) {
    const auto *Sized = dyn_cast<ConstantArrayType>(Rows);
    Text += ", " + std::to_string(Sized ? Sized->getZExtSize() : 0);
  }
  const std::vector<std::string> Members =
      offsetChecks(Context.getBaseElementType(T.Decl->getType()),
                   "std::remove_all_extents_t<" + T.Of->TypeName + ">");
  return Members.empty()
             ? Text + ">"
             : "(" + Text + "> && " + llvm::join(Members, " && ") + ")";
}

/// Records the constants that the proofs used, and returns \p Owner's.
static ConstantChecks joinConstants(Plan &P, const KernelRegion &R,
                                    const FunctionDecl &Owner,
                                    ThreadEvaluator &Threads) {
  const SourceManager &Sources = P.Context->getSourceManager();
  Threads.Used.insert_range(R.FoldedConstants);
  std::map<const FunctionDecl *, ConstantChecks> ByFunction{{&Owner, {}}};
  for (const Atom *Each : Threads.Used) {
    const NamedConstant Named = R.Constants.lookup(Each);
    const FunctionDecl *Scope = Named.Scope;
    if (!Scope && Sources.isBeforeInTranslationUnit(Named.Source->getBeginLoc(),
                                                    Owner.getEndLoc()))
      Scope = &Owner;
    for (const FunctionDecl *Later : P.Functions)
      if (!Scope &&
          Sources.isPointWithin(Named.Source->getBeginLoc(),
                                Later->getBeginLoc(), Later->getEndLoc()))
        Scope = Later;
    const bool IsName = llvm::all_of(Each->Text, [](char C) {
      return llvm::isAlnum(C) || C == '_' || C == ':';
    });
    const std::string Spelled = IsName && Named.Source->getBeginLoc().isFileID()
                                    ? Each->Text
                                    : "(" + Each->Text + ")";
    if (Scope &&
        P.Macros->holdsAt(Named.Source->getBeginLoc(), Scope->getEndLoc()))
      ByFunction[Scope].insert(
          {(Named.Source->getType()->isEnumeralType() ? "(long long)" : "") +
               Spelled,
           printInteger(*Each->Value)});
  }
  for (const auto &[Function, Checks] : ByFunction)
    P.Checks[keyOf(*Function)].insert(Checks);
  return ByFunction[&Owner];
}

/// Whether some constant has another value in each set. Only such a constant
/// lets the output's `std::conditional_t` tell two variants apart.
static bool contradict(const ConstantChecks &Left,
                       const ConstantChecks &Right) {
  return llvm::any_of(Left, [&](const ConstantCheck &One) {
    return llvm::any_of(Right, [&](const ConstantCheck &Other) {
      return One.Name == Other.Name && One.Value != Other.Value;
    });
  });
}

/// Whether a layout for blocks of \p Large can serve blocks of \p Small, which
/// it can if they are its first warps, with the same thread indices.
static bool isPrefixOf(BlockShape Small, BlockShape Large) {
  return Small == Large || (Small.X == Small.threads() &&
                            Large.X == Large.threads() && Small.X <= Large.X &&
                            Small.X % WarpSize == 0 && Large.X % WarpSize == 0);
}

static Refusal placeArray(const Footprint &F, const Target &T,
                          const ConstantChecks &Constants) {
  Array &Of = *T.Of;
  const std::string TypeCheck = typeCheckOf(T, *F.R.Context);
  const BlockShape Shape = F.R.Shape;
  auto Found = llvm::find_if(Of.Variants, [&](const Variant &Old) {
    return Old.TypeCheck == TypeCheck && !contradict(Old.Constants, Constants);
  });
  if (Found == Of.Variants.end()) {
    std::optional<Layout> Places = chooseLayout(F, int(T.Width));
    if (!Places)
      return Message{Diag::WarpTooLarge,
                     T.Decl->getLocation(),
                     {T.Decl->getNameAsString(), std::to_string(MaxRegisters)}};
    Of.Variants.push_back({Constants, TypeCheck, Shape, std::move(*Places)});
    Found = std::prev(Of.Variants.end());
    for (const BlockAccess &Each : F.Accesses)
      if (llvm::any_of(Each.Threads, std::mem_fn(&ThreadAccess::isActive)))
        Found->SharedAccesses += (Each.Bytes + 3) / 4;
  } else if (!serves(Found->Places, F) || !isPrefixOf(Shape, Found->Shape)) {
    return Message{Diag::WarpInstances, Of.Source->Loc};
  } else {
    std::erase_if(Found->Constants, [&](const ConstantCheck &Each) {
      return !Constants.contains(Each);
    });
  }
  if (!llvm::is_contained(Found->Shapes, Shape))
    Found->Shapes.push_back(Shape);
  if (Of.IsScoped)
    noteTouched(Found->Places, F);
  return joinShuffles(F, Found->Places);
}

/// Joins in what holds when \p Kernel runs \p Owner in blocks of \p Shape.
static Refusal analyzeLaunch(Plan &P, const FunctionDecl &Owner,
                             const Instance &Own, const FunctionDecl &Kernel,
                             BlockShape Shape, FixedArgument Fixed,
                             bool IsGuessed) {
  std::vector<Message> Problems;
  const std::unique_ptr<KernelRegion> R =
      buildKernel(Kernel, Shape, Problems, Fixed);
  if (!R)
    return Problems.front();
  if (IsGuessed && R->NamesOtherAxes)
    return Message{Diag::WarpInstances, Own.Targets[0].Of->Source->Loc};
  if (!R->Inlined.contains(&Owner) && &Owner != &Kernel)
    return limitation(Own.Targets[0].Of->Source->Loc,
                      "a function that is called from a lambda",
                      "call it from the kernel or a __device__ function");
  ThreadEvaluator Threads(*R);
  for (const Access &A : R->Accesses)
    if (A.Var == R->Memory && A.Origin && P.Uses.contains(keyOf(*A.Origin)))
      return limitation(A.Loc, "a pointer that may lead to different arrays",
                        "make the arrays rows of one, and switch an index");

  std::vector<Footprint> Footprints;
  std::set<const Access *> Moved;
  for (const Target &T : Own.Targets) {
    const std::vector<const Access *> Accesses = accessesOf(*R, T);
    // With array(s), the accesses become a load and a store that barriers still
    // order.
    if (!T.Of->IsScoped)
      Moved.insert(Accesses.begin(), Accesses.end());
    else if (Refusal Problem = checkStatement(*R, T))
      return Problem;
    if (Refusal Problem =
            measure(Footprints.emplace_back(Footprint{*R, *T.Of}), P, Accesses,
                    Threads, T.Width ? T.Width : WarpSize))
      return Problem;
  }
  for (const BranchTest &Each : R->Tests) {
    // Lanes agree on a constant whatever its value, so it needs no static
    // check, unless it discards code that the model then lacks.
    const auto *If = dyn_cast<IfStmt>(Each.Source);
    if (!(If && If->isConstexpr()) &&
        !Each.Condition.mentions([](const Atom &A) {
          return A.Op == Atom::Data || A.Op == Atom::Counter;
        }))
      continue;
    const ThreadEvaluator::Values Holds = Threads.evaluate(Each.Condition);
    for (unsigned Width = 2; Width <= WarpSize; Width *= 2)
      if (!isUniform(Holds, Width))
        P.Divergent[Width].insert(keyOf(*Each.Source));
  }
  joinBarriers(P, *R, Moved, Threads);

  const ConstantChecks Constants = joinConstants(P, *R, Owner, Threads);
  for (const auto [F, T] : llvm::zip(Footprints, Own.Targets)) {
    if (Refusal Problem = placeArray(F, T, Constants))
      return Problem;
    for (const BlockAccess &Each : F.Accesses)
      for (const Loop *L : Each.Made->Loops)
        if (L->IsUnrolled && T.Of->Variants.back().Places.Registers > 1 &&
            Each.At->Executions > 1 && Each.Made->Offset != 0 &&
            llvm::all_of(Each.Threads, [](const ThreadAccess &Own) {
              return Own.Offset.isExact();
            }))
          P.Unrolled[keyOf(*L->Source)] = L->Source;
  }
  for (const FunctionDecl *Called : R->Inlined)
    if (Called->getReturnType()->isIntegralOrEnumerationType())
      P.Trusted.insert(Called);
  return std::nullopt;
}

static Refusal analyzeLaunches(Plan &P, const FunctionDecl &Owner,
                               const Instance &Own, SourceLocation Loc) {
  struct Launch {
    const FunctionDecl *Kernel;
    BlockShape Shape;
    /// Why the shape is a guess, if it is one.
    std::string Unknown;
  };
  const auto UnknownBlock = [&](const FunctionDecl &Kernel,
                                const std::string &Why) {
    return Message{
        Diag::WarpUnknownBlock, Loc, {Kernel.getNameAsString(), Why}};
  };
  // The largest block goes first, since its layout may serve the others.
  std::multimap<unsigned, Launch, std::greater<>> Launches;
  for (const FunctionDecl *Kernel : kernelsOf(Owner, P.Functions)) {
    std::vector<BlockShape> Shapes;
    const std::string Why = Own.Shape ? "" : findShapes(*Kernel, Shapes);
    if (Own.Shape)
      Shapes = {*Own.Shape};
    else if (!Why.empty())
      Shapes = wholeWarpShapes(*Kernel);
    if (Shapes.empty())
      return UnknownBlock(*Kernel, Why);
    P.IsForWholeWarps |= !Why.empty();
    for (const BlockShape Shape : Shapes)
      Launches.insert({Shape.threads(), {Kernel, Shape, Why}});
  }
  if (Launches.empty())
    return Message{Diag::WarpNoKernel, Loc};
  P.WidthParameter = Own.Width;
  for (const auto &[Kernel, Shape, Unknown] : llvm::make_second_range(Launches))
    for (int Width = WarpSize; Width > 0; Width = Own.Width ? Width / 2 : 0) {
      Refusal Problem = analyzeLaunch(P, Owner, Own, *Kernel, Shape,
                                      {Own.Width, Width}, !Unknown.empty());
      if (Problem && !Unknown.empty() && Problem->Id == Diag::WarpInstances)
        return UnknownBlock(*Kernel, Unknown);
      if (Problem && !Unknown.empty() && Problem->Id == Diag::WarpAcross)
        Problem->Notes.push_back(
            {Diag::Because,
             Loc,
             {"this is in a block of " + std::to_string(Shape.threads()) +
              " threads, which was tried since " + Unknown +
              "; block(x, y, z) names the real one"}});
      if (Problem)
        return Problem;
    }
  return std::nullopt;
}

/// A helper has one copy, so all its calls must pass arrays in the same places.
static Refusal checkHelpers(Plan &P) {
  for (const Expr *Each : P.Paths.Initializers)
    if (!P.Paths.Links.contains(keyOf(*Each->IgnoreParenImpCasts())))
      return limitation(
          Each->getBeginLoc(),
          "pointers to registers and to memory in one declaration",
          "declare each in a statement of its own");
  for (const auto &[Place, Call] : P.Paths.Calls) {
    const Key Body = keyOf(*Call->getDirectCallee());
    Helper &Own = P.Helpers.at(Body);
    const clang::SourceLocation Home = P.Owners[0]->getLocation();
    if (!isa<CXXMethodDecl>(Own.Function))
      Own.Name = P.name(Own.Function->getNameAsString() + "_for_" +
                            P.Owners[0]->getNameAsString(),
                        Body);
    for (const unsigned Index : Own.Parameters)
      if (!P.Paths.Links.contains(
              keyOf(*Call->getArg(Index)->IgnoreParenImpCasts())))
        return limitation(Call->getArg(Index)->getBeginLoc(),
                          "a function that is given registers in one call and "
                          "memory in another",
                          "give one of the calls a function of its own");
    const SourceManager &Sources = P.Context->getSourceManager();
    if (!Sources.isBeforeInTranslationUnit(Own.Function->getLocation(), Home) ||
        Body == keyOf(*P.Owners[0]))
      return limitation(Call->getBeginLoc(),
                        "passing an array to a function that is defined later",
                        "define it before the function with the directive");
  }
  return std::nullopt;
}

Refusal warp::analyze(Plan &P, ArrayRef<const Directive *> Directives) {
  P.Context = &Directives[0]->Sites[0].Function->getASTContext();
  llvm::MapVector<const FunctionDecl *, Instance> Instances;
  for (const Directive *D : Directives)
    for (const Site &At : D->Sites) {
      P.Owners.insert(At.Function);
      if (Refusal Problem = addTargets(P, *D, At, Instances[At.Function]))
        return Problem;
    }
  if (Refusal Problem = checkHelpers(P))
    return Problem;

  for (const auto &[Owner, Own] : Instances)
    if (Refusal Problem = analyzeLaunches(P, *Owner, Own, Directives[0]->Loc))
      return Problem;
  for (const auto &[Place, At] : P.Uses)
    if (!At.IsRead && !At.IsWritten)
      return limitation(Place.first, "an access that the model doesn't reach",
                        "remove it, or make it a statement of its own");

  P.LanesName = P.name("Lanes");
  chooseColumns(P);
  if (Refusal Problem = predicate(P))
    return Problem;
  chooseRelays(P);
  return std::nullopt;
}
