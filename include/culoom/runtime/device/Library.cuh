//===- Library.cuh - Pieces of the host's library, for the device ---------===//

#ifndef CULOOM_RUNTIME_DEVICE_LIBRARY_CUH
#define CULOOM_RUNTIME_DEVICE_LIBRARY_CUH

#include "../Range.cuh"
#include <cstring>

namespace culoom {

/// std::min, std::max and std::clamp for the device. They take values, so that
/// a host constant can be passed.
template <class Value>
__host__ __device__ constexpr Value lesser(Value First, Value Second) {
  return Second < First ? Second : First;
}
template <class Value>
__host__ __device__ constexpr Value greater(Value First, Value Second) {
  return First < Second ? Second : First;
}
template <class Value>
__host__ __device__ constexpr Value clamped(Value Given, Value Low,
                                            Value High) {
  return Given < Low ? Low : High < Given ? High : Given;
}

/// std::min and std::max of a braced list.
template <class Value, Count Length>
CULOOM_SHARED constexpr Value least(const Value (&List)[Length]) {
  Value Result = List[0];
  for (Count Index = 1; Index != Length; ++Index)
    Result = lesser(Result, List[Index]);
  return Result;
}
template <class Value, Count Length>
CULOOM_SHARED constexpr Value greatest(const Value (&List)[Length]) {
  Value Result = List[0];
  for (Count Index = 1; Index != Length; ++Index)
    Result = greater(Result, List[Index]);
  return Result;
}

/// The item of a braced list. No subscript is known only at run time, so the
/// list stays in registers.
template <class Value, Count Length>
CULOOM_SHARED Value itemOf(const Value (&List)[Length], long Wanted) {
  Value Result = List[0];
  for (Count Index = 1; Index != Length; ++Index)
    if (Index == Count(Wanted))
      Result = List[Index];
  return Result;
}

/// std::hypot of three numbers.
CULOOM_SHARED float hypotenuse(float First, float Second, float Third) {
  return ::hypotf(::hypotf(First, Second), Third);
}
template <class Along, class Across, class Upward>
CULOOM_SHARED double hypotenuse(Along First, Across Second, Upward Third) {
  return ::hypot(::hypot(double(First), double(Second)), double(Third));
}

/// For a reference to what has no usable address on the device: a host's
/// constant, or a misaligned member.
template <class Value> CULOOM_SHARED constexpr Value copied(Value Given) {
  return Given;
}

/// The C array that starts at \p First.
template <Count Length, class Row> CULOOM_SHARED auto &whole(Row *First) {
  return *reinterpret_cast<Row(*)[Length]>(First);
}

/// std::size and std::ssize of a C array.
template <class Size, class Row, Count Length>
CULOOM_SHARED constexpr Size lengthOf(const Row (&)[Length]) {
  return Length;
}

/// memcpy and memset on one object of \p Size bytes. A number is moved whole,
/// not byte by byte.
template <Count Size, class Target, class Source>
CULOOM_SHARED void copyBytes(Target &Into, const Source &From) {
  static_assert(sizeof Into == Size && sizeof From == Size,
                "the kernel was generated for another size: run culoom again");
  if constexpr (std::is_arithmetic_v<Target>) {
    const Source Old = From;
    Target New;
    memcpy(&New, &Old, Size);
    Into = New;
  } else {
    memcpy(static_cast<void *>(&Into), &From, Size);
  }
}
template <Count Size, class Target>
CULOOM_SHARED void setBytes(Target &Into, int Byte) {
  struct {
    unsigned char Bytes[Size];
  } Pattern;
  memset(&Pattern, Byte, Size);
  copyBytes<Size>(Into, Pattern);
}

/// The first element of an array of rows.
template <class Row> CULOOM_SHARED auto *flat(Row *Rows) {
  return reinterpret_cast<std::remove_all_extents_t<Row> *>(Rows);
}

/// std::swap.
template <class Value>
CULOOM_SHARED void exchange(Value &First, Value &Second) {
  const Value Old = First;
  First = Second;
  Second = Old;
}

/// The elements of a std::array.
template <Count Length, class Whole>
CULOOM_SHARED auto *elements(Whole &&Given) {
  using Plain = std::remove_reference_t<Whole>;
  using Element = std::conditional_t<std::is_const_v<Plain>,
                                     const typename Plain::value_type,
                                     typename Plain::value_type>;
  static_assert(sizeof Given == Length * sizeof(Element),
                "the kernel was generated for another size: run culoom again");
  return reinterpret_cast<Element *>(&Given);
}

} // namespace culoom

#endif // CULOOM_RUNTIME_DEVICE_LIBRARY_CUH
