//===- Attempts.h - The liberties of each directive -------------*- C++ -*-===//
//
// Lowering and inlining must never be why code is refused or slowed down. So a
// directive that gets an error or a warning is tried again with fewer steps,
// and keeps the attempt with the fewest complaints.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_DRIVER_REWRITE_ATTEMPTS_H
#define CULOOM_LIB_DRIVER_REWRITE_ATTEMPTS_H

#include "culoom/Driver/Unit.h"

namespace culoom::driver {

class Attempts {
public:
  explicit Attempts(const Unit &Parsed);

  /// A place names the user's directive whose region holds it. For a call site
  /// that is the called function's directive.
  Liberties allowedAt(const Place &At) const;
  void noteStep(const Place &At, Liberties Used);
  /// If no region holds \p At, any region that took a step may be the cause.
  void noteComplaint(const Place &At, Severity Level);

  /// Says that the attempt ended early, so that a directive with no complaint
  /// may still get one.
  void noteInterruption() { IsInterrupted = true; }

  /// Ends an attempt. Returns whether there is to be another.
  bool next();

private:
  /// The errors, and then the warnings.
  using Complaints = std::pair<size_t, size_t>;
  struct Record {
    /// The first is being tried.
    std::vector<Liberties> Left = {};
    std::vector<std::pair<Liberties, Complaints>> Tried = {};
    Liberties Used = {};
    Complaints Now = {};
    bool IsSettled = false;

    bool advance();
  };
  struct Region {
    std::string Path;
    Span At;
    size_t Number;
  };

  std::optional<size_t> numberAt(const Place &At) const;

  std::vector<Region> Regions;
  std::map<size_t, Record> Records;
  bool IsInterrupted = false;
};

} // namespace culoom::driver

#endif // CULOOM_LIB_DRIVER_REWRITE_ATTEMPTS_H
