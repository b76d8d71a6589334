//===- Operand.cuh - A contraction's input, on its way in -----------------===//
//
// A block needs, of each input, a slice of Span positions (rows or columns) by
// Depth trips at a time. If every vector of the first slice is contiguous and
// aligned, so is every vector of the others, and a thread only has to advance
// its pointers. Other slices move an element at a time, with neighbouring
// lanes on neighbouring elements. Both ways fill shared memory alike.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_OPERAND_CUH
#define CULOOM_RUNTIME_TILE_OPERAND_CUH

#include "Cover.cuh"

namespace culoom::detail {

/// \p Slice describes the slice in shared memory:
///
///   Span, Depth, Threads
///   AlongDepth    whether trips, not positions, are neighbours in the input
///   Vector, Line  a vector's elements, and the threads side by side on them
///   IsTransposed  whether a vector's elements are apart in shared memory
///   Pads          whether trips past the last are zeros
///   offset(position, trip)
///
/// \p Locator goes from a position and a trip to a Guarded address. It is
/// no member, or nvcc would keep the region's variables in local memory.
template <class Slice, class Locator> class Operand {
public:
  using Element = std::remove_const_t<std::remove_pointer_t<
      decltype(detail::anyValue<Locator>()(0u, 0u).Address)>>;
  using Vector = Bundle<Element, Slice::Vector>;

  /// \p IsEven says that the trips are evenly spaced. All threads must call it.
  CULOOM_DEVICE Operand(Locator Locate, unsigned Trips, bool IsEven)
      : Trips(Trips) {
    bool Suits = IsEven && Trips >= Slice::Depth;
    if (Suits) {
      const std::ptrdiff_t Stride = Locate(0, 1).Address - Locate(0, 0).Address;
      Advance = int(PassDepth * Stride);
      Suits = Slice::AlongDepth ? Stride == 1 : Advance == PassDepth * Stride;
#pragma unroll
      for (unsigned Pass = 0; Pass < SpanPasses; ++Pass) {
        From[Pass] = Locate(position(Pass), trip(0)).Address;
        // The addresses between these are readable too.
        const unsigned Last =
            position(Pass) + (Slice::AlongDepth ? 0 : Slice::Vector - 1);
        Suits &= Locate(position(Pass), 0).IsReadable &&
                 Locate(Last, 0).IsReadable &&
                 Locate(position(Pass), Trips - 1).IsReadable &&
                 Locate(Last, Trips - 1).IsReadable;
        Suits &= std::uintptr_t(From[Pass]) % alignof(Vector) == 0;
      }
#pragma unroll 1
      for (unsigned Item = 1; !Slice::AlongDepth && Item < Slice::Vector;
           ++Item)
        Suits &= Locate(position(0) + Item, trip(0)).Address == From[0] + Item;
    }
    IsWide = __syncthreads_and(Suits);
  }

  /// Starts to move the slice whose first trip is \p First. Slices come in
  /// order.
  CULOOM_DEVICE void fetch(Locator Locate, Element *Into, unsigned First) {
    inVectors(First) ? fetchVectors(Into) : fetchElements(Locate, Into, First);
  }
  CULOOM_DEVICE bool inVectors(unsigned First) const {
    return IsWide && First + Slice::Depth <= Trips;
  }
  CULOOM_DEVICE void fetchVectors(Element *Into) {
#pragma unroll
    for (unsigned Deep = 0; Deep < DepthPasses; ++Deep)
#pragma unroll
      for (unsigned Pass = 0; Pass < SpanPasses; ++Pass) {
        const auto *Source = reinterpret_cast<const Vector *>(From[Pass]);
        if constexpr (Slice::IsTransposed)
          Held[Deep][Pass] = *Source;
        else
          startCopy(reinterpret_cast<Vector *>(
                        Into + Slice::offset(position(Pass), trip(Deep))),
                    Source);
        From[Pass] += Slice::AlongDepth ? int(PassDepth) : Advance;
      }
  }

  /// Stores what `fetch` left in registers.
  CULOOM_DEVICE void commit(Element *Into, unsigned First) const {
    if (!inVectors(First))
      return;
    if constexpr (Slice::IsTransposed)
#pragma unroll
      for (unsigned Deep = 0; Deep < DepthPasses; ++Deep)
#pragma unroll
        for (unsigned Pass = 0; Pass < SpanPasses; ++Pass)
#pragma unroll
          for (unsigned Item = 0; Item < Slice::Vector; ++Item)
            Into[Slice::offset(position(Pass), trip(Deep) + Item)] =
                Held[Deep][Pass].Item[Item];
  }

private:
  /// What the block covers with a vector a thread.
  static constexpr unsigned Lines = Slice::Threads / Slice::Line,
                            Length = Slice::Line * Slice::Vector,
                            PassSpan = Slice::AlongDepth ? Lines : Length,
                            PassDepth = Slice::AlongDepth ? Length : Lines,
                            SpanPasses = Slice::Span / PassSpan,
                            DepthPasses = Slice::Depth / PassDepth;

  static CULOOM_DEVICE unsigned coordinate(bool IsAlong) {
    return IsAlong ? threadIdx.x % Slice::Line * Slice::Vector
                   : threadIdx.x / Slice::Line;
  }
  static CULOOM_DEVICE unsigned position(unsigned Pass) {
    return coordinate(!Slice::AlongDepth) + Pass * PassSpan;
  }
  static CULOOM_DEVICE unsigned trip(unsigned Pass) {
    return coordinate(Slice::AlongDepth) + Pass * PassDepth;
  }

  CULOOM_DEVICE void fetchElements(Locator Locate, Element *Into,
                                   unsigned First) const {
    // A thread keeps one coordinate, and steps through the other.
    constexpr unsigned Side = Slice::AlongDepth ? Slice::Depth : Slice::Span;
    constexpr unsigned Step = Slice::Threads / Side;
    constexpr unsigned Steps = Slice::Span * Slice::Depth / Slice::Threads;
    // Copies that don't wait need no unrolling to overlap.
    constexpr int Together = alignof(Element) >= 4 ? 1 : 8;
    const unsigned Fixed = threadIdx.x % Side, Last = Trips - 1 - First;
#pragma unroll Together
    for (unsigned Done = 0; Done < Steps; ++Done) {
      const unsigned Other = threadIdx.x / Side + Done * Step;
      const unsigned Position = Slice::AlongDepth ? Other : Fixed;
      const unsigned Trip = Slice::AlongDepth ? Fixed : Other;
      Element *Target = Into + Slice::offset(Position, Trip);
      const auto Source =
          Trip <= Last ? Locate(Position, First + Trip) : Guarded<Element>{};
      if constexpr (Slice::Pads)
        *Target = Source.IsReadable ? *Source.Address : Element();
      else if (Source.IsReadable)
        startCopy(Target, Source.Address);
    }
  }

  unsigned Trips;
  bool IsWide;
  const Element *From[SpanPasses];
  int Advance;
  Vector Held[DepthPasses][SpanPasses];
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_OPERAND_CUH
