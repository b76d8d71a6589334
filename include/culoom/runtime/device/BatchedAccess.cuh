//===- BatchedAccess.cuh - Elements that every iteration touches ----------===//
//
// A batched access is an array access that the runtime makes for the loop's
// body, which gets the element in a register. So loads go out several at a
// time, and 16 bytes wide where the elements are neighbours. For `y[i] +=
// x[i]`:
//
//   team.loop(nest(n), reducing(), [&](int i, auto &y_i, auto &x_i) {...},
//             updating<Along>([&](int i) { return &y[i]; }),
//             reading<Along>([&](int i) { return &x[i]; }));
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_DEVICE_BATCHEDACCESS_CUH
#define CULOOM_RUNTIME_DEVICE_BATCHEDACCESS_CUH

#include "../Range.cuh"

namespace culoom {

/// In which direction an access's elements are neighbours in memory.
enum Layout {
  Scattered,
  Along, ///< From one trip of the innermost loop to the next.
  Across ///< From one output to the next. The trips are evenly spaced.
};

namespace detail {

/// \p Cached is the number of the cached row that the access walks, or -1.
template <Layout Direction, bool Loads, bool Stores, class Locator, int Cached>
struct BatchedAccess {
  static constexpr Layout Runs = Direction;
  static constexpr int Cache = Cached;
  static constexpr bool Reads = Loads, Writes = Stores;

  /// From the loop's counters to the element's address.
  Locator Locate;
};

template <Layout Direction, bool Loads, bool Stores, int Cache = -1,
          class Locator>
CULOOM_DEVICE auto makeBatchedAccess(Locator Locate) {
  return BatchedAccess<Direction, Loads, Stores, Locator, Cache>{Locate};
}

/// The access within one row of a nest, addressed by the trip's number.
template <class Source, class Counter, class... Counters>
CULOOM_DEVICE auto inRow(const Source &Whole, const Range<Counter> &Last,
                         Counters... Lead) {
  return makeBatchedAccess<Source::Runs, Source::Reads, Source::Writes,
                           Source::Cache>(
      [&Whole, &Last, Lead...](typename Range<Counter>::Index Trip) {
        return Whole.Locate(Lead..., Last.at(Trip));
      });
}

template <class Source>
using PointerOf = decltype(detail::anyValue<const Source &>().Locate(0));
template <class Source>
using ElementOf = std::remove_cv_t<std::remove_pointer_t<PointerOf<Source>>>;

/// Neighbouring elements that move together.
template <class Element, unsigned Size>
struct alignas(least<unsigned>(sizeof(Element) * Size, VectorBytes)) Bundle {
  Element Item[Size];
};

/// Bytes that move in one instruction.
template <int Bytes> struct alignas(Bytes) Words {
  unsigned Word[Bytes / 4];
};

template <int Bytes> CULOOM_DEVICE Words<Bytes> loadWords(const char *From) {
  if constexpr (Bytes == 16) {
    [[maybe_unused]] const uint4 Loaded =
        *reinterpret_cast<const uint4 *>(From);
    return {{Loaded.x, Loaded.y, Loaded.z, Loaded.w}};
  } else {
    return *reinterpret_cast<const Words<Bytes> *>(From);
  }
}

template <int Bytes>
CULOOM_DEVICE void storeWords(char *Into, const Words<Bytes> &Given) {
  if constexpr (Bytes == 16)
    *reinterpret_cast<uint4 *>(Into) = {Given.Word[0], Given.Word[1],
                                        Given.Word[2], Given.Word[3]};
  else
    *reinterpret_cast<Words<Bytes> *>(Into) = Given;
}

/// As `storeWords`, for a branch beside one that stores element by element. The
/// compiler would split the vector, to share the stores between the two.
template <int Bytes>
CULOOM_DEVICE void storeWhole(char *Into, const Words<Bytes> &Given) {
  if constexpr (Bytes == 16)
    asm volatile("st.v4.b32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(Into), "r"(Given.Word[0]), "r"(Given.Word[1]),
                   "r"(Given.Word[2]), "r"(Given.Word[3])
                 : "memory");
  else
    storeWords(Into, Given);
}

} // namespace detail

template <Layout Direction = Scattered, int Cache = -1, class Locator>
CULOOM_DEVICE auto reading(Locator Locate) {
  return detail::makeBatchedAccess<Direction, true, false, Cache>(Locate);
}
template <Layout Direction = Scattered, int Cache = -1, class Locator>
CULOOM_DEVICE auto writing(Locator Locate) {
  return detail::makeBatchedAccess<Direction, false, true, Cache>(Locate);
}
template <Layout Direction = Scattered, int Cache = -1, class Locator>
CULOOM_DEVICE auto updating(Locator Locate) {
  return detail::makeBatchedAccess<Direction, true, true, Cache>(Locate);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_BATCHEDACCESS_CUH
