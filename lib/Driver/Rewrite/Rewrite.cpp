//===- Rewrite.cpp - One unit through all passes --------------------------===//
//
// A header's functions go through the passes one at a time, so that a
// function's code doesn't depend on which other functions this unit uses. Where
// a pass leaves directives, its result goes through the passes again. Each
// round's result is parsed and validated.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Rewrite.h"
#include "Parse/RawTokens.h"
#include "Rewrite/Attempts.h"
#include "Validate/Validate.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Driver/Passes.h"
#include "culoom/Edit/Conditionals.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

/// Each level of calls with algorithms in them takes up to three rounds.
static constexpr unsigned MaxLoweringRounds = 16;

namespace {

/// One round's work on one file.
struct Round {
  /// By the function that owns them, then by inclusion, since a header may be
  /// included twice.
  std::map<unsigned, std::map<FileID, std::vector<const Located *>>> Groups;
  std::vector<Change> Changes;
  /// For each change, where its tokens came from.
  std::vector<std::vector<TracedText::Origin>> Origins;
  bool LeavesDirectives = false;
};

/// What lasts from one round to the next.
struct Progress {
  Attempts &Tries;
  unsigned Rounds = 0;
  /// By file and offset in the last round's result, where a copied token is in
  /// the user's text.
  std::map<std::string, std::map<unsigned, Place>> Copied = {};
  std::map<std::string, UserNames> Renamed = {};

  Place place(Unit &Parsed, SourceLocation Loc) const {
    Place Own = Parsed.place(Loc);
    const auto File = Copied.find(Own.Path);
    if (File == Copied.end())
      return Own;
    const SourceManager &Sources = Parsed.context().getSourceManager();
    const auto Token =
        File->second.find(Sources.getFileOffset(Sources.getFileLoc(Loc)));
    return Token == File->second.end() ? Own : Token->second;
  }
};

} // namespace

static void restoreNames(Message &Said, const UserNames &Names) {
  for (std::string &Text : Said.Arguments)
    Text = Names.restore(Text);
  for (Message &Note : Said.Notes)
    restoreNames(Note, Names);
}

static std::vector<FileChange> runGroup(Unit &Parsed,
                                        ArrayRef<const Located *> Group,
                                        const Selection &Wanted, Round &Work,
                                        Progress &SoFar, Proposal &Result) {
  std::deque<Directive> Directives;
  for (const Located *Each : Group) {
    Directive &Own = Directives.emplace_back(*Each->Parsed);
    Own.IsGenerated = Each->IsInserted;
    Own.IsOnTrial = Wanted.Estimates;
    Own.IsInCopy = Wanted.AreCopies;
    Own.Renamed = &SoFar.Renamed[Result.File.Path];
    if (SoFar.Rounds < MaxLoweringRounds)
      Own.Allowed = SoFar.Tries.allowedAt(Each->File->place(Each->At.Begin));
  }
  std::vector<Message> Messages;
  llvm::Expected<FileEdits> Made = runPasses(
      Directives, Parsed.allDirectives(), Parsed.macros(), Group[0]->Id,
      {Wanted.Formats ? std::optional<StringRef>(Result.File.Path)
                      : std::nullopt,
       Wanted.Dump},
      Messages);
  if (!Made)
    Messages.push_back(
        {Diag::CannotEdit, Directives[0].Loc, {toString(Made.takeError())}});
  else if (!Made->Edits.empty() && !Parsed.context().getLangOpts().CPlusPlus17)
    Messages.push_back({Diag::OldStandard, Directives[0].Loc});
  for (Message &Each : Messages) {
    restoreNames(Each, *Directives[0].Renamed);
    Result.Findings.push_back(makeFinding(
        Each, [&](SourceLocation Loc) { return SoFar.place(Parsed, Loc); }));
    if ((Each.Directive.isValid() && !Each.isAdvice()) ||
        Each.Id == Diag::InternalError || Each.Id == Diag::CannotEdit)
      SoFar.Tries.noteComplaint(Parsed.place(Each.Directive), Each.severity());
  }
  if (!Made)
    return {};

  for (const auto &[Loc, Used] : Made->Steps)
    SoFar.Tries.noteStep(Parsed.place(Loc), Used);
  Work.LeavesDirectives |= Made->LeavesDirectives;
  const IdentifierTable &Known = Parsed.context().Idents;
  for (const FileChange &Each : Made->Edits)
    for (RawTokens Tokens(Each.New.Text); Tokens.next();)
      if (Tokens.Current.is(tok::raw_identifier) &&
          !isSpelledIn(Known, Tokens.spelling()))
        Result.NewNames.insert(Tokens.spelling());
  return std::move(Made->Edits);
}

static void runGroups(Unit &Parsed, const Selection &Wanted, Round &Work,
                      Progress &SoFar, Proposal &Result) {
  for (const auto &[Owner, Inclusions] : Work.Groups) {
    std::optional<std::vector<Change>> Agreed;
    for (const auto &[Id, Group] : Inclusions) {
      std::vector<Change> Own;
      for (FileChange &Each :
           runGroup(Parsed, Group, Wanted, Work, SoFar, Result)) {
        Own.push_back({Each.Offset, Each.Length, Each.New.Text, Owner});
        if (!Agreed)
          Work.Origins.push_back(std::move(Each.New.Origins));
      }
      if (Agreed && *Agreed != Own)
        Result.Findings.push_back(Parsed.finding(
            {Diag::CannotEdit,
             Group[0]->Parsed->Loc,
             {"it is included twice, and needs different code each time"}}));
      else
        Agreed = Own;
    }
    llvm::append_range(Work.Changes, *Agreed);
  }
  if (!Result.File.Rewritten.apply(Work.Changes))
    Result.Findings.push_back(
        makeFinding(Diag::CannotEdit, Result.File.place(0),
                    {"the edits for two of its functions overlap"}));
}

/// \p Before is the file as the round found it.
static Rewritten trace(const Round &Work, const Draft &Before) {
  Rewritten Result{Revision(Before.Rewritten.text())};
  if (!Result.Step.apply(Work.Changes))
    return Result;
  auto Order = llvm::to_vector(llvm::seq(Work.Changes.size()));
  std::ranges::sort(Order, {}, [&](size_t Index) {
    return std::tuple(Work.Changes[Index].Offset, Work.Changes[Index].Length,
                      Index);
  });
  unsigned Growth = 0;
  for (const size_t Index : Order) {
    const Change &Each = Work.Changes[Index];
    for (const auto &[Offset, Loc] : Work.Origins[Index])
      Result.Origins.push_back({Each.Offset + Growth + Offset, Loc});
    Growth += Each.Text.size() - Each.Length;
  }
  return Result;
}

/// Brings Progress::Copied up to the result of a round.
static void followCopies(Unit &Parsed, const RewrittenFiles &Steps,
                         Progress &SoFar) {
  auto Next = SoFar.Copied;
  for (const auto &[Path, File] : Steps) {
    std::map<unsigned, Place> &Own = Next[Path] = {};
    ArrayRef<Change> Changes = File.Step.changes();
    long Growth = 0;
    for (const auto &[Offset, At] : SoFar.Copied[Path]) {
      for (; !Changes.empty() && Changes[0].end() <= Offset;
           Changes.consume_front())
        Growth += long(Changes[0].Text.size()) - Changes[0].Length;
      if (Changes.empty() || Offset < Changes[0].Offset)
        Own.emplace(Offset + Growth, At);
    }
    for (const auto &[Offset, Loc] : File.Origins)
      Own.emplace(Offset, SoFar.place(Parsed, Loc));
  }
  SoFar.Copied = std::move(Next);
}

/// Returns the files that need another round, and in \p Next their parse.
static Drafts runRound(Unit &Parsed, const Selection &Wanted,
                       llvm::function_ref<bool(const Located &)> Takes,
                       Progress &SoFar, Outcome &Result,
                       std::unique_ptr<Unit> &Next) {
  std::map<std::string, Round> Work;
  for (const Located &Each : Parsed.Directives) {
    if (!Takes(Each))
      continue;
    const std::string &Path = Each.File->Path;
    for (const Finding &Problem : Each.Problems) {
      Result.Files.at(Path).Findings.push_back(Problem);
      SoFar.Tries.noteComplaint(Each.File->place(Each.At.Begin), Problem.Level);
    }
    if (Each.Parsed->IsValid && !Each.At.IsUnused)
      Work[Path]
          .Groups[kindOfFile(Path) == FileKind::Header ? Each.Owner : 0]
                 [Each.Id]
          .push_back(&Each);
  }
  Drafts Changed;
  RewrittenFiles Steps;
  for (auto &[Path, Own] : Work) {
    Proposal &File = Result.Files.at(Path);
    runGroups(Parsed, Wanted, Own, SoFar, File);
    if (Own.Changes.empty())
      continue;
    Changed.emplace(Path, File.File);
    Steps.emplace(Path, trace(Own, Parsed.Files.at(Path)));
  }
  ++SoFar.Rounds;

  // The next round's input also serves the validator.
  if (!Changed.empty() && llvm::any_of(llvm::make_second_range(Work),
                                       std::mem_fn(&Round::LeavesDirectives))) {
    Drafts Files = Changed;
    Files.insert(Parsed.Files.begin(), Parsed.Files.end());
    Next = std::make_unique<Unit>(Parsed.Compile, std::move(Files));
  }
  bool IsValid = true;
  if (Wanted.Validates && !Steps.empty()) {
    const auto Last = Next ? nullptr : std::make_unique<Unit>(Parsed, Changed);
    for (Mismatch &Each : validate(Parsed, Next ? *Next : *Last, Steps)) {
      SoFar.Tries.noteComplaint(Each.What.At, Each.What.Level);
      Result.Files.at(Each.Path).Findings.push_back(std::move(Each.What));
      IsValid = false;
    }
  }
  followCopies(Parsed, Steps, SoFar);
  std::erase_if(Changed, [&](const auto &Each) {
    return !IsValid || !Work[Each.first].LeavesDirectives;
  });
  if (!IsValid && Next)
    SoFar.Tries.noteInterruption();

  // A file that is yet to get the clone of a header's kernel must still see the
  // directive there.
  if (!Changed.empty()) {
    Drafts Files = Next->Files;
    bool IsAnyNeeded = false;
    for (const Located &Each : Parsed.Directives)
      if (const std::string &Path = Each.File->Path;
          Each.Parsed->Name == Directive::Coalesce &&
          Each.Parsed->NeedsCallSites && Steps.contains(Path) &&
          !Changed.contains(Path)) {
        Files.insert_or_assign(Path, *Each.File);
        IsAnyNeeded = true;
      }
    if (IsAnyNeeded)
      Next = std::make_unique<Unit>(Parsed.Compile, std::move(Files));
  }
  return Changed;
}

static bool isOnKernel(const Located &D) {
  return D.Parsed->Name == Directive::Warp ||
         D.Parsed->Name == Directive::Coalesce;
}

/// Runs rounds until no directive is left that it \p Takes.
static void runToEnd(Unit &Parsed, const Selection &Wanted,
                     llvm::function_ref<bool(const Located &)> Takes,
                     Progress &SoFar, Outcome &Result) {
  std::unique_ptr<Unit> Next;
  for (Drafts Unfinished = runRound(Parsed, Wanted, Takes, SoFar, Result, Next);
       !Unfinished.empty();) {
    const std::unique_ptr<Unit> Again = std::move(Next);
    if (!Again->isParsed())
      for (const auto &[Path, File] : Unfinished)
        llvm::append_range(Result.Files.at(Path).Findings, Again->General);
    // The first round has dealt with the calls of functions that take
    // callables.
    Unfinished = runRound(
        *Again, Wanted,
        [&](const Located &Each) {
          return Unfinished.contains(Each.File->Path) && Takes(Each) &&
                 (!Each.Parsed->StandsFor || isOnKernel(Each));
        },
        SoFar, Result, Next);
  }
}

/// `warp` leaves one text, which must serve all of a command's architectures.
static void refuseFailedPins(const Unit &Other, Outcome &Result) {
  for (const Finding &Each : Other.errors())
    if (const auto File = Result.Files.find(Each.At.Path);
        File != Result.Files.end() &&
        StringRef(Each.Text).contains(OtherConditions))
      File->second.Findings.push_back(
          makeFinding(Diag::WarpArchitectures, Each.At,
                      {std::to_string(Other.Compile.Architecture / 10)}));
}

static Outcome runRounds(Unit &Parsed, const Selection &Wanted,
                         Progress &SoFar) {
  Outcome Result{Parsed.Compile.path(), {}, Parsed.General};
  const auto Counts = [&](const Located &Each) {
    return Wanted.AreCopies || !Each.Parsed->IsAtPointerLaunch;
  };
  for (const auto &[Path, File] : Parsed.Files)
    if (Parsed.Read.contains(Path) && Wanted.Files(Path) &&
        (File.Problem || File.Prepared.differs() ||
         llvm::any_of(Parsed.Directives, [&](const Located &Each) {
           return Each.File == &File && Counts(Each);
         }))) {
      Proposal &Own = Result.Files.emplace(Path, Proposal{File}).first->second;
      if (File.Problem)
        Own.Findings.push_back(*File.Problem);
    }

  std::set<std::pair<std::string, unsigned>> Chosen;
  for (const Located &Each :
       llvm::make_filter_range(Parsed.Directives, Counts)) {
    const auto File = Result.Files.find(Each.File->Path);
    const Located *Written = &Each;
    if (const std::optional<unsigned> Number = Each.Parsed->StandsFor) {
      Written = &*std::ranges::find(Parsed.Directives,
                                    &Parsed.allDirectives()[*Number],
                                    &Located::Parsed);
      if (!isOnKernel(Each) &&
          !SoFar.Tries.allowedAt(Each.File->place(Each.At.Begin))
               .MovesToCallers)
        continue;
    }
    if (File != Result.Files.end()) {
      if (Each.File->Problem ||
          (Wanted.Directives && !Wanted.Directives(*Written) &&
           !(isOnKernel(Each) && Wanted.Directives(Each))))
        continue;
      Chosen.emplace(File->first, Each.At.Begin);
      File->second.Directives.push_back(Each.At);
    } else if (!(isOnKernel(Each) &&
                 (Each.Parsed->StandsFor || Each.Parsed->NeedsCallSites)) &&
               !llvm::is_contained(Each.File->Generated, Each.At.Begin) &&
               (Wanted.WarnsOfOthers || Wanted.Files(Each.File->Path))) {
      Result.General.push_back(makeFinding(Each.IsInSystemHeader
                                               ? Diag::DirectiveInSystemHeader
                                               : Diag::DirectiveInHeader,
                                           Each.File->place(Each.At.Begin)));
    }
  }
  const auto IsChosen = [&](const Located &Each) {
    return Each.IsInserted || Chosen.contains({Each.File->Path, Each.At.Begin});
  };

  const auto IsChosenKernel = [&](const Located &Each) {
    return isOnKernel(Each) && IsChosen(Each);
  };
  const std::vector<unsigned> Architectures =
      llvm::any_of(Parsed.Directives, IsChosenKernel) &&
              Parsed.testsArchitecture()
          ? architecturesOf(Parsed.Compile)
          : std::vector<unsigned>();
  if (Architectures.empty()) {
    runToEnd(Parsed, Wanted, IsChosen, SoFar, Result);
    return Result;
  }

  // Kernels are analyzed as the newest device sees them, and then loops as the
  // host does.
  const auto Reparse = [&](unsigned Architecture) {
    Command Compile = Parsed.Compile;
    Compile.Architecture = Architecture;
    Drafts Files;
    for (const auto &[Path, Own] : Result.Files)
      Files.emplace(Path, Own.File);
    Files.insert(Parsed.Files.begin(), Parsed.Files.end());
    return std::make_unique<Unit>(std::move(Compile), std::move(Files));
  };
  const auto RunOn = [&](unsigned Architecture,
                         llvm::function_ref<bool(const Located &)> Takes) {
    const std::unique_ptr<Unit> View = Reparse(Architecture);
    if (View->isParsed())
      runToEnd(*View, Wanted, Takes, SoFar, Result);
    else
      llvm::append_range(Result.General, View->General);
  };
  RunOn(Architectures.back(), IsChosenKernel);
  for (const unsigned Each : ArrayRef(Architectures).drop_back())
    if (llvm::any_of(llvm::make_second_range(Result.Files),
                     [](const Proposal &Own) {
                       return StringRef(Own.File.Rewritten.text())
                           .contains(OtherConditions);
                     }))
      refuseFailedPins(*Reparse(Each), Result);
  const auto IsChosenLoop = [&](const Located &Each) {
    return !isOnKernel(Each) && IsChosen(Each);
  };
  if (llvm::any_of(Parsed.Directives, IsChosenLoop))
    RunOn(0, IsChosenLoop);
  return Result;
}

Outcome culoom::driver::rewrite(Unit &Parsed, const Selection &Wanted) {
  for (Attempts Tries(Parsed);;) {
    Progress SoFar{Tries};
    Outcome Result = runRounds(Parsed, Wanted, SoFar);
    if (!Tries.next())
      return Result;
  }
}
