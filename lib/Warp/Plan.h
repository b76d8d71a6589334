//===- Plan.h - What `warp` does to one function ----------------*- C++ -*-===//
//
// One text serves every instantiation, caller and shape of block. So each is
// analyzed, and the results are joined by their place in the source. A word is
// the unit that a register holds, of up to 4 bytes. A group is a power of two
// of neighbouring lanes that share elements.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_WARP_PLAN_H
#define CULOOM_LIB_WARP_PLAN_H

#include "culoom/Basic/NameAllocator.h"
#include "culoom/Edit/MacroRecord.h"
#include "culoom/Frontend/Directive.h"
#include "culoom/Model/KernelRegion.h"
#include "clang/AST/ExprCXX.h"
#include <set>

namespace culoom::warp {

inline constexpr unsigned WarpSize = 32;

/// A piece of source, whichever instantiation it is in.
using Key = std::pair<clang::SourceLocation, clang::SourceLocation>;
inline Key keyOf(const clang::Stmt &S) {
  return {S.getBeginLoc(), S.getEndLoc()};
}
inline Key keyOf(const clang::FunctionDecl &Function) {
  return keyOf(*Function.getBody());
}

/// Count lanes from FirstLane hold, in one register, the words Start, Start +
/// Stride, and so on. The runtime's Run is the same.
struct Run {
  int Register, Start, Stride, FirstLane, Count;

  bool operator==(const Run &) const = default;
};

struct Holder {
  int Register, Lane;
};

/// Which register of which lane holds each word of a group's part of an array.
struct Layout {
  int Width = 1, WordBytes = 4, Pitch = 0, Registers = 0;
  std::vector<Run> Runs;
  std::map<int, Holder> Holders;
  /// The range of groups that touch the array.
  int FirstGroup = 0, LastGroup = 0;
  /// With array(s), the words of the whole array that each warp may touch.
  std::map<int, std::set<int>> Touched = {};

  const Holder *find(int Word) const {
    const auto Found = Holders.find(Word);
    return Found == Holders.end() ? nullptr : &Found->second;
  }
};

/// The value that a proof used for a named constant.
struct ConstantCheck {
  std::string Name, Value;

  std::string text() const { return Name + " == " + Value; }
  bool operator==(const ConstantCheck &) const = default;
  bool operator<(const ConstantCheck &Other) const {
    return text() < Other.text();
  }
};
using ConstantChecks = std::set<ConstantCheck>;

/// An array under one set of template arguments.
struct Variant {
  ConstantChecks Constants;
  /// The condition that the array has the type that was laid out.
  std::string TypeCheck;
  /// The largest of Shapes.
  BlockShape Shape;
  Layout Places;
  std::vector<BlockShape> Shapes = {};
  int SharedAccesses = 0;
};

struct Array {
  const Directive *Source;
  const clang::VarDecl *Decl;
  /// The array's declaration, or with array(s) the statement.
  const clang::Stmt *Statement;
  bool IsScoped;
  std::string TypeName = {}, RegistersName = {};
  std::vector<Variant> Variants = {};
  /// The words in an element of the transposed copy, or 0 if there is none.
  int TransposedWords = 0;
  /// The first read that runs over into another warp's part.
  clang::SourceLocation Overrun = {};
};

enum Pattern : unsigned { Up = 1, Down = 2, Xor = 4 };

/// An lvalue that is read or written, and what holds for all its executions.
struct Use {
  enum Method {
    Own,     ///< Each lane holds what it touches.
    Shuffle, ///< Each candidate register is shuffled.
    Relay,   ///< The holder picks the register.
    Column   ///< It is read from the transposed copy.
  };

  const clang::Expr *Source = nullptr;
  Array *Of = nullptr;
  /// Whether the use is in a helper that several arrays go through.
  bool IsShared = false;
  bool IsInTemplate = false;
  bool IsRead = false, IsWritten = false;
  /// Whether the element is passed by reference, and whether `asm` writes it.
  bool IsPassedByReference = false, IsAsmOutput = false;

  bool ReadsOthers = false, WritesOthers = false;
  /// Whether a group's lanes always store one constant in a run of words, and
  /// whether the holders do that for them.
  bool MayFill = true, Fills = false;
  unsigned Patterns = Up | Down | Xor;
  /// For each word of the element, the registers that it may be in.
  std::vector<std::set<int>> Candidates;
  /// The slopes with which a relay works, if lanes that skip the access don't
  /// compute its subscript, and if they do. A slope is the distance in words
  /// between the elements that neighbouring lanes ask for. Unset until the
  /// first execution.
  std::optional<std::set<int>> Slopes, SlopesIfComputed;
  /// The loop before which a transposition would serve the read.
  const clang::Stmt *ColumnLoop = nullptr;
  bool MayBeColumn = true;
  int Words = 1, Executions = 0;

  Method How = Own;
  int Slope = 0;
  /// Whether every lane computes its subscripts as the model does.
  bool IsComputedByAll = true;
  /// The variable that stands for the use, if it is hoisted out of its
  /// statement.
  std::string Temporary;

  bool isCollective() const {
    return WritesOthers || (ReadsOthers && How != Column);
  }
};

/// The expressions and declarations that lead from an array to its uses.
struct PointerPaths {
  std::map<Key, const clang::Expr *> Decays, Casts, Members;
  std::map<Key, const clang::DeclStmt *> Aliases;
  /// The aliases' initializers, which must all be links.
  std::vector<const clang::Expr *> Initializers;
  /// Every pointer and lvalue on the way.
  std::set<Key> Links;
  std::map<Key, const clang::CallExpr *> Calls;
};

/// A function that is given an array, and so is copied.
struct Helper {
  const clang::FunctionDecl *Function;
  std::set<unsigned> Parameters;
  std::string Name = {};
};

/// A class whose objects hold a part of an array, and so is copied.
struct HolderClass {
  /// In any instantiation.
  const clang::CXXConstructorDecl *Constructor;
  const clang::CXXCtorInitializer *Binding;
  unsigned Parameter;
  /// The constructor and the methods that run.
  std::map<Key, const clang::FunctionDecl *> Methods = {};
  /// Where objects are made, each with its variable, if it has one.
  std::map<Key,
           std::pair<const clang::CXXConstructExpr *, const clang::VarDecl *>>
      Objects = {};
  std::string Name = {};
};

/// A conjunction of flags, true in the lanes that run a statement in the
/// original. The other lanes are inactive: they get there only for the
/// shuffles.
using Predicate = std::vector<std::string>;

/// A condition within a statement, as in `test ? use : 0`.
struct Condition {
  const clang::Expr *Test;
  bool Holds;
};

struct Hoist {
  const Use *Moved;
  /// The subscripts that only active lanes may compute, and the conditions
  /// within the statement under which the original computes them.
  std::vector<const clang::Expr *> Guarded;
  std::vector<Condition> Conditions;
};

/// How a statement changes.
struct Step {
  enum Kind {
    Kept,        ///< Every lane runs it.
    Guarded,     ///< It goes under an `if`.
    Declaration, ///< The initializers in Values go under a condition.
    Split,       ///< An `if` whose arms both run, under Flag and OtherFlag.
    Voted,       ///< A loop that runs while Flag holds in any lane.
    Dropped,     ///< A barrier that only guarded the arrays.
    WarpBarrier,
    BlockBarrier
  };

  const clang::Stmt *Source = nullptr;
  /// The statement with its `#pragma unroll`, if it has one.
  const clang::Stmt *Attributes = nullptr;
  Kind Role = Kept;
  Predicate Active;
  bool NeedsBraces = false;
  std::vector<Hoist> Hoists;
  std::vector<const clang::Expr *> Values;
  std::vector<const Array *> Transposes;
  /// Flags that are declared before the statement, or at its start if it is a
  /// block.
  std::vector<std::string> Declares;
  std::string Flag, OtherFlag;
  /// A loop's Active within its body.
  Predicate Inside;
  /// The flag of the lanes that go on after the statement, when the others
  /// return.
  std::string ReturnsUnless;
};

/// A barrier, in all its executions.
struct BarrierUse {
  bool IsPlain = true, IsBlockWide = false, IsNeeded = false,
       NamesAllLanes = false;
  /// Whether the mask is computed without data, and so may name lanes that have
  /// returned.
  bool HasFixedMask = false;
};

struct Plan {
  clang::ASTContext *Context = nullptr;
  const MacroRecord *Macros = nullptr;
  /// The instantiations of the function with the directives.
  llvm::SetVector<const clang::FunctionDecl *> Owners;
  /// The owners, the helpers, and the functions that lead from a kernel to an
  /// owner.
  llvm::SetVector<const clang::FunctionDecl *> Functions;
  std::deque<Array> Arrays;
  std::map<Key, Helper> Helpers;
  /// By the place of the class. Its methods are among the helpers.
  std::map<clang::SourceLocation, HolderClass> Holders;
  /// Whether the block is any of whole warps.
  bool IsForWholeWarps = false;
  /// The parameter that `width` names, or null.
  const clang::ParmVarDecl *WidthParameter = nullptr;
  std::set<Key> Markers;
  std::map<Key, Use> Uses;
  PointerPaths Paths;

  /// The branches and loops on which lanes may disagree, by the group's width.
  std::map<unsigned, std::set<Key>> Divergent;
  std::map<Key, BarrierUse> Barriers;
  /// Loops that choose registers by their counters.
  std::map<Key, const clang::Stmt *> Unrolled;
  /// For each function, the sets of constants for which the proofs were made.
  std::map<Key, std::set<ConstantChecks>> Checks;
  /// Functions whose text the proofs relied on.
  llvm::SetVector<const clang::FunctionDecl *> Trusted;

  /// The lanes that reach every shuffle together.
  unsigned Together = 1;
  std::map<Key, Step> Steps;
  /// The jumps that only clear a flag.
  std::map<Key, std::string> Jumps;
  std::string LanesName;

  /// An identifier like \p Wanted that is new to the file. It is the same each
  /// time that it is asked for at \p Place.
  std::string name(const std::string &Wanted, Key Place = {});

private:
  std::map<std::pair<std::string, Key>, std::string> Names;
  NameAllocator Allocator;
};

/// Holds the first refusal.
using Refusal = std::optional<Message>;
inline Message limitation(clang::SourceLocation Loc, std::string What,
                          std::string Advice) {
  return {Diag::WarpLimit, Loc, {std::move(What), std::move(Advice)}};
}

} // namespace culoom::warp

#endif // CULOOM_LIB_WARP_PLAN_H
