//===- Choose.cpp - The cheapest combination of remedies ------------------===//
//
// A greedy search. Each mapping of threads is tried with each kind of tile.
// Under a mapping, each array gets whatever is cheapest: nothing, a tile or a
// copy. Simpler plans come first, and a later plan must be clearly better.
//
//===----------------------------------------------------------------------===//

#include "Plan/Choose.h"
#include "Plan/Rows.h"
#include "culoom/Analysis/Threads.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

/// In a cycle, a multiprocessor issues four instructions, and its cache looks
/// up one strided sector.
static constexpr double SectorsPerInstruction = 0.25;
/// The share of the cost that a rewrite must save, without and with `using`.
static constexpr double LeastGain = 0.15, LeastForcedGain = 0.02;
/// By what share a later plan must beat the best, and one with more stagings.
static constexpr double LeastLead = 0.05, LeastLeadOfStagings = 0.25;
/// The share of the remaining cost that each staging must save.
static constexpr double LeastStagingGain = 0.03;
static constexpr int64_t MaxSharedBytes = 48 << 10;
static constexpr int LineBytes = 128;
static constexpr unsigned PlainThreads = 256, LinesThreads = 128;

static std::string number(double Value) {
  std::string Text = llvm::formatv("{0:F1}", Value);
  return StringRef(Text).ends_with(".0") ? Text.substr(0, Text.size() - 2)
                                         : Text;
}

static std::string describe(const Reference &Ref) {
  return std::string(Ref.Of->IsWrite ? "store to '" : "load from '") +
         Ref.Of->Var->Spelling + "'";
}

static std::string describe(const Mapping &Threads) {
  if (Threads.Lanes <= AlongZ)
    return std::string(1, "xyz"[Threads.Lanes]);
  return Threads.Lanes == AlongQuotients ? "the quotients of x" : "x";
}

namespace {

/// What an obstacle rules out.
enum class RuledOut { Swap, Tile, Copy, TileOrCopy };
constexpr const char *RuledOutNames[] = {"swap", "tile", "copy",
                                         "tile or copy"};

class Chooser {
public:
  Chooser(const Model &M, const Survey &Does, const Sample &Typical,
          std::optional<Remedy> Only)
      : M(M), Does(Does), Typical(Typical), Only(Only),
        Launched(settingFor({})), Before(directCost(Launched)),
        ToBeat(Before * (1 - (Only ? LeastForcedGain : LeastGain))) {}

  void tryInPlace() {
    if (Does.NoMoves || Does.Coordinates.size() > 1 || !allows(Remedy::Swap))
      return;
    for (const Direction Lanes : {AlongY, AlongZ})
      consider(settingFor({Mapping::InBlock, Lanes}), {}, 0);
  }

  void tryClones() {
    std::vector<Setting> Settings;
    for (const Mapping &Each : mappings())
      Settings.push_back(settingFor(Each));
    for (const Setting &In : Settings)
      if (In.Threads.swaps() && allows(Remedy::Swap))
        consider(In, {}, PlainThreads);
    if (Only == Remedy::Swap)
      return;

    const unsigned Known = Typical.LargestBlock;
    tryStagings(Launched, Staging::Copy, Known ? Known : MaxBlockThreads);
    if (Does.NoMoves && Known)
      for (int Bytes = LineBytes; Bytes >= SectorBytes; Bytes /= 2)
        tryStagings(Launched, Staging::Lines, Known, Bytes);
    else if (Does.NoMoves && allows(Remedy::Tile))
      note(RuledOut::Tile,
           because(M.Kernel->getLocation(),
                   "the block's shape is unknown: add block(x, y, z)"));
    for (const Setting &In : Settings) {
      if (In.Threads.swaps() && Only)
        continue;
      if (In.Threads.Lanes != AlongRemainders)
        for (const unsigned Threads : {LinesThreads, LinesThreads / 2})
          tryStagings(In, Staging::Lines, Threads);
      tryStagings(In, Staging::Patch, PlainThreads);
    }
  }

  /// The costliest strided access, if there is one.
  const Reference *worst() const {
    const Reference *Worst = nullptr;
    for (const Array &Each : M.Arrays)
      for (const Reference &Ref : Each.References)
        if (Ref.Of->Source && Launched.isStrided(Ref) &&
            (!Worst || Launched.costOf(Ref) > Launched.costOf(*Worst)))
          Worst = &Ref;
    return Worst;
  }

  Message whyAlone(const Directive &D, bool HasLaunches) {
    Message Alone{Diag::CoalesceAlone, D.Loc, {M.Kernel->getNameAsString()}};
    const Reference *Worst = worst();
    const auto Lost = std::ranges::find(M.Arrays, M.R->Memory, &Array::Var);
    if (!Worst && Lost != M.Arrays.end()) {
      Alone.Arguments.emplace_back("the accesses that culoom can follow are "
                                   "already contiguous");
      Alone.Notes = {
          because(Lost->References[0].Of->Loc, "what this touches is unknown")};
      return Alone;
    }
    if (!Worst) {
      Alone.Arguments.emplace_back(
          "its accesses are already contiguous, or the same for all lanes");
      Alone.Arguments.emplace_back("remove the directive");
      Alone.Fixes = {{D.Range.getBegin(), D.Range.getEnd(), ""}};
      return Alone;
    }
    Alone.Arguments.push_back(llvm::formatv(
        "the {0} takes {1} sectors a request, but nothing that is safe would "
        "pay",
        describe(*Worst), number(Launched.Sectors.at(Worst))));
    if (allows(Remedy::Swap))
      note(RuledOut::Swap,
           Does.NoMoves.value_or(because(
               Worst->Of->Loc, "no other order of the threads saves enough")));
    if (!HasLaunches)
      Alone.Notes.push_back(
          because(M.Kernel->getLocation(),
                  "a clone needs a launch with <<<...>>>, in the directive's "
                  "file or in a source file that includes it"));
    else if (!Worst->IsEditable)
      Alone.Notes.push_back(
          because(Worst->Of->Loc, "a clone can't redirect this access"));
    for (const auto &[Key, Why] : Obstacles)
      if (!Key.second || Key.second == Worst->Of->Var) {
        Alone.Notes.push_back(Why);
        Alone.Notes.back().Arguments[0].insert(
            0, std::string("no ") + RuledOutNames[int(Key.first)] + ": ");
      }
    return Alone;
  }

  void explain(SourceLocation Loc) {
    const Setting After = settingFor(Best->Threads);
    std::vector<std::string> Remedies;
    if (Best->Threads.swaps())
      Remedies.push_back("lanes along " + describe(Best->Threads));
    for (const Array &Each : M.Arrays)
      for (const Reference &Ref : Each.References) {
        if (!Ref.Of->Source || Each.Var == M.R->Memory)
          continue;
        std::string Text =
            llvm::formatv("this {0} takes {1} sectors a request", describe(Ref),
                          number(Launched.Sectors.at(&Ref)));
        const auto S = llvm::find_if(Best->Stagings, [&](const Staging &Own) {
          return llvm::any_of(Own.Uses, [&](const Staging::Use &Use) {
            return Use.Ref == &Ref &&
                   (Use.Hint != Staging::IfHeld ||
                    Ref.Offset.Value == Own.Uses[0].Ref->Offset.Value);
          });
        });
        if (S != Best->Stagings.end()) {
          const char *Kind = S->How == Staging::Copy ? "a copy" : "a tile";
          double Requests = 0;
          for (const Staging::Use &Use : S->Uses)
            Requests += Use.Ref->Times;
          Text += llvm::formatv(", and {0} through {1}",
                                number(S->Sectors / Requests), Kind);
          const std::string Name = Kind + (" of '" + Each.Var->Spelling + "'");
          if (!llvm::is_contained(Remedies, Name))
            Remedies.push_back(Name);
        } else if (Best->Threads.swaps()) {
          Text += ", and " + number(After.Sectors.at(&Ref)) + " after the swap";
        }
        Best->Remarks.push_back({Diag::Explain, Ref.Of->Loc, {Text}});
      }
    Best->Remarks.insert(
        Best->Remarks.begin(),
        {Diag::Gain,
         Loc,
         {llvm::formatv("{0} sectors a warp in place of {1}, with {2}",
                        number(Best->Sectors), number(Before),
                        llvm::join(Remedies, " and "))}});
  }

  std::optional<Plan> Best;

private:
  bool allows(Remedy Which) const { return !Only || Only == Which; }

  void note(RuledOut Kind, const Obstacle &Why, const Variable *Var = nullptr) {
    if (Why)
      Obstacles.insert({{Kind, Var}, *Why});
  }

  bool isTurnedDown(const Staging &S) const {
    return llvm::any_of(S.Pays, [&](const Poly &Margin) {
      return Typical.valueOf(Margin) < 0;
    });
  }

  Setting settingFor(const Mapping &Threads) const {
    Setting In{M, Does, Typical, Threads, Only.has_value()};
    for (const Array &Each : M.Arrays)
      for (const Reference &Ref : Each.References)
        In.Sectors[&Ref] = Ref.Of->Source
                               ? Typical.sectors(Ref.Offset.Value, Ref, Threads)
                               : 0;
    return In;
  }

  double directCost(const Setting &In) const {
    double Sum = 0;
    for (const Array &Each : M.Arrays)
      for (const Reference &Ref : Each.References)
        Sum += In.costOf(Ref);
    return Sum;
  }

  std::vector<Mapping> mappings() const {
    std::vector<Mapping> All;
    if (Does.NoMoves)
      return All;
    for (const Direction Lanes : {AlongX, AlongY, AlongZ})
      for (const Direction Warps : {AlongX, AlongY, AlongZ})
        if (Lanes != Warps && ((Lanes == AlongX && Warps == AlongY) ||
                               (Typical.Busy[Lanes] > 1 &&
                                (Typical.Busy[Warps] > 1 || Warps == AlongX))))
          All.push_back({Mapping::Regridded, Lanes, Warps});
    for (const Poly &Period : Typical.Periods) {
      All.push_back(
          {Mapping::Regridded, AlongRemainders, AlongQuotients, Period});
      All.push_back(
          {Mapping::Regridded, AlongQuotients, AlongRemainders, Period});
    }
    return All;
  }

  /// What \p Stagings save. \p IsWeighted also counts a tile's own
  /// instructions.
  double gainOf(ArrayRef<Staging> Stagings, const Setting &In,
                bool IsWeighted) const {
    double Gain = 0;
    for (const Staging &S : Stagings) {
      for (const Staging::Use &Each : S.Uses)
        Gain += In.costOf(*Each.Ref);
      Gain -=
          S.Sectors +
          (IsWeighted && !Only ? S.instructions() * SectorsPerInstruction : 0);
    }
    return Gain;
  }

  void consider(const Setting &In, std::vector<Staging> Stagings,
                unsigned BlockThreads) {
    const double Cost = directCost(In) - gainOf(Stagings, In, true);
    if (Cost >= ToBeat || (Best && Stagings.size() > Best->Stagings.size() &&
                           !Only && Cost > ToBeat * (1 - LeastLeadOfStagings)))
      return;
    ToBeat = Cost * (1 - LeastLead);
    const double Sectors = directCost(In) - gainOf(Stagings, In, false);
    Best = {In.Threads,
            BlockThreads,
            std::move(Stagings),
            Only.has_value(),
            Before,
            Sectors,
            {}};
  }

  void tryStagings(const Setting &In, Staging::Kind Tile, unsigned BlockThreads,
                   int Bytes = LineBytes) {
    std::vector<std::vector<Staging>> Offers;
    for (const Array &Each : M.Arrays) {
      if (candidatesOf(Each, In).empty())
        continue;
      if (const Obstacle Why = whyNotStageable(Each, M)) {
        note(!Only                  ? RuledOut::TileOrCopy
             : Only == Remedy::Tile ? RuledOut::Tile
                                    : RuledOut::Copy,
             Why, Each.Var);
        continue;
      }
      const auto Add = [&](RuledOut Kind, Offer Made) {
        if (llvm::any_of(Made.Stagings,
                         [&](const Staging &S) { return isTurnedDown(S); }))
          Made = {{},
                  because(Made.Stagings[0].Uses[0].Ref->Of->Loc,
                          "the checks at the launch would turn it down at "
                          "these sizes")};
        if (Made.Stagings.empty())
          note(Kind, Made.WhyNot, Each.Var);
        else
          Offers.push_back(std::move(Made.Stagings));
      };
      if (Tile != Staging::Copy && allows(Remedy::Tile))
        Add(RuledOut::Tile, Tile == Staging::Lines ? offerLines(Each, In, Bytes)
                                                   : offerPatches(Each, In));
      if (allows(Remedy::Copy))
        Add(RuledOut::Copy, offerCopy(Each, In));
    }
    llvm::sort(Offers, [&](const auto &Left, const auto &Right) {
      return std::tuple(-gainOf(Left, In, true), Left[0].Of, Left[0].How) <
             std::tuple(-gainOf(Right, In, true), Right[0].Of, Right[0].How);
    });

    std::vector<Staging> Taken;
    int64_t FreeBytes = MaxSharedBytes - Does.SharedBytes;
    double Cost = directCost(In);
    for (const std::vector<Staging> &Each : Offers) {
      const Array *Of = Each[0].Of;
      int64_t Needed = 0;
      for (const Staging &S : Each)
        Needed += S.sharedBytes(BlockThreads);
      const double Gain = gainOf(Each, In, true);
      if (Needed > FreeBytes)
        note(RuledOut::Tile,
             because(Each[0].Uses[0].Ref->Of->Loc,
                     "it wouldn't fit in 48 KB of shared memory"),
             Of->Var);
      if (Needed > FreeBytes || Gain <= (Only ? 0 : LeastStagingGain * Cost) ||
          std::ranges::find(Taken, Of, &Staging::Of) != Taken.end())
        continue;
      llvm::append_range(Taken, Each);
      FreeBytes -= Needed;
      Cost -= Gain;
    }
    // Only a swap or a tile justifies a new grid. Copies alone keep the launch
    // as it is.
    const bool HasTile =
        std::ranges::find(Taken, Tile, &Staging::How) != Taken.end();
    if (!Taken.empty() && (HasTile || In.Threads.swaps()))
      consider(In, std::move(Taken), BlockThreads);
  }

  const Model &M;
  const Survey &Does;
  const Sample &Typical;
  std::optional<Remedy> Only;
  Setting Launched;
  double Before, ToBeat;
  /// The first obstacle to each remedy, for one array or for all.
  llvm::MapVector<std::pair<RuledOut, const Variable *>, Message,
                  std::map<std::pair<RuledOut, const Variable *>, unsigned>>
      Obstacles;
};

} // namespace

std::optional<Message> coalesce::choose(const Model &M, const Survey &Does,
                                        const Sample &Typical,
                                        const Directive &D, bool HasLaunches,
                                        Plan &Best) {
  Chooser Search(M, Does, Typical, D.Using);
  if (Search.worst() && HasLaunches)
    Search.tryClones();
  else if (Search.worst())
    Search.tryInPlace();
  if (!Search.Best)
    return Search.whyAlone(D, HasLaunches);
  Search.explain(D.Loc);
  Best = std::move(*Search.Best);
  return std::nullopt;
}
