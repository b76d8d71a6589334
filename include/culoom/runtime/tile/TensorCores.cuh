//===- TensorCores.cuh - Products of 16-bit floats ------------------------===//
//
// Four warps each have a quarter of Span by Span outputs, which are floats. One
// slice of 32 trips is used while the next three arrive, and half a slice is
// multiplied while the next half is loaded. A slice keeps the
// input's own direction, which `ldmatrix` can transpose.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_TENSORCORES_CUH
#define CULOOM_RUNTIME_TILE_TENSORCORES_CUH

#include "Product.cuh"

namespace culoom::detail {

inline constexpr unsigned TensorThreads = 128, TensorStages = 4;
/// The dynamic shared memory of a tile.
template <unsigned Span>
inline constexpr unsigned TensorBytes =
    2 * TensorStages * SliceTrips * Span * 2;

/// As `mma.sync` lays out its sums.
template <unsigned Span> struct TensorFragment {
  static constexpr unsigned Columns = Span / 2, Height = Columns / 8,
                            Width = Columns / 4, LaneRows = 8,
                            Pitch = Columns + 8;

  static CULOOM_DEVICE unsigned top() { return threadIdx.x / 64 * Columns; }
  static CULOOM_DEVICE unsigned left() {
    return threadIdx.x / 32 % 2 * Columns;
  }
  static CULOOM_DEVICE unsigned laneRow() { return threadIdx.x / 4 % 8; }
  static CULOOM_DEVICE unsigned row(unsigned Item, unsigned Line) {
    return Item * 8 + Line;
  }
  static CULOOM_DEVICE unsigned column(unsigned Item) {
    return Item / 2 * 8 + threadIdx.x % 4 * 2 + Item % 2;
  }
};

template <unsigned Positions, bool IsAlongDepth> struct TensorSlice {
  static constexpr bool AlongDepth = IsAlongDepth, IsTransposed = false,
                        Pads = true;
  static constexpr unsigned Span = Positions, Depth = SliceTrips,
                            Threads = TensorThreads, Vector = 8,
                            Line = (AlongDepth ? Depth : Span) / Vector,
                            Size = Depth * Span;

  /// An XOR swizzle, so that the eight rows that `ldmatrix` reads together are
  /// in different banks.
  static CULOOM_DEVICE unsigned offset(unsigned Position, unsigned Trip) {
    return AlongDepth ? Position * Depth + (Trip ^ Position / 2 % 4 * Vector)
                      : Trip * Span + (Position ^ Trip % 8 * Vector);
  }

  /// The byte that a lane names, to load 16 positions by 16 trips in the order
  /// in which `mma.sync` takes its registers: the left input's positions change
  /// first, and the right's trips.
  template <bool IsLeft>
  static CULOOM_DEVICE unsigned laneByte(unsigned Corner, unsigned Square,
                                         unsigned Half) {
    const unsigned Odd = threadIdx.x & 8, Late = (threadIdx.x & 16) / 2,
                   Own = threadIdx.x % 8;
    const unsigned Position = Corner + (IsLeft ? Odd : Late),
                   Trip = IsLeft ? Late : Odd;
    // The swizzle repeats every 8 lines, so the compiler sees a constant there.
    return 2 * (AlongDepth ? offset(Position + Own, Trip + Half * 16) +
                                 Square * 16 * Depth
                           : offset(Position + Square * 16, Trip + Own) +
                                 Half * 16 * Span);
  }

  static CULOOM_DEVICE void load(unsigned (&Word)[4], unsigned Address) {
    // NOLINTNEXTLINE(bugprone-branch-clone): it ignores the instructions' text
    if constexpr (AlongDepth)
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 "
                   "{%0, %1, %2, %3}, [%4];"
                   : "=r"(Word[0]), "=r"(Word[1]), "=r"(Word[2]), "=r"(Word[3])
                   : "r"(Address)
                   : "memory");
    else
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 "
                   "{%0, %1, %2, %3}, [%4];"
                   : "=r"(Word[0]), "=r"(Word[1]), "=r"(Word[2]), "=r"(Word[3])
                   : "r"(Address)
                   : "memory");
  }
};

/// Adds 16 trips to 16 rows by 8 columns.
template <bool IsBfloat>
CULOOM_DEVICE void
multiplyAdd(CarriedScalars<float> *Upper, CarriedScalars<float> *Lower,
            const unsigned (&Left)[4], unsigned Early, unsigned Late) {
#define CULOOM_MMA(Shape, Type, Factors)                                       \
  asm volatile("mma.sync.aligned." Shape ".row.col.f32." Type "." Type ".f32 " \
               "{%0, %1, %2, %3}, " Factors ", {%0, %1, %2, %3};"              \
               : "+f"(Upper[0].Held.Head), "+f"(Upper[1].Held.Head),           \
                 "+f"(Lower[0].Held.Head), "+f"(Lower[1].Held.Head)            \
               : "r"(Left[0]), "r"(Left[1]), "r"(Left[2]), "r"(Left[3]),       \
                 "r"(Early), "r"(Late))
#if __CUDA_ARCH__ >= 800
  if constexpr (IsBfloat)
    CULOOM_MMA("m16n8k16", "bf16", "{%4, %5, %6, %7}, {%8, %9}");
  else
    CULOOM_MMA("m16n8k16", "f16", "{%4, %5, %6, %7}, {%8, %9}");
#else
  CULOOM_MMA("m16n8k8", "f16", "{%4, %5}, {%8}");
  CULOOM_MMA("m16n8k8", "f16", "{%6, %7}, {%9}");
#endif
#undef CULOOM_MMA
}

template <unsigned Span, bool LeftAlongDepth, bool RightAlongDepth,
          bool IsBfloat, class Problem>
CULOOM_DEVICE void multiplyOnTensorCores(Problem Tile) {
  using Fragment = TensorFragment<Span>;
  using LeftSlice = TensorSlice<Span, LeftAlongDepth>;
  using RightSlice = TensorSlice<Span, RightAlongDepth>;
  using Element = typename Problem::template Element<true>;
  constexpr unsigned Depth = LeftSlice::Depth, Size = LeftSlice::Size,
                     Squares = Fragment::Columns / 16,
                     Ahead = (TensorStages - 1) * Depth;
  if (!Tile.template narrow<Fragment>())
    return;
  auto *Lefts = reinterpret_cast<Element *>(dynamicShared());
  Element *Rights = Lefts + std::size_t(TensorStages) * Size;

  CarriedScalars<float> Sums[Fragment::Height][Fragment::Width];
  Tile.template begin<Fragment>(Sums);
  auto Left = Tile.template operand<LeftSlice, true>();
  auto Right = Tile.template operand<RightSlice, false>();
  const unsigned Trips = Tile.trips();

  const auto StageOf = [](unsigned Trip) {
    return Trip / Depth % TensorStages * Size;
  };
  unsigned OfRows[2][Squares][4], OfColumns[2][Squares][4];
  const auto Load = [&](unsigned Trip, unsigned Half) {
#pragma unroll
    for (unsigned Square = 0; Square < Squares; ++Square) {
      LeftSlice::load(OfRows[Half][Square],
                      sharedAddress(Lefts) + 2 * StageOf(Trip) +
                          LeftSlice::template laneByte<true>(Fragment::top(),
                                                             Square, Half));
      RightSlice::load(OfColumns[Half][Square],
                       sharedAddress(Rights) + 2 * StageOf(Trip) +
                           RightSlice::template laneByte<false>(
                               Fragment::left(), Square, Half));
    }
  };
  const auto Multiply = [&](unsigned Half) {
#pragma unroll
    for (unsigned Down = 0; Down < Fragment::Height; Down += 2)
#pragma unroll
      for (unsigned Across = 0; Across < Fragment::Width; Across += 2)
        multiplyAdd<IsBfloat>(&Sums[Down][Across], &Sums[Down + 1][Across],
                              OfRows[Half][Down / 2],
                              OfColumns[Half][Across / 4][Across % 4],
                              OfColumns[Half][Across / 4][Across % 4 + 1]);
  };
  const auto Fetch = [&](unsigned Trip) {
    if (Trip < Trips) {
      Left.fetch({Tile}, Lefts + StageOf(Trip), Trip);
      Right.fetch({Tile}, Rights + StageOf(Trip), Trip);
    }
  };
  // Uses the slice at \p Trip, whose first half is loaded.
  const auto Use = [&](unsigned Trip) {
    Load(Trip, 1);
    Multiply(0);
    awaitCopies<TensorStages - 2>();
    __syncthreads();
    Load(Trip + Depth, 0);
    Multiply(1);
  };

#pragma unroll 1
  for (unsigned Trip = 0; Trip < Ahead; Trip += Depth) {
    Fetch(Trip);
    awaitCopies<TensorStages - 2>();
  }
  __syncthreads();
  Load(0, 0);
  unsigned Trip = 0;
  // Whole, aligned slices have a loop of their own, with no tests.
  const unsigned Steady = Left.inVectors(Ahead) && Right.inVectors(Ahead)
                              ? Trips - Ahead - Depth + 1
                              : 0;
#pragma unroll 1
  for (; Trip < Steady; Trip += Depth) {
    Left.fetchVectors(Lefts + StageOf(Trip + Ahead));
    Right.fetchVectors(Rights + StageOf(Trip + Ahead));
    Use(Trip);
  }
#pragma unroll 1
  for (; Trip < Trips; Trip += Depth) {
    Fetch(Trip + Ahead);
    Use(Trip);
  }
  __syncthreads();
  Tile.template finish<Fragment>(Sums, Lefts);
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_TENSORCORES_CUH
