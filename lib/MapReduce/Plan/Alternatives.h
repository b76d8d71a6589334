//===- Alternatives.h - Faster forms of a kernel ----------------*- C++ -*-===//
//
// A kernel of a known shape gets a second, tiled form. The runtime tries that
// form first, and launches the general kernel for sizes that tiles don't suit.
//
// A tiled kernel computes each output in one thread, in the loop's own order.
// So it needs nothing of the plan but that the outputs are independent.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_PLAN_ALTERNATIVES_H
#define CULOOM_LIB_MAPREDUCE_PLAN_ALTERNATIVES_H

#include "Plan/Patterns.h"
#include <array>
#include <memory>
#include <variant>

namespace culoom {

/// A kernel's output loops, as planes that are cut into tiles. Neighbouring
/// lanes take neighbouring columns.
struct TileGrid {
  Nest Planes, Rows, Columns;

  Nest loops() const {
    Nest All = Planes;
    llvm::append_range(All, llvm::concat<const Node *const>(Rows, Columns));
    return All;
  }
};

/// An array element that the runtime loads or stores for each iteration.
struct TileOperand {
  AccessGroup Accesses;
  bool Reads = false, Writes = false;
  /// Whether the general kernel batches it too, which shows that the user's
  /// text for its address is valid before the loop's body. Otherwise the
  /// address is printed from the model.
  bool IsBatched = false;
  /// Whether the loop may skip some of the elements that a tile loads. The tile
  /// then keeps within the array's bounds.
  bool IsSpeculated = false;
  /// For `flag ? b[x] : b[y]`: one access that stands for both.
  std::shared_ptr<const Access> Merged = {};

  const Access &first() const { return Merged ? *Merged : *Accesses[0]; }
};

/// The part of a box that a contraction's loops cover, as in a triangle.
struct Coverage {
  /// The bounding box of each loop whose bounds move.
  std::vector<std::pair<const Node *, Interval>> Boxes;
  /// In the outputs' counters: whether an output exists, and its first and last
  /// trips, counted from the box's first. Without those, it has all trips.
  Poly Exists = 1;
  std::optional<Poly> FirstTrip = {}, LastTrip = {};

  bool limitsTrips() const { return FirstTrip || LastTrip; }
};

/// A product of invariants.
struct Scale {
  bool IsNegative = false;
  std::vector<const clang::Expr *> Factors = {};
};

/// An affine subscript as a batch of matrices: its first element, and its steps
/// between planes, rows and columns. An operand's rows are its output's, and
/// its columns are the trips.
struct MatrixLayout {
  const Variable *Array;
  Poly First;
  std::array<Poly, 3> Steps;
  /// The condition under which each dimension that has several loops steps
  /// evenly.
  Poly IsEven;
};

/// A contraction that is BLAS's general matrix product.
struct Gemm {
  /// Scales each term of the sum.
  Scale OfTerms;
  /// All that an output does with its sum: `c = Alpha * sum + Beta * c`.
  struct Update {
    MatrixLayout Target;
    Scale Alpha;
    std::optional<Scale> Beta;
  };
  /// Without it, a kernel runs the statements before and after the sum.
  std::optional<Update> Whole = {};
};

/// The type of the factors, if tensor cores can compute a sum of products.
enum class TensorType { None, Half, Bfloat };

/// A matrix product, or any nest with the same reuse:
///
///   for (i ...) for (j ...) {          Grid
///     float acc = 0;                   Opening
///     for (k ...)                      Reduced
///       acc += a[i][k] * b[k][j];      Left, Right
///     c[i][j] = acc;                   Closing
///   }
struct Contraction {
  TileGrid Grid;
  /// The loops of the grid and the inner loops, in the order of the source.
  Nest Loops;
  /// Whether the match is of the nest as written, and not of the kernel's own
  /// loops.
  bool IsReshaped = false;
  std::optional<Coverage> Cover;
  /// The elements that are in registers.
  std::vector<PromotedScalar> Promotions;
  /// The declarations between the output loops.
  std::vector<const Node *> OutputPrelude;
  std::vector<const Node *> Opening, Closing;
  /// The inner loops, in the order of the source.
  Nest Reduced;
  /// The statement that holds the inner loops, their body, and the declarations
  /// between them.
  const Node *Source = nullptr, *Body = nullptr;
  std::vector<const Node *> Prelude;
  /// Whether Source is a statement in an output's body, and not just the rest
  /// of one perfect nest.
  bool IsInBody = false;
  /// Left is the same for all columns, and Right for all rows.
  TileOperand Left, Right;
  /// A write of each scalar that the inner loops carry.
  AccessGroup Carried;

  // What the runtime chooses a tile by.
  bool CarriesOneWord = false, HasCheapBody = false;
  /// Whether lanes load an operand along the inner loop, and not along the
  /// rows or the columns.
  bool LeftRunsAlong = false, RightRunsAlong = false;
  TensorType Tensor = TensorType::None;
  /// Whether all that the inner loops carry is a sum, which blocks may share.
  bool MaySplit = false;
  /// Set if the host needs the operands' strides: for Blas, or since a
  /// direction isn't known before the launch.
  std::optional<std::array<MatrixLayout, 2>> Layouts;
  bool LeftMayTurn = false, RightMayTurn = false;
  std::optional<Gemm> Blas;
  /// The arrays that must be readable over all their bounds.
  llvm::SetVector<const Variable *> Speculated;
};

/// A read that is a few rows and columns from an output's centre.
struct Tap {
  const Access *Read;
  Poly Down, Right;
  /// False if a clamp or a wrap may move the read from there at an edge.
  bool IsExact;
};

/// The part of a stencil's input that a block keeps in shared memory.
struct Window {
  /// The loops over rows, which may be null, and over columns.
  const Node *Row = nullptr, *Column = nullptr;
  /// The variable that points to the array's first element.
  const Variable *Base = nullptr;
  /// The centre's offset, and a condition under which an output reads it.
  Poly Centre, IsRead;
  std::vector<Tap> Taps;
  /// Bounds on the taps' distances: above, below, before and after.
  std::array<Poly, 4> Margins;
};

/// A stencil or a convolution. A thread runs an output's statements unchanged,
/// except that it reads one array's taps through the block's window.
struct Stencil {
  TileGrid Grid;
  /// The grid's loops, in the order of the source.
  Nest Outputs;
  Window Input;
  /// The other reads that no store of the kernel can change, such as a filter's
  /// coefficient.
  AccessGroup Steady;
  /// Whether the taps are few and near, so that a thread keeps them in
  /// registers and needs no window in shared memory.
  bool UsesRegisters = false;
  /// A store that is contiguous along the columns, to which they are aligned.
  const Access *Store = nullptr;
};

/// A map that stores along one loop and loads along another, as a transpose
/// does.
struct Permutation {
  TileGrid Grid;
  std::vector<TileOperand> Operands;
  /// The first access of each operand that is transposed in shared memory.
  AccessGroup Transposed;
};

using TiledForm = std::variant<Contraction, Stencil, Permutation>;

inline const TileGrid &gridOf(const TiledForm &Form) {
  return std::visit(
      [](const auto &Shape) -> const TileGrid & { return Shape.Grid; }, Form);
}

/// Reads of an array that go to a transposed copy. In the array, neighbouring
/// threads' elements are Pitch apart.
struct TransposedCopy {
  AccessGroup Accesses;
  Poly Pitch;
};

/// What a launch may use in place of its general kernel, or of its arrays.
struct Alternatives {
  /// Null if there are none.
  std::shared_ptr<const TiledForm> Tiles;
  std::vector<TransposedCopy> TransposedCopies;

  const Contraction *contraction() const {
    return std::get_if<Contraction>(Tiles.get());
  }
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_PLAN_ALTERNATIVES_H
