// Tensor cores: `mma.sync`, and the instructions that move its fragments.
//
// A fragment's register holds adjacent elements of one row. Four lanes make up
// a row, so one register of the whole warp is eight rows.

#include "Device/Access.h"
#include "Device/Grid.h"
#include "Instructions/FloatFormats.h"
#include "Instructions/Instructions.h"
#include "Instructions/Lanewise.h"
#include <cmath>
#include <cstring>

using namespace llvm;

namespace culoom::sim {

constexpr unsigned MaxDepth = 32;

static void meet(Warp &W, const Inst &I) { W.meet(I); }

static void requireWholeWarp(Warp &W, const Inst &I) {
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (!hasBit(W.Mask, Lane) || &W.waitingAt(Lane) != &I)
      W.fault(W.firstLane(), "lane " + Twine(Lane) +
                                 " is absent from an .aligned instruction");
}

static Inst &emitAligned(Decoder &D, Handler Inner, SmallVector<Slot, 4> Ops) {
  if (!D.take("sync") || !D.take("aligned"))
    D.reject();
  Ops.push_back(D.constant(AllLanes));
  Inst &Step = D.emit(meet, Ops);
  Step.Inner = Inner;
  return Step;
}

namespace {

/// The form of an `mma`, which fits in `Inst::Mode`. `Inst::Ty` is the type of
/// the first factor.
struct Form {
  uint8_t Rows;
  uint8_t Depth;
  TypeKind SecondKind;
  /// The width of the sums' elements.
  uint8_t SumBits;
};

} // namespace

static unsigned perRegister(Type Ty) { return std::max(1, 32 / Ty.Bits); }

static double elementOf(uint64_t Register, Type Ty, unsigned Index) {
  const uint64_t Bits = Register >> Index * Ty.Bits;
  return Ty.isFloat() ? widen(Bits, Ty) : double(int64_t(extend(Bits, Ty)));
}

/// Indexed by depth, then by row of A or column of B.
using Factor = std::array<std::array<double, 16>, MaxDepth>;

static void readFactor(Warp &W, ArrayRef<Slot> Registers, Type Ty,
                       unsigned Rows, Factor &Out) {
  const unsigned Packed = perRegister(Ty);
  const unsigned Halves = Rows / 8;
  for (auto [Index, Register] : enumerate(Registers))
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      for (unsigned Element = 0; Element < Packed; ++Element)
        Out[(Index / Halves * 4 + Lane % 4) * Packed + Element]
           [Index % Halves * 8 + Lane / 4] =
               elementOf(W[Register][Lane], Ty, Element);
}

/// `Ops` are the fragments of D, A, B and C. A sum is exact in double as far as
/// that goes, and is rounded once.
static void multiply(Warp &W, const Inst &I) {
  requireWholeWarp(W, I);
  ++W.Launch.Counts.Mmas;
  const auto Shape = std::bit_cast<Form>(I.Mode);
  const Type Sum{I.Ty.isFloat() ? TypeKind::Float : TypeKind::Signed,
                 Shape.SumBits};
  const unsigned Sums = Shape.Rows / 4;
  const unsigned Packed = perRegister(Sum);
  const unsigned OfB = Shape.Depth / 4 / perRegister(I.Ty);
  const unsigned OfA = OfB * Shape.Rows / 8;
  const ArrayRef<Slot> Sources = ArrayRef(I.Ops).drop_front(Sums / Packed);
  const ArrayRef<Slot> C = Sources.drop_front(OfA + OfB);

  Factor A;
  Factor B;
  readFactor(W, Sources.take_front(OfA), I.Ty, Shape.Rows, A);
  readFactor(W, Sources.slice(OfA, OfB), {Shape.SecondKind, I.Ty.Bits}, 8, B);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    std::array<uint64_t, 4> Results = {};
    for (unsigned Index = 0; Index < Sums; ++Index) {
      const unsigned Line = Index / 2 * 8 + Lane / 4;
      const unsigned Column = Lane % 4 * 2 + Index % 2;
      double Total = elementOf(W[C[Index / Packed]][Lane], Sum, Index % Packed);
      for (unsigned K = 0; K < Shape.Depth; ++K)
        Total = Sum == ptx::F64 ? std::fma(A[K][Line], B[K][Column], Total)
                                : Total + A[K][Line] * B[K][Column];
      const uint64_t Bits = Sum == ptx::F32 ? toBits(float(Total))
                            : Sum.isFloat() ? narrow(Total, Sum)
                                            : toBits(int64_t(Total));
      Results[Index / Packed] |= Bits << Index % Packed * Sum.Bits;
    }
    for (unsigned Index = 0; Index < Sums / Packed; ++Index)
      W[I.Ops[Index]][Lane] = Results[Index];
  }
}

static void decodeMma(Decoder &D) {
  StringRef Shape = D.takePrefixed("m");
  unsigned Rows = 0;
  unsigned Depth = 0;
  const Type Sum = D.takeType();
  const Type A = D.takeType();
  const Type B = D.takeType();
  if (!Shape.consume_front("m") || Shape.consumeInteger(10, Rows) ||
      !Shape.consume_front("n8k") || Shape.getAsInteger(10, Depth) ||
      (Rows != 8 && Rows != 16) || Depth > MaxDepth ||
      Depth % (4 * perRegister(A)) != 0 || A.Bits != B.Bits ||
      D.takeType() != Sum || !D.take("row") || !D.take("col"))
    return D.reject();
  D.take("rn");

  SmallVector<Slot, 4> Ops = D.targets(0);
  Ops.append(D.sources(1, A));
  Ops.append(D.sources(2, B));
  Ops.append(D.sources(3, Sum));
  if (Ops.size() != 2 * (Rows / 4 / perRegister(Sum)) +
                        (Rows / 8 + 1) * (Depth / 4 / perRegister(A)))
    return D.reject();
  Inst &Step = emitAligned(D, multiply, Ops);
  Step.Ty = A;
  Step.Mode = std::bit_cast<unsigned>(
      Form{uint8_t(Rows), uint8_t(Depth), B.Kind, Sum.Bits});
}

/// Moves 8x8 matrices of 16-bit elements. Eight lanes give the addresses of a
/// matrix's rows, and each matrix is a pass of its own over the banks.
template <Direction Way> static void transfer(Warp &W, const Inst &I) {
  requireWholeWarp(W, I);
  const Row Addresses = addressesOf(W, I);
  const bool Transposes = I.Mode;
  uint64_t &Requests = W.Launch.Counts.SharedRequests;
  const uint64_t Before = Requests;
  for (auto [Matrix, Register] : enumerate(ArrayRef(I.Ops).drop_back())) {
    const unsigned First = 8 * Matrix;
    const Pointers Rows =
        resolve(W, {0xffU << First, I.Home, Way, /*Size=*/16}, Addresses);
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
      auto Pair =
          std::bit_cast<std::array<uint16_t, 2>>(uint32_t(W[Register][Lane]));
      for (unsigned Half = 0; Half < 2; ++Half) {
        size_t Line = Lane / 4;
        size_t Column = Lane % 4 * 2 + Half;
        if (Transposes)
          std::swap(Line, Column);
        uint8_t *Element = Rows[First + Line] + 2 * Column;
        if (Way == Direction::Load)
          std::memcpy(&Pair[Half], Element, 2);
        else
          std::memcpy(Element, &Pair[Half], 2);
      }
      W[Register][Lane] = std::bit_cast<uint32_t>(Pair);
    }
  }
  if (Requests == Before)
    W.fault(0, "a matrix's rows are not in shared memory");
  Requests = Before + 1;
}

static void decodeTransfer(Decoder &D, bool Stores) {
  const unsigned Matrices = 1U << D.requireOneOf({"x1", "x2", "x4"});
  SmallVector<Slot, 4> Ops = Stores ? D.sources(1, ptx::U32) : D.targets(0);
  if (!D.take("m8n8") || !D.take("b16") || Ops.size() != Matrices)
    return D.reject();
  Inst &Step = emitAligned(
      D, Stores ? transfer<Direction::Store> : transfer<Direction::Load>, Ops);
  Step.Mode = D.take("trans");
  Step.Home = D.takeSpace();
  D.address(Stores ? 0 : 1, Step);
}

static void transpose(Warp &W, const Inst &I) {
  requireWholeWarp(W, I);
  const Row Source = W[I.Ops[1]];
  writeLanes(W, I.Ops[0], [&](unsigned Lane) {
    auto Element = [&](unsigned Line) {
      return Source[Line * 4 + Lane / 8] >> Lane / 4 % 2 * 16 & 0xffff;
    };
    return Element(Lane % 4 * 2) | Element(Lane % 4 * 2 + 1) << 16;
  });
}

bool decodeMatrix(Decoder &D) {
  const StringRef Opcode = D.opcode();
  if (Opcode == "mma")
    decodeMma(D);
  else if (Opcode == "ldmatrix" || Opcode == "stmatrix")
    decodeTransfer(D, Opcode == "stmatrix");
  else if (Opcode == "movmatrix" && D.take("m8n8") && D.take("trans") &&
           D.take("b16"))
    emitAligned(D, transpose, {D.target(0), D.source(1, ptx::U32)});
  else
    return false;
  return true;
}

} // namespace culoom::sim
