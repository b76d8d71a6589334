//===- PrivateArrays.cuh - Array privatization and row caches -------------===//
//
// Each team has numbered buffers in shared memory, or in global memory if those
// don't fit (BlockLayout.cuh). A buffer is reused: by the team's next output,
// and by arrays whose lifetimes don't overlap. So every function that hands out
// a buffer first waits for the team's other threads to finish with it.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_PRIVATEARRAYS_CUH
#define CULOOM_RUNTIME_DEVICE_PRIVATEARRAYS_CUH

#include "../Span.cuh"
#include "AsyncCopy.cuh"
#include "Team.cuh"

namespace culoom {

namespace detail {

/// The team of the in-order path.
struct SingleThread {
  CULOOM_DEVICE void sync() const {}
  CULOOM_DEVICE unsigned rank() const { return 0; }
  CULOOM_DEVICE unsigned size() const { return 1; }
};

template <class Threads> struct PrivateStorage {
  Threads Team;
  char *Memory;

  template <class Element>
  CULOOM_DEVICE Element *fill(Count Length, Element Value) const {
    auto *Elements = reinterpret_cast<Element *>(Memory);
    for (Count Index = Team.rank(); Index < Length; Index += Team.size())
      Elements[Index] = Value;
    Team.sync();
    return Elements;
  }
};

/// Converts to the array reference or the pointer that it initializes, so that
/// generated code needn't spell the element type.
template <Count Bytes> struct AnyArray {
  char *Memory;

  template <class Whole, class = std::enable_if_t<std::is_array_v<Whole>>>
  CULOOM_DEVICE operator Whole &() const {
    static_assert(
        sizeof(Whole) <= Bytes,
        "the kernel was generated for a smaller array: run culoom again");
    return *reinterpret_cast<Whole *>(Memory);
  }
  template <class Element> CULOOM_DEVICE operator Element *() const {
    static_assert(
        sizeof(Element) <= Bytes,
        "the kernel was generated for a smaller type: run culoom again");
    return reinterpret_cast<Element *>(Memory);
  }
};

template <class Pointer>
CULOOM_DEVICE FlatElement<Pointer> *flat(Pointer Whole, Int Start) {
  return reinterpret_cast<FlatElement<Pointer> *>(
      reinterpret_cast<Count>(Whole) + Count(Start) * PointeeBytes<Pointer>);
}

/// A pointer whose element \p Start is at \p Memory.
template <class Pointer>
CULOOM_DEVICE Pointer rebased(char *Memory, Int Start) {
  return reinterpret_cast<Pointer>(reinterpret_cast<Count>(Memory) -
                                   Count(Start) * PointeeBytes<Pointer>);
}

/// Reads an element if it lies within a range of bytes, and otherwise gives
/// zero.
struct BoundedReader {
  Count Begin, Bytes;

  template <class Element>
  CULOOM_DEVICE Element operator()(const Element *Address) const {
    return reinterpret_cast<Count>(Address) - Begin < Bytes ? *Address
                                                            : Element();
  }
};

/// Copies a row into shared memory if \p Fetches, and otherwise out of it.
template <bool Fetches, class Threads, class Element>
CULOOM_DEVICE void copyRow(const Threads &Team, const Element *From,
                           Element *Into, unsigned Length) {
  const auto Copy = [&](auto *Target, const auto *Source, unsigned Begin,
                        unsigned End) {
#pragma unroll 2
    for (unsigned Index = Begin + Team.rank(); Index < End;
         Index += Team.size())
      if constexpr (Fetches)
        startCopy(Target + Index, Source + Index);
      else
        Target[Index] = Source[Index];
  };
  constexpr unsigned Vector =
      VectorBytes % sizeof(Element) ? 0 : VectorBytes / sizeof(Element);
  unsigned Vectors = 0;
  if constexpr (Vector > 0)
    Vectors = (reinterpret_cast<Count>(From) | reinterpret_cast<Count>(Into)) %
                      VectorBytes
                  ? 0
                  : Length / Vector;
  Copy(reinterpret_cast<uint4 *>(Into), reinterpret_cast<const uint4 *>(From),
       0, Vectors);
  Copy(Into, From, Vectors * Vector, Length);
  if constexpr (Fetches)
    awaitCopies();
}

} // namespace detail

template <class Threads>
CULOOM_DEVICE detail::PrivateStorage<const Threads &>
spaceOf(const Threads &Team, unsigned Number) {
  Team.sync();
  return {Team, Team.privateArray(Number)};
}
CULOOM_DEVICE detail::PrivateStorage<detail::SingleThread>
spaceAt(char *Memory) {
  return {{}, Memory};
}

/// A private array of at most \p Bytes.
template <Count Bytes, class Threads>
CULOOM_DEVICE detail::AnyArray<Bytes>
array(const detail::PrivateStorage<Threads> &Own) {
  return {Own.Memory};
}
/// A private array of run-time length, whose elements have at most \p Bytes.
template <Count Bytes, class Threads>
CULOOM_DEVICE detail::AnyArray<Bytes>
elementsIn(const detail::PrivateStorage<Threads> &Own) {
  return {Own.Memory};
}
template <Count Bytes, class Threads>
CULOOM_DEVICE detail::AnyArray<Bytes>
zeroedArray(const detail::PrivateStorage<Threads> &Own) {
  // As bytes, which may be read as any type.
  for (Count Index = Own.Team.rank();
       Index < detail::divideUp(Bytes, Count(16)); Index += Own.Team.size())
    memset(static_cast<char *>(__builtin_assume_aligned(Own.Memory, 16)) +
               16 * Index,
           0, 16);
  Own.Team.sync();
  return {Own.Memory};
}
template <class Element, Count Bytes, class Threads>
CULOOM_DEVICE Element *filled(const detail::PrivateStorage<Threads> &Own,
                              Count Length, Element Value) {
  static_assert(
      sizeof(Element) <= Bytes,
      "the kernel was generated for a smaller type: run culoom again");
  return Own.fill(Length, Value);
}

/// For speculative reads, which the loop itself might skip. Only the elements
/// from \p Low to \p High are read; the loop uses no other.
template <class Pointer>
CULOOM_DEVICE detail::BoundedReader readerWithin(Pointer Whole, Int Low,
                                                 Int High) {
  return {reinterpret_cast<Count>(detail::flat(Whole, Low)),
          Count(higher(High - Low + 1, 0)) * PointeeBytes<Pointer>};
}

/// Privatizes an array that every output overwrites. The last output works on
/// the user's array, which so ends with the loop's final values.
template <class Threads, class Pointer>
CULOOM_DEVICE Pointer borrowed(const Threads &Team, unsigned Number,
                               Pointer Whole, Int Start, bool IsLast) {
  Team.sync();
  return IsLast ? Whole
                : detail::rebased<Pointer>(Team.privateArray(Number), Start);
}

/// A replacement for \p Whole whose \p Length elements from \p Start are in the
/// team's buffer, with no values yet. Gives \p Whole if they don't fit, or if
/// the team holds them in registers.
template <class Threads, class Pointer>
CULOOM_DEVICE Pointer buffered(const Threads &Team, unsigned Number,
                               Pointer Whole, Int Start, Int Length) {
  if (Threads::HoldsRows || Length <= 0 ||
      Count(Length) > Team.privateBytes(Number) / PointeeBytes<Pointer>)
    return Whole;
  Team.sync();
  return detail::rebased<Pointer>(Team.privateArray(Number), Start);
}
/// As `buffered`, and loads the elements.
template <class Threads, class Pointer>
CULOOM_DEVICE Pointer cached(Threads &Team, unsigned Number, Pointer Whole,
                             Int Start, Int Length) {
  if constexpr (Threads::HoldsRows) {
    Team.template moveRow<true>(Number, detail::flat(Whole, Start),
                                unsigned(Length));
  } else if constexpr (Threads::HasPrivateArrays) {
    if (const Pointer Own =
            culoom::buffered(Team, Number, Whole, Start, Length);
        Own != Whole) {
      detail::copyRow<true>(Team, detail::flat(Whole, Start),
                            detail::flat(Own, Start), unsigned(Length));
      Team.sync();
      return Own;
    }
  }
  return Whole;
}
/// Writes back the elements of \p Own, which `buffered` or `cached` gave.
template <unsigned Number = 0, class Threads, class Pointer>
CULOOM_DEVICE void flush(Threads &Team, Pointer Whole,
                         std::common_type_t<Pointer> Own, Int Start,
                         Int Length) {
  if constexpr (Threads::HoldsRows) {
    Team.template moveRow<false>(Number, detail::flat(Whole, Start),
                                 unsigned(Length));
  } else if constexpr (Threads::HasPrivateArrays) {
    if (Own != Whole) {
      Team.sync();
      detail::copyRow<false>(Team, detail::flat(Own, Start),
                             detail::flat(Whole, Start), unsigned(Length));
    }
  }
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_PRIVATEARRAYS_CUH
