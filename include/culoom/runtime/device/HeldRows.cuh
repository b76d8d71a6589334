//===- HeldRows.cuh - Rows that stay in registers -------------------------===//
//
// Where several loops walk one row, as in a softmax, each thread keeps its part
// of the row: a vector in each of HeldLines lines. The row fills more than half
// of the lines.
//
// The code has no branch around the body, so the compiler can share a value
// such as `expf(x - top)` between two loops. A thread whose vector is past the
// row's end repeats the one it has half the lines before, and drops the result.
// The analysis has shown that the body has no other effect. Lines run
// backwards, so that such a repeat comes before the true iteration's stores.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_HELDROWS_CUH
#define CULOOM_RUNTIME_DEVICE_HELDROWS_CUH

#include "../Contract.h"
#include "BatchedAccess.cuh"
#include "Schedule.cuh"
#include <cstdint>
#include <cstring>

namespace culoom::detail {

/// Where a thread's vectors are in a row of \p Length, among \p Threads.
struct HeldPlaces {
  static constexpr unsigned Half = HeldLines / 2;

  unsigned Rank, Threads, Length;

  /// The compiler must not keep each line's place from one row to the next.
  CULOOM_DEVICE HeldPlaces(unsigned Rank, unsigned Threads, unsigned Length)
      : Rank(Rank), Threads(Threads), Length(Length) {
    asm volatile("" : "+r"(this->Rank));
  }

  CULOOM_DEVICE bool exists(unsigned Line) const {
    return Line < Half || (Line * Threads + Rank) * HeldVector < Length;
  }
  CULOOM_DEVICE unsigned position(unsigned Line) const {
    return ((exists(Line) ? Line : Line - Half) * Threads + Rank) * HeldVector;
  }
};

/// Moves the lines [First, First + Lines) between a contiguous row and
/// registers.
template <bool Loads, unsigned Lines, class Element>
CULOOM_DEVICE void moveLines(Element *Row, const HeldPlaces &Places,
                             unsigned First,
                             Element (&Values)[Lines][HeldVector]) {
  constexpr int Bytes = int(sizeof(Element) * HeldVector);
  constexpr bool IsPacked = (Bytes & (Bytes - 1)) == 0;
  constexpr int Piece = IsPacked ? least(Bytes, VectorBytes) : 4;
  if (IsPacked && reinterpret_cast<std::uintptr_t>(Row) % Piece == 0) {
#pragma unroll
    for (unsigned Line = 0; Line < Lines; ++Line)
#pragma unroll
      for (int Done = 0; Done < Bytes; Done += Piece) {
        char *Place =
                 reinterpret_cast<char *>(Row + Places.position(First + Line)) +
                 Done,
             *Own = reinterpret_cast<char *>(Values[Line]) + Done;
        Words<Piece> Moved;
        if constexpr (Loads) {
          Moved = loadWords<Piece>(Place);
          memcpy(Own, &Moved, Piece);
        } else if (Places.exists(First + Line)) {
          memcpy(&Moved, Own, Piece);
          storeWhole(Place, Moved);
        }
      }
    return;
  }
#pragma unroll
  for (unsigned Line = 0; Line < Lines; ++Line)
#pragma unroll
    for (unsigned Item = 0; Item < HeldVector; ++Item)
      if constexpr (Loads)
        Values[Line][Item] = (Row + Places.position(First + Line))[Item];
      else if (Places.exists(First + Line))
        (Row + Places.position(First + Line))[Item] = Values[Line][Item];
}

/// A thread's parts of the cached rows. What no kernel uses takes no register.
class HeldRows {
public:
  template <bool Loads, class Element>
  CULOOM_DEVICE void move(unsigned Cache, Element *Row,
                          const HeldPlaces &Places) {
    Element Values[HeldLines][HeldVector];
#pragma unroll
    for (unsigned Line = 0; !Loads && Line < HeldLines; ++Line)
      get(Cache, Line, Values[Line]);
    moveLines<Loads>(Row, Places, 0, Values);
#pragma unroll
    for (unsigned Line = 0; Loads && Line < HeldLines; ++Line)
      set(Cache, Line, Values[Line]);
  }

  template <class Element>
  CULOOM_DEVICE void get(unsigned Cache, unsigned Line,
                         Element (&Into)[HeldVector]) const {
    static_assert(
        sizeof Into <= sizeof **Held,
        "the kernel was generated for a smaller type: run culoom again");
    memcpy(static_cast<void *>(Into), Held[Cache][Line], sizeof Into);
  }
  template <class Element>
  CULOOM_DEVICE void set(unsigned Cache, unsigned Line,
                         const Element (&From)[HeldVector]) {
    memcpy(Held[Cache][Line], From, sizeof From);
  }

private:
  unsigned Held[MaxHeldRows][HeldLines][16];
};

/// One batched access, for \p Lines lines at a time.
template <unsigned Lines, class Source> struct HeldCursor {
  using Element = ElementOf<Source>;

  const Source &Row;
  Element Values[Lines][HeldVector] = {};

  template <bool Loads>
  CULOOM_DEVICE void move(HeldRows &Held, const HeldPlaces &Places,
                          unsigned First) {
    if constexpr (!(Loads ? Source::Reads : Source::Writes)) {
      return;
    } else if constexpr (Source::Cache >= 0) {
#pragma unroll
      for (unsigned Line = 0; Line < Lines; ++Line)
        Loads ? Held.get(Source::Cache, First + Line, Values[Line])
              : Held.set(Source::Cache, First + Line, Values[Line]);
    } else if constexpr (Source::Runs == Along) {
      moveLines<Loads>(const_cast<Element *>(Row.Locate(0)), Places, First,
                       Values);
    } else {
#pragma unroll
      for (unsigned Line = 0; Line < Lines; ++Line)
#pragma unroll
        for (unsigned Item = 0; Item < HeldVector; ++Item)
          if constexpr (Loads)
            Values[Line][Item] =
                *Row.Locate(Places.position(First + Line) + Item);
          else if (Places.exists(First + Line))
            *Row.Locate(Places.position(First + Line) + Item) =
                Values[Line][Item];
    }
  }
};

/// Runs \p Body on a thread's trips of a row.
template <class Reducer, class Action, class... Sources>
CULOOM_DEVICE void walkHeld(HeldRows &Held, const HeldPlaces &Places,
                            Reducer &Reduce, Action Body,
                            const Sources &...Rows) {
  constexpr int Loaded = (0 + ... + (Sources::Reads && Sources::Cache < 0));
  constexpr unsigned Lines =
      Loaded <= 1 ? HeldPlaces::Half : HeldPlaces::Half / 2;
  const auto Walk = [&](unsigned First, auto... Accesses) {
    (Accesses.template move<true>(Held, Places, First), ...);
#pragma unroll
    for (unsigned Line = 0; Line < Lines; ++Line) {
      const auto Before = Reduce.get();
#pragma unroll
      for (unsigned Item = 0; Item < HeldVector; ++Item)
        Body(Places.position(First + Line) + Item,
             Accesses.Values[Line][Item]...);
      Reduce.set(Places.exists(First + Line) ? Reduce.get() : Before);
    }
    (Accesses.template move<false>(Held, Places, First), ...);
  };
#pragma unroll
  for (unsigned End = HeldLines; End > 0; End -= Lines)
    Walk(End - Lines, HeldCursor<Lines, Sources>{Rows}...);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_DEVICE_HELDROWS_CUH
