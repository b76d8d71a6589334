//===- Message.h - What culoom tells its user ----------------*- C++ -*-===//

#ifndef CULOOM_BASIC_MESSAGE_H
#define CULOOM_BASIC_MESSAGE_H

#include "clang/Basic/SourceLocation.h"
#include <string>
#include <vector>

namespace clang {
class DiagnosticsEngine;
} // namespace clang

namespace culoom {

enum class Diag {
#define DIAG(Name, Level, Text, Advice) Name,
#include "culoom/Basic/Messages.def"
};

/// A message as plain data, so that an analysis can return it.
struct Message {
  Diag Id;
  clang::SourceLocation Loc;
  std::vector<std::string> Arguments = {};
  std::vector<Message> Notes = {};

  std::string text() const;
  /// What to change, or nothing.
  std::string advice() const;
  bool isError() const;
  bool isExplanation() const { return Id == Diag::Explain; }

  bool operator==(const Message &) const = default;
};

/// Shows a diagnostic, its notes and its advice in Clang's form.
void report(const Message &D, clang::DiagnosticsEngine &Engine);

} // namespace culoom

#endif // CULOOM_BASIC_MESSAGE_H
