//===- Message.cpp - What culoom tells its user ---------------------------===//

#include "culoom/Basic/Message.h"
#include "llvm/Support/FormatVariadic.h"

using namespace culoom;

namespace {

/// The values of Severity, in the same order, then two more kinds of error, and
/// one of warning.
enum Level { Note, Remark, Warning, Error, Limitation, Obstacle, Advice };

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

std::string Message::reason() const {
  return fill(entryOf(*this).Text, Arguments);
}

std::string Message::text() const {
  const Level Kind = entryOf(*this).Kind;
  return (Kind == Limitation ? "culoom does not support "
          : Kind == Obstacle ? "no parallel loop: "
                             : "") +
         reason();
}

std::string Message::advice() const {
  return fill(entryOf(*this).Advice, Arguments);
}

Severity Message::severity() const {
  return isAdvice()
             ? Severity::Warning
             : static_cast<Severity>(std::min(entryOf(*this).Kind, Error));
}

bool Message::isAdvice() const { return entryOf(*this).Kind == Advice; }

bool Message::isLimitation() const { return entryOf(*this).Kind == Limitation; }
