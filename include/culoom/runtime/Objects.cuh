//===- Objects.cuh - The host's classes, on the device ---------*- CUDA -*-===//

#ifndef CULOOM_RUNTIME_OBJECTS_CUH
#define CULOOM_RUNTIME_OBJECTS_CUH

#include "Fields.cuh"
#include <new>
#include <utility>

namespace culoom {

/// Initializes a base or a member of a blank object, or assigns an object whose
/// own assignment copies its bytes but is the host's.
template <class Value>
CULOOM_SHARED Value &overwrite(Value &Place,
                               const std::remove_cv_t<Value> &Given) {
  // An empty base has the address of another part.
  if constexpr (std::is_array_v<Value>) {
    for (std::size_t Index = 0; Index < std::extent_v<Value>; ++Index)
      culoom::overwrite(Place[Index], Given[Index]);
  } else if constexpr (!std::is_empty_v<Value>) {
    using Plain = std::remove_cv_t<Value>;
    const Plain Copy = Given;
    ::new (static_cast<void *>(const_cast<Plain *>(&Place))) Plain(Copy);
  }
  return Place;
}

/// The constructors of std::pair, and std::make_pair.
template <class Pair>
CULOOM_SHARED Pair pairOf(typename Pair::first_type First,
                          typename Pair::second_type Second) {
  Pair Made = blank<Pair>();
  culoom::overwrite(Made.first, First);
  culoom::overwrite(Made.second, Second);
  return Made;
}
template <class Pair, class Other>
CULOOM_SHARED Pair pairOf(const Other &From) {
  return culoom::pairOf<Pair>(From.first, From.second);
}
template <class Pair> CULOOM_SHARED Pair pairOf() { return blank<Pair>(); }
template <class Left, class Right>
CULOOM_SHARED std::pair<Left, Right> makePair(Left First, Right Second) {
  return culoom::pairOf<std::pair<Left, Right>>(First, Second);
}

/// What a table's copy holds in place of a vector or a string.
template <class Element> struct RowView {
  Element *First;
  std::size_t Length;

  CULOOM_SHARED Element &operator[](std::size_t Index) const {
    return First[Index];
  }
  CULOOM_SHARED Element &front() const { return First[0]; }
  CULOOM_SHARED Element &back() const { return First[Length - 1]; }
  CULOOM_SHARED Element *data() const { return First; }
  CULOOM_SHARED std::size_t size() const { return Length; }
  CULOOM_SHARED bool empty() const { return !Length; }
};
template <class Container> CULOOM_SHARED auto row(Container &Place) {
  using Plain = typename Container::value_type;
  using Element =
      std::conditional_t<std::is_const_v<Container>, const Plain, Plain>;
  return reinterpret_cast<const RowView<Element> &>(Place);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_OBJECTS_CUH
