//===- Clone.cpp - The text of a clone and of its launch ------------------===//
//
// The kernel's body becomes a device function, with more parameters: the
// original thread that it stands for, and the tiles and copies that it uses.
// Each callee that needs any of these is copied likewise. Local variables named
// `threadIdx` and so on hide the built-in variables.
//
//===----------------------------------------------------------------------===//

#include "Emit/Clone.h"
#include "Emit/StaticChecks.h"
#include "Plan/Rows.h"
#include "culoom/Analysis/Threads.h"
#include "culoom/Basic/NameAllocator.h"
#include "culoom/Edit/Conditionals.h"
#include "culoom/Edit/Hygiene.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;
using llvm::formatv;

namespace culoom::coalesce {

class CloneWriter {
public:
  CloneWriter(const Emitter &Of, const Model &M, const Survey &Does,
              const Plan &P, std::string Prefix, const DeviceChecks &Rests)
      : Of(Of), M(M), Does(Does), P(P), Rests(Rests), Prefix(std::move(Prefix)),
        Launch(Of.local("launch")), Thread(Of.local("thread")),
        Map(Of.local("mapping")), Round(Of.local("round")),
        Int(Of.local("Int")), IsMoved(P.Threads.How == Mapping::Regridded),
        Scope(Of.Macros, Of.Written, Of.Place, this->Prefix) {}

  Clone write() {
    addChecks();
    if (IsMoved)
      addMapping();
    for (const Staging &S : P.Stagings)
      if (S.How == Staging::Copy)
        addCopy(S);
      else if (S.How == Staging::Lines)
        addLines(S);
      else
        addPatch(S);
    if (!Rests.Pins.empty() || !Rests.Constants.empty())
      Host += formatv("{0}.requireAnalyzed({1}_kernel{2});\n", Launch, Prefix,
                      Of.templateArguments());
    const Copied Body = copyOf(*M.Kernel, {});
    return {Definitions + kernel(Body), launch()};
  }

private:
  /// A tile or a view of a copy, which the clone passes down to copied
  /// functions.
  struct Buffer {
    std::string Type, Name;

    bool operator==(const Buffer &) const = default;
  };
  struct StagedAccess {
    const Access *Of;
    Buffer Target;
    int Hint;
    const Staging::Walk *InWalk = nullptr;
  };
  struct Copied {
    std::string Name;
    std::vector<std::string> Arguments;
  };

  std::string name(const Array &For, StringRef Suffix) {
    return Names.fresh([&](const std::string &Number) {
      return Of.local(For.Var->Name + "_" + Suffix + Number);
    });
  }

  /// \p Value over the names of the launcher, or of the clone.
  Poly rename(const Poly &Value, bool IsOnHost) const {
    const KernelRegion &R = *M.R;
    return R.Math.substitute(Value, [&](const Atom &A) -> std::optional<Poly> {
      std::string Text = A.Var                   ? A.Var->Spelling
                         : isTrip(A)             ? Of.local("trip")
                         : A.Op == Atom::Counter ? Thread + "." + A.Text
                                                 : "";
      for (unsigned Axis = 0; Axis < 3; ++Axis) {
        const std::string Own = std::string(".") + "xyz"[Axis];
        if (&A == M.Global[Axis])
          Text = Thread + ".Global" + Own;
        else if (&A == R.Thread[Axis] || &A == R.Block[Axis])
          Text =
              Thread + (&A == R.Block[Axis] ? ".BlockIdx" : ".ThreadIdx") + Own;
        else if (&A == M.Threads[Axis])
          Text = formatv("{0}.threads({1})", Launch, Axis);
        else if (Poly(&A) == blockSize(R, Axis))
          Text = (IsOnHost ? Launch + ".Block" : Thread + ".BlockDim") + Own;
        else if (Poly(&A) == gridSize(R, Axis))
          Text = (IsOnHost ? Launch + ".Grid" : Thread + ".GridDim") + Own;
      }
      if (Text.empty())
        return std::nullopt;
      return R.Math.unique({Atom::Invariant, {}, Text, A.Range});
    });
  }
  /// Whether the clone needs its Thread to compute \p Value.
  bool dependsOnThread(const Poly &Value) const {
    return Value.mentions([&](const Atom &A) {
      return (A.Op == Atom::Counter && !isTrip(A)) ||
             llvm::any_of(llvm::seq(3U), [&](unsigned Axis) {
               return Poly(&A) == blockSize(*M.R, Axis) ||
                      Poly(&A) == gridSize(*M.R, Axis);
             });
    });
  }
  std::string onHost(const Poly &Value) const {
    return printValue(rename(Value, true), Int);
  }
  std::string onDevice(const Poly &Value) const {
    return printValue(rename(Value, false), Int);
  }
  std::string onHost(const Bounds &Range) const {
    return "{" + onHost(Range.Low) + ", " + onHost(Range.High) + "}";
  }

  void demand(ArrayRef<Poly> Values, StringRef Otherwise) {
    std::vector<Poly> Distinct;
    for (const Poly &Each : Values)
      require(Each, Distinct);
    std::vector<std::string> Parts;
    Parts.reserve(Distinct.size());
    for (const Poly &Each : Distinct)
      Parts.push_back(
          printCondition(M.R->Math.atLeast(rename(Each, true), 0), Int));
    if (!Parts.empty())
      Host += formatv("{0}.require({1}, {2});\n", Launch,
                      llvm::join(Parts, " && "), quoted(Otherwise));
  }

  void addChecks() {
    std::vector<Poly> Checks, Pays;
    const auto Declare = [&](const Array &Each) {
      if (BytesOf.contains(&Each))
        return;
      const bool IsStatic =
          !Each.Var->Type->isPointerType() ||
          (Each.Var->Decl && !Each.Var->Decl->hasLocalStorage());
      Host += formatv("const culoom::coalesce::Bytes {0}({1}, {2}, {3});\n",
                      BytesOf[&Each] = name(Each, "bytes"),
                      IsStatic ? Launch + ".addressOf(" + spell(Each) + ")"
                               : spell(Each),
                      onHost(Each.Bytes->Low), onHost(Each.Bytes->High));
      llvm::append_range(Checks, Each.Checks);
    };
    std::set<std::pair<const Array *, const Array *>> Apart;
    llvm::SetVector<const Array *> Read;
    std::string Overlaps;
    int64_t Shared = Does.SharedBytes;
    for (const Staging &S : P.Stagings) {
      Declare(*S.Of);
      for (const Array *Other : possibleAliasesOf(*S.Of, M)) {
        Declare(*Other);
        if (Apart.insert(std::minmax(S.Of, Other)).second)
          Overlaps += formatv("{0}.requireApart({1}, {2});\n", Launch,
                              BytesOf[S.Of], BytesOf[Other]);
      }
      if (S.Of->IsRead)
        Read.insert(S.Of);
      llvm::append_range(Checks, S.Checks);
      llvm::append_range(Pays, S.Pays);
      Shared += S.sharedBytes(P.BlockThreads);
    }
    demand(Checks, "the arguments don't fit the analysis");
    demand(Pays, "it wouldn't pay at these sizes");
    Host += Overlaps;
    for (const Array *Each : Read)
      Host += formatv("{0}.requireAllocated({1});\n", Launch, BytesOf[Each]);
    if (IsMoved)
      return;
    Host += formatv("{0}.requireBlock({1}, {2});\n", Launch, P.BlockThreads,
                    Shared);
  }

  void addMapping() {
    static constexpr const char *Directions[] = {"X", "Y", "Z", "Quotients",
                                                 "Remainders"};
    const std::string Type =
        formatv("culoom::coalesce::Mapping<culoom::coalesce::Along{0}, "
                "culoom::coalesce::Along{1}, {2}{3}>",
                Directions[P.Threads.Lanes], Directions[P.Threads.Warps],
                P.BlockThreads, P.has(Staging::Patch) ? ", 4" : "");
    Host +=
        formatv("const {0} {1}({2}{3});\n", Type, Map, Launch,
                P.Threads.Period == 1 ? "" : ", " + onHost(P.Threads.Period));
    if (P.has(Staging::Patch) && !P.IsForced)
      Host += formatv("{0}.require({1}.side() >= 8, \"it wouldn't pay at these "
                      "sizes\");\n",
                      Launch, Map);
    pass(Type, Map, Map);
  }

  void pass(const std::string &Type, const std::string &Name,
            std::string Value) {
    Parameters.push_back(Type + " " + Name);
    Arguments.push_back(std::move(Value));
  }

  static const char *effectOf(const Staging &S) {
    return !S.Of->IsWritten ? "culoom::coalesce::Reads"
           : S.Of->IsRead   ? "culoom::coalesce::Updates"
                            : "culoom::coalesce::Writes";
  }

  void send(const Staging &S, const Buffer &Target) {
    for (const Staging::Use &Each : S.Uses)
      Staged.push_back({Each.Ref->Of, Target, Each.Hint, S.walkOf(Each)});
  }

  void addLines(const Staging &S) {
    const Buffer Tile{formatv("culoom::coalesce::Lines<{0}, {1}, {2}>", S.Size,
                              S.Words, effectOf(S)),
                      name(*S.Of, "tile")};
    const std::string Rows = name(*S.Of, "rows"),
                      Storage = name(*S.Of, "shared"),
                      Type =
                          formatv("culoom::coalesce::RowLayout<{0}>", S.Size);
    Host += formatv("const {0} {1}({2}, {3}, {4}, {5});\n", Type, Rows, Launch,
                    BytesOf[S.Of], onHost(S.Pitch), onHost(S.Columns));
    pass(Type, Rows, Rows);
    Opening +=
        formatv("__shared__ {0}::Storage<{1}> {2};\n{0} {3}({2}, {4});\n",
                Tile.Type, P.BlockThreads, Storage, Tile.Name, Rows);
    if (S.Of->IsWritten)
      Closing += Tile.Name + ".flush();\n";
    send(S, Tile);
  }

  void addPatch(const Staging &S) {
    const Buffer Tile{formatv("culoom::coalesce::Patch<{0}, {1}, {2}, {3}>",
                              S.Size, S.Alignment, effectOf(S), S.Words),
                      name(*S.Of, "tile")};
    const std::string Storage = name(*S.Of, "shared"), At = name(*S.Of, "at");
    Opening += formatv(
        "__shared__ {0}::Storage {1};\n{0} {2}({1});\n"
        "const auto {3} = [&](const culoom::coalesce::Thread &{4}, "
        "unsigned{8}) {{\n"
        "return culoom::coalesce::Spot({5}, {6}, {7});\n};\n",
        Tile.Type, Storage, Tile.Name, At, Thread,
        spell(*S.Of, S.Of->Var->Type->isPointerType() ? "" : "&"),
        onDevice(S.Offset), printCondition(rename(S.IsRead, false), Int),
        S.Offset.mentions(isTrip) ? " " + Of.local("trip") : "");
    if (S.IsRead != 0) {
      Opening += formatv("{0}.fetch({1}, {2});\n", Tile.Name, Map, At);
      Fetches = true;
    }
    Entering +=
        formatv("{0}.enter({1}, {3}, {2});\n", Tile.Name, Round, At, Thread);
    if (S.Of->IsWritten)
      Closing += formatv("{0}.flush({1}, {2});\n", Tile.Name, Map, At);
    send(S, Tile);
  }

  void addCopy(const Staging &S) {
    const std::string Sizes = formatv("{0}, {1}", S.Size, S.Alignment);
    const Buffer Whole{"culoom::coalesce::CopyView<" + Sizes + ">",
                       name(*S.Of, "copy")};
    Host += formatv("culoom::coalesce::Copy<{0}, {1}> {2}({3}, {4}, {5}, {6}, "
                    "{7});\n",
                    Sizes, effectOf(S), Whole.Name, Launch, BytesOf[S.Of],
                    onHost(S.Pitch), onHost(S.Rows), onHost(S.Columns));
    pass(Whole.Type, Whole.Name, Whole.Name + ".view()");
    Before += Whole.Name + ".fetch();\n";
    if (S.Of->IsWritten)
      After += Whole.Name + ".flush();\n";
    std::map<std::string, Buffer> ByRow;
    for (const Staging::Use &Each : S.Uses) {
      if (!llvm::all_of(variablesOf(Each.Row), [](const Atom *A) {
            return A->Op == Atom::Counter && !isTrip(*A);
          })) {
        Staged.push_back({Each.Ref->Of, Whole, 0});
        continue;
      }
      const auto [Row, IsNew] = ByRow.try_emplace(onDevice(Each.Row));
      if (IsNew) {
        RowsUseThread |= dependsOnThread(Each.Row);
        Row->second = {"culoom::coalesce::CopyView<" + Sizes + ", true>",
                       name(*S.Of, "row")};
        Entering += formatv("auto {0} = {1}.inRow({2});\n", Row->second.Name,
                            Whole.Name, Row->first);
      }
      Staged.push_back({Each.Ref->Of, Row->second, 0});
    }
  }

  static void redirect(const StagedAccess &Each, SourceRewriter &Text) {
    const Expr &Source = *Each.Of->Source;
    const std::string End = Each.Hint == Staging::IfHeld
                                ? ", culoom::coalesce::IfHeld)"
                            : Each.Hint ? formatv(", {0})", Each.Hint).str()
                                        : ")";
    if (Source.isGLValue())
      return Text.surround(
          Source.getSourceRange(),
          Each.Target.Name + (Each.Of->IsWrite ? ".write(" : ".read("), End);
    // It is a load with a cache hint, such as __ldg.
    Text.replace(Source.getSourceRange(), [&Source, End,
                                           Name = Each.Target.Name](
                                              const SourceRewriter &Inner) {
      return Name + ".read(*(" +
             Inner.copy(cast<CallExpr>(Source).getArg(0)->getSourceRange()) +
             ")" + End;
    });
  }

  /// Makes \p Call call a copy of its function.
  static void redirect(const CallExpr &Call, const Copied &Callee,
                       SourceRewriter &Text) {
    std::vector<Pieces> All;
    All.reserve(Callee.Arguments.size() + Call.getNumArgs());
    for (const std::string &Each : Callee.Arguments)
      All.push_back({Each});
    for (const Expr *Each : Call.arguments())
      if (!isa<CXXDefaultArgExpr>(Each))
        All.push_back({Each->getSourceRange()});
    Text.replace(calleeNameIn(Call), Callee.Name);
    respell(Call.getSourceRange(),
            callOf({Call.getCallee()->getSourceRange()}, All), Text);
  }

  /// \p Walkers has an access for each tile that \p For walks along.
  void stripMine(const ForStmt &For, ArrayRef<const StagedAccess *> Walkers,
                 SourceRewriter &Text) const {
    const std::string Pass = Of.local("pass"), Left = Of.local("left");
    Text.replace(
        {For.getCond()->getBeginLoc(), For.getRParenLoc()},
        [=, &For, Walkers = Walkers.vec()](const SourceRewriter &Inner) {
          const Staging::Walk &Header = *Walkers[0]->InWalk;
          const auto Operand = [&](const Expr *Side) {
            const std::string Own = Inner.copy(Side->getSourceRange());
            return isa<DeclRefExpr, IntegerLiteral, ParenExpr, MemberExpr>(
                       Side->IgnoreImpCasts())
                       ? Own
                       : "(" + Own + ")";
          };
          std::string Trips =
                          Operand(Header.High) + " - " + Operand(Header.Low),
                      Steps;
          if (Header.Step != 1)
            Trips = formatv("({0}) / {1}", Trips, Header.Step);
          std::vector<std::string> Ends;
          for (const StagedAccess *Each : Walkers) {
            const std::string &Tile = Each->Target.Name;
            Trips = formatv(
                "{0}.walk<{1}{2}>({3}, {4})", Tile, Each->InWalk->Stride,
                Each->InWalk->Reads ? "" : ", culoom::coalesce::Writes", Pass,
                Trips);
            Steps += ", " + Tile + ".step()";
            Ends.push_back(Tile + ".leave()");
          }
          return formatv("{0}; {1})\n#pragma unroll\nfor (int {2} = 0; {2} < 2 "
                         "&& {0}; ++{2})\n"
                         "#pragma unroll 4\nfor (int {3} = {4}; {3} > 0; "
                         "--{3}, {5}{6})",
                         Inner.copy(For.getCond()->getSourceRange()),
                         llvm::join(Ends, ", "), Pass, Left, Trips,
                         Inner.copy(For.getInc()->getSourceRange()), Steps)
              .str();
        });
  }

  std::string declare(Coordinate Which) const {
    const StringRef Name = CoordinateNames[int(Which)];
    const bool IsSize =
        Which == Coordinate::BlockDim || Which == Coordinate::GridDim;
    return formatv("const {0} {1} = {2}.{3}{4};\n", IsSize ? "dim3" : "uint3",
                   Name, Thread, llvm::toUpper(Name[0]), Name.drop_front());
  }

  /// Defines a copy of \p Function, for when \p Path of calls leads to it.
  Copied copyOf(const FunctionDecl &Function,
                const std::vector<const Expr *> &Path) {
    const auto IsBelow = [](const StagedAccess &Each,
                            ArrayRef<const Expr *> Calls) {
      return ArrayRef(Each.Of->Calls).take_front(Calls.size()) == Calls;
    };
    SourceRewriter Text(Of.Macros, Of.Place);
    if (!Path.empty() || !Of.Macros.PP.getSourceManager().isWrittenInSameFile(
                             Of.Written.getEndLoc(), Of.Place))
      Scope.protect(Function, Text);
    if (Path.empty())
      Of.nameParameters(Of.Written, Text);
    Copied Result;
    const FunctionDecl &Written = writtenAs(Function);
    FunctionCopy Copy{Written, Text, "static __device__ __forceinline__"};
    if (Path.empty()) {
      Copy.ReturnType = "void";
    } else {
      Copy.HasTrailingReturn = true;
      Copy.Prologue = Scope.usingDirectives(Function);
    }
    if (IsMoved && Does.Coordinates.contains(&Function)) {
      Copy.Prepended.push_back("const culoom::coalesce::Thread &" + Thread);
      Result.Arguments.push_back(Thread);
      for (const Coordinate Each : Does.Coordinates.at(&Function))
        Copy.Prologue += declare(Each);
    }
    // An update's write stands for its read too.
    llvm::MapVector<const Expr *, const StagedAccess *> Own;
    for (const StagedAccess &Each : Staged) {
      if (!IsBelow(Each, Path))
        continue;
      if (!llvm::is_contained(Result.Arguments, Each.Target.Name)) {
        Copy.Prepended.push_back(Each.Target.Type + " &" + Each.Target.Name);
        Result.Arguments.push_back(Each.Target.Name);
      }
      if (Each.Of->Calls == Path &&
          (Each.Of->IsWrite || !Own.contains(Each.Of->Source)))
        Own[Each.Of->Source] = &Each;
    }
    std::set<SourceLocation> Seen;
    anySubStmt(*Function.getBody(), [&](const Stmt &Part) {
      std::vector<const StagedAccess *> Walkers;
      for (const StagedAccess &Each : Staged)
        if (Each.InWalk && Each.InWalk->Source == &Part &&
            IsBelow(Each, Path) &&
            llvm::none_of(Walkers, [&](const StagedAccess *Old) {
              return Old->Target == Each.Target;
            }))
          Walkers.push_back(&Each);
      if (!Walkers.empty())
        stripMine(cast<ForStmt>(Part), Walkers, Text);
      const auto *Call = dyn_cast<CallExpr>(&Part);
      std::vector<const Expr *> Deeper = Path;
      Deeper.push_back(Call);
      const FunctionDecl *Callee = nullptr;
      if (Call && Call->getDirectCallee() &&
          Call->getDirectCallee()->hasBody(Callee) &&
          ((IsMoved && Does.Coordinates.contains(Callee)) ||
           llvm::any_of(Staged,
                        [&](const StagedAccess &Each) {
                          return IsBelow(Each, Deeper);
                        })) &&
          Seen.insert(Call->getRParenLoc()).second)
        redirect(*Call, copyOf(*Callee, Deeper), Text);
      return false;
    });
    for (const StagedAccess *Each : llvm::make_second_range(Own))
      redirect(*Each, Text);

    // Calls that need the same text share a copy.
    std::string &Name = Functions[{&Written, Copy.definition("")}];
    if (Name.empty()) {
      Name = Names.fresh(
          Prefix + "_" + (Path.empty() ? "thread" : Written.getNameAsString()),
          [&](StringRef Each) { return Each == Prefix + "_kernel"; });
      Definitions += Copy.definition(Name);
    }
    Result.Name = Name;
    return Result;
  }

  /// A bound of one thread tells the launcher that this device's code isn't
  /// what was analyzed.
  std::string launchBounds() const {
    std::string Threads = std::to_string(P.BlockThreads);
    if (!Rests.Constants.empty())
      Threads =
          "(" + llvm::join(Rests.Constants, " && ") + ") ? " + Threads + " : 1";
    const std::string Usual = " __launch_bounds__(" + Threads + ")";
    return Rests.Pins.empty()
               ? Usual
               : "\n" + ifPinsFail(Rests.Pins) +
                     "__launch_bounds__(1)\n#else\n" + Usual + "\n#endif\n";
  }

  std::string kernel(const Copied &Body) const {
    std::string Text = Entering + Body.Name + Of.templateArguments() +
                       Of.arguments(Body.Arguments) + ";\n";
    const bool HasRounds = P.has(Staging::Patch);
    if (IsMoved)
      Text = formatv(
          "if (const auto {0} = {1}.thread({2}); {0}.Exists) {{\n{3}}\n",
          Thread, Map, HasRounds ? Round : "", Text);
    else if (RowsUseThread)
      Text =
          "const auto " + Thread + " = culoom::coalesce::ownThread();\n" + Text;
    if (HasRounds)
      Text =
          formatv("#pragma unroll\nfor (unsigned {0} = 0; {0} < 4; ++{0})\n{1}",
                  Round, Text);
    Text =
        Opening + (Fetches ? "__syncthreads();\n" : "") + Text +
        (IsMoved && !Closing.empty() && !HasRounds ? "__syncwarp();\n" : "") +
        Closing;
    return Of.headLike(Of.Written, "static __global__", "void" + launchBounds(),
                       Prefix + "_kernel", Parameters) +
           " {\n" + declareInt("long long", Text) + Text + "}\n\n";
  }

  std::string declareInt(StringRef Type, StringRef User) const {
    return User.contains(Int + "(")
               ? formatv("using {0} = {1};\n", Int, Type).str()
               : "";
  }

  std::string launch() const {
    const std::string Shape =
        IsMoved ? formatv("{0}.grid(), {0}.block(), 0", Map).str()
                : formatv("{0}.Grid, {0}.Block, {0}.SharedBytes", Launch).str();
    return formatv("{0}{1}if ({2}.takesClone({3})) {{\n{4}{5}_kernel{6}<<<{7}, "
                   "{2}.Stream>>>{8};\n{9}return;\n}\n",
                   declareInt("culoom::Int", Host), Host, Launch,
                   quoted(M.Kernel->getName()), Before, Prefix,
                   Of.templateArguments(), Shape, Of.arguments(Arguments),
                   After);
  }

  const Emitter &Of;
  const Model &M;
  const Survey &Does;
  const Plan &P;
  const DeviceChecks &Rests;
  std::string Prefix, Launch, Thread, Map, Round, Int;
  bool IsMoved, Fetches = false, RowsUseThread = false;
  Hygiene Scope;

  NameAllocator Names;
  std::map<const Array *, std::string> BytesOf;
  std::vector<StagedAccess> Staged;
  std::map<std::pair<const FunctionDecl *, std::string>, std::string> Functions;
  std::string Definitions;
  /// The launcher's statements, and those around the clone's launch.
  std::string Host, Before, After;
  /// The clone's extra parameters and their arguments. Then its statements: at
  /// its start, before each original thread, and at its end.
  std::vector<std::string> Parameters, Arguments;
  std::string Opening, Entering, Closing;
};

} // namespace culoom::coalesce

Clone Emitter::clone(const Model &M, const Survey &Does, const Plan &P,
                     const std::string &Prefix,
                     const DeviceChecks &Rests) const {
  return CloneWriter(*this, M, Does, P, Prefix, Rests).write();
}
