//===- AlgorithmCall.h - The arguments of one algorithm ---------*- C++ -*-===//
//
// An algorithm evaluates its arguments once. Those that can't change while it
// runs are written into its loop as they are, and the others get variables.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMCALL_H
#define CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMCALL_H

#include "Lower/Lowering.h"
#include "llvm/ADT/StringMap.h"

namespace culoom {

/// A call's arguments, by the letters of a signature:
///
///   [ ]  the input's ends      n    its length       o    the output
///   s z  a second input's ends v w  values           i    a first value
///   f g  callables             p    a projection, which only ranges have
using Arguments = std::map<char, const clang::Expr *>;

/// Which of the \p Signatures, with spaces between them, \p Call has.
std::optional<Arguments> matchArguments(const clang::CallExpr &Call,
                                        llvm::StringRef Signatures);

/// Whether \p Call goes to `std::ranges`.
bool takesRanges(const clang::CallExpr &Call);

/// One sequence of elements.
struct Operand {
  /// The first iterator, and what a subscript follows.
  std::string First, Array;
  clang::QualType Element;
  /// For a `back_inserter`, Array is its container.
  bool Appends = false;

  std::string at(const std::string &Index) const {
    return Array + "[" + Index + "]";
  }
  std::string plus(const std::string &Offset) const {
    return Appends ? First : "(" + First + " + " + Offset + ")";
  }
};

class AlgorithmCall {
public:
  AlgorithmCall(Lowering &In, const clang::CallExpr &Call, std::string Name,
                Arguments Given);

  bool has(char Letter) const { return Given.contains(Letter); }
  const clang::Expr &argument(char Letter) const { return *Given.at(Letter); }
  std::string fresh(const std::string &Stem) {
    return In.fresh(Name + "_" + Stem);
  }
  /// Declares a variable before the loops, and returns its name.
  std::string declare(const std::string &Type, const std::string &Stem,
                      const std::string &Value);
  /// A spelling of \p Type. Without one the call is left as it is.
  std::string spell(clang::QualType Type);
  /// Text with the value of an argument, throughout the loops.
  std::string value(char Letter);
  /// A variable that starts with a copy of an argument.
  std::string variable(char Letter, const std::string &Stem);

  /// The input's element \p At, after any projection.
  std::string key(const std::string &At);
  /// A call of a callable. If the call has none, \p Default is the operator.
  std::string apply(char Letter, llvm::ArrayRef<std::string> Operands,
                    llvm::StringRef Default = "");
  /// The operator that a callable stands for, as `std::plus` does, or nothing.
  std::string operatorOf(char Letter, llvm::StringRef Default) const;
  /// Says that the algorithm requires the callable to be associative.
  void assertAssociative(char Letter, const std::string &Accumulator,
                         clang::QualType Type);

  /// Appends a loop over Index, from \p First up to \p End, or up to Count.
  void loop(const std::string &Body, const std::string &First = "0",
            const std::string &End = "");
  /// The statement that stores \p Value as the output's element \p At.
  std::string store(const std::string &At, const std::string &Value) const;
  /// A value of the call's type, made of two iterators.
  std::string pairOf(const std::string &First, const std::string &Second,
                     llvm::StringRef RangesType) const;

  Lowering &In;
  const clang::CallExpr &Call;
  const std::string Name, Index;
  Operand Input, Second, Output;
  std::string Count, SecondCount;

  /// The result: declarations, the lambdas and loops, and what follows them.
  std::string Setup, Lambdas, Loops, Finish, Clauses;
  /// The call's value, or nothing if it has none that can be written. For an
  /// iterator, also its element.
  std::string Value, Element;
  /// Whether the caller only reads the value that the returned iterator leads
  /// to.
  bool NeedsOnlyElement = false;
  bool HasFailed = false;
  /// Whether Setup evaluates more than names and literals.
  bool HasEagerSetup = false;

private:
  bool isSteady(const clang::Expr &E) const;
  std::string bind(const clang::Expr &E, const std::string &Stem);
  Operand operand(const clang::Expr &First, const std::string &Stem);
  /// A container, or a reference to it that is bound once.
  std::string rangeName(const clang::Expr &Range);
  Operand wholeRange(const clang::Expr &Range, std::string &Length);
  std::string distance(const clang::Expr &First, const clang::Expr &Last,
                       const Operand &Start);
  std::string nameOf(char Letter);

  const Arguments Given;
  std::map<char, std::string> Names;
  std::vector<std::pair<const clang::Expr *, std::string>> Ranges;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_LOWER_ALGORITHMS_ALGORITHMCALL_H
