//===- Explain.cpp - What the rewrite costs -------------------------------===//
//
// Counts are of the instructions that a warp issues, with each loop whose trips
// aren't known counted once. A shuffle takes the same path through the hardware
// as a shared access, and a select about a quarter of its time.
//
//===----------------------------------------------------------------------===//

#include "Explain.h"
#include "Layout.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

static std::string count(int Number, StringRef Noun) {
  const char *Plural = Noun.ends_with("s") ? "es" : "s";
  return llvm::formatv("{0} {1}{2}", Number, Noun, Number == 1 ? "" : Plural);
}

namespace {

struct Cost {
  int Shuffles = 0, Selects = 0;
  /// What they replace.
  int SharedAccesses = 0;

  int instructions() const { return Shuffles + (Selects / 4); }
  std::string text() const {
    return count(Shuffles, "shuffle") + " and " + count(Selects, "select") +
           " in place of " + count(SharedAccesses, "shared access");
  }
};

} // namespace

/// For one execution.
static Cost readCost(const Use &At) {
  Cost Own;
  for (const std::set<int> &Each : At.Candidates) {
    Own.Shuffles +=
        At.How == Use::Shuffle ? int(Each.size()) : At.How == Use::Relay;
    if (At.How == Use::Shuffle || At.Slope)
      Own.Selects += int(Each.size()) - 1;
  }
  return Own;
}

static std::string describe(const Use &At) {
  if (At.WritesOthers)
    return "stores to another lane, which finds its senders by votes";
  if (At.Fills)
    return "is made by the lanes that hold the elements";
  if (At.How == Use::Own)
    return "stays in its own lane";
  if (At.How == Use::Column)
    return "reads a copy that is transposed before the loop";
  const char *Kind = At.Patterns & Down  ? "down shuffle"
                     : At.Patterns & Up  ? "up shuffle"
                     : At.Patterns & Xor ? "xor shuffle"
                                         : "shuffle";
  return "takes " + count(readCost(At).Shuffles, Kind) +
         (At.Temporary.empty() ? "" : ", moved to where all lanes run");
}

static Cost costOf(const Plan &P, const Array &Of) {
  const Layout &Places = Of.Variants[0].Places;
  const int Rounds = llvm::countr_zero(unsigned(Places.Width));
  Cost Total;
  Total.SharedAccesses = Of.Variants[0].SharedAccesses;
  std::set<Key> Transposed;
  for (const auto &[Place, At] : P.Uses) {
    if (At.Of != &Of)
      continue;
    const Cost Read = readCost(At);
    Total.Shuffles += Read.Shuffles * At.Executions;
    Total.Selects += Read.Selects * At.Executions;
    // Its votes count as shuffles.
    if (At.WritesOthers)
      Total.Shuffles += (Rounds + 5) * At.Words * At.Executions;
    if (At.How == Use::Column &&
        Transposed.insert(keyOf(*At.ColumnLoop)).second) {
      const int Trades = transposeShuffles(Places, At.Words);
      Total.Shuffles += Trades;
      Total.Selects += 3 * Trades;
    }
  }
  return Total;
}

void warp::explain(const Plan &P, std::vector<Message> &Messages) {
  constexpr int ManyRegisters = 64;
  std::map<SourceLocation, Cost> ByDirective;
  for (const Array &Of : P.Arrays) {
    const Variant &First = Of.Variants[0];
    const std::string Name = Of.Decl->getNameAsString();
    const Cost Total = costOf(P, Of);
    const std::string Costs = Total.text();
    Cost &Sum = ByDirective[Of.Source->Loc];
    Sum = {Sum.Shuffles + Total.Shuffles, Sum.Selects + Total.Selects,
           Sum.SharedAccesses + Total.SharedAccesses};
    const std::string Registers =
        count(First.Places.Registers, "register") + " a lane";
    Messages.push_back(
        {Diag::Explain,
         Of.Source->Loc,
         {llvm::formatv("'{0}' takes {1}, in groups of {2}: {3}", Name,
                        Registers, First.Places.Width, Costs)}});
    if (Of.Overrun.isValid())
      Messages.push_back({Diag::WarpOverrun, Of.Overrun, {Name}});
    if (2 * Total.instructions() > 3 * Total.SharedAccesses)
      Messages.push_back({Diag::WarpSlower, Of.Source->Loc, {Name, Costs}});
    else if (First.Places.Registers > ManyRegisters)
      Messages.push_back(
          {Diag::WarpSlower,
           Of.Source->Loc,
           {Name, llvm::formatv("{0}, and {1}", Registers, Costs)}});
  }
  for (const auto &[Loc, Sum] : ByDirective)
    if (Sum.instructions() < Sum.SharedAccesses &&
        llvm::none_of(Messages, [&](const Message &Each) {
          return Each.Id == Diag::WarpSlower && Each.Loc == Loc;
        }))
      Messages.push_back({Diag::Gain, Loc, {Sum.text()}});
    else
      Messages.push_back(
          {Diag::Verdict, Loc, {"predicted cost: " + Sum.text()}});
  for (const auto &[Place, At] : P.Uses)
    Messages.push_back(
        {Diag::Explain, Place.first, {"this access " + describe(At)}});
  for (const auto &[Place, Own] : P.Steps)
    if (Own.Role == Step::Dropped)
      Messages.push_back(
          {Diag::Explain,
           Place.first,
           {"this barrier guards nothing else, and is removed"}});
}
