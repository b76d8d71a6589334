//===- Finding.cpp - Diagnostics that outlive a parse ---------------------===//

#include "culoom/Driver/Finding.h"
#include "culoom/Basic/Text.h"
#include "clang/Basic/DiagnosticOptions.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/TextDiagnostic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

Finding
culoom::driver::makeFinding(const Message &From,
                            llvm::function_ref<Place(SourceLocation)> Locate) {
  Finding Result{From.severity(), Locate(From.Loc), From.text()};
  Result.Id = From.Id;
  Result.ShownFrom = From.detail();
  Result.Saving = From.Saving;
  for (const Message &Each : From.Notes) {
    Finding Note = makeFinding(Each, Locate);
    const std::vector<Finding> Nested = std::exchange(Note.Notes, {});
    Result.Notes.push_back(std::move(Note));
    llvm::append_range(Result.Notes, Nested);
  }
  if (std::string Advice = From.advice(); !Advice.empty())
    Result.Notes.push_back({Severity::Note, Result.At, std::move(Advice)});

  for (const FixIt &Fix : From.Fixes) {
    const Place Begin = Locate(Fix.Begin), End = Locate(Fix.End);
    // Only a fix of text that the user wrote, as it stands, can be applied.
    if (!Fix.Begin.isFileID() || !Begin.Text || Begin.Path != Result.At.Path ||
        Fix.Begin.getLocWithOffset(int(End.Offset - Begin.Offset)) != Fix.End) {
      Result.Fixes.clear();
      break;
    }
    Result.Fixes.push_back({Begin.Offset, End.Offset - Begin.Offset,
                            withLineEndsOf(*Begin.Text, Fix.Text)});
  }
  return Result;
}

Finding culoom::driver::makeFinding(Diag Id, Place At,
                                    std::vector<std::string> Arguments) {
  return makeFinding({Id, SourceLocation(), std::move(Arguments)},
                     [&](SourceLocation) { return At; });
}

Finding culoom::driver::makeFinding(llvm::Error Failure) {
  return makeFinding(Diag::FileProblem, {}, {toString(std::move(Failure))});
}

bool culoom::driver::anyOf(ArrayRef<Finding> Findings, Severity Level) {
  return llvm::any_of(Findings,
                      [&](const Finding &Each) { return Each.Level >= Level; });
}

static void print(const Finding &Shown, Severity Level) {
  constexpr DiagnosticsEngine::Level Levels[] = {
      DiagnosticsEngine::Note, DiagnosticsEngine::Remark,
      DiagnosticsEngine::Warning, DiagnosticsEngine::Error};
  DiagnosticOptions Options;
  Options.ShowColors = llvm::errs().has_colors();
  const LangOptions Language;
  TextDiagnostic Printer(llvm::errs(), Language, Options);
  if (!Shown.At.Text) {
    llvm::errs() << "culoom: ";
    return Printer.emitDiagnostic({}, Levels[int(Level)], Shown.Text, {}, {});
  }
  SourceManagerForFile File(Shown.At.Name, *Shown.At.Text);
  const SourceManager &Sources = File.get();
  const auto At = [&](unsigned Offset) {
    return Sources.getComposedLoc(Sources.getMainFileID(), Offset);
  };
  SmallVector<FixItHint> Hints;
  // Clang shows no hint that has a line end.
  for (const Change &Fix : Shown.Fixes)
    Hints.push_back(FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(At(Fix.Offset), At(Fix.end())),
        StringRef(Fix.Text).trim()));
  Printer.emitDiagnostic(FullSourceLoc(At(Shown.At.Offset), Sources),
                         Levels[int(Level)], Shown.Text, {}, Hints);
}

bool Reporter::report(ArrayRef<Finding> Findings) {
  const auto Fails = [&](const Finding &Each) {
    return Each.Level == Severity::Error ||
           (WarningsAreErrors && Each.Level == Severity::Warning &&
            !(Each.Id && Message{*Each.Id, {}}.isAdvice()));
  };
  for (const Finding &Each : Findings) {
    if (Each.ShownFrom > Explains || !Shown.insert(Each.key()).second)
      continue;
    print(Each, Fails(Each) ? Severity::Error : Each.Level);
    for (const Finding &Note : Each.Notes)
      print(Note, Note.Level);
  }
  return llvm::none_of(Findings, Fails);
}
