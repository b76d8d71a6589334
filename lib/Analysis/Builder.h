//===- Builder.h - From the AST to the region model -------------*- C++ -*-===//
//
// The builder runs the region once, symbolically. Branches merge into Select
// atoms, and a variable that a loop changes is unknown inside and after it. To
// know which those are, the region is built again with a summary of what
// the last model wrote where, until that summary stops growing.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_ANALYSIS_BUILDER_H
#define CULOOM_LIB_ANALYSIS_BUILDER_H

#include "culoom/Analysis/Control.h"
#include "culoom/Analysis/Region.h"
#include "culoom/Analysis/Syntax.h"
#include "culoom/Analysis/Threads.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace culoom {

/// What earlier passes learned. Variables go by their keys.
struct Summary {
  /// What each loop, each switch and (under null) the region writes, and
  /// whether all those writes are ByIndex updates.
  std::map<const clang::Stmt *, llvm::StringMap<bool>> Writes;

  /// An expression for each captured variable that is written, so that a loop
  /// can forget one that it hasn't met yet.
  std::vector<const clang::Expr *> Assigned;

  /// In a kernel: the loops that touch shared memory, those of them that can't
  /// be unrolled, and the variables that may change out of sight.
  std::set<const clang::Stmt *> OverShared, Endless;
  std::set<std::string> Lost;

  const llvm::StringMap<bool> &writesIn(const clang::Stmt *S) {
    return Writes[S];
  }
  /// Returns whether \p Other had anything new.
  bool absorb(const Summary &Other);
};

/// A number, or a pointer as an offset into an array.
struct Value {
  Poly Number;
  Variable *Array = nullptr;
  std::optional<RowBounds> Row = {};
};

/// What an lvalue names. Without a variable it is a temporary.
struct Place {
  Variable *Var = nullptr;
  bool IsElement = false;
  Poly Offset = {};
  std::vector<const clang::FieldDecl *> Path = {};
  bool IsPartial = false, ThroughReference = false;
  Value Temporary = {};
  const clang::Expr *Origin = nullptr;
  std::optional<RowBounds> Row = {};
};

class Builder {
public:
  Builder(Region &R, const clang::FunctionDecl &Function, Summary &Known)
      : R(R), Math(R.Math), Context(*R.Context), Function(Function),
        Known(Known) {}

  /// Returns the first refusal, if there is one.
  std::optional<Message> build(const clang::Stmt &Body, const Query &Asked);
  Summary summarize() const;

private:
  struct Binding {
    Value Held;
    int AssignedSince = -1;
  };
  /// What is known at one point. The guard is 0 after a jump.
  struct State {
    Poly Guard = 1;
    llvm::MapVector<const Variable *, Binding> Scalars;
  };
  /// A function that is being inlined.
  struct Frame {
    const clang::FunctionDecl *Callee;
    std::string Key;
    size_t LoopDepth;
    Place This = {};
    const clang::Expr *Call = nullptr;
    std::optional<State> Returned = {};
    Place Result = {};
  };

  // BuildStmt.cpp
  Node statement(const clang::Stmt *S);
  void declare(const clang::VarDecl &Decl);
  void initialize(const clang::VarDecl &Decl, const Place *Referent,
                  const Value *Initial);
  void discard(const clang::Expr *E);
  void branch(const clang::IfStmt &If, Node &N);
  void choose(const clang::SwitchStmt &Switch);
  bool endsVaguely(const Loop &L) const;
  void jump(const clang::Stmt &S);
  void fork(const Poly &Condition, llvm::function_ref<void()> Then,
            llvm::function_ref<void()> Else);
  void merge(const Poly &Condition, const State &Then);
  Value merge(const Poly &Condition, const Value &Then, const Value &Else,
              clang::QualType Type);
  void forget(const clang::Stmt *Changer);
  void tag(Update Form, unsigned Begin);
  void tagPayloads(const Node &Block);

  // BuildLoop.cpp
  void loop(const clang::Stmt &S, Node &N);
  std::string count(const clang::ForStmt &For, Loop &L);
  std::string bound(const clang::Expr &Test, Loop &L, Variable &Counter,
                    const Poly &First, const Poly &Step);
  Poly stepOf(const clang::Expr &Increment, Loop &L,
              const clang::Expr *&Counter);

  // BuildExpr.cpp
  Value value(const clang::Expr *E);
  Value compute(const clang::Expr *E);
  Poly condition(const clang::Expr *E);
  Value cast(const clang::CastExpr &Cast);
  Value unary(const clang::UnaryOperator &Op);
  Value binary(const clang::BinaryOperator &Op);
  Value conditional(const clang::ConditionalOperator &Op);
  Place assignment(const clang::BinaryOperator &Op);
  Place increment(const clang::UnaryOperator &Op, Value &Old);
  std::optional<Poly> constant(const clang::Expr *E);

  // BuildArithmetic.cpp
  Value arithmetic(clang::BinaryOperatorKind Op, const Value &Left,
                   clang::QualType LeftType, const Value &Right,
                   clang::QualType RightType, clang::QualType Type);
  Poly integerArithmetic(clang::BinaryOperatorKind Op, Poly Left, Poly Right,
                         clang::QualType Type);
  Poly compare(clang::BinaryOperatorKind Op, const Poly &Left,
               const Poly &Right);
  Poly convert(const Poly &Given, clang::QualType From, clang::QualType To);
  Poly truth(const Value &Given, clang::QualType Type);
  Poly foreign(std::string Format, std::vector<Poly> Operands,
               clang::QualType Type);
  std::string operandText(unsigned Index, const Poly &Operand,
                          clang::QualType Type) const;
  Poly unwrap(const Poly &Given, bool IsAddress = false);
  Poly forComparison(const Poly &Given);
  Poly pin(const Poly &Given);
  Poly unknown(clang::QualType Type, bool IsVague = false);
  void assume(const Poly &Given, Limits Range, std::string Otherwise);
  std::optional<Limits> limitsOf(clang::QualType Type) const;

  // BuildPlace.cpp
  Place place(const clang::Expr *E);
  Place locate(const clang::Expr *E);
  Place member(const clang::MemberExpr &Member);
  Place element(const Value &Pointer, const Poly &Index, const clang::Expr &E);
  Value address(const Place &Of, const clang::Expr &E);
  Poly elementsIn(clang::QualType Type, const Variable &Array);
  std::string freshName(llvm::StringRef Wanted, llvm::StringRef Spelling);
  Variable *capture(const clang::Expr &E);
  Variable &captureAs(const clang::Expr &E, llvm::StringRef Key,
                      llvm::StringRef Name);
  std::optional<std::string> keyOf(const clang::Expr &E) const;
  std::string preconditionOf(const clang::Expr &E) const;
  Variable *container(const clang::Expr &E);
  Value load(const Place &From, const clang::Expr &E);
  void store(const Place &Into, const Value &Given, const clang::Expr *E,
             const clang::Expr *Writer);
  Access &record(const Place &At, bool IsWrite, const clang::Expr *E);
  Binding current(const State &In, const Variable &Var);
  std::string spell(const clang::Expr &E) const;

  // BuildCall.cpp
  Place call(const clang::CallExpr &Call);
  std::optional<Place> containerCall(const clang::CallExpr &Call,
                                     const clang::Expr *Object);
  std::optional<Value> mathCall(const clang::CallExpr &Call);
  Value construct(const clang::CXXConstructExpr &Construct);
  Place invoke(const clang::FunctionDecl &Callee, const Place &This,
               const clang::Expr *Object,
               llvm::ArrayRef<const clang::Expr *> Arguments,
               const clang::Expr &E);
  Place opaqueCall(const clang::FunctionDecl &Callee, const Place &This,
                   const clang::Expr *Object,
                   llvm::ArrayRef<const clang::Expr *> Arguments,
                   const clang::Expr &E);
  void leave(const clang::ReturnStmt &Return);

  // BuildKernel.cpp
  void enterKernel();
  bool kernelStatement(const clang::Stmt &S, Node &N);
  std::optional<Poly> kernelConstant(const clang::Expr &E, bool IsMacro);
  std::optional<Value> kernelValue(const clang::Expr &E);
  std::optional<Place> kernelPlace(const clang::Expr &E);
  std::optional<Place> kernelCall(const clang::CallExpr &Call);
  Value kernelLoad(const Place &From, clang::QualType Type, bool IsVolatile);
  std::optional<Poly> coordinate(const clang::Expr &E);
  std::optional<Poly> groupQuery(llvm::StringRef Name, Integer Size);
  Poly threadRank() const;
  Poly bytesIn(clang::QualType Type) const;
  Place staticVariable(const clang::VarDecl &Decl);
  Place lend(const Place &At, const clang::Expr &Argument);
  void bind(const clang::Expr &Init);
  void assembly(const clang::GCCAsmStmt &Asm);
  void lose(const Variable &Var);
  void touchMemory(const clang::Stmt &S, Variable *Array = nullptr);
  void skip(const clang::Stmt &S);

  // BuildGrid.cpp
  bool isGrid() const { return R.IsKernel && R.Shape == AnyShape; }
  std::optional<Value> gridValue(const clang::Expr &E);
  std::optional<Place> gridCall(const clang::CallExpr &Call);
  std::optional<Place> viewCall(const clang::CallExpr &Call);
  Variable *argumentAt(const Place &At, const clang::Expr &E);
  Variable &partOf(const Variable &Whole, llvm::StringRef Key,
                   llvm::StringRef Suffix, clang::QualType Type,
                   const clang::Expr &E);

  // BuildKernelLoop.cpp
  void inductTrips(const LoopParts &Parts, Loop &L, Node &N);
  void kernelLoop(const clang::Stmt &S, Node &N);
  bool unroll(const LoopParts &Parts, Loop &L, Node &N);
  void summarizeTrips(const LoopParts &Parts, Loop &L, Node &N);
  void trip(const LoopParts &Parts, Loop &L, Node &N);
  Poly loopTest(const LoopParts &Parts, const Loop &L);

  void refuse(Diag Id, clang::SourceLocation Loc,
              std::vector<std::string> Arguments = {}) {
    if (!Refusal)
      Refusal = {Id, Loc, std::move(Arguments)};
  }
  void unsupported(const clang::Stmt &S, std::string What, std::string Advice) {
    refuse(Diag::Unsupported, S.getBeginLoc(),
           {std::move(What), std::move(Advice)});
  }

  Region &R;
  Algebra &Math;
  clang::ASTContext &Context;
  const clang::FunctionDecl &Function;
  Summary &Known;
  std::optional<Message> Refusal;

  State Now;
  std::vector<const Loop *> Loops;
  std::vector<Frame> Frames;
  /// What `break` leaves. Null is a switch.
  std::vector<Loop *> Breakable;
  /// The accesses of each loop and switch.
  std::vector<std::tuple<const clang::Stmt *, unsigned, unsigned>> Spans;

  llvm::DenseMap<const clang::VarDecl *, Place> Locals;
  llvm::StringMap<Variable *> ByKey;
  llvm::DenseMap<const Variable *, std::string> Keys;
  llvm::StringSet<> Names;
  /// The keys of the pointers that clauses name, which the host may not follow.
  llvm::StringSet<> Remote;
  /// What a ByIndex target held before its loop, and the mentions to read so.
  llvm::DenseMap<const Variable *, Value> Seeds;
  llvm::ArrayRef<const clang::Expr *> SeededMentions;
  /// Whether a loop's test is being read, where wrapping is assumed away.
  bool InLoopTest = false;
  unsigned Depth = 0, ExpressionDepth = 0;

  // Only for a kernel.
  std::optional<ThreadEvaluator> Threads;
  Summary Learned;
  /// Whether a tile was cut from anything but the block.
  bool HasNestedTiles = false;
};

/// Recognizes an expression statement or an `if` as a reduction's update.
std::optional<Update> matchUpdate(const clang::Stmt &S,
                                  const clang::ASTContext &Context);

/// Adds the statement \p Before to a minimum or a maximum, if it assigns under
/// the same test: `at = x > m ? i : at;` before `m = x > m ? x : m;`.
bool absorbPayload(Update &Form, const clang::Stmt &Before,
                   const clang::ASTContext &Context);

/// How the rest of \p Function uses a variable that is declared in it.
struct Usage {
  bool Escapes, IsLiveAfter;
};
Usage usageOf(const clang::VarDecl &Var, const clang::Stmt &Body,
              const clang::FunctionDecl &Function);

} // namespace culoom

#endif // CULOOM_LIB_ANALYSIS_BUILDER_H
