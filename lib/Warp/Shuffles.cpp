//===- Shuffles.cpp - How a word gets to the lane that wants it -----------===//
//
// In a shuffle the holder names the register, and the reader only the lane. So
// a read that may be in one of several registers takes a shuffle for each. A
// relay takes just one: the holder works out from its own subscript which
// register is wanted of it. Each check here replays what the runtime will
// compute.
//
//===----------------------------------------------------------------------===//

#include "Shuffles.h"
#include "Layout.h"
#include "llvm/ADT/SetOperations.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

namespace {

/// One word of one access, on its way to one lane.
struct Transfer {
  const Layout &Places;
  /// The reader's group.
  ArrayRef<ThreadAccess> Lanes;
  int Lane, Word;
  Holder From;

  const ThreadAccess &reader() const { return Lanes[Lane]; }
  const ThreadAccess &holder() const { return Lanes[From.Lane]; }
  bool relays(int Slope) const;
};

} // namespace

/// Whether the holder picks the right register. If all lanes read at the same
/// distance, the lane that asks the holder is as far behind it as the holder's
/// own word is ahead. That lane wants the holder's own word, plus \p Slope for
/// each lane between them.
bool Transfer::relays(int Slope) const {
  const Integer Ahead = holder().Offset.Constant - reader().Offset.Constant;
  if (holder().Offset.Symbol != reader().Offset.Symbol ||
      Ahead % Places.WordBytes || Ahead != int16_t(Ahead))
    return false;
  const int OwnWord = Word + int(Ahead / Places.WordBytes);
  const Holder *Own = Places.find(OwnWord);
  if (!Own)
    return false;
  const int Asker = ((2 * From.Lane) - Own->Lane) & (Places.Width - 1);
  const Holder *Sent = Places.find(OwnWord + (Slope * (Asker - From.Lane)));
  return Sent && Sent->Register == From.Register;
}

/// Calls \p Visit with each transfer, and the word's place in the element.
template <class Function>
static void forTransfers(const BlockAccess &T, const Layout &Places,
                         Function Visit) {
  for (const auto [Thread, Own] : llvm::enumerate(T.Threads)) {
    const int Group = int(Thread) / Places.Width;
    const ArrayRef<ThreadAccess> Lanes =
        ArrayRef(T.Threads)
            .drop_front(size_t(Group) * Places.Width)
            .take_front(Places.Width);
    for (int Start = Own.First; Start <= Own.Last; Start += Own.Step)
      for (int Part = 0; Part < T.Bytes / Places.WordBytes; ++Part) {
        const int Word =
            (Start / Places.WordBytes) + Part - (Group * Places.Pitch);
        if (const Holder *From = Places.find(Word))
          Visit(
              Transfer{Places, Lanes, int(Thread) % Places.Width, Word, *From},
              Part);
      }
  }
}

static void narrow(std::optional<std::set<int>> &Known,
                   const std::set<int> &Valid) {
  if (Known)
    llvm::set_intersect(*Known, Valid);
  else
    Known = Valid;
}

/// The outermost loop around \p A in which its array isn't written.
static const Stmt *readOnlyLoop(const KernelRegion &R, const Access &A) {
  for (const Loop *L : A.Loops)
    if (llvm::none_of(R.accesses(*L), [&](const Access &Other) {
          return Other.Var == A.Var && Other.IsWrite;
        }))
      return L->Source;
  return nullptr;
}

static void joinRead(const Footprint &F, const BlockAccess &T,
                     const Layout &Places) {
  Use &At = *T.At;
  const int Words = T.Bytes / Places.WordBytes;
  std::vector<std::set<int>> Candidates(Words);
  std::set<int> IfComputed{0}, Differences, Flips;
  if (!Places.Runs.empty())
    IfComputed.insert(Places.Runs[0].Stride);
  bool HoldersJoin = true;
  forTransfers(T, Places, [&](const Transfer &Move, int Part) {
    At.ReadsOthers |= Move.From.Lane != Move.Lane;
    Candidates[Part].insert(Move.From.Register);
    Differences.insert(Move.From.Lane - Move.Lane);
    Flips.insert(Move.From.Lane ^ Move.Lane);
    At.MayBeColumn &= Move.From.Register / Words % Places.Width == Move.Lane;
    // A block may end within a group.
    if (size_t(Move.From.Lane) >= Move.Lanes.size())
      return IfComputed.clear();
    HoldersJoin &= Move.holder().accompanies(Move.reader());
    std::erase_if(IfComputed, [&](int Slope) { return !Move.relays(Slope); });
  });
  if (Differences.empty())
    return;
  narrow(At.SlopesIfComputed, IfComputed);
  narrow(At.Slopes, HoldersJoin ? IfComputed : std::set<int>());
  const bool IsShift = Differences.size() == 1;
  At.Patterns &= (IsShift && *Differences.begin() <= 0 ? Up : 0U) |
                 (IsShift && *Differences.begin() >= 0 ? Down : 0U) |
                 (Flips.size() == 1 ? Xor : 0U);

  const Stmt *Around = At.MayBeColumn ? readOnlyLoop(F.R, *T.Made) : nullptr;
  At.MayBeColumn =
      Around && (!At.ColumnLoop || (keyOf(*Around) == keyOf(*At.ColumnLoop) &&
                                    At.Words == Words));
  At.ColumnLoop = Around;
  At.Words = Words;

  // If instantiations differ in the element's size, one list serves all words.
  if (At.Candidates.empty())
    At.Candidates.resize(Words);
  if (At.Candidates.size() != Candidates.size()) {
    for (const std::set<int> &Each : llvm::drop_begin(At.Candidates))
      llvm::set_union(At.Candidates[0], Each);
    At.Candidates.resize(1);
  }
  for (const auto [Part, Each] : llvm::enumerate(Candidates))
    llvm::set_union(At.Candidates[Part % At.Candidates.size()], Each);
}

static void joinWrite(const BlockAccess &T, const Layout &Places) {
  T.At->MayFill &= isFill(T, Places.Width, Places.WordBytes);
  forTransfers(T, Places, [&](const Transfer &Move, int) {
    // Of several lanes that store to one element at once, any may win.
    const bool HolderWins = size_t(Move.From.Lane) < Move.Lanes.size() &&
                            Move.holder().Offset.equals(Move.reader().Offset) &&
                            Move.holder().accompanies(Move.reader());
    T.At->WritesOthers |= Move.From.Lane != Move.Lane && !HolderWins;
  });
}

/// An element that is passed by reference is copied in and out. The store comes
/// at the end of the statement, too late for the rest of that statement to see
/// it.
static Refusal checkByReference(const Footprint &F, const BlockAccess &Passed) {
  unsigned End = F.R.Accesses.size();
  for (const StatementInstance &Each : F.R.Instances)
    if (Each.Begin <= Passed.Made->Order && Passed.Made->Order < Each.End)
      End = std::min(End, Each.End);
  const bool IsOperand =
      isa_and_nonnull<CXXOperatorCallExpr>(Passed.Made->Writer) ||
      Passed.At->IsAsmOutput;
  for (const BlockAccess &T : F.Accesses) {
    if (T.Made->Order <= Passed.Made->Order || T.Made->Order >= End ||
        T.At == Passed.At || (IsOperand && !T.Made->IsWrite))
      continue;
    for (const auto [Own, Other] : llvm::zip(Passed.Threads, T.Threads))
      if (Own.isActive() && Other.isActive() &&
          Own.First < Other.Last + T.Bytes &&
          Other.First < Own.Last + Passed.Bytes)
        return limitation(
            T.Made->Loc,
            "using an element again in the statement that passes "
            "it by reference",
            "copy the element into a variable, and store it back");
  }
  return std::nullopt;
}

Refusal warp::joinShuffles(const Footprint &F, const Layout &Places) {
  std::map<Use *, int> Executions;
  for (const BlockAccess &T : F.Accesses) {
    Use &At = *T.At;
    (T.Made->IsWrite ? At.IsWritten : At.IsRead) = true;
    if (!T.Made->IsWrite || !At.IsRead)
      Executions[&At] +=
          llvm::any_of(T.Threads, std::mem_fn(&ThreadAccess::isActive));
    if (!T.Made->IsWrite) {
      joinRead(F, T, Places);
      continue;
    }
    joinWrite(T, Places);
    if (At.IsPassedByReference)
      if (Refusal Problem = checkByReference(F, T))
        return Problem;
  }
  for (const auto &[At, Count] : Executions)
    At->Executions = std::max(At->Executions, Count);
  return std::nullopt;
}

void warp::chooseColumns(Plan &P) {
  for (auto &[Place, At] : P.Uses) {
    At.Fills =
        At.MayFill && !At.IsRead && std::exchange(At.WritesOthers, false);
    // Lanes that all update one element must all read it.
    At.WritesOthers |= At.IsWritten && At.ReadsOthers;
    if (!At.ReadsOthers)
      continue;
    At.How = Use::Shuffle;
    Array &Of = *At.Of;
    if (!At.MayBeColumn || At.IsWritten ||
        !P.Context->getSourceManager().isBeforeInTranslationUnit(
            Of.Source->Loc, At.ColumnLoop->getBeginLoc()) ||
        (Of.TransposedWords && Of.TransposedWords != At.Words))
      continue;
    if (transposeShuffles(Of.Variants[0].Places, At.Words) <
        At.Executions * At.Words * int(At.Candidates[0].size())) {
      At.How = Use::Column;
      Of.TransposedWords = At.Words;
    }
  }
}

void warp::chooseRelays(Plan &P) {
  for (auto &[Place, At] : P.Uses) {
    const auto &Valid = At.IsComputedByAll ? At.SlopesIfComputed : At.Slopes;
    if (At.How == Use::Shuffle && Valid && !Valid->empty() &&
        llvm::any_of(At.Candidates, [](const std::set<int> &Each) {
          return Each.size() > 1;
        })) {
      At.How = Use::Relay;
      At.Slope = Valid->contains(0) ? 0 : *Valid->begin();
    }
  }
}
