//===- CloneLaunch.cuh - The checks before a clone runs -------------------===//
//
// If any check fails, the original kernel is launched as it was written. That
// includes a launch that CUDA would reject, which so gives its own error.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_COALESCE_CLONELAUNCH_CUH
#define CULOOM_RUNTIME_COALESCE_CLONELAUNCH_CUH

#include "../host/Environment.cuh"
#include "../host/MemoryMap.cuh"
#include <cstdint>
#include <cstdio>

namespace culoom::coalesce {

/// The bytes that a kernel may touch, counted from an array's pointer.
struct Bytes {
  Bytes(const volatile void *Array, Int First, Int Last)
      : Base(reinterpret_cast<std::uintptr_t>(Array)), Range(First, Last) {}

  char *at(Int Offset) const {
    return reinterpret_cast<char *>(std::uintptr_t(Base + Offset));
  }

  Int Base;
  Span Range;
};

class Launch {
public:
  Launch(dim3 Grid, dim3 Block, std::size_t SharedBytes, cudaStream_t Stream)
      : Grid(Grid), Block(Block), SharedBytes(SharedBytes), Stream(Stream) {
    require(Block.z <= 64 && Grid.y <= 65535 && Grid.z <= 65535 && threads(0) &&
                threads(1) && threads(2),
            "the launch is invalid");
    require(threads(0) <= INT32_MAX, "the grid is too long");
    requireBlock(1024, 0);
  }

  /// The threads of the grid along an axis.
  Int threads(int Axis) const {
    return Axis == 0   ? Int(Grid.x) * Block.x
           : Axis == 1 ? Int(Grid.y) * Block.y
                       : Int(Grid.z) * Block.z;
  }

  bool require(bool Holds, const char *Otherwise) {
    if (!Holds && !Objection)
      Objection = Otherwise;
    return !Objection;
  }

  /// For a clone that keeps the launch's shape, and has \p Static bytes of
  /// shared memory.
  void requireBlock(unsigned MostThreads, std::size_t Static) {
    require(Int(Block.x) * Block.y * Block.z <= MostThreads,
            "the block is too large");
    require(Int(SharedBytes) + Static <= 48 << 10, "shared memory is short");
  }

  void requireApart(const Bytes &Left, const Bytes &Right) {
    // Larger offsets are meant to wrap.
    const Span Sane(-(Int(1) << 62), Int(1) << 62);
    require(Left.Range.isWithin(Sane) && Right.Range.isWithin(Sane),
            "an index wraps");
    require(Left.Base + Left.Range.High < Right.Base + Right.Range.Low ||
                Right.Base + Right.Range.High < Left.Base + Left.Range.Low,
            "arrays overlap");
  }

  /// A clone reads ahead, so bounds that are too wide must not fault.
  void requireAllocated(const Bytes &Array) {
    const Int First = Array.Base + lower(Array.Range.Low, Array.Range.High),
              Last = Array.Base + higher(Array.Range.Low, Array.Range.High);
    require(!Objection && detail::deviceReaches(First, Last + 1),
            "an array's bounds are outside its allocation");
  }

  /// On a device whose conditionals chose other code than culoom saw, a clone
  /// is bounded to one thread.
  template <class Function> void requireAnalyzed(Function *Clone) {
    cudaFuncAttributes Found{};
    require(!Objection &&
                succeeds(cudaFuncGetAttributes(
                    &Found, reinterpret_cast<const void *>(Clone))) &&
                Found.maxThreadsPerBlock > 1,
            "this device's code isn't what culoom analyzed");
  }

  bool verifies() const {
    return !IsCompared && detail::Environment::read().Verifies;
  }
  void
  skipVerification(const char *Kernel,
                   const char *Reason = "what it changes is unknown") const {
    if (verifies())
      std::fprintf(stderr, "culoom: %s: not verified, since %s\n", Kernel,
                   Reason);
  }

  /// The address of a `__device__` variable.
  template <class Variable> const void *addressOf(const Variable &Symbol) {
    void *Address = nullptr;
    require(succeeds(cudaGetSymbolAddress(&Address, Symbol)),
            "a variable has no address");
    return Address;
  }

  /// Whether the clone is to run.
  bool takesClone(const char *Kernel) {
    const auto Settings = detail::Environment::read();
    require(Settings.Fallback != detail::FallbackMode::Always && !IsReference,
            "CULOOM_FALLBACK is always");
    if (TookClone)
      *TookClone = !Objection;
    if (Settings.Trace == detail::TraceMode::Lines && !IsReference)
      std::fprintf(stderr, "culoom: %s: %s%s\n", Kernel,
                   Objection ? "as written, since " : "coalesced",
                   Objection ? Objection : "");
    return !Objection;
  }

  /// Keeps the failure of a call of culoom's own from the caller.
  static bool succeeds(cudaError_t Code) {
    if (Code)
      cudaGetLastError();
    return !Code;
  }

  dim3 Grid, Block;
  std::size_t SharedBytes;
  cudaStream_t Stream;
  /// For CULOOM_VERIFY, which launches both ways.
  bool IsCompared = false, IsReference = false, *TookClone = nullptr;

private:
  const char *Objection = nullptr;
};

} // namespace culoom::coalesce

#endif // CULOOM_RUNTIME_COALESCE_CLONELAUNCH_CUH
