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

/// New text for the characters from Begin up to End, which settles a message.
struct FixIt {
  clang::SourceLocation Begin, End;
  std::string Text;

  bool operator==(const FixIt &) const = default;
};

/// A message as plain data, so that an analysis can return it.
struct Message {
  Diag Id;
  clang::SourceLocation Loc;
  std::vector<std::string> Arguments = {};
  std::vector<Message> Notes = {};
  std::vector<FixIt> Fixes = {};

  std::string text() const;
  /// What to change, or nothing.
  std::string advice() const;
  bool isError() const;
  bool isExplanation() const { return Id == Diag::Explain || Id == Diag::Gain; }

  bool operator==(const Message &) const = default;
};

/// Shows a diagnostic, its notes and its advice in Clang's form.
void report(const Message &D, clang::DiagnosticsEngine &Engine);

} // namespace culoom

#endif // CULOOM_BASIC_MESSAGE_H
