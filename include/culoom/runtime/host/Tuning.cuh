//===- Tuning.cuh - Every tuning constant ---------------------------------===//
//
// The values are for an H100. None affects what a region computes, except how
// floating-point sums are grouped. test/bench sweeps them.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_TUNING_CUH
#define CULOOM_RUNTIME_HOST_TUNING_CUH

namespace culoom::detail {

struct Tuning {
  // Blocks for each multiprocessor.

  /// Enough to fill the GPU.
  unsigned FullBlocks = 4;
  /// The most in a reduction or scan across blocks. The last block to finish
  /// reads a partial result of every block.
  unsigned CombiningBlocks = 8;
  /// The most in a reduction of columns across blocks.
  unsigned ColumnBlocks = 4;
  /// The most in a grid-stride loop over outputs.
  unsigned StridingBlocks = 64;

  // Teams that walk rows. A vector has 16 bytes.

  /// The fewest vectors that are worth another thread.
  unsigned FewVectors = 4;
  /// A team grows, even on a full GPU, until a thread has this many vectors.
  unsigned ManyVectors = 16;
  /// The most vectors that a thread takes in one chunk of a reduction.
  unsigned ReduceChunk = 64;
  /// The most vectors that a thread takes in one chunk of a map.
  unsigned MapChunk = 4;
  /// A map of at most this many elements gives a thread one element.
  unsigned ThinMap = 4096;
  /// The most elements of a row that stays in registers.
  unsigned HeldRow = 8192;
  /// The most bytes of a row that is copied with its warp's others, as one run.
  unsigned RunRowBytes = 256;
  /// The fewest trips of a sparse row that are worth another lane.
  unsigned SparseTrips = 4;

  // Teams that walk columns.

  /// The columns in a block, when the columns are long.
  unsigned TileColumns = 32;
  /// The most trips that a thread takes in one chunk.
  unsigned ColumnChunk = 16;
  /// The fewest trips that are worth another thread.
  unsigned FewTrips = 64;

  // Private arrays, nested teams and histograms.

  /// Teams grow until a block's private arrays fit in this many bytes.
  unsigned PrivateBytes = 32768;
  /// The fewest trips of an inner loop that are worth another lane.
  unsigned NestedTrips = 8;
  /// A block privatizes its bins if it runs this many iterations for each bin.
  unsigned TripsPerBin = 2;

  // Contractions.

  /// The fewest rows, and the fewest columns, that are tiled.
  unsigned TiledSide = 12;
  /// The fewest trips that are tiled.
  unsigned TiledTrips = 4;
  /// The most trips that are tiled if the tiles occupy under an eighth of the
  /// GPU, and can't share them. Teams share longer reductions among blocks.
  unsigned LoneTileTrips = 2048;
  /// The blocks for each multiprocessor that share the sums of a few tiles.
  unsigned SplitBlocks = 2;
  /// The fewest trips of a sum that are worth another block.
  unsigned SplitTrips = 128;
  /// The time of an output in a large tile, if that in a small one is 100.
  unsigned LargeTileCost = 80;
  /// The rows of tiles that run together, and so share inputs in the L2 cache.
  unsigned TileBand = 8;

  // Permutations and stencils.

  /// The fewest iterations in a plane that is transposed in shared memory.
  unsigned PermutedPlane = 512;
  /// The fewest outputs in a row of a tiled stencil.
  unsigned WindowedRow = 24;
  /// The most rows of outputs in a stencil's tile.
  unsigned WindowRows = 32;
};

/// Not constant, so that tests and the benchmark can change it.
inline Tuning Tuned;

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_TUNING_CUH
