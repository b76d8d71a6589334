//===- Explain.cpp - A plan in words --------------------------------------===//

#include "Explain.h"
#include "Defer/Defer.h"
#include "Kernel/Memory.h"
#include "PoorMappings.h"
#include "Verdict.h"
#include "culoom/Basic/Text.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

static std::string namesOf(const Nest &Loops) {
  return listOf(
      Loops,
      [](const Node *N) { return "'" + N->Repeats->Counter->Spelling + "'"; },
      " and ");
}

static std::string arrayOf(const Access *A) {
  return "'" + A->Var->Spelling + "'";
}

static std::string describeTiles(const Contraction &Form) {
  return "a contraction: where the sizes suit, tiles of " +
         namesOf(Form.Grid.Rows) + " by " + namesOf(Form.Grid.Columns) +
         " share " + arrayOf(&Form.Left.first()) + " and " +
         arrayOf(&Form.Right.first()) +
         (Form.Tensor != TensorType::None ? ", on the tensor cores"
          : Form.MaySplit
              ? ", in the loop's own order unless blocks share a long sum"
              : ", in the loop's own order") +
         (Form.Cover ? "; tiles outside the loops' bounds are skipped" : "");
}

static std::string describeTiles(const Stencil &Form) {
  return "a stencil: where the sizes suit, tiles of " +
         (Form.Grid.Rows.empty() ? "" : namesOf(Form.Grid.Rows) + " by ") +
         namesOf(Form.Grid.Columns) + " read '" + Form.Input.Base->Spelling +
         (Form.UsesRegisters ? "' into registers, which a thread's rows share"
                             : "' through a window in shared memory");
}

static std::string describeTiles(const Permutation &Form) {
  return "a permutation: where the sizes suit, tiles of " +
         namesOf(Form.Grid.Rows) + " by " + namesOf(Form.Grid.Columns) +
         " turn " + listOf(Form.Transposed, arrayOf, " and ") +
         " in shared memory";
}

/// A private member's spelling may hold generated names, so it goes by its own.
static std::string nameOf(const Accumulator &Each, const Access &A) {
  const auto *Field = dyn_cast_or_null<FieldDecl>(A.Var->Declared);
  const bool IsSealed = Field && Field->getAccess() != AS_public;
  std::string Name = IsSealed ? Field->getNameAsString() : A.Var->Spelling;
  for (const FieldDecl *Member : Each.membersOf(A))
    Name += "." + Member->getNameAsString();
  return "'" + Name + "'";
}

static std::string describe(const Accumulator &Each) {
  static constexpr const char *Names[] = {
      "sum",         "product",    "bitwise and", "bitwise or", "bitwise xor",
      "logical and", "logical or", "minimum",     "maximum",    "fold"};
  std::string Text = Each.Method == Accumulator::LastValue
                         ? "last value"
                         : Names[Each.Updates[0]->Op];
  Text += " in " + nameOf(Each, *Each.Target[0]);
  for (const Access *Along : Each.Payload)
    Text += " with " + nameOf(Each, *Along);
  if (Each.Method != Accumulator::Pick && Each.Method != Accumulator::Restart)
    return Text;
  return Text +
         (Each.Updates[0]->LastWins ? " (last of equals"
                                    : " (first of equals") +
         (Each.Method == Accumulator::Restart ? ", after the last NaN)" : ")");
}

static std::string kindOf(ArrayRef<Accumulator> Accumulators) {
  if (Accumulators.empty())
    return "a map";
  return "a reduction: " +
         llvm::join(llvm::to_vector(llvm::map_range(Accumulators, describe)),
                    ", ");
}

static std::string scheduleOf(const Kernel &K) {
  if (K.Kind == KernelKind::SingleBlock)
    return "one block runs this";
  if (!K.hasOutputs() && (K.Teams.SpansBlocks || K.scansGrid()))
    return "the whole grid shares the loop";
  std::vector<std::string> Teams;
  if (K.Teams.ByThreads)
    Teams.emplace_back("a thread");
  if (K.Teams.ByLanes)
    Teams.emplace_back(K.Teams.IsForced ? "a warp" : "a lane group");
  if (K.Teams.ByLengths)
    Teams.emplace_back(
        "up to a warp, by the mean length of 32 neighbouring rows");
  if (K.Teams.ByBlocks && !(K.Teams.IsForced && K.Teams.SpansBlocks))
    Teams.emplace_back("a block");
  if (K.Teams.ByColumns)
    Teams.emplace_back(K.Teams.IsSerial
                           ? "a thread, with lanes across the outputs"
                           : "a column of a block");
  if (K.Teams.SpansBlocks)
    Teams.emplace_back("several blocks");
  return (Teams.size() > 1 ? "by the sizes, each output gets one of: "
                           : "each output gets ") +
         llvm::join(Teams, "; ");
}

static void explainLoops(const Nest &Loops, const std::string &Kind,
                         std::vector<Message> &Messages) {
  for (const Node *N : Loops)
    Messages.push_back(
        {Diag::Explain,
         N->Source->getBeginLoc(),
         {"the loop over '" + N->Repeats->Counter->Spelling + "' " + Kind}});
}

static void explainShared(const Kernel &K, std::vector<Message> &Messages) {
  for (const SharedLoop &Shared : K.Shared) {
    explainLoops(Shared.Loops,
                 Shared.IsSerial ? "runs in order in each thread"
                 : Shared.Scans
                     ? "is a scan: " + listOf(Shared.Accumulators, describe)
                     : "is " + kindOf(Shared.Accumulators) +
                           (Shared.Nested
                                ? ", with a group of lanes for each iteration"
                                : ""),
                 Messages);
    explainLoops(Shared.Inner, "runs in order in each thread", Messages);
    if (Shared.Nested)
      explainShared(*Shared.Nested, Messages);
  }
}

/// As the runtime's walks do it. The widest elements of a loop set its vectors'
/// length.
static std::string describeVectors(const Region &R, const Kernel &K,
                                   const SharedLoop &Shared,
                                   const BatchedAccess &Each) {
  constexpr uint64_t VectorBytes = 16, WordBytes = 4;
  const auto Packed = [&](const BatchedAccess &Of) {
    const uint64_t Bytes = sizeInBytes(R, Of.Accesses[0]->Type);
    return Of.Runs == BatchedAccess::Along && VectorBytes % Bytes == 0 ? Bytes
                                                                       : 0;
  };
  const std::string Where = K.Faster.Tiles ? "without tiles, " : "";
  if (const uint64_t Bytes = sizeInBytes(R, Each.Accesses[0]->Type);
      Each.Runs == BatchedAccess::Across && K.Teams.ByColumns && Each.Reads &&
      (Bytes == 4 || Bytes == 8))
    return "is loaded in 16-byte vectors across the outputs, " + Where +
           "where its rows are aligned";
  uint64_t Widest = 1;
  for (const BatchedAccess &Other : Shared.Batches)
    Widest = std::max(Widest, Packed(Other));
  const uint64_t Bytes = VectorBytes / Widest * Packed(Each);
  if (Bytes < WordBytes || (Bytes == Packed(Each) && Bytes < VectorBytes))
    return "moves an element at a time";
  return "moves in " + std::to_string(Bytes) +
         "-byte vectors along the loop, " + Where +
         (Each.Writes
              ? "but is stored an element at a time where it is misaligned"
              : "but for the ends of its rows");
}

static void explainKernel(const Region &R, const Kernel &K,
                          std::vector<Message> &Messages) {
  const auto Say = [&](SourceLocation Loc, const Twine &Text) {
    Messages.push_back({Diag::Explain, Loc, {Text.str()}});
  };
  const SourceLocation Loc = K.Source->Source->getBeginLoc();
  const NestEdits *Own = K.Source->Restructured;
  if (Own && Own->Widened)
    Say(Own->Widened->getBeginLoc(),
        "this triangular loop runs over its bounding box, so that it can move "
        "outwards");
  if (Own && (Own->Fuses || !Own->Omitted.empty()))
    Say(Loc, Own->Fuses
                 ? "this nest is fused with the next " +
                       std::to_string(Own->Fuses->Nests.size() - 1)
                 : "this nest is split, and each part has its own kernels");
  if (K.isOneThread()) {
    Say(Loc, "one device thread runs this");
    return;
  }
  explainLoops(K.Loops.Outputs, "is " + kindOf(K.Totals), Messages);
  explainLoops(K.Loops.Host,
               "moves to the host, and launches the kernel in each iteration",
               Messages);
  explainLoops(K.Loops.Serial, "runs in order in each team", Messages);
  explainShared(K, Messages);
  Say(Loc, "schedule: " + scheduleOf(K));
  if (K.Faster.Tiles)
    Say(Loc, std::visit([](const auto &Form) { return describeTiles(Form); },
                        *K.Faster.Tiles));
  if (const Contraction *Form = K.Faster.contraction(); Form && Form->Blas)
    Say(Loc,
        Twine("with CULOOM_CUBLAS it goes to cuBLAS, where the strides suit") +
            (Form->Blas->Whole
                 ? ""
                 : ", and a kernel runs the statements around the sum"));
  for (const SharedLoop &Shared : K.Shared)
    for (const BatchedAccess &Each : Shared.Batches)
      if (Each.Runs != BatchedAccess::Scattered && !K.Teams.ByLengths)
        Say(Each.Accesses[0]->Loc, "'" + Each.Accesses[0]->Var->Spelling +
                                       "' " +
                                       describeVectors(R, K, Shared, Each));
  for (const Histogram &Each : K.Memory.Histograms)
    Say(Each.Accesses[0]->Loc,
        "'" + Each.Accesses[0]->Var->Spelling + "' is a histogram: " +
            (hasBins(Each)
                 ? "each block has its own bins, where they fit and pay"
                 : "its updates are atomic"));
  for (const Snapshot &Each : K.Memory.Snapshots)
    Say(Each.Reads[0]->Loc,
        "'" + Each.Reads[0]->Var->Spelling +
            "' is read from a copy, since later iterations overwrite it" +
            (Each.IsNeeded == 1
                 ? ""
                 : "; sizes with which they don't need no copy"));
  for (const TransposedCopy &Each : K.Faster.TransposedCopies)
    Say(Each.Accesses[0]->Loc, "'" + Each.Accesses[0]->Var->Spelling +
                                   "' is read from a transposed copy, which "
                                   "is kept until the array is written");
  for (const PrivateArray &Each : K.Memory.PrivateArrays)
    Say(Loc,
        "'" + Each.Var->Spelling +
            (Each.Holds == PrivateArray::Cached
                 ? K.Teams.ByRegisters
                       ? "' has its row kept in registers or in shared memory, "
                         "where it fits"
                       : "' has its row kept in shared memory, where it fits"
                 : "' is private to each team, in shared memory where "
                   "it fits and otherwise in scratch memory"));
}

static const char *describeCopies(const ArrayUse &Use) {
  switch (Use.copies()) {
  case ArrayUse::None:
    return "used in place";
  case ArrayUse::In:
    return "copied in, unless the GPU can reach it";
  case ArrayUse::InAndBack:
    return "copied in and back, unless the GPU can reach it";
  case ArrayUse::Back:
    return "copied back, unless the GPU can reach it";
  }
  llvm_unreachable("unknown kind of copy");
}

void culoom::explain(const Plan &P, const Directive &D,
                     std::vector<Message> &Messages) {
  Messages.push_back(verdictOn(P, D.Loc));
  for (const Kernel &K : P.kernels())
    explainKernel(*P.Model, K, Messages);
  warnOfPoorMappings(P, Messages);
  for (const ArrayUse &Use : P.Data.Arrays)
    Messages.push_back(
        {Diag::Explain,
         D.Loc,
         {"'" + Use.Var->Spelling + "' is " + describeCopies(Use) +
          (Use.IsInspected ? "; its range is found at run time" : "")}});
  llvm::StringSet<> Said;
  for (const Check &Each :
       llvm::concat<const Check>(P.Assumptions, P.Requirements))
    if (Said.insert(Each.Otherwise).second)
      Messages.push_back(
          {Diag::Explain,
           D.Loc,
           {"checked before the launch: the region runs in order if " +
            Each.Otherwise}});
}

static std::string namesOf(const Scalars &Variables) {
  return listOf(
      Variables, [](const Variable *Var) { return "'" + Var->Spelling + "'"; },
      " and ");
}

void culoom::explain(const Deferral &Deferred, std::vector<Message> &Messages) {
  const auto Say = [&](const Stmt &At, const std::string &Text) {
    Messages.push_back({Diag::Explain, At.getBeginLoc(), {Text}});
  };
  for (const auto &[N, Results] : Deferred.Kernels)
    Say(*N->Source, "the host doesn't wait for this kernel, which leaves " +
                        namesOf(Results) + " on the device");
  for (const MovedStatements &Run : Deferred.Moved)
    for (const Node *N : Run.Statements)
      Say(*N->Source, Run.Follows
                          ? "this runs on the device, at the end of the kernel"
                          : "this runs on the device, in a launch of its own");
  for (const Synchronization &Point : Deferred.Points)
    if (Point.Site && !Point.Awaited.empty())
      Say(*Point.Site, "the host waits here for " + namesOf(Point.Awaited));
}
