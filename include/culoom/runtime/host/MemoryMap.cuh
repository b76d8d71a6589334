//===- MemoryMap.cuh - What lies in a range of addresses ------------------===//
//
// An array's bounds need not be one allocation. Only a part may be registered
// with CUDA, and the bounds of `i < length[0] ? x[i] : 0` may run on into
// nothing. So a range is a list of pieces, with holes that no copy touches.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_MEMORYMAP_CUH
#define CULOOM_RUNTIME_HOST_MEMORYMAP_CUH

#include "System.cuh"
#include "Vector.cuh"

namespace culoom::detail {

/// What CUDA says of one address.
struct Residence {
  CULOOM_COLD explicit Residence(Int Address) {
    cudaPointerAttributes Found{};
    Error = cudaPointerGetAttributes(&Found, pointerTo(Address));
    if (Error) {
      cudaGetLastError();
      return;
    }
    IsKnown = Found.type != cudaMemoryTypeUnregistered;
    DeviceReaches = IsKnown && Found.devicePointer == pointerTo(Address);
    HostReaches = Found.type != cudaMemoryTypeDevice;
    IsPinned = Found.type == cudaMemoryTypeHost;
  }

  cudaError_t Error;
  bool IsKnown = false, DeviceReaches = false, HostReaches = true,
       IsPinned = false;
};

/// The addresses of the allocation or registration that CUDA knows \p Address
/// to be in. Only the driver has them. Where it doesn't tell, they are \p
/// Guess.
CULOOM_COLD inline Span allocationOf(Int Address, Span Guess) {
  using Query = int (*)(unsigned, int *, void **, Count);
  static const Query GetAttributes = [] {
    void *Found = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &Found, 12000,
                                     cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuPointerGetAttributes", &Found,
                            cudaEnableDefault);
#endif
    return reinterpret_cast<Query>(Found);
  }();
  constexpr int RangeStart = 11, RangeSize = 12;
  int Wanted[] = {RangeStart, RangeSize};
  Count Start = 0, Size = 0;
  void *Answers[] = {&Start, &Size};
  if (!GetAttributes || GetAttributes(2, Wanted, Answers, Count(Address)) ||
      Count(Address) - Start >= Size)
    return Guess;
  return {Start, Int(Start) + Size - 1};
}

/// Whether a kernel may read every byte from \p Begin up to \p End.
CULOOM_COLD inline bool deviceReaches(Int Begin, Int End) {
  for (Int At = Begin; At < End; At = allocationOf(At, End - 1).High + 1)
    if (!Residence(At).DeviceReaches)
      return false;
  // A reservation of virtual memory may be mapped only at its start.
  return Residence(End - 1).DeviceReaches;
}

inline cudaError_t copyAndWait(void *Into, const void *From, std::size_t Size,
                               cudaStream_t Queue) {
  const cudaError_t Code =
      cudaMemcpyAsync(Into, From, Size, cudaMemcpyDefault, Queue);
  return Code ? Code : cudaStreamSynchronize(Queue);
}

class MemoryMap {
public:
  struct Piece {
    Int Begin, End;
    bool HostReaches;

    char *start() const { return pointerTo(Begin); }
    std::size_t size() const { return std::size_t(End - Begin); }
  };

  MemoryMap(Int Begin, Int End) : Begin(Begin), End(End) {}

  /// Finds the pieces. \p Hint is the array's pointer, by which an allocation
  /// of less than a page is found. Unless it \p Probes, what CUDA doesn't know
  /// is taken to be the host's. Returns false if the holes are too large.
  CULOOM_COLD bool survey(Int Hint, bool Probes = true) {
    Pieces = {};
    for (Int At = Begin, Next = 0, Missing = 0; At < End; At = Next) {
      if (const Residence Found(At); Found.IsKnown) {
        Next = lower(allocationOf(At, End - 1).High + 1, End);
        Pieces.add({At, Next, Found.HostReaches});
      } else if (Next = Probes ? readableUntil(At, End) : End; Next > At) {
        Pieces.add({At, Next, true});
      } else {
        Next = lower(pageOf(At) + pageBytes(), End);
        if (At < Hint && Hint < Next)
          Next = Hint + 1;
        if (Residence(Next - 1).IsKnown)
          Next = higher(allocationOf(Next - 1, Next - 1).Low, At + 1);
        HasHoles = true;
        Missing += Next - At;
        if (Missing > MaxMissingBytes)
          return false;
      }
    }
    return true;
  }

  /// In place of a survey, for memory that the host is known to read.
  void takeAsHost() { Pieces = {{Begin, End, true}}; }

  std::size_t size() const { return std::size_t(End - Begin); }
  CULOOM_COLD bool hostReaches() const {
    for (const Piece &Each : Pieces)
      if (!Each.HostReaches)
        return false;
    return true;
  }

  /// Calls \p Visit with the part of each piece from \p From up to \p Until,
  /// until it returns an error.
  template <class Visitor>
  CULOOM_COLD cudaError_t forEach(Int From, Int Until,
                                  const Visitor &Visit) const {
    for (const Piece &Each : Pieces)
      if (Each.Begin < Until && From < Each.End)
        if (const cudaError_t Code =
                Visit(Piece{higher(Each.Begin, From), lower(Each.End, Until),
                            Each.HostReaches}))
          return Code;
    return cudaSuccess;
  }

  /// Copies the range to the host, with zeros for the holes. The stream must
  /// have done its writes to the host's memory.
  cudaError_t read(char *Into, cudaStream_t Queue) const {
    if (HasHoles)
      std::memset(Into, 0, size());
    return read(Begin, End, Into, Queue);
  }
  /// The same for a part of the range, whose holes are skipped.
  CULOOM_COLD cudaError_t read(Int From, Int Until, char *Into,
                               cudaStream_t Queue) const {
    return forEach(From, Until, [&](const Piece &Each) {
      char *Own = Into + std::size_t(Each.Begin - From);
      if (!Each.HostReaches)
        return copyAndWait(Own, Each.start(), Each.size(), Queue);
      std::memcpy(Own, Each.start(), Each.size());
      return cudaSuccess;
    });
  }

  /// Stores \p Size bytes of the host's at \p Address.
  CULOOM_COLD cudaError_t write(Int Address, const char *From, std::size_t Size,
                                cudaStream_t Queue) const {
    return forEach(Address, Address + Size, [&](const Piece &Each) {
      const char *Own = From + std::size_t(Each.Begin - Address);
      if (!Each.HostReaches)
        return cudaMemcpyAsync(Each.start(), Own, Each.size(),
                               cudaMemcpyDefault, Queue);
      std::memcpy(Each.start(), Own, Each.size());
      return cudaSuccess;
    });
  }

  Int Begin, End;
  bool HasHoles = false;

private:
  /// Each page of a hole takes several calls. `i < INT_MAX` before a sentinel
  /// is better run in order.
  static constexpr Int MaxMissingBytes = Int(64) << 20;

  Vector<Piece> Pieces;
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_MEMORYMAP_CUH
