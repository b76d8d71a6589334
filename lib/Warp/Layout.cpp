//===- Layout.cpp - Which lane holds which word ---------------------------===//
//
// First-fit packing of words into registers.
//
// A shuffle fetches, and can't deliver. So a word goes to the lane that stores
// it, and the words of one store go into one register. That yields blocked,
// striped, offset and padded layouts alike. Any layout is correct, since what a
// lane doesn't hold is fetched or sent: the choice only decides the cost. Where
// two stores disagree on a word's lane, the first wins, or else the most
// frequent.
//
//===----------------------------------------------------------------------===//

#include "Layout.h"

using namespace culoom;
using namespace culoom::warp;

static constexpr size_t MaxRuns = 512;

namespace {

/// Words, by the lanes that should hold them.
using Batch = std::map<int, int>;

struct Packer {
  Layout Places;
  /// For each register, the lanes in which it is taken.
  std::vector<uint32_t> Taken = {};

  bool isFull() const {
    return Places.Registers > MaxRegisters || Places.Runs.size() > MaxRuns;
  }
  void place(const Batch &Wanted);
  void assign(const Batch &Words, int Register);
};

} // namespace

void Packer::assign(const Batch &Words, int Register) {
  Places.Registers = std::max(Places.Registers, Register + 1);
  for (const auto &[Lane, Word] : Words) {
    Places.Holders[Word] = {Register, Lane};
    Run *Last = Places.Runs.empty() ? nullptr : &Places.Runs.back();
    const bool IsNext = Last && Last->Register == Register &&
                        Last->FirstLane + Last->Count == Lane;
    if (IsNext && Last->Count == 1)
      Last->Stride = Word - Last->Start;
    if (IsNext && Word == Last->Start + (Last->Stride * Last->Count))
      ++Last->Count;
    else
      Places.Runs.push_back({Register, Word, 1, Lane, 1});
  }
}

/// Puts the words that have no place yet into one register.
void Packer::place(const Batch &Wanted) {
  Batch New;
  std::set<int> Seen;
  uint32_t Lanes = 0;
  for (const auto &[Lane, Word] : Wanted)
    if (!Places.find(Word) && Seen.insert(Word).second) {
      New[Lane] = Word;
      Lanes |= 1U << Lane;
    }
  if (New.empty() || isFull())
    return;
  const size_t Register =
      llvm::find_if(Taken, [&](uint32_t Used) { return !(Used & Lanes); }) -
      Taken.begin();
  Taken.resize(std::max(Taken.size(), Register + 1));
  Taken[Register] |= Lanes;
  assign(New, int(Register));
}

/// The distance in words from one group's accesses to the next group's.
static int pitchOf(const Footprint &F, int Width) {
  std::map<int, int> Votes;
  // Where no two neighbors are active, groups that are further apart decide.
  for (int Groups = 1;
       Votes.empty() && Groups * Width < int(F.R.Shape.threads()); ++Groups)
    for (const BlockAccess &T : F.Accesses)
      for (size_t Apart = size_t(Groups) * Width, Thread = Apart;
           F.needsPlace(T) && Thread < T.Threads.size(); ++Thread)
        if (const ThreadAccess &Own = T.Threads[Thread],
            &Before = T.Threads[Thread - Apart];
            Own.isActive() && Before.isActive())
          ++Votes[(Own.First - Before.First) / F.WordBytes / Groups];
  return Votes.empty()
             ? 0
             : std::ranges::max_element(Votes, {}, [](const auto &Each) {
                 return Each.second;
               })->first;
}

/// Adds the words that one group's lanes want to hold for \p T. If lanes may
/// touch the same words, no lane has a claim, and the words go into \p Loose
/// instead.
static void addBatches(const Footprint &F, const BlockAccess &T,
                       const Layout &Places, int Group,
                       std::vector<Batch> &Batches, std::set<int> &Loose) {
  const llvm::ArrayRef<ThreadAccess> Lanes =
      llvm::ArrayRef(T.Threads)
          .drop_front(size_t(Group) * Places.Width)
          .take_front(Places.Width);
  std::set<int> Starts;
  bool IsContested = false;
  for (const ThreadAccess &Own : Lanes)
    if (Own.isActive())
      IsContested |= !Starts.insert(Own.First).second && !Own.isExact();
  const size_t Old = Batches.size();
  for (const auto [Lane, Own] : llvm::enumerate(Lanes)) {
    size_t Next = Old;
    for (int Start = Own.First; Start <= Own.Last; Start += Own.Step)
      for (int Byte = Start; Byte < Start + T.Bytes; Byte += F.WordBytes) {
        const int Word = (Byte / F.WordBytes) - (Group * Places.Pitch);
        if (IsContested) {
          Loose.insert(Word);
          continue;
        }
        Batches.resize(std::max(Batches.size(), Next + 1));
        Batches[Next++][int(Lane)] = Word;
      }
  }
}

/// Gives the words of fills the lanes that continue the first register's, so
/// that a shift across both takes one shuffle.
static void placeFills(const Footprint &F, Packer &Fitted) {
  Layout &Places = Fitted.Places;
  const int Phase =
      Places.Runs.empty() ? 0 : Places.Runs[0].Start - Places.Runs[0].FirstLane;
  for (const BlockAccess &T : F.Accesses)
    for (size_t First = 0;
         First < T.Threads.size() && isFill(T, Places.Width, F.WordBytes);
         First += Places.Width) {
      Batch Words;
      const int Start = T.Threads[First].First / F.WordBytes -
                        int(First) / Places.Width * Places.Pitch;
      for (int Word = Start; Word < Start + Places.Width; ++Word)
        Words[int(llvm::mod(Word - Phase, Places.Width))] = Word;
      Fitted.place(Words);
    }
}

static std::optional<Layout> fit(const Footprint &F, int Width,
                                 bool PrefersFrequent) {
  Packer Fitted;
  Layout &Places = Fitted.Places;
  Places.Width = Width;
  Places.WordBytes = F.WordBytes;
  Places.Pitch = pitchOf(F, Width);
  const int Groups = (int(F.R.Shape.threads()) + Width - 1) / Width;
  Places.FirstGroup = Groups;
  std::set<int> Loose;
  for (const bool Stores : {true, false})
    for (int Group = 0; Group < Groups && !Fitted.isFull(); ++Group) {
      std::vector<Batch> Batches;
      for (const BlockAccess &T : F.Accesses)
        if (F.needsPlace(T) && T.Made->IsWrite == Stores &&
            !(PrefersFrequent && isFill(T, Width, F.WordBytes)))
          addBatches(F, T, Places, Group, Batches, Loose);
      // Full batches go first, so that partial batches fill the gaps.
      std::map<Batch, size_t> Repeats;
      for (const Batch &Each : Batches)
        Repeats[Each] += PrefersFrequent;
      std::multimap<std::pair<size_t, size_t>, const Batch *, std::greater<>>
          BySize;
      for (const Batch &Each : Batches)
        BySize.emplace(std::pair(Repeats[Each], Each.size()), &Each);
      for (const auto &[Size, Each] : BySize)
        Fitted.place(*Each);
    }
  if (PrefersFrequent)
    placeFills(F, Fitted);
  Batch Stripe;
  for (const int Word : Loose) {
    if (!Places.find(Word))
      Stripe.emplace(Stripe.size(), Word);
    if (int(Stripe.size()) == Width)
      Fitted.place(std::exchange(Stripe, {}));
  }
  Fitted.place(Stripe);

  for (const BlockAccess &T : F.Accesses)
    for (const auto [Thread, Own] : llvm::enumerate(T.Threads))
      if (Own.isActive()) {
        Places.FirstGroup = std::min(Places.FirstGroup, int(Thread) / Width);
        Places.LastGroup = std::max(Places.LastGroup, int(Thread) / Width);
      }
  return Fitted.isFull() ? std::nullopt : std::optional(Places);
}

/// The stores that some lane must send to another.
static size_t foreignStores(const Footprint &F, const Layout &Places) {
  return llvm::count_if(F.Accesses, [&](const BlockAccess &T) {
    return T.Made->IsWrite && !isFill(T, Places.Width, F.WordBytes) &&
           !llvm::all_of(llvm::seq(int(T.Threads.size())), [&](int Thread) {
             return allWords(F, T, T.Threads[Thread], [&](int Word) {
               const Holder *At =
                   Places.find(Word - (Thread / Places.Width * Places.Pitch));
               return !At || At->Lane == Thread % Places.Width;
             });
           });
  });
}

static std::optional<Layout> fit(const Footprint &F, int Width) {
  std::optional<Layout> InOrder = fit(F, Width, false);
  const size_t Foreign = InOrder ? foreignStores(F, *InOrder) : 0;
  if (std::optional<Layout> Other =
          Foreign ? fit(F, Width, true) : std::nullopt;
      Other && foreignStores(F, *Other) < Foreign)
    return Other;
  return InOrder;
}

std::optional<Layout> warp::chooseLayout(const Footprint &F, int Width) {
  if (Width)
    return fit(F, Width);
  // Narrow groups at uneven distances would each get registers for all.
  std::optional<Layout> Best = fit(F, WarpSize);
  for (Width = F.LeastWidth; Width < int(WarpSize); Width *= 2)
    if (std::optional<Layout> Narrow = fit(F, Width);
        Narrow && (!Best || (Narrow->Registers <= Best->Registers &&
                             Narrow->Runs.size() <= Best->Runs.size())))
      return Narrow;
  return Best;
}

bool warp::serves(const Layout &Places, const Footprint &F) {
  if (Places.Width < F.LeastWidth || Places.WordBytes != F.WordBytes)
    return false;
  for (const BlockAccess &T : F.Accesses)
    for (const auto [Thread, Own] : llvm::enumerate(T.Threads)) {
      const int Group = int(Thread) / Places.Width;
      if (F.needsPlace(T) && !allWords(F, T, Own, [&](int Word) {
            return Places.FirstGroup <= Group && Group <= Places.LastGroup &&
                   Places.find(Word - (Group * Places.Pitch));
          }))
        return false;
    }
  return true;
}

void warp::noteTouched(Layout &Places, const Footprint &F) {
  for (const BlockAccess &T : F.Accesses)
    for (const auto [Thread, Own] : llvm::enumerate(T.Threads))
      allWords(F, T, Own, [&](int Word) {
        Places.Touched[int(Thread / WarpSize)].insert(Word);
        return true;
      });
}

UnusedWords warp::unusedWords(const Layout &Places) {
  const int PerWarp = int(WarpSize) / Places.Width;
  std::map<int, std::set<int>> Held;
  for (int Group = Places.FirstGroup; Group <= Places.LastGroup; ++Group)
    for (const int Word : llvm::make_first_range(Places.Holders))
      Held[Group / PerWarp].insert(Word + (Group * Places.Pitch));
  UnusedWords Unused;
  for (const auto &[Warp, Words] : Held) {
    const auto Used = Places.Touched.find(Warp);
    const auto IsUsed = [&](int Word) {
      return Used != Places.Touched.end() && Used->second.contains(Word);
    };
    const int Origin = Warp * PerWarp * Places.Pitch;
    for (auto End = Words.begin();;) {
      const auto First = std::find_if_not(End, Words.end(), IsUsed);
      if (First == Words.end())
        break;
      End = std::find_if(First, Words.end(), IsUsed);
      Unused[{*First - Origin, *std::prev(End) - Origin}] |= 1U << Warp;
    }
  }
  return Unused;
}

int warp::transposeShuffles(const Layout &Places, int Words) {
  return int(llvm::alignTo(Places.Registers, Places.Width * Words)) / 2 *
         llvm::countr_zero(unsigned(Places.Width));
}

Layout warp::transposed(const Layout &Places, int Words) {
  std::map<int, Batch> ByRegister;
  const int Square = Places.Width * Words;
  for (const auto &[Word, At] : Places.Holders)
    ByRegister[(At.Register / Square * Square) + (At.Lane * Words) +
               (At.Register % Words)][At.Register % Square / Words] = Word;
  Packer Fitted{{Places.Width, Places.WordBytes, Places.Pitch, 0, {}, {}}};
  for (const auto &[Register, Each] : ByRegister)
    Fitted.assign(Each, Register);
  return Fitted.Places;
}
