// A kernel and the functions that it calls, decoded for the interpreter.
//
// Every operand is a slot in the warp's register file, which holds 64 bits for
// each lane. Literals and predicates are slots too. A reader takes as many low
// bits as its type has, so what a writer leaves above them does not matter.

#ifndef CULOOM_SIM_DEVICE_PROGRAM_H
#define CULOOM_SIM_DEVICE_PROGRAM_H

#include "PTX/Syntax.h"
#include "llvm/ADT/FloatingPointMode.h"
#include <map>
#include <string>

namespace culoom::sim {

class Warp;
struct Inst;

using ptx::Space;
using ptx::Type;
using ptx::TypeKind;

using Slot = uint32_t;
constexpr Slot NoSlot = ~0U;

/// Does an instruction for the lanes in `Warp::Mask`.
using Handler = void (*)(Warp &, const Inst &);

/// Where shared, local and parameter memory and functions are among generic
/// addresses. Only a shared address differs from its generic form.
constexpr uint64_t SharedWindow = 0x0100'0001'0000'0000;
constexpr uint64_t LocalWindow = 0x0100'0002'8000'0000;
constexpr uint64_t ParamWindow = 0x0100'0003'8000'0000;
constexpr uint64_t CodeWindow = 0x0100'0004'8000'0000;

inline Space spaceOf(uint64_t Address) {
  switch (Address >> 32) {
  case SharedWindow >> 32:
    return Space::Shared;
  case LocalWindow >> 32:
    return Space::Local;
  case ParamWindow >> 32:
    return Space::Param;
  default:
    return Space::Global;
  }
}

struct Span {
  uint32_t Offset = 0;
  uint32_t Size = 0;

  uint32_t end() const { return Offset + Size; }
  bool holds(uint64_t Address, uint64_t Bytes) const {
    return Address >= Offset && Address + Bytes <= end();
  }
};

/// How a memory instruction is ordered with those of other threads.
enum class Ordering : uint8_t {
  Plain,
  /// Races like a plain access, but a loop may be waiting on it.
  Volatile,
  Atomic,
  /// Atomic, and before a fence, after one, or both.
  Acquire,
  Release,
  AcquireRelease
};

inline bool acquires(Ordering Order) {
  return Order == Ordering::Acquire || Order == Ordering::AcquireRelease;
}
inline bool releases(Ordering Order) { return Order >= Ordering::Release; }

/// One PTX instruction becomes one or more of these.
struct Inst {
  Handler Run = nullptr;
  /// What `Run` does after it has set the rounding or gathered the lanes.
  Handler Inner = nullptr;
  Slot Guard = NoSlot;
  bool GuardNegated = false;
  /// Set on the last of those that one PTX instruction becomes.
  bool Counted = false;
  /// Whether the lanes that execute it never reach the next one.
  bool Leaves = false;

  /// Results first. A memory instruction's address is apart.
  llvm::SmallVector<Slot, 4> Ops;
  Slot Base = NoSlot;
  uint64_t Offset = 0;
  Space Home = Space::Generic;
  Ordering Order = Ordering::Plain;

  Type Ty;
  llvm::RoundingMode Rounding = llvm::RoundingMode::NearestTiesToEven;
  /// The handler's own.
  unsigned Mode = 0;

  llvm::SmallVector<uint32_t, 1> Targets;
  /// Where a call's values are in the caller's frame.
  llvm::SmallVector<Span, 0> Arguments;
  llvm::SmallVector<Span, 0> Results;

  llvm::StringRef Text;
};

struct Routine {
  uint32_t Entry = 0;
  /// Its slots are [Frame, EndSlot). The first holds its frame's address.
  Slot Frame = 0;
  Slot EndSlot = 0;
  uint32_t FrameBytes = 0;
  llvm::SmallVector<Span, 4> Parameters;
  llvm::SmallVector<Span, 1> Results;
};

struct Program {
  const ptx::Function *Kernel = nullptr;
  std::string Name;

  /// Ordered so that diverged lanes rejoin if the lowest ones run first.
  std::vector<Inst> Code;
  Routine Main;
  std::map<uint64_t, Routine> Callees;

  Slot Slots = 0;
  std::vector<std::pair<Slot, uint64_t>> Constants;

  uint32_t ParameterBytes = 0;
  /// The static shared variables, which have gaps between them.
  std::vector<Span> SharedVariables;
  uint32_t StaticSharedBytes = 0;
};

/// Shared addresses, in order: dynamic memory, the scratch that cooperative
/// groups use for tiles of several warps, and the static variables.
constexpr uint32_t SharedGapBytes = 1 << 10;
constexpr uint32_t DynamicSharedStart = SharedGapBytes;
constexpr Span GroupScratch = {240 << 10, 512};
constexpr uint32_t StaticSharedStart = 256 << 10;

} // namespace culoom::sim

#endif
