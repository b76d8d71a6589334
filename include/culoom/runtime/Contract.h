//===- Contract.h - What the tool and the runtime agree on ------*- C++ -*-===//
//
// Plain C++, since the tool includes it too. Stored output relies on these
// values, so a limit may grow but never shrink.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_CONTRACT_H
#define CULOOM_RUNTIME_CONTRACT_H

/// The built-in reduction operators. Generated code names each as an enumerator
/// of `culoom::Operator` in a histogram, and by its reducer function elsewhere.
// clang-format off
#define CULOOM_REDUCTION_OPERATORS(Entry)                                      \
  Entry(Sum, sumOf)                                                            \
  Entry(Product, productOf)                                                    \
  Entry(BitAnd, andOf)                                                         \
  Entry(BitOr, orOf)                                                           \
  Entry(BitXor, xorOf)                                                         \
  Entry(All, allOf)                                                            \
  Entry(Any, anyOf)                                                            \
  Entry(Minimum, minimumOf)                                                    \
  Entry(Maximum, maximumOf)
// clang-format on

namespace culoom::detail {

/// The most private arrays, row caches included, and the most histograms with
/// privatized bins in one kernel. A kernel's parameters have an entry for each.
inline constexpr unsigned MaxPrivateArrays = 12, MaxHistograms = 8;

/// The most row caches that a kernel keeps in registers.
inline constexpr unsigned MaxHeldRows = 2;

/// An array of at most this many bytes never stays on the device between
/// subregions. So a host statement uses a scalar variable without a hook,
/// although a pointer to it may be a subregion's array.
inline constexpr unsigned MaxUncachedBytes = 64;

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_CONTRACT_H
