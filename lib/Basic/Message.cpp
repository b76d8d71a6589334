//===- Message.cpp - What culoom tells its user ------------------------===//

#include "culoom/Basic/Message.h"
#include "llvm/Support/FormatVariadic.h"

using namespace culoom;

namespace {

/// Those of Severity, in its order, and one more kind of error.
enum Level { Note, Remark, Warning, Error, Limitation };

struct Entry {
  Level Kind;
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
  return E.Kind == Limitation ? "culoom does not support " + Text : Text;
}

std::string Message::advice() const {
  return fill(entryOf(*this).Advice, Arguments);
}

Severity Message::severity() const {
  return static_cast<Severity>(std::min(entryOf(*this).Kind, Error));
}
