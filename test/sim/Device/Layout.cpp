// Orders basic blocks so that every edge goes forward, but for one jump from
// the end of each loop to its header:
//
// - blocks are in reverse post-order, so a join follows all its branches;
// - a loop is contiguous, so lanes that have left it wait for the rest;
// - back edges go through a latch at the loop's end, so lanes that `continue`
//   wait for the rest of their iteration.
//
// Any order runs correctly, so irreducible loops need no care.

#include "Device/Layout.h"
#include "Instructions/Instructions.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace culoom::sim {
namespace {

constexpr unsigned None = ~0U;

struct BasicBlock {
  /// Empty for a latch.
  ArrayRef<Inst> Code;
  unsigned FallsInto = None;
  SmallVector<unsigned, 2> Successors;
  SmallVector<unsigned, 2> Predecessors;
  /// The index in reverse post-order.
  unsigned Rank = None;
  unsigned Latch = None;
  /// The ranks of the headers around the block, outermost first, then its own.
  SmallVector<unsigned, 4> Key;
};

class FlowGraph {
public:
  explicit FlowGraph(ArrayRef<Inst> Code);
  void emit(std::vector<Inst> &Out) const;

private:
  void split(ArrayRef<Inst> Code);
  void rank();
  void findLoop(unsigned Header);

  /// Where the edge between two blocks leads once back edges have latches.
  unsigned route(unsigned From, unsigned To) const {
    bool IsBack =
        !Blocks[From].Code.empty() && Blocks[To].Rank <= Blocks[From].Rank;
    return IsBack ? Blocks[To].Latch : To;
  }

  std::vector<BasicBlock> Blocks;
  /// The block of each instruction.
  std::vector<unsigned> BlockAt;
  /// The reachable blocks.
  std::vector<unsigned> Order;
};

} // namespace

void FlowGraph::split(ArrayRef<Inst> Code) {
  BitVector Starts(Code.size() + 1);
  for (auto [Index, Each] : enumerate(Code)) {
    for (uint32_t Target : Each.Targets)
      Starts.set(Target);
    if (Each.Leaves)
      Starts.set(Index + 1);
  }
  Starts.reset(0);
  for (unsigned End : Starts.set_bits()) {
    Blocks.emplace_back().Code = Code.take_front(End).slice(BlockAt.size());
    BlockAt.resize(End, Blocks.size() - 1);
  }
  for (auto [Index, Block] : enumerate(Blocks)) {
    const Inst &Last = Block.Code.back();
    for (uint32_t Target : Last.Targets)
      Block.Successors.push_back(BlockAt[Target]);
    if (!Last.Leaves || Last.Guard != NoSlot)
      Block.Successors.push_back(Block.FallsInto = Index + 1);
    sort(Block.Successors);
  }
}

void FlowGraph::rank() {
  BitVector Seen(Blocks.size());
  Seen.set(0);
  SmallVector<unsigned> Path = {0};
  while (!Path.empty()) {
    BasicBlock &Block = Blocks[Path.back()];
    if (Block.Successors.empty()) {
      Order.push_back(Path.pop_back_val());
      continue;
    }
    // Visiting later blocks first keeps the compiler's order where it is free.
    unsigned Next = Block.Successors.pop_back_val();
    Blocks[Next].Predecessors.push_back(Path.back());
    if (!Seen.test(Next)) {
      Seen.set(Next);
      Path.push_back(Next);
    }
  }
  std::ranges::reverse(Order);
  for (auto [Rank, Index] : enumerate(Order))
    Blocks[Index].Rank = Rank;
}

void FlowGraph::findLoop(unsigned Header) {
  const unsigned Rank = Blocks[Header].Rank;
  BitVector Members(Blocks.size());
  SmallVector<unsigned, 2> Work = Blocks[Header].Predecessors;
  while (!Work.empty()) {
    unsigned Index = Work.pop_back_val();
    if (Blocks[Index].Rank < Rank || Members.test(Index))
      continue;
    Members.set(Index);
    append_range(Work, Blocks[Index].Predecessors);
  }
  if (Members.none())
    return;
  Members.set(Header);
  for (unsigned Index : Members.set_bits())
    Blocks[Index].Key.push_back(Rank);

  BasicBlock Latch;
  Latch.FallsInto = Header;
  Latch.Key = Blocks[Header].Key;
  Blocks[Header].Latch = Blocks.size();
  Blocks.push_back(std::move(Latch));
}

FlowGraph::FlowGraph(ArrayRef<Inst> Code) {
  split(Code);
  rank();
  const unsigned FirstLatch = Blocks.size();
  for (unsigned Header : Order)
    findLoop(Header);
  append_range(Order, seq<unsigned>(FirstLatch, Blocks.size()));
  for (BasicBlock &Block : Blocks)
    Block.Key.push_back(Block.Rank);
  sort(Order,
       [&](unsigned A, unsigned B) { return Blocks[A].Key < Blocks[B].Key; });
}

void FlowGraph::emit(std::vector<Inst> &Out) const {
  const size_t First = Out.size();
  std::vector<uint32_t> Positions(Blocks.size());
  for (auto [Place, Index] : enumerate(Order)) {
    const BasicBlock &Block = Blocks[Index];
    Positions[Index] = Out.size();
    for (const Inst &Each : Block.Code)
      for (uint32_t &Target : Out.emplace_back(Each).Targets)
        Target = route(Index, BlockAt[Target]);
    if (Block.FallsInto == None)
      continue;
    unsigned Next = route(Index, Block.FallsInto);
    if (Place + 1 == Order.size() || Order[Place + 1] != Next)
      Out.push_back(makeJump(Next));
  }
  for (Inst &Each : drop_begin(Out, First))
    for (uint32_t &Target : Each.Targets)
      Target = Positions[Target];
}

void appendInRejoiningOrder(ArrayRef<Inst> Code, std::vector<Inst> &Out) {
  FlowGraph(Code).emit(Out);
}

} // namespace culoom::sim
