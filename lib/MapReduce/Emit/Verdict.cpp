//===- Verdict.cpp - A plan in one line -----------------------------------===//

#include "Verdict.h"
#include "culoom/Basic/Text.h"

using namespace clang;
using namespace culoom;

using Words = llvm::SetVector<std::string, std::vector<std::string>,
                              std::set<std::string>>;

static std::string patternOf(const Kernel &K) {
  if (K.Faster.Tiles)
    return K.Faster.contraction() ? "a matrix product"
           : std::holds_alternative<Stencil>(*K.Faster.Tiles) ? "a stencil"
                                                              : "a transpose";
  if (!K.Memory.Histograms.empty())
    return "a histogram";
  if (llvm::any_of(K.Shared, std::mem_fn(&SharedLoop::Scans)))
    return "a scan";
  const auto Reductions = llvm::count_if(K.Shared, [](const SharedLoop &Each) {
    return !Each.IsSerial && !Each.Accumulators.empty();
  });
  if (K.hasOutputs() && Reductions)
    return Reductions > 1
               ? "a map of " + std::to_string(Reductions) + " reductions"
               : "a map of reductions";
  return Reductions || !K.Totals.empty() ? "a reduction" : "a map";
}

static void addCounters(ArrayRef<const Loop *> Loops, Words &Names) {
  for (const Loop *L : Loops)
    Names.insert(L->Counter ? "'" + L->Counter->Spelling + "'"
                            : "trip of the loop");
}

static void addParallelLoops(const Kernel &K, Words &Names) {
  addCounters(loopsOf(K.Loops.Outputs), Names);
  for (const SharedLoop &Each : K.Shared) {
    if (!Each.IsSerial)
      addCounters(loopsOf(Each.Loops), Names);
    if (Each.Nested)
      addParallelLoops(*Each.Nested, Names);
  }
}

static std::string copiesOf(const Plan &P) {
  Words In, Back;
  for (const ArrayUse &Use : P.Data.Arrays) {
    if (Use.copies() == ArrayUse::In || Use.copies() == ArrayUse::InAndBack)
      In.insert("'" + Use.Var->Spelling + "'");
    if (Use.copies() == ArrayUse::Back || Use.copies() == ArrayUse::InAndBack)
      Back.insert("'" + Use.Var->Spelling + "'");
  }
  if (In.empty() && Back.empty())
    return "no array is copied";
  return "from host memory, copies " +
         (In == Back
              ? inWords(In.getArrayRef()) + " in and back"
              : (In.empty() ? "" : inWords(In.getArrayRef()) + " in") +
                    (In.empty() || Back.empty() ? "" : ", and ") +
                    (Back.empty() ? ""
                                  : inWords(Back.getArrayRef()) + " back"));
}

static std::string describe(const Kernel &K) {
  Words Parallel;
  addParallelLoops(K, Parallel);
  return Parallel.empty()
             ? "a step on one thread"
             : patternOf(K) + " over " + inWords(Parallel.getArrayRef());
}

std::string culoom::commentOn(const Kernel &K) {
  return "A" + describe(K).substr(1) + ".";
}

Message culoom::verdictOn(const Plan &P, SourceLocation Loc) {
  Words Patterns, Around;
  size_t Kernels = 0;
  for (const Kernel &K : P.kernels()) {
    ++Kernels;
    Patterns.insert(describe(K));
    addCounters(K.Source->Loops, Around);
    addCounters(loopsOf(K.Loops.Host), Around);
  }
  const std::string All = llvm::join(Patterns, ", then ");
  return {Diag::Verdict,
          Loc,
          {All + "; " + std::to_string(Kernels) +
               (Kernels == 1 ? " kernel" : " kernels") + ", launched " +
               (Around.empty() ? "once"
                               : "for each " + inWords(Around.getArrayRef())) +
               "; " + copiesOf(P),
           All}};
}

void culoom::mergeVerdicts(const Directive &D, std::vector<Message> &Messages) {
  Words Patterns;
  // Each instantiation of a template says the same.
  std::set<std::pair<SourceLocation, std::string>> Places;
  for (Message &Each : Messages)
    if (Each.Id == Diag::Verdict) {
      Places.emplace(Each.Loc, Each.Arguments[0]);
      Patterns.insert(D.Renamed ? D.Renamed->restore(Each.Arguments[1])
                                : Each.Arguments[1]);
      Each.Id = Diag::Explain;
    }
  if (const size_t Parts = Places.size())
    Messages.insert(
        Messages.begin(),
        {Diag::Verdict,
         D.Loc,
         {"host code that launches in " + std::to_string(Parts) +
          (Parts == 1 ? " place: " : " places: ") + llvm::join(Patterns, "; ") +
          ". An array in host memory is copied in when a kernel first needs "
          "it, and back when the host does"}});
}
