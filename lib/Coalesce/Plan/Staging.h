//===- Staging.h - Tiles and copies that could serve an array ---*- C++ -*-===//
//
// In: one array, under one mapping of threads. Out: the stagings that are safe
// for it, with their costs. Tiles.cpp and Copies.cpp make the offers.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_PLAN_STAGING_H
#define CULOOM_LIB_COALESCE_PLAN_STAGING_H

#include "Analysis/Bounds.h"
#include "Analysis/Survey.h"

namespace culoom::coalesce {

/// A tile or a copy of one array.
struct Staging {
  enum Kind { Lines, Patch, Copy };

  struct Use {
    const Reference *Ref;
    /// For the runtime: where a line's window starts, or IfHeld.
    int Hint = 0;
    /// The parts of the offset, in rows and in bytes.
    Poly Row = {}, Column = {};
    std::optional<Bounds> Columns = {};
  };
  static constexpr int IfHeld = -1;
  /// A loop in which a line's accesses all move by Stride words a trip.
  struct Walk {
    const clang::ForStmt *Source;
    int Stride;
    /// The loop goes on for at least `(High - Low) / Step` more trips.
    const clang::Expr *Low = nullptr, *High = nullptr;
    int64_t Step = 1;
    bool Reads = false;
  };

  Kind How = Lines;
  const Array *Of = nullptr;
  std::vector<Use> Uses = {};
  /// The size and the alignment of a word, and how many words make a line.
  int Size = 1, Alignment = 1, Words = 0;
  Poly Pitch = {};
  Bounds Rows = {}, Columns = {};
  /// A patch's element, and when a thread reads it, in each of Words trips.
  Poly Offset = {}, IsRead = {};
  /// Values that mustn't be negative at the launch: for the staging to be
  /// right, and for it to pay.
  std::vector<Poly> Checks = {}, Pays = {};
  /// The cost for each 32 threads, including a copy's own passes over the
  /// array.
  double Sectors = 0;
  std::vector<Walk> Walks = {};

  /// The walk that \p Each is part of, or null.
  const Walk *walkOf(const Use &Each) const;
  /// The instructions that a tile adds, for each 32 threads.
  double instructions() const;
  /// For a block of \p Threads.
  int64_t sharedBytes(unsigned Threads) const;
};

/// What a remedy is planned from.
struct Setting {
  const Model &M;
  const Survey &Does;
  const Sample &Typical;
  Mapping Threads;
  /// Whether `using` asks for any gain in sectors, however small.
  bool IsForced;
  /// The sectors of each request, with no tile or copy.
  std::map<const Reference *, double> Sectors = {};

  double costOf(const Reference &Ref) const {
    return Ref.Times * Sectors.at(&Ref);
  }
  /// The cost of the accesses of \p S, if they went straight to memory.
  double costOf(const Staging &S) const {
    double Sum = 0;
    for (const Staging::Use &Each : S.Uses)
      Sum += costOf(*Each.Ref);
    return Sum;
  }
  /// 32 contiguous elements take `Ref.Moved` sectors, and one more if
  /// unaligned.
  bool isStrided(const Reference &Ref) const {
    return Sectors.at(&Ref) > (1.5 * Ref.Moved) + 1;
  }
};

/// The stagings for one array, or why there are none.
struct Offer {
  std::vector<Staging> Stagings = {};
  Obstacle WhyNot = {};
};
Offer offerLines(const Array &Of, const Setting &In, int LineBytes);
/// The loops over which the look-ups of the line \p S can be hoisted.
std::vector<Staging::Walk> findWalks(const Staging &S, const Setting &In);
Offer offerPatches(const Array &Of, const Setting &In);
Offer offerCopy(const Array &Of, const Setting &In);

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_PLAN_STAGING_H
