//===- Emit.cpp - The emit stage ------------------------------------------===//

#include "Emit.h"
#include "Deferred.h"
#include "Host.h"
#include "InOrder.h"
#include "Kernel/Memory.h"
#include "Kernel/Teams.h"
#include "Kernel/Tiles.h"
#include "Ranges.h"
#include "Steering.h"
#include "Verdict.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/Expr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace culoom;

/// The tag that tells the runtime which teams to instantiate for \p K.
static std::string kernelType(const Region &R, const Kernel &K, size_t Number) {
  std::vector<std::string> Flags;
  const bool IsAny = K.Teams.ByThreads && K.Teams.ByLanes && K.Teams.ByBlocks &&
                     K.Teams.SpansBlocks;
  for (const auto &[IsSet, Flag] :
       {std::pair(IsAny, "ByAnyTeam"),
        {K.Teams.ByThreads && !IsAny, "ByThreads"},
        {K.Teams.ByLanes && !IsAny, "ByLanes"},
        {K.Teams.ByBlocks && !IsAny, "ByBlocks"},
        {K.Teams.ByColumns, "ByColumns"},
        {K.Teams.ByLengths, "ByLengths"},
        {K.Teams.ByRegisters, "ByRegisters"},
        {K.Teams.ByWideBlocks, "ByWideBlocks"},
        {K.Teams.SpansBlocks && !IsAny, "Splits"},
        {K.Teams.IsForced, "Forced"},
        {K.Teams.IsSerial, "Serial"},
        {!K.Totals.empty(), "HasTotals"},
        {K.hasResults(), "HasResults"},
        {K.scansGrid(), "Scans"},
        {K.Source->Restructured && K.Source->Restructured->Fuses, "Fused"},
        {!K.Memory.PrivateArrays.empty() ||
             llvm::any_of(K.Memory.Histograms, hasBins),
         "HasRooms"}})
    if (IsSet)
      Flags.push_back(std::string("culoom::") + Flag);
  const unsigned Bytes = partBytes(R, K);
  return "culoom::Kernel<" + std::to_string(Number) + ", " +
         llvm::join(Flags, " | ") +
         (Bytes ? ", /*PartBytes=*/" + std::to_string(Bytes) : "") + ">";
}

static bool tilesUseScratch(const Kernel &K) {
  const Contraction *Form = K.Faster.contraction();
  return Form && (Form->MaySplit || Form->Blas);
}

static std::string members(Emitter &Out, ResultsWriter &Results,
                           bool IsSubregion) {
  const Plan &P = Out.P;
  const std::string TeamType = Out.Struct.fresh("Team");
  std::vector<std::string> KernelNames;
  const std::string Ranges = defineRanges(Out);
  std::string Kernels;
  for (const Kernel &K : P.kernels()) {
    const size_t Number = KernelNames.size() + 1;
    KernelNames.push_back(Out.Struct.fresh("Kernel" + std::to_string(Number)));
    Kernels += "// " + commentOn(K) + "\nusing " + KernelNames.back() + " = " +
               kernelType(Out.R, K, Number) + ";\n";
    const llvm::SaveAndRestore Old(Out.Struct.text());
    applyNestEdits(Out.Struct.text(), *K.Source);
    Kernels += Out.member("template <class " + TeamType +
                              "> __device__ void runTeam(" + TeamType + " &" +
                              (K.isOneThread() ? "" : Out.Team) + ", " +
                              KernelNames.back() + ")",
                          Out.Deferred->prologue() + emitTeamKernel(Out, K) +
                              Out.Deferred->epilogue(K));
    if (K.Faster.Tiles)
      Kernels += emitTiledKernel(Out, K, KernelNames.back());
  }
  Kernels += Out.Deferred->types() + Out.Deferred->members(TeamType);
  const bool NeedsScratch = llvm::any_of(P.kernels(), [&](const Kernel &K) {
    return K.hasResults() || !K.Totals.empty() || K.scansGrid() ||
           (K.Teams.SpansBlocks && partBytes(Out.R, K)) || tilesUseScratch(K);
  });
  const bool Returns =
      llvm::any_of(Out.R.Variables, std::mem_fn(&Variable::IsLiveOut));
  std::string Description = emitDescription(Out);
  if (IsSubregion)
    Description += emitInspectorKey(Out);
  const InOrderText InOrder = emitInOrder(Out, Results, KernelNames[0]);
  Description += InOrder.Reservations + Out.Deferred->reservation();
  if (InOrder.UsesKernel)
    Kernels.pop_back();
  const std::string Members =
      Out.member("void describeArrays(culoom::Region &" +
                     (Description.empty() ? "" : Out.Running) + ")",
                 Description) +
      Out.member("void launchKernels(culoom::Region &" + Out.Running + ")",
                 emitLaunches(Out, KernelNames)) +
      Out.Struct.helpers() + Kernels +
      StringRef(
          Out.member("__device__ void runInOrder(" + InOrder.Parameter + ")",
                     InOrder.Body))
          .drop_back()
          .str();
  // The runtime's defaults need no mention.
  const std::string Constants =
      std::string(
          NeedsScratch ? "" : "static constexpr bool NeedsScratch = false;\n") +
      (Returns ? "static constexpr bool ReturnsScalars = true;\n" : "");
  return Out.Struct.fields() + "\n" + Constants +
         (Ranges.empty() && !Constants.empty() ? "\n" : Ranges) + Members;
}

/// The call holds the clauses' text, so no generated name may hide a name
/// there.
static void reserveClauseNames(Outline &Struct, const Site &At) {
  for (const Expr *Each : At.Expressions)
    anySubStmt(*Each, [&](const Stmt &Part) {
      if (const auto *Named = dyn_cast<DeclRefExpr>(&Part))
        Struct.fresh(Named->getDecl()->getNameAsString());
      return false;
    });
}

static void declareCopies(Emitter &Out) {
  for (const Kernel &K : Out.P.kernels())
    if (const Contraction *Form = K.Faster.contraction())
      for (const Variable *Var : Form->Speculated)
        if (!Out.Bounds.contains(Var))
          Out.Struct.addField("culoom::Readable",
                              Out.Bounds[Var] =
                                  Out.Struct.fresh(Var->Name + "_bounds"));
  for (const Kernel &K : Out.P.kernels())
    for (const Snapshot &Each : K.Memory.Snapshots)
      if (const Variable *Var = Each.Reads[0]->Var;
          !Out.Snapshots.contains(Var))
        Out.Struct.addField("culoom::Snapshot",
                            Out.Snapshots[Var] =
                                Out.Struct.fresh(Var->Name + "_old"));
  for (const Kernel &K : Out.P.kernels())
    for (const TransposedCopy &Each : K.Faster.TransposedCopies)
      if (const Variable *Var = Each.Accesses[0]->Var;
          !Out.Transposed.contains(Var))
        Out.Struct.addField("culoom::Turned",
                            Out.Transposed[Var] =
                                Out.Struct.fresh(Var->Name + "_turned"));
}

std::optional<OutlinedRegion>
culoom::emit(const Plan &P, const Reconciliation &Rounding,
             const Deferral &Deferred, const Directive &D, const Site &At,
             const StructPlace &Place, std::vector<Message> &Messages) {
  const size_t Old = Messages.size();
  prepareSteering(*P.Model, Rounding);
  Outline Struct(*P.Model, *At.Function, Place.Macros, D.Range.getBegin(),
                 Place.Destination, Place.Prefix, Messages);
  reserveClauseNames(Struct, At);
  Struct.makeFileLocal();
  for (const Variable *Local : P.Host.HostLocals)
    Struct.addField(*Local);
  Emitter Out{P,
              *P.Model,
              Rounding,
              Struct,
              Struct.fresh("team"),
              Struct.fresh("region"),
              Struct.fresh("Int")};
  declareCopies(Out);
  declareSteering(Out);
  const DeferralWriter DeferredText(Out, Deferred);
  Out.Deferred = &DeferredText;
  Out.Renamed = D.Renamed;
  ResultsWriter Results(Out, findRoundingTaint(P));
  const std::string Members = members(Out, Results, !Place.Data.empty());
  if (llvm::any_of(llvm::drop_begin(Messages, Old),
                   std::mem_fn(&Message::isError)))
    return std::nullopt;

  const std::string HasSuitableTypes = llvm::join(Struct.typeChecks(), " && ");
  std::vector<std::string> Exact = Struct.typeChecks(/*AreExact=*/true);
  llvm::append_range(Exact, Struct.constantChecks());
  return OutlinedRegion{Struct.preamble(),
                        Struct.templateHead(),
                        Members,
                        Struct.templateArguments(),
                        Struct.prologue(),
                        emitCall(Out, D, Place.Data),
                        HasSuitableTypes,
                        llvm::join(Exact, " && "),
                        P.Model->UsesHostComplex,
                        Struct.hasConcealedTypes(),
                        std::move(Results),
                        emitAnnouncements(*P.Model, Place.Data)};
}
