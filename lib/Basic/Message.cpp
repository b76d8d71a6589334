//===- Message.cpp - What culoom tells its user ------------------------===//

#include "culoom/Basic/Message.h"
#include "clang/Basic/Diagnostic.h"
#include "llvm/Support/FormatVariadic.h"

using namespace culoom;

namespace {

enum Level { Note, Remark, Warning, Error, Limitation };

struct Entry {
  Level Severity;
  const char *Text, *Advice;
};

constexpr Entry Table[] = {
#define DIAG(Name, Level, Text, Advice) {Level, Text, Advice},
#include "culoom/Basic/Messages.def"
};

} // namespace

static const Entry &entryOf(const Message &D) {
  return Table[static_cast<int>(D.Id)];
}

static std::string fill(const char *Format, std::vector<std::string> Given) {
  Given.resize(3);
  return llvm::formatv(/*Validate=*/false, Format, Given[0], Given[1],
                       Given[2]);
}

std::string Message::text() const {
  const Entry &E = entryOf(*this);
  std::string Text = fill(E.Text, Arguments);
  return E.Severity == Limitation ? "culoom does not support " + Text : Text;
}

std::string Message::advice() const {
  return fill(entryOf(*this).Advice, Arguments);
}

bool Message::isError() const { return entryOf(*this).Severity >= Error; }

void culoom::report(const Message &D, clang::DiagnosticsEngine &Engine) {
  using Clang = clang::DiagnosticsEngine;
  constexpr Clang::Level Levels[] = {Clang::Note, Clang::Remark, Clang::Warning,
                                     Clang::Error};
  const Clang::Level Shown = Levels[std::min(entryOf(D).Severity, Error)];
  Engine.Report(D.Loc, Engine.getCustomDiagID(Shown, "%0")) << D.text();
  for (const Message &Each : D.Notes)
    report(Each, Engine);
  if (std::string Advice = D.advice(); !Advice.empty())
    Engine.Report(D.Loc, Engine.getCustomDiagID(Clang::Note, "%0")) << Advice;
}
