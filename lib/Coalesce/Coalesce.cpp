//===- Coalesce.cpp - A kernel's accesses become contiguous ---------------===//
//
// Before:
//
//   #pragma culoom coalesce
//   __global__ void sum(int n, const float *m, float *out) {
//     ... total += m[row * n + k]; ...
//   }
//   sum<<<grid, block>>>(n, m, out);
//
// After, the kernel stays as it is for any launch that culoom doesn't see, and
// these follow it:
//
//   __device__ void sum_coalesced_thread(thread, m_tile, n, m, out) {
//     ... total += m_tile.read(m[row * n + k]); ...
//   }
//   __global__ void sum_coalesced_kernel(...) { picks a thread, and runs it }
//   void sum_coalesced(launch, n, m, out) { checks, and launches either }
//   sum_coalesced(culoom::coalesce::launch(grid, block), n, m, out);
//
// The stages, each with its header:
//
//   Analysis/Survey      what ties a thread to its warp or its block
//   Analysis/References  the accesses to global memory
//   Analysis/Sample      their costs on a typical launch
//   Analysis/Bounds      the bytes that they may touch
//   Plan/Staging         the tiles and copies that could serve each array
//   Plan/Choose          the cheapest mapping of threads, and its stagings
//   Emit/Clone           the text
//
// docs/coalesce.md lists what is left alone.
//
//===----------------------------------------------------------------------===//

#include "culoom/Coalesce/Coalesce.h"
#include "Analysis/Copyable.h"
#include "Emit/Clone.h"
#include "Emit/Launches.h"
#include "Emit/StaticChecks.h"
#include "Plan/Choose.h"
#include "culoom/Analysis/Launches.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Basic/Text.h"
#include "culoom/Build/Build.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

/// Gives arrays the bytes that `extent` clauses name. Returns an error.
static std::optional<Message> readExtents(const Directive &D, const Site &At,
                                          Model &M) {
  Algebra &Math = M.R->Math;
  for (const auto &[Loc, Pointer, Extent] : D.Arrays) {
    const auto Own = llvm::find_if(M.Arrays, [&](const Array &Each) {
      return Each.isNameable() && Each.Var->Spelling == Pointer.Text;
    });
    const QualType Type =
        At.expression(Pointer)->IgnoreParenImpCasts()->getType();
    if (Own == M.Arrays.end() ||
        Type->getPointeeOrArrayElementType()->isIncompleteType())
      return Message{Diag::CoalesceClause,
                     Loc,
                     {"'" + Pointer.Text + "' in this clause is not an array " +
                      "that the kernel subscripts"}};
    for (const Expr *Each :
         {At.expression(Extent->Start), At.expression(Extent->Count)})
      if (anySubStmt(*Each, [](const Stmt &Part) {
            const auto *Name = dyn_cast<DeclRefExpr>(&Part);
            const auto *Var =
                Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
            return isa<PseudoObjectExpr, CallExpr>(Part) ||
                   (isa<Expr>(Part) &&
                    cast<Expr>(Part).getType()->isPointerType()) ||
                   (Var && !isa<ParmVarDecl>(Var) &&
                    !Var->isUsableInConstantExpressions(Var->getASTContext()));
          }))
        return Message{Diag::CoalesceClause,
                       Loc,
                       {"an extent must be arithmetic on the kernel's "
                        "parameters and constants"}};
    const Poly Size = Integer(
        M.R->Context->getTypeSize(
            Type->isPointerType()
                ? Type->getPointeeType()
                : M.R->Context->getAsArrayType(Type)->getElementType()) /
        8);
    const Poly Start =
        Math.unique({Atom::Invariant, {}, Extent->Start.Text}) * Size;
    std::vector<Bounds> All{
        {Start,
         Start + Math.unique({Atom::Invariant, {}, Extent->Count.Text}) * Size -
             1}};
    if (std::exchange(Own->HasExtent, true))
      All.push_back(*Own->Bytes);
    Own->Bytes = unite(All, Math);
  }
  return std::nullopt;
}

namespace {

/// One instantiation, and what it is to become.
struct Instance {
  Model M;
  Survey Does;
  Plan Chosen;
  std::string Condition;
};

class KernelRewriter {
public:
  KernelRewriter(const Directive &D, const MacroRecord &Macros,
                 LaunchEditor &Callers, std::vector<Message> &Messages)
      : D(D), Macros(Macros), Sources(Macros.PP.getSourceManager()),
        Callers(Callers), Editor(Callers.File), Messages(Messages),
        Written(writtenAs(*D.Sites[0].Function)),
        File(Sources.getFileID(D.Range.getBegin())),
        Place(D.StandsFor
                  ? placeAfterInclusion(Written, File)
                  : placeAfter(Sources.getExpansionLoc(Written.getEndLoc())
                                   .getLocWithOffset(1),
                               Sources)),
        Found(findLaunches(Written, File,
                           D.IsInCopy && Sources.getMainFileID() == File,
                           Macros)) {}

  /// \p Launchers holds the names that generated functions start with.
  void run(NameAllocator &Launchers) {
    if (D.StandsFor && Place.isInvalid())
      return Messages.push_back(
          {Diag::CoalesceLaunch,
           D.Range.getBegin(),
           {Written.getNameAsString(),
            "its header is included inside a declaration"}});
    if (D.StandsFor && !Found.canReachLauncher())
      return llvm::append_range(Messages, Found.Warnings);
    std::optional<Message> Alone;
    for (const Site &At : D.Sites) {
      std::optional<Message> Problem = analyze(At, Instances.emplace_back());
      if (Problem && Problem->isError())
        return Messages.push_back(*Problem);
      if (Problem)
        Instances.pop_back();
      if (Problem && !Alone)
        Alone = std::move(Problem);
    }
    if (!Instances.empty())
      Alone = !Found.canReachLauncher() ? swapInPlace() : addClones(Launchers);
    if (Alone) {
      if (D.StandsFor)
        Alone->Fixes.clear();
      // Another file has the launches, and says what became of them.
      if (!D.NeedsCallSites && !Found.canReachLauncher())
        llvm::append_range(Messages, Found.Warnings);
      if (!D.NeedsCallSites)
        Messages.push_back(*Alone);
      // The marker keeps the directive, which nvcc would warn of.
      if (!D.StandsFor)
        Editor.replaceDirective(D.Range, "");
      return;
    }
    llvm::append_range(Messages, Instances.front().Chosen.Remarks);
  }

private:
  Message alone(const char *Why, Message Note) const {
    return {Diag::CoalesceAlone,
            D.Loc,
            {Written.getNameAsString(), Why},
            {std::move(Note)}};
  }

  std::optional<Message> analyze(const Site &At, Instance &Own) const {
    const FunctionDecl &Kernel = *At.Function;
    std::optional<BlockShape> Shape;
    if (const Clause *Given = D.find(Clause::Block)) {
      Shape = shapeOf(At.expressions(*Given), Kernel.getASTContext());
      if (!Shape)
        return Message{Diag::CoalesceClause,
                       Given->Loc,
                       {"a block's shape must be up to three positive "
                        "constants, for at most 1024 threads"}};
    }
    Own.Does =
        survey(Kernel, Macros,
               !Found.canReachLauncher()
                   ? Sources.getExpansionLoc(Written.getBody()->getBeginLoc())
                   : Place);
    if (Own.Does.NoClone)
      return alone("it can't be copied safely", *Own.Does.NoClone);
    Own.Condition = *instanceCondition(Kernel);
    std::vector<Message> Problems;
    Own.M.Kernel = &Kernel;
    Own.M.R = buildKernel(Kernel, AnyShape, Problems);
    if (!Own.M.R)
      return alone("it does something that culoom can't follow",
                   because(Problems[0].Loc, Problems[0].text()));
    findReferences(Own.M, Macros);
    if (std::optional<Message> Error = readExtents(D, At, Own.M))
      return Error;

    const bool HasLaunches = Found.canReachLauncher();
    std::vector<const CUDAKernelCallExpr *> Its;
    llvm::copy_if(HasLaunches ? Found.Editable : Found.Others,
                  std::back_inserter(Its), [&](const CUDAKernelCallExpr *Call) {
                    return declaresSameEntity(Call->getDirectCallee(), &Kernel);
                  });
    const Sample Typical(Own.M, Its, Shape);
    boundArrays(Own.M, Typical);
    return choose(Own.M, Own.Does, Typical, D, HasLaunches, Own.Chosen);
  }

  std::string assertion(const Instance &Own, SourceLocation At) const {
    std::vector<std::string> Checks =
        staticChecksOf(Own.M, Own.Chosen, Macros, At);
    if (!Macros.IsOfDevice)
      llvm::append_range(Checks, macroChecksOf(Own.Does, Macros, At));
    return Checks.empty() ? ""
                          : "static_assert(" + llvm::join(Checks, " && ") +
                                ", \"this has changed: run culoom again\");\n";
  }

  /// A macro that the host expands otherwise would fail a static_assert.
  DeviceChecks deviceChecks(const Instance &Own, SourceLocation At) const {
    return {Own.Does.Pins, Macros.IsOfDevice
                               ? macroChecksOf(Own.Does, Macros, At)
                               : std::vector<std::string>()};
  }

  /// \p Code, in the kernel's namespace.
  std::string besideKernel(std::string Code) const {
    for (const DeclContext *Scope = Written.getDeclContext(); Scope;
         Scope = Scope->getParent())
      if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
        Code = (Space->isInline() ? "inline namespace " : "namespace ") +
               Space->getName().str() + " {\n" + Code + "}\n";
    return Code;
  }

  /// Replaces the directive, and includes the runtime before \p First.
  void includeBefore(const Decl &First) {
    const Decl *Top = &First;
    for (const DeclContext *Scope = First.getLexicalDeclContext();
         !Scope->isTranslationUnit(); Scope = Scope->getLexicalParent())
      Top = cast<Decl>(Scope);
    if (const auto *Function = dyn_cast<FunctionDecl>(Top);
        Function && Function->getDescribedFunctionTemplate())
      Top = Function->getDescribedFunctionTemplate();
    const SourceLocation At = Editor.placeBefore(*Top);
    const bool IsAtDirective =
        !Sources.isBeforeInTranslationUnit(At, D.Range.getBegin());
    const std::string Lines = Editor.claimInclude(At, "coalesce.cuh")
                                  ? includeRuntime(Macros, At, "coalesce.cuh")
                                  : "";
    Editor.replaceDirective(D.Range, IsAtDirective ? Lines : "");
    if (!IsAtDirective && !Lines.empty())
      Editor.insert(At, "generated", Lines);
  }

  /// Renumbers the threads of any launch, in the kernel itself.
  std::optional<Message> swapInPlace() {
    const Instance &First = Instances.front();
    const SourceLocation Brace = Written.getBody()->getBeginLoc();
    std::vector<std::string> Conditions;
    for (const Instance &Each : Instances)
      if (Each.Chosen.Threads.Lanes == First.Chosen.Threads.Lanes)
        Conditions.push_back(Each.Condition);
    std::string Value =
        std::string(
            "culoom::coalesce::swappedInBlock<culoom::coalesce::Along") +
        "XYZ"[First.Chosen.Threads.Lanes] + ">()";
    auto [Pins, Required] = deviceChecks(First, Brace);
    for (const Instance &Each : Instances)
      Pins.insert(Each.Does.Pins.begin(), Each.Does.Pins.end());
    if (!First.Condition.empty())
      Required.push_back(disjunction(Conditions));
    if (!Required.empty())
      Value = llvm::join(Required, ") && (") +
              (Required.size() > 1 ? ")" : "") + " ? " + Value +
              " : uint3(::threadIdx)";
    std::string Line =
        "const uint3 threadIdx = " + std::string(Required.size() > 1, '(') +
        Value + ";\n";
    if (!Pins.empty())
      Line = ifPinsFail(Pins) + "#else\n" + Line + "#endif\n";
    includeBefore(Written);
    Editor.insert(placeAfter(Brace.getLocWithOffset(1), Sources),
                  "generated: neighbouring lanes touch neighbouring elements",
                  assertion(First, Brace) + Line);
    return std::nullopt;
  }

  /// The name is new to this file's text, and so doesn't depend on which unit
  /// includes the file.
  std::string launcherName(NameAllocator &Launchers) const {
    const StringRef Text = Sources.getBufferData(File);
    return Launchers.fresh(
        [&](const std::string &Number) {
          return Written.getNameAsString() + Number +
                 (D.StandsFor ? "_coalesced_here" : "_coalesced");
        },
        [&](StringRef Name) { return Text.contains(Name); });
  }

  std::optional<Message> addClones(NameAllocator &Launchers) {
    llvm::SetVector<const FunctionDecl *> Functions;
    for (const Instance &Each : Instances)
      Functions.insert_range(Each.Does.Functions);
    const Emitter Text(Written, Macros, Functions.getArrayRef(), Place);
    const std::string Name = launcherName(Launchers);
    const auto CloneOf = [&](const Instance &Own, const std::string &Prefix) {
      Clone Made = Text.clone(Own.M, Own.Does, Own.Chosen, Prefix,
                              deviceChecks(Own, Place));
      Made.Launch.insert(0, assertion(Own, Place) +
                                Text.verification(Own.M, Own.Does, Name));
      return Made;
    };

    struct Variant {
      Clone Made;
      const Instance *First;
      std::vector<std::string> Conditions;
    };
    std::vector<Variant> Variants;
    for (const Instance &Each : Instances) {
      const Clone Made = CloneOf(Each, Name);
      auto Same = std::ranges::find(Variants, Made, &Variant::Made);
      if (Same == Variants.end())
        Same = Variants.insert(Same, {Made, &Each, {}});
      if (!llvm::is_contained(Same->Conditions, Each.Condition))
        Same->Conditions.push_back(Each.Condition);
    }
    // `if constexpr` picks a clone by its condition. Two instantiations with
    // one condition must not have different plans, or a plan and no plan.
    for (const Site &At : D.Sites) {
      const std::string Own = instanceCondition(*At.Function).value_or("");
      const auto Plans = llvm::count_if(Variants, [&](const Variant &Each) {
        return llvm::is_contained(Each.Conditions, Own);
      });
      if (Plans > llvm::any_of(Instances, [&](const Instance &Each) {
            return Each.M.Kernel == At.Function;
          }))
        return alone("its instantiations need different clones",
                     because(Written.getLocation(),
                             "their arguments have the same names and sizes"));
    }

    std::string Code, Launches;
    for (const auto [Number, Each] : llvm::enumerate(Variants)) {
      const Clone Made =
          Number ? CloneOf(*Each.First, Name + std::to_string(Number + 1))
                 : Each.Made;
      Code += Made.Definitions;
      Launches += Each.Conditions[0].empty()
                      ? Made.Launch
                      : "if constexpr (" + disjunction(Each.Conditions) +
                            ") {\n" + Made.Launch + "}\n";
    }
    const auto InsertAt = [&](SourceLocation At, const FunctionDecl &Beside,
                              const std::string &Lines) {
      Editor.insert(At,
                    "generated from " + Written.getNameAsString() +
                        "; edit that, and run culoom again",
                    D.StandsFor ? includeRuntime(Macros, At, "coalesce.cuh") +
                                      besideKernel(Lines)
                                : withCxxLinkage(Beside, Lines));
    };
    const FunctionDecl &First =
        Found.NeedsPrototype ? *Written.getFirstDecl() : Written;
    if (!D.StandsFor)
      includeBefore(First);
    if (Found.NeedsPrototype)
      InsertAt(placeAfter(First.getEndLoc().getLocWithOffset(1), Sources),
               First, Text.launcherHead(First, Name) + ";\n");
    Code += Text.launcherHead(Written, Name) + " {\n" + Launches +
            Text.originalLaunch() + "}\n";
    for (const auto [Number, Each] : llvm::enumerate(Found.Indirect))
      Code += llvm::formatv("static const culoom::coalesce::Enrolled "
                            "{0}_enrolled{1}(&{0}{2}, &{3}{2});\n",
                            Name, Number ? std::to_string(Number + 1) : "",
                            *templateArgumentsOf(*Each), Written.getName());
    InsertAt(Text.Place, Written, Code);
    for (const auto &Edit : Found.Edits)
      Edit(Callers, Name);
    for (const auto &[Use, Edit] : Found.IndirectEdits)
      Edit(Callers);
    llvm::append_range(Messages, Found.Warnings);
    return std::nullopt;
  }

  const Directive &D;
  const MacroRecord &Macros;
  const SourceManager &Sources;
  LaunchEditor &Callers;
  FileEditor &Editor;
  std::vector<Message> &Messages;
  const FunctionDecl &Written;
  /// Where the clones go, in the file that is edited.
  FileID File;
  SourceLocation Place;
  Launches Found;
  /// The instantiations that gain from a rewrite.
  std::deque<Instance> Instances;
};

} // namespace

/// The file that has the kernel's clone warns if this can't be done.
static void redirectPointerLaunch(const Directive &D, const MacroRecord &Macros,
                                  LaunchEditor &Callers) {
  const SourceLocation At = D.Range.getBegin();
  const Launches Found =
      findLaunches(writtenAs(*D.Sites[0].Function),
                   Macros.PP.getSourceManager().getFileID(At),
                   /*ReachesHeaders=*/false, Macros);
  if (const auto Edit = Found.IndirectEdits.find(At);
      Edit != Found.IndirectEdits.end())
    Edit->second(Callers);
}

void culoom::rewriteCoalesce(ArrayRef<const Directive *> Directives,
                             const MacroRecord &Macros, FileEditor &Editor,
                             std::vector<Message> &Messages) {
  NameAllocator Launchers;
  LaunchEditor Callers{Editor};
  for (const Directive *Each : Directives)
    if (Each->IsAtPointerLaunch)
      redirectPointerLaunch(*Each, Macros, Callers);
    else
      KernelRewriter(*Each, Macros, Callers, Messages).run(Launchers);
  Callers.finish(Macros);
}
