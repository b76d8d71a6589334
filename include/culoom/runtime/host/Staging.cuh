//===- Staging.cuh - Copies of memory that the GPU can't reach ------------===//
//
// Everything readable between an array's lowest and highest element may be
// read, but only the elements that the loop writes may be written. Where the
// written elements form whole boxes, the boxes are copied back. Otherwise the
// copy is compared with what was sent, and the bytes that changed are stored.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_STAGING_CUH
#define CULOOM_RUNTIME_HOST_STAGING_CUH

#include "Array.cuh"
#include "MemoryMap.cuh"

namespace culoom::detail {

class Staging {
public:
  using Piece = MemoryMap::Piece;

  /// Arrays that overlap, and so share a copy.
  struct Segment {
    MemoryMap Map;
    Vector<Array *> Members = {};
    bool NeedsOldValues = false, HasGaps = false;
    /// Where the copy is in the buffer.
    std::size_t Offset = 0;
    /// What was sent, if there are gaps.
    Vector<char> Before = {};
    /// Under CULOOM_VERIFY, a snapshot that receives the stores in place of the
    /// arrays.
    Vector<char> Diverted = {};

    std::size_t offsetOf(Int Address) const {
      return std::size_t(Address - Map.Begin);
    }
  };

  Staging() = default;
  /// Lays out the arrays that need a copy.
  CULOOM_COLD explicit Staging(Vector<Array> &Arrays)
      : Staging(Arrays, [](Array &Each, Vector<Array> &) {
          return !Each.DeviceReaches && !Each.IsCached && !Each.packsRows();
        }) {}
  /// Lays out the arrays for which \p IsCopied holds.
  Staging(Vector<Array> &Arrays, bool (*IsCopied)(Array &, Vector<Array> &)) {
    struct Start {
      Int Address;
      Array *Owner;
    };
    Vector<Start> Copied;
    for (Array &Each : Arrays)
      if (Each.isTouched() && IsCopied(Each, Arrays))
        Copied.add({Each.begin(), &Each});
    Copied.sortBy<&Start::Address>();
    for (const auto &[Begin, Each] : Copied) {
      if (Segments.isEmpty() || Begin >= Segments.last().Map.End)
        Segments.add({{Begin, Begin}});
      Segment &Own = Segments.last();
      Own.Map.End = higher(Own.Map.End, Each->end());
      Own.Members.add(Each);
      Own.NeedsOldValues |= Each->NeedsOldValues;
      Own.HasGaps |= Each->HasGaps;
    }
    for (Segment &Each : Segments) {
      Each.Offset = Bytes + std::size_t(Each.Map.Begin % 16);
      Bytes = divideUp(Each.Offset + Each.Map.size(), Alignment) * Alignment;
    }
  }

  /// The device memory needed.
  std::size_t size() const { return Bytes; }

  /// Finds what memory there is to copy. Returns an array whose bounds lie
  /// mostly outside it, or null.
  CULOOM_COLD Array *survey(bool ReadsAll = false) {
    for (Segment &Each : Segments)
      if (!Each.Map.survey(Each.Members[0]->Base,
                           ReadsAll || Each.NeedsOldValues))
        return Each.Members[0];
    return nullptr;
  }

  /// Fills Buffer, and points the arrays' fields at it.
  CULOOM_COLD cudaError_t copyIn(cudaStream_t Queue) {
    bool HasWaited = false;
    for (Segment &Each : Segments) {
      for (const Array *Member : Each.Members)
        Member->relocate(Int(std::uintptr_t(Buffer + Each.Offset)) -
                         Each.Map.Begin);
      if (!Each.NeedsOldValues)
        continue;
      // Pageable memory is read at the call, not in the stream's order.
      if (!HasWaited)
        if (cudaError_t Code = cudaStreamSynchronize(Queue))
          return Code;
      HasWaited = true;
      if (cudaError_t Code = copyIn(Each, Queue))
        return Code;
    }
    return cudaSuccess;
  }

  CULOOM_COLD cudaError_t copyBack(cudaStream_t Queue) {
    for (Segment &Each : Segments)
      for (Array *Member : Each.Members)
        if (Member->isWritten())
          if (cudaError_t Code = copyBack(Each, *Member, Queue))
            return Code;
    return cudaSuccess;
  }

  /// Stores the elements that the region writes. \p After has the values of all
  /// within the array's bounds.
  CULOOM_COLD static cudaError_t store(Segment &Holder, const Array &Written,
                                       const char *After, cudaStream_t Queue) {
    cudaError_t Code = cudaSuccess;
    const auto Put = [&](Int Address, std::size_t Size) {
      const char *From = After + std::size_t(Address - Written.begin());
      if (!Holder.Diverted.isEmpty())
        std::memcpy(&Holder.Diverted[Holder.offsetOf(Address)], From, Size);
      else if (!Code)
        Code = Holder.Map.write(Address, From, Size, Queue);
    };
    if (Written.HasGaps) {
      forEachChange(&Holder.Before[Holder.offsetOf(Written.begin())], After,
                    std::size_t(Written.end() - Written.begin()),
                    [&](std::size_t Start, std::size_t Size) {
                      Put(Written.begin() + Start, Size);
                    });
      return Code;
    }
    for (const Vector<Axis> &Given : Written.filledBoxes()) {
      const Vector<Axis> Axes = simplified(Given);
      forEachRow(Axes, Axes.size() - 1, 0, [&](Int Offset) {
        Put(Written.address(Offset),
            std::size_t((Axes[0].Index.High - Axes[0].Index.Low + 1) *
                        Written.ElementBytes));
      });
    }
    return Code;
  }

  /// Copies between a piece and the device. CUDA rejects host memory of which
  /// only a part is registered, so that goes through a bounce buffer.
  CULOOM_COLD static cudaError_t transfer(const Piece &Own, char *Copy,
                                          bool IsBack, cudaStream_t Queue) {
    cudaError_t Code = cudaMemcpyAsync(IsBack ? Own.start() : Copy,
                                       IsBack ? Copy : Own.start(), Own.size(),
                                       cudaMemcpyDefault, Queue);
    if (Code != cudaErrorInvalidValue || !Own.HostReaches)
      return Code;
    cudaGetLastError();
    Vector<char> Bounce(Own.size());
    if (!IsBack) {
      std::memcpy(Bounce.begin(), Own.start(), Own.size());
      return copyAndWait(Copy, Bounce.begin(), Own.size(), Queue);
    }
    Code = copyAndWait(Bounce.begin(), Copy, Own.size(), Queue);
    if (!Code)
      std::memcpy(Own.start(), Bounce.begin(), Own.size());
    return Code;
  }

  /// A box with its axes sorted, smallest stride first, and those that continue
  /// each other merged. The first axis then has stride 1.
  CULOOM_COLD static Vector<Axis> simplified(Vector<Axis> Axes) {
    Int Corner = 0;
    for (Axis &Each : Axes) {
      Corner += (Span(Each.Stride) * Each.Index).Low;
      Each = {magnitude(Each.Stride), {0, Each.Index.High - Each.Index.Low}};
    }
    Axes.sortBy<&Axis::Stride>();
    Int Last = 0;
    Vector<Axis> Merged{{1, Corner}};
    for (const Axis &Each : Axes) {
      if (Each.Stride <= Last + 1)
        Last += Each.Stride * Each.Index.High;
      else if (Each.Index.High > 0)
        Merged.add(Each);
    }
    Merged[0].Index.High += Last;
    return Merged;
  }

  /// Calls \p Visit with the start and length of each run of changed bytes.
  template <class Visitor>
  CULOOM_COLD static void forEachChange(const char *Before, const char *After,
                                        std::size_t Size,
                                        const Visitor &Visit) {
    for (std::size_t Start = 0, End = 0; Start < Size; Start = End) {
      while (Start < Size && After[Start] == Before[Start])
        ++Start;
      for (End = Start; End < Size && After[End] != Before[End];)
        ++End;
      if (End > Start)
        Visit(Start, End - Start);
    }
  }

  Vector<Segment> Segments;
  /// `size()` bytes of device memory, which the caller allocates.
  char *Buffer = nullptr;
  std::size_t BytesIn = 0, BytesOut = 0;

private:
  static constexpr std::size_t Alignment = 256;

  char *copyOf(const Segment &Holder, Int Address) const {
    return Buffer + Holder.Offset + Holder.offsetOf(Address);
  }

  CULOOM_COLD cudaError_t copyIn(Segment &Own, cudaStream_t Queue) {
    MemoryMap &Map = Own.Map;
    // Bounds that pass the end of the heap may have lost pages to `free` since.
    if (Map.HasHoles && !Map.survey(Own.Members[0]->Base))
      return cudaErrorInvalidValue;
    char *Copy = copyOf(Own, Map.Begin);
    BytesIn += Map.size();
    if (Own.HasGaps) {
      // Another thread may be changing the gaps: compare with what was sent.
      Own.Before = Vector<char>(Map.size());
      const cudaError_t Code = Map.read(Own.Before.begin(), Queue);
      return Code ? Code
                  : cudaMemcpyAsync(Copy, Own.Before.begin(), Map.size(),
                                    cudaMemcpyDefault, Queue);
    }
    if (Map.HasHoles)
      if (cudaError_t Code = cudaMemsetAsync(Copy, 0, Map.size(), Queue))
        return Code;
    return Map.forEach(Map.Begin, Map.End, [&](const Piece &Each) {
      return transfer(Each, copyOf(Own, Each.Begin), false, Queue);
    });
  }

  /// Calls \p Visit with the offset of each row of a simplified box.
  template <class Visitor>
  CULOOM_COLD static void forEachRow(const Vector<Axis> &Axes,
                                     std::size_t Level, Int Offset,
                                     const Visitor &Visit) {
    if (Level == 0)
      return Visit(Offset + Axes[0].Index.Low);
    for (Int Index = 0; Index <= Axes[Level].Index.High; ++Index)
      forEachRow(Axes, Level - 1, Offset + Index * Axes[Level].Stride, Visit);
  }

  CULOOM_COLD cudaError_t copyBack(Segment &Holder, const Array &Written,
                                   cudaStream_t Queue) {
    if (const auto Filled = Written.filledBoxes();
        !Written.HasGaps && Filled.size() == 1 && Holder.Diverted.isEmpty())
      if (const Vector<Axis> Axes = simplified(Filled[0]); Axes.size() == 1)
        return Holder.Map.forEach(
            Written.address(Axes[0].Index.Low),
            Written.address(Axes[0].Index.High + 1), [&](const Piece &Each) {
              BytesOut += Each.size();
              return transfer(Each, copyOf(Holder, Each.Begin), true, Queue);
            });

    Vector<char> After(std::size_t(Written.end() - Written.begin()));
    BytesOut += After.size();
    const cudaError_t Code = copyAndWait(
        After.begin(), copyOf(Holder, Written.begin()), After.size(), Queue);
    return Code ? Code : store(Holder, Written, After.begin(), Queue);
  }

  std::size_t Bytes = 0;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_STAGING_CUH
