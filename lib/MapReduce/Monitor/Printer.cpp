//===- Printer.cpp - A plan as text, for --dump ---------------------------===//
//
//   launch, line 3: per-output kernel (strategy shared-body)
//     reads a, m, n; writes sums
//     outputs: r
//     statement, line 4: everyone
//     shared loop over c, line 5
//       accumulator: sum in total
//       batch: read a[n * r + c], along the loop
//     statement, line 6: leader
//     teams: thread, lanes, block, several blocks
//
//===----------------------------------------------------------------------===//

#include "Monitor/Printer.h"
#include "Plan/Features.h"
#include "culoom/Basic/Text.h"
#include "culoom/Model/Printer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/raw_ostream.h"

using namespace clang;
using namespace culoom;

std::string culoom::printLine(const Region &R, const Node &N) {
  return "line " +
         std::to_string(R.Context->getSourceManager().getPresumedLineNumber(
             N.Source->getBeginLoc()));
}

std::string culoom::printCounters(const Nest &Loops) {
  return listOf(Loops, [](const Node *N) { return printLoop(*N->Repeats); });
}

static std::string operatorOf(const Update &Form) {
#define CULOOM_NAME(Name, Reducer) #Name,
  constexpr StringRef Names[] = {
      CULOOM_REDUCTION_OPERATORS(CULOOM_NAME) "Fold"};
#undef CULOOM_NAME
  return Names[Form.Op].lower();
}

std::string culoom::printAccumulator(const Accumulator &Each) {
  std::string Text = Each.Method == Accumulator::LastValue
                         ? "last value"
                         : operatorOf(*Each.Updates[0]);
  Text += " in " + printAccess(*Each.Target[0]);
  for (const Access *Along : Each.Payload)
    Text += " with " + printAccess(*Along);
  if (Each.Method == Accumulator::Pick || Each.Method == Accumulator::Restart)
    Text += ", by position";
  if (Each.Method == Accumulator::Restart)
    Text += " after the last NaN";
  return Text;
}

std::string culoom::printPromotion(const PromotedScalar &Each) {
  return printAccess(*Each.Accesses[0]) +
         (Each.IsTouched == 1 ? "" : " if " + printPlain(Each.IsTouched));
}

std::string culoom::printHistogram(const Histogram &Each) {
  return operatorOf(*Each.Updates[0]) + " in " + printAccess(*Each.Accesses[0]);
}

std::string culoom::printPrivateArray(const PrivateArray &Each) {
  constexpr const char *Kinds[] = {"declared", "borrowed", "cached"};
  return Each.Var->Spelling + "[" + printPlain(Each.Start) + " .. " +
         printPlain(Each.Start + Each.Count - 1) + "], " + Kinds[Each.Holds];
}

std::string culoom::printCheck(const Check &Each) {
  return printPlain(Each.Holds) + ", or " + Each.Otherwise;
}

static StringRef nameOf(KernelKind Kind) {
  switch (Kind) {
  case KernelKind::SingleThread:
    return "single-thread";
  case KernelKind::SingleBlock:
    return "single-block";
  case KernelKind::Flat:
    return "flat";
  case KernelKind::GridScan:
    return "grid-scan";
  case KernelKind::PerOutput:
    return "per-output";
  case KernelKind::Nested:
    return "nested";
  }
  llvm_unreachable("a kind of kernel has no name");
}

static std::string printBatch(const BatchedAccess &Each) {
  constexpr const char *Directions[] = {"", ", along the loop",
                                        ", across the outputs"};
  return (!Each.Writes ? "read "
          : Each.Reads ? "update "
                       : "write ") +
         printAccess(*Each.Accesses[0]) + Directions[Each.Runs];
}

static std::string printTeams(const TeamChoice &Teams) {
  std::vector<StringRef> Names;
  for (const auto &[IsSet, Name] : {std::pair(Teams.ByThreads, "thread"),
                                    {Teams.ByLanes, "lanes"},
                                    {Teams.ByBlocks, "block"},
                                    {Teams.ByColumns, "column"},
                                    {Teams.ByLengths, "by lengths"},
                                    {Teams.ByRegisters, "registers"},
                                    {Teams.ByWideBlocks, "wide block"},
                                    {Teams.SpansBlocks, "several blocks"}})
    if (IsSet)
      Names.emplace_back(Name);
  return llvm::join(Names, ", ") + (Teams.IsForced ? " (forced)" : "") +
         (Teams.IsSerial ? " (serial)" : "");
}

/// Sorted, so that the text doesn't depend on the order of evaluation.
template <class Range> static std::string printNames(const Range &Variables) {
  std::vector<StringRef> Names;
  Names.reserve(llvm::range_size(Variables));
  for (const Variable *Var : Variables)
    Names.emplace_back(Var->Spelling);
  llvm::sort(Names);
  return Names.empty() ? "nothing" : llvm::join(Names, ", ");
}

namespace {

/// Prints at one depth of indentation.
struct PlanPrinter {
  raw_ostream &OS;
  const Region &R;
  unsigned Indent = 0;

  PlanPrinter inner() const { return {OS, R, Indent + 2}; }
  void line(const Twine &Text) const { OS.indent(Indent) << Text << "\n"; }
  /// Prints nothing for an empty value.
  void field(StringRef Name, const std::string &Value) const {
    if (!Value.empty())
      line(Name + ": " + Value);
  }
  template <class Range, class Describe>
  void fields(StringRef Name, const Range &Items, Describe Print) const {
    for (const auto &Each : Items)
      field(Name, Print(Each));
  }

  void node(const ProgramNode &N) const {
    // A block needs no line, since the indentation shows it.
    const bool IsBlock = N.Does == ProgramNode::HostBlock;
    if (!IsBlock) {
      line(headOf(N));
      inner().line("reads " + printNames(N.Reads) + "; writes " +
                   printNames(N.Writes));
    }
    if (N.Launched)
      inner().kernel(*N.Launched);
    for (const ProgramNode &Child : N.Children)
      (IsBlock ? *this : inner()).node(Child);
  }

private:
  std::string headOf(const ProgramNode &N) const {
    const std::string Line = ", " + printLine(R, *N.Source);
    switch (N.Does) {
    case ProgramNode::HostStmt:
      return "host statement" + Line;
    case ProgramNode::HostBlock:
      return "host block" + Line;
    case ProgramNode::HostBranch:
      return "host branch" + Line;
    case ProgramNode::HostLoop:
      return "host loop" +
             (N.Source->Repeats->Counter ? " over " + printCounters({N.Source})
                                         : "") +
             Line;
    case ProgramNode::Distribution:
      return "distribution" + Line + ": " + std::to_string(N.Children.size()) +
             " parts";
    case ProgramNode::Launch:
      return ("launch" + Line + ": " + nameOf(N.Launched->Kind) +
              " kernel (strategy " + N.Launched->Strategy + ")")
          .str();
    }
    llvm_unreachable("a kind of node has no name");
  }

  void kernel(const Kernel &K) const {
    if (isFused(*K.Source))
      line("fuses " + Twine(K.Source->Restructured->Fuses->Nests.size()) +
           " nests");
    field("host loops", printCounters(K.Loops.Host));
    field("outputs", printCounters(K.Loops.Outputs));
    field("serial loops", printCounters(K.Loops.Serial));
    fields("total", K.Totals, printAccumulator);
    fields("promoted for the kernel", K.Memory.KernelPromotions,
           printPromotion);
    fields("promoted", K.Memory.Promotions, printPromotion);
    fields("histogram", K.Memory.Histograms, printHistogram);
    fields("private array", K.Memory.PrivateArrays, printPrivateArray);
    work(K);
    if (K.isOneThread())
      return;
    field("teams", printTeams(K.Teams));
    field("features", llvm::join(featuresOf(K).names(), ", "));
  }

  void work(const Kernel &K) const {
    if (K.Work.Body)
      return segments(K, K.Work.Segments);
    for (const SharedLoop &Each : K.Shared)
      sharedLoop(Each);
  }

  void segments(const Kernel &K, ArrayRef<Segment> Parts) const {
    for (const Segment &Part : Parts) {
      if (Part.NeedsSync)
        line("barrier");
      if (Part.RunBy == Segment::Team) {
        sharedLoop(
            *std::ranges::find(K.Shared, Part.Source, &SharedLoop::Source));
        continue;
      }
      line("statement, " + printLine(R, *Part.Source) +
           (Part.RunBy == Segment::Leader ? ": leader" : ": everyone"));
      inner().segments(K, Part.Inner);
    }
  }

  void sharedLoop(const SharedLoop &Shared) const {
    line((Shared.IsSerial ? "serial loop over "
          : Shared.Scans  ? "scan over "
                          : "shared loop over ") +
         printCounters(Shared.Loops) + ", " + printLine(R, *Shared.Source));
    const PlanPrinter Below = inner();
    Below.field("in order", printCounters(Shared.Inner));
    Below.fields("accumulator", Shared.Accumulators, printAccumulator);
    Below.fields("promoted", Shared.Promotions, printPromotion);
    Below.fields("batch", Shared.Batches, printBatch);
    if (Shared.Scans && Shared.Scans->IsInPlace)
      Below.line("in place");
    if (Shared.Nested) {
      Below.line("nested team");
      Below.inner().fields("promoted", Shared.Nested->Memory.Promotions,
                           printPromotion);
      Below.inner().work(*Shared.Nested);
    }
  }
};

} // namespace

void culoom::print(raw_ostream &OS, const Plan &P) {
  const PlanPrinter Out{OS, *P.Model};
  if (P.isRefused())
    Out.line("refused");
  Out.node(P.Host.Root);
  if (!P.Host.HostLocals.empty())
    Out.field("host locals", printNames(P.Host.HostLocals));
  Out.fields("check", P.Requirements, printCheck);
}
