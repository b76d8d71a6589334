//===- Strided.cuh - A contraction's arrays as matrices -------------------===//

#ifndef CULOOM_RUNTIME_TILE_STRIDED_CUH
#define CULOOM_RUNTIME_TILE_STRIDED_CUH

#include "../Span.cuh"

namespace culoom {
namespace detail {

struct Steps {
  Int Plane, Row, Column;
};

/// A batch of matrices. An input's rows are its outputs', and its columns are
/// the trips.
template <class Element> struct Strided {
  Element *First;
  Steps Step;
  /// False if a dimension has several loops, whose strides don't continue one
  /// another's.
  bool IsEven;
};

/// `Output = Alpha * sum + Beta * Output`, where each term of the sum is scaled
/// by OfTerms.
template <class Element> struct Gemm {
  double OfTerms;
  Strided<Element> Output;
  double Alpha, Beta;
  bool ReadsOutput;
};
/// A sum whose output does something else with it.
template <> struct Gemm<void> {
  double OfTerms;
};

template <class Pointer>
inline constexpr Count InputBytes = PointeeBytes<Pointer>;
template <class Element>
inline constexpr Count InputBytes<Strided<Element>> = sizeof(Element);

} // namespace detail

/// The matrices that start \p Offset elements into \p Array.
template <class Row, class Element = std::remove_all_extents_t<Row>>
detail::Strided<Element> strided(Row *Array, Int Offset, detail::Steps Step,
                                 bool IsEven = true) {
  return {reinterpret_cast<Element *>(reinterpret_cast<Count>(Array) +
                                      Count(Offset) * sizeof(Element)),
          Step, IsEven};
}

inline detail::Gemm<void> gemm(double OfTerms) { return {OfTerms}; }
template <class Element>
detail::Gemm<Element> gemm(double OfTerms, detail::Strided<Element> Output,
                           double Alpha) {
  return {OfTerms, Output, Alpha, 0, false};
}
template <class Element>
detail::Gemm<Element> gemm(double OfTerms, detail::Strided<Element> Output,
                           double Alpha, double Beta) {
  return {OfTerms, Output, Alpha, Beta, true};
}

} // namespace culoom

#endif // CULOOM_RUNTIME_TILE_STRIDED_CUH
