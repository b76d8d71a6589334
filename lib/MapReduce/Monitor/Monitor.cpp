//===- Monitor.cpp - Verifying and dumping the stages ---------------------===//

#include "Monitor/Monitor.h"
#include "Classify/Classify.h"
#include "Footprint/Footprint.h"
#include "Monitor/Printer.h"
#include "Monitor/Verifier.h"
#include "Specialize/Specialize.h"
#include "culoom/Model/Printer.h"
#include "culoom/Model/Verifier.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace culoom;

static void printClauses(raw_ostream &OS, const Directive &D) {
  for (const ArrayAssertion &Each : D.Arrays)
    if (Each.Extent)
      OS << "extent of " << Each.Pointer.Text << ": from "
         << Each.Extent->Start.Text << ", count " << Each.Extent->Count.Text
         << "\n";
    else
      OS << "on the device: " << Each.Pointer.Text << "\n";
  for (const ReductionAssertion &Each : D.Reductions)
    OS << "reduce " << Each.Accumulator << " by " << Each.Function << "\n";
  for (const Clause &Each : D.Clauses)
    if (!llvm::is_contained({Clause::Extent, Clause::Device, Clause::Reduce},
                            Each.Name))
      OS << nameOf(Each.Name) << (Each.Arguments.empty() ? "" : " ")
         << llvm::join(Each.Arguments, ", ") << "\n";
}

Monitor::Monitor(const Directive &D, const Site &At, std::optional<Stage> Dump,
                 std::vector<Message> &Messages)
    : D(D), At(At), Dump(Dump), Messages(Messages) {
  if (startsDump(Stage::Parse))
    printClauses(llvm::errs(), D);
}

bool Monitor::startsDump(Stage Done) {
  if (Dump != Done)
    return false;
  Dump.reset();
  const ASTContext &Context = At.Function->getASTContext();
  llvm::errs() << "*** " << nameOf(Done) << ": ";
  At.Function->getNameForDiagnostic(llvm::errs(), Context.getPrintingPolicy(),
                                    /*Qualified=*/true);
  llvm::errs() << ", line "
               << Context.getSourceManager().getPresumedLineNumber(D.Loc)
               << "\n";
  return true;
}

bool Monitor::passes(Stage Done, llvm::Error Flaw) {
  if (!Flaw)
    return true;
  const std::string Text = llvm::toString(std::move(Flaw));
  if (!std::exchange(HasFailed, true))
    Messages.push_back(
        {Diag::InternalError,
         D.Loc,
         {("after the stage '" + nameOf(Done) + "', " + Text).str()}});
  return false;
}

// The dumps of dependences and classes ask more than planning does. They have
// their own analysis, so that they don't use up the plan's limit on work.
bool Monitor::afterBuild(const Region &R) {
  if (startsDump(Stage::Build))
    print(llvm::errs(), R);
  if (!passes(Stage::Build, verify(R)))
    return false;
  if (startsDump(Stage::Dependences))
    printDependences(llvm::errs(), R);
  if (startsDump(Stage::Classify)) {
    DependenceAnalysis Deps(R);
    Classification Nests =
        classify(R, Deps, readPolicy(R, D, At, /*MaySpeculate=*/false));
    print(llvm::errs(), Nests);
  }
  return true;
}

bool Monitor::afterSchedule(const Plan &P) {
  if (startsDump(Stage::Schedule))
    print(llvm::errs(), P);
  return passes(Stage::Schedule, verify(P));
}

bool Monitor::afterFootprint(const Plan &P) {
  return passes(Stage::Footprint, verifyFootprints(P));
}

bool Monitor::afterSpecialize(const Plan &P) {
  return passes(Stage::Specialize, verifyAlternatives(P));
}

bool Monitor::afterTransform(const Plan &P) {
  if (startsDump(Stage::Transform))
    print(llvm::errs(), P);
  if (startsDump(Stage::Footprint))
    printFootprints(llvm::errs(), P);
  if (startsDump(Stage::Specialize))
    printAlternatives(llvm::errs(), P);
  return passes(Stage::Transform, verify(P)) && !HasFailed;
}

void Monitor::afterEmit(const OutlinedRegion &Text) {
  if (startsDump(Stage::Emit))
    llvm::errs() << untagged(Text.Members + Text.Results.member() +
                             Text.Call.Variable + Text.Call.Options + "\n" +
                             Text.Call.After);
}
