//===- Message.h - What culoom tells its user -------------------*- C++ -*-===//

#ifndef CULOOM_BASIC_MESSAGE_H
#define CULOOM_BASIC_MESSAGE_H

#include "clang/Basic/SourceLocation.h"
#include <string>
#include <vector>

namespace culoom {

enum class Diag {
#define DIAG(Name, Level, Text, Advice) Name,
#include "culoom/Basic/Messages.def"
};

enum class Severity { Note, Remark, Warning, Error };

enum class Detail { None, Verdicts, All };

/// New text for the characters from Begin up to End, which fixes the problem.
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
  /// The `map_reduce` directive that it is about, if any.
  clang::SourceLocation Directive = {};
  /// For a payoff: the nanoseconds that a rough model says it saves.
  double Saving = 0;

  std::string text() const;
  /// The text without the opening that its level adds, as in "no parallel
  /// loop: ", for use inside another message.
  std::string reason() const;
  /// What to change, or nothing.
  std::string advice() const;
  Severity severity() const;
  bool isError() const { return severity() == Severity::Error; }
  /// Whether the code is valid, and only culoom falls short.
  bool isLimitation() const;
  /// Whether it only warns that a right rewrite is slow.
  bool isAdvice() const;
  /// The least setting of --explain that shows it.
  Detail detail() const {
    return Id == Diag::Explain                       ? Detail::All
           : Id == Diag::Gain || Id == Diag::Verdict ? Detail::Verdicts
                                                     : Detail::None;
  }

  bool operator==(const Message &) const = default;
};

} // namespace culoom

#endif // CULOOM_BASIC_MESSAGE_H
