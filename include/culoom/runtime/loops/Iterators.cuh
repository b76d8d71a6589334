//===- Iterators.cuh - Iterators that became subscripts -------------------===//

#ifndef CULOOM_RUNTIME_LOOPS_ITERATORS_CUH
#define CULOOM_RUNTIME_LOOPS_ITERATORS_CUH

#include "../Support.cuh"

namespace culoom {

/// The address that an iterator into contiguous memory holds. For a reverse
/// iterator that is one past its element.
template <class Iterator> auto *addressOf(const Iterator &Given) {
  if constexpr (std::is_pointer_v<Iterator>)
    return Given;
  else
    return culoom::addressOf(Given.base());
}

/// Moves an iterator as far as its subscript has moved, however the region is
/// left.
template <class Iterator> class Cursor {
public:
  Cursor(Iterator &Moved, const long &Subscript)
      : Moved(Moved), Subscript(Subscript), Start(Subscript) {}
  Cursor(const Cursor &) = delete;
  ~Cursor() { Moved += Subscript - Start; }

private:
  Iterator &Moved;
  const long &Subscript;
  long Start;
};

/// The values that no number exceeds, and that none is below.
template <class Number> CULOOM_SHARED constexpr Number highest() {
  if constexpr (std::is_floating_point_v<Number>)
    return Number(__builtin_huge_val());
  else
    return Number(~Count(0) >>
                  (64 - 8 * sizeof(Number) + std::is_signed_v<Number>));
}
template <class Number> CULOOM_SHARED constexpr Number lowest() {
  if constexpr (std::is_floating_point_v<Number>)
    return -highest<Number>();
  else
    return std::is_signed_v<Number> ? Number(~highest<Number>()) : Number(0);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_LOOPS_ITERATORS_CUH
