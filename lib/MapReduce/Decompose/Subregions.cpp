//===- Subregions.cpp - One statement as a region of its own --------------===//
//
// A callee's loop is compiled where it is written, as if it had a directive.
// Its struct stands before the region's function, in the callee's namespace.
//
//===----------------------------------------------------------------------===//

#include "Decompose/Subregions.h"
#include "Decompose/Types.h"
#include "culoom/Edit/FunctionCopy.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;
using namespace culoom;

static const DeclContext *lexicalNamespaceOf(const Decl &D) {
  const DeclContext *Scope = D.getLexicalDeclContext();
  while (!Scope->isFileContext())
    Scope = Scope->getLexicalParent();
  return Scope->getPrimaryContext();
}

/// A place before the directive's function, from which the namespace of \p
/// Function can be opened again.
static StructHome homeFor(const FunctionDecl &Function, const Directive &D) {
  const DeclContext *Wanted = lexicalNamespaceOf(writtenAs(Function));
  StructHome Home{D.Outermost};
  while (!lexicalNamespaceOf(*Home.Before)->Encloses(Wanted))
    Home.Before = cast<Decl>(Home.Before->getLexicalDeclContext());
  bool IsOpen = false;
  for (const DeclContext *Scope = Wanted; !Scope->isTranslationUnit();
       Scope = Scope->getParent()) {
    const auto *Space = dyn_cast<NamespaceDecl>(Scope);
    if (!Space)
      continue;
    IsOpen |= Scope->Equals(lexicalNamespaceOf(*Home.Before));
    if (!Space->isAnonymousNamespace())
      Home.Qualifier.insert(0, Space->getNameAsString() + "::");
    if (!IsOpen)
      Home.Namespaces.insert(Home.Namespaces.begin(), Space);
  }
  Home.Qualifier = Wanted->Equals(lexicalNamespaceOf(*D.Outermost))
                       ? ""
                       : "::" + Home.Qualifier;
  return Home;
}

/// Adds the outermost calls in \p Step whose loops no kernel shares out.
static void addSerialCalls(const ProgramNode &Step,
                           std::vector<const Expr *> &Calls) {
  if (Step.Launched && Step.Launched->hasNest())
    return;
  const auto HasLoop = [](const Node &Top, const auto &Recurse) -> bool {
    return Top.Repeats ||
           llvm::any_of(
               llvm::concat<const Node>(Top.Children, Top.Calls),
               [&](const Node &Each) { return Recurse(Each, Recurse); });
  };
  const auto Add = [&](const Node &Top, const auto &Recurse) -> void {
    for (const Node &Each : Top.Calls)
      if (HasLoop(Each, HasLoop))
        Calls.push_back(Each.CalledBy);
    if (Step.Children.empty())
      for (const Node &Each : Top.Children)
        Recurse(Each, Recurse);
  };
  Add(*Step.Source, Add);
  for (const ProgramNode &Each : Step.Children)
    addSerialCalls(Each, Calls);
}

void culoom::describeForHost(const Plan &P, OutlinedRegion &Text) {
  const Region &R = *P.Model;
  addSerialCalls(P.Host.Root, Text.SerialCalls);
  Text.HasPlainArrays = llvm::all_of(P.Data.Arrays, [&](const ArrayUse &Use) {
    const Variable &Array = *Use.Var;
    return isPlain(Array.isContainer()           ? Array.Element
                   : Array.Type->isPointerType() ? Array.Type->getPointeeType()
                                                 : Array.Type,
                   *R.Context);
  });
  Text.HasLittleWork = llvm::all_of(P.kernels(), [&](const Kernel &K) {
    const std::optional<Integer> Trips = constantTrips(R, K.Loops.Perfect);
    return Trips && *Trips <= ShortLoop &&
           llvm::all_of(R.accesses(*K.Source), [&](const Access &A) {
             return A.Loops.size() <= K.bodyDepth();
           });
  });
}

std::optional<Subregion> culoom::compileSubregion(
    const Stmt &Part, const HostBody &In, const ClauseScope &Clauses,
    const HostContext &Where, RegionCompiler Compile,
    llvm::function_ref<bool(const OutlinedRegion &)> IsBetterSplit,
    std::vector<Message> &Messages) {
  Directive Own = directiveFor(Part, *In.Function, Clauses);
  Own.Renamed = Where.D.Renamed;
  const StructHome Home = homeFor(*In.Function, Where.D);
  // A trial that fails uses up no name.
  NameAllocator Names = Where.Names;
  Assembler Struct(*Where.At.Function, Names);
  StructPlace Place{Where.Macros, Where.Editor.placeBefore(*Home.Before),
                    Where.D.Range.getBegin(), Struct.nextPrefix(), Where.Data};
  if (In.Clone && !In.Clone->SelfType.empty())
    Place.Self = Where.Self;
  if (In.Clone)
    Place.Caller = Where.At.Function;

  std::optional<OutlinedRegion> Text = Compile(Own, Place, Messages);
  // A loop may only read what another one reduces.
  if (!Text &&
      llvm::is_contained(llvm::map_range(Messages, std::mem_fn(&Message::Id)),
                         Diag::NoSuchReduction)) {
    Own.Reductions.clear();
    Messages.clear();
    Text = Compile(Own, Place, Messages);
  }
  if (!Text || IsBetterSplit(*Text))
    return std::nullopt;
  // A `schedule` around several subregions is for those that can follow it.
  if (!Clauses.At || Clauses.At->Body != &Part)
    std::erase_if(Messages, [](const Message &Each) {
      return Each.Id == Diag::ScheduleImpossible;
    });
  const bool IsIsolated = !Text->HasPlainArrays;
  Struct.add(std::move(*Text));
  Subregion Result{&Part, Struct.assemble(Home, /*NeedsElse=*/true),
                   IsIsolated};
  Where.Names = std::move(Names);
  return Result;
}
