//===- Attempts.cpp - The liberties of each directive ---------------------===//

#include "Rewrite/Attempts.h"

using llvm::StringRef;
using namespace culoom;
using namespace culoom::driver;

Attempts::Attempts(const Unit &Parsed) {
  const std::deque<Directive> &All = Parsed.allDirectives();
  for (const Located &Each : Parsed.Directives) {
    const Directive &D = *Each.Parsed;
    if (D.Name != Directive::MapReduce)
      continue;
    const size_t Number = D.StandsFor.value_or(
        std::ranges::find(All, D.Loc, &Directive::Loc) - All.begin());
    Regions.push_back({Each.File->Path, Each.At, Number});
    std::vector<Liberties> &Left = Records[Number].Left;
    if (!Left.empty())
      continue;
    Left = {{true, true}, {true, false}, {false, true}, {false, false}};
    if (llvm::is_contained(
            llvm::map_range(All, std::mem_fn(&Directive::StandsFor)), Number))
      Left.insert(Left.begin() + !All[Number].NeedsCallSites,
                  {{true, true, true}, {true, false, true}});
  }
}

std::optional<size_t> Attempts::numberAt(const Place &At) const {
  // A call site's text starts with the indentation of its line.
  for (const Region &Each : Regions)
    if (Each.Path == At.Path && At.Offset <= Each.At.RegionEnd &&
        StringRef(*At.Text).slice(At.Offset, Each.At.Begin).trim().empty())
      return Each.Number;
  return std::nullopt;
}

Liberties Attempts::allowedAt(const Place &At) const {
  const std::optional<size_t> Number = numberAt(At);
  return Number ? Records.at(*Number).Left[0] : Liberties();
}

void Attempts::noteStep(const Place &At, Liberties Used) {
  if (const std::optional<size_t> Number = numberAt(At)) {
    Liberties &All = Records[*Number].Used;
    All = {All.Lowers || Used.Lowers, All.Inlines || Used.Inlines,
           All.MovesToCallers || Used.MovesToCallers};
  }
}

void Attempts::noteComplaint(const Place &At, Severity Level) {
  const std::optional<size_t> Cause = numberAt(At);
  for (auto &[Number, Each] : Records)
    if (Cause ? Number == *Cause : Each.Used != Liberties()) {
      Each.Now.first += Level == Severity::Error;
      Each.Now.second += Level == Severity::Warning;
    }
}

/// Returns whether the directive's liberties change.
bool Attempts::Record::advance() {
  const Liberties Last = Left[0];
  Tried.emplace_back(Last, Now);
  // Withdrawing a liberty that wasn't used would give the same text.
  std::erase_if(Left, [&](const Liberties &Each) {
    return Each.MovesToCallers == Last.MovesToCallers &&
           (Each.Lowers == Last.Lowers || (Last.Lowers && !Used.Lowers)) &&
           (Each.Inlines == Last.Inlines || (Last.Inlines && !Used.Inlines));
  });
  Tried.back().first.Inlines &= Used.Inlines;
  if (Now != Complaints() && !Left.empty())
    return true;
  // Among refusals, those of the lowered region at its callers are the most
  // exact, and those without inlining have the user's own names.
  const auto Best = std::ranges::min_element(Tried, {}, [](const auto &Each) {
    const auto &[Given, Found] = Each;
    return Found.first ? std::tuple(1, size_t(!Given.MovesToCallers),
                                    !Given.Lowers, Given.Inlines)
                       : std::tuple(0, Found.second, false, false);
  });
  IsSettled = true;
  const bool IsLast = &*Best == &Tried.back();
  Left = {IsLast ? Last : Best->first};
  return !IsLast;
}

bool Attempts::next() {
  bool Changes = false;
  for (Record &Each : llvm::make_second_range(Records)) {
    if (!Each.IsSettled && !(IsInterrupted && Each.Now == Complaints()))
      Changes |= Each.advance();
    Each.Used = {};
    Each.Now = {};
  }
  IsInterrupted = false;
  return Changes;
}
