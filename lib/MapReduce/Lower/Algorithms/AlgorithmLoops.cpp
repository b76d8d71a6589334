//===- AlgorithmLoops.cpp - The loop of each standard algorithm -----------===//
//
// Run in order, each loop does what the standard says, also where an output
// overlaps an input. Among the loops that do, it is the one that the analysis
// gets the best kernel from.
//
//===----------------------------------------------------------------------===//

#include "Lower/Algorithms/AlgorithmLoops.h"
#include "Lower/Callables.h"
#include "Lower/Iterators.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace culoom;

/// The value of an algorithm that returns the end of its output.
static void returnEnd(AlgorithmCall &A, const std::string &Written) {
  A.Value = A.Output.plus(Written);
  if (takesRanges(A.Call))
    A.Value = A.has('s')
                  ? ""
                  : A.pairOf(A.Input.plus(A.Count), A.Value, "in_out_result");
}

/// Whether the element at the index is the value, or passes the predicate.
static std::string matches(AlgorithmCall &A) {
  return A.has('f') ? A.apply('f', A.key(A.Index))
                    : A.key(A.Index) + " == " + A.value('v');
}

static std::string negated(const std::string &Test) {
  return "!" + parenthesized(Test);
}

static void forEach(AlgorithmCall &A) {
  const FunctionDecl *Callee = functionOf(A.argument('f'));
  const std::string Call = A.apply('f', A.key(A.Index));
  A.loop(Callee && Callee->getReturnType()->isVoidType()
             ? Call + ";"
             : "(void)" + Call + ";");
  // The callable is returned, which is of use if it has a state.
  if (!takesRanges(A.Call))
    A.Value = A.has('n')          ? A.Input.plus(A.Count)
              : A.Lambdas.empty() ? Call.substr(0, Call.find('('))
                                  : "";
}

static void transform(AlgorithmCall &A) {
  std::vector<std::string> Operands{A.key(A.Index)};
  if (A.has('s'))
    Operands.push_back(A.Second.at(A.Index));
  if (!A.SecondCount.empty())
    A.Count = "std::min(" + A.Count + ", " + A.SecondCount + ")";
  A.loop(A.store(A.Index, A.apply('f', Operands)));
  returnEnd(A, A.Count);
}

static void copy(AlgorithmCall &A) {
  A.loop(A.store(A.Index, A.Input.at(A.Index)));
  returnEnd(A, A.Count);
}

static void reverseCopy(AlgorithmCall &A) {
  A.loop(A.store(A.Index, A.Input.at(A.Count + " - 1 - " + A.Index)));
  returnEnd(A, A.Count);
}

/// Also `generate`.
static void fill(AlgorithmCall &A) {
  if (!A.has('o'))
    A.Output = A.Input;
  A.loop(A.store(A.Index, A.has('f') ? A.apply('f', {}) : A.value('v')));
  A.Value = A.Output.plus(A.Count);
}

static void iota(AlgorithmCall &A) {
  const QualType Type = A.argument('i').getType();
  const std::string Next = A.variable('i', "next");
  // A float stops growing at 2^24, so only integers have a closed form.
  if (Type->isIntegerType() && !Type->isEnumeralType())
    return A.loop(A.Input.at(A.Index) + " = static_cast<" + A.spell(Type) +
                  ">(" + Next + " + " + A.Index + ");");
  A.loop(A.Input.at(A.Index) + " = " + Next + ";\n++" + Next + ";");
}

static void replace(AlgorithmCall &A) {
  const std::string Test = matches(A);
  A.loop("if (" + Test + ") " + A.Input.at(A.Index) + " = " + A.value('w') +
         ";");
  A.Value = A.Input.plus(A.Count);
}

static void reverse(AlgorithmCall &A) {
  const std::string Kept = A.fresh("kept"), Front = A.Input.at(A.Index),
                    Back = A.Input.at(A.Count + " - 1 - " + A.Index);
  A.HasFailed |= !A.Input.Element.isTriviallyCopyableType(A.In.Context);
  A.loop("const auto " + Kept + " = " + Front + ";\n" + Front + " = " + Back +
             ";\n" + Back + " = " + Kept + ";",
         "0", A.Count + " / 2");
  A.Value = A.Input.plus(A.Count);
}

/// The output may be the input, so the loop carries the element before.
static void adjacentDifference(AlgorithmCall &A) {
  const std::string Type = A.spell(A.Input.Element),
                    Last = A.declare(Type, "last", "{}"),
                    Next = A.fresh("next");
  A.HasFailed |= !A.Input.Element.isTrivialType(A.In.Context);
  A.loop("const " + Type + " " + Next + " = " + A.Input.at(A.Index) +
         ";\nif (" + A.Index + " == 0)\n" + A.store(A.Index, Next) +
         "\nelse\n" + A.store(A.Index, A.apply('f', {Next, Last}, "-")) + "\n" +
         Last + " = " + Next + ";");
  returnEnd(A, A.Count);
}

/// What a fold or a scan adds for the index.
static std::string termOf(AlgorithmCall &A) {
  if (A.has('s'))
    return A.apply('g', {A.Input.at(A.Index), A.Second.at(A.Index)}, "*");
  return A.has('g') ? A.apply('g', A.Input.at(A.Index)) : A.Input.at(A.Index);
}

/// Adds the update of \p Sum. The term gets a name if the callable is the
/// user's, so that the two callables are inlined one after the other.
static std::string update(AlgorithmCall &A, const std::string &Sum,
                          QualType Type, std::string Term) {
  std::string Text;
  if (!llvm::is_contained({"accumulate", "inner_product", "partial_sum"},
                          A.Name))
    A.assertAssociative('f', Sum, Type);
  // Partial results are combined by the same callable.
  if (!A.Clauses.empty()) {
    const std::string Own = A.fresh("term");
    Text = "const " + A.spell(Type) + " " + Own + " = " + Term + ";\n";
    Term = Own;
  }
  return Text + Sum + " = " + A.apply('f', {Sum, Term}, "+") + ";";
}

static void fold(AlgorithmCall &A) {
  A.Value = A.has('i') ? A.variable('i', "sum")
                       : A.declare(A.spell(A.Input.Element), "sum", "{}");
  A.loop(update(A, A.Value, A.Call.getType(), termOf(A)));
}

static void inclusiveScan(AlgorithmCall &A) {
  const QualType Type =
      A.has('i') ? A.argument('i').getType() : A.Input.Element;
  const std::string Op = A.operatorOf('f', "+");
  const bool HasIdentity = !A.has('i') && !A.has('g') &&
                           Type->isArithmeticType() && (Op == "+" || Op == "*");
  std::string Sum;
  if (A.has('i'))
    Sum = A.variable('i', "sum");
  else if (HasIdentity)
    Sum = A.declare(A.spell(Type), "sum",
                    Op == "*"               ? "1"
                    : Type->isIntegerType() ? "0"
                                            : "-0.0");
  const bool Peels = Sum.empty();
  if (Peels) {
    A.HasFailed |= A.has('g');
    Sum = A.fresh("sum");
    A.Loops = "if (" + A.Count + " > 0) {\n" + A.spell(Type) + " " + Sum +
              " = " + A.Input.at("0") + ";\n" + A.store("0", Sum) + "\n";
  }
  const std::string Update = update(A, Sum, Type, termOf(A));
  A.loop(Update + "\n" + A.store(A.Index, Sum), Peels ? "1" : "0");
  A.Loops += Peels ? "}\n" : "";
  returnEnd(A, A.Count);
}

static void exclusiveScan(AlgorithmCall &A) {
  const std::string Sum = A.variable('i', "sum"), Next = A.fresh("next"),
                    Term = termOf(A);
  A.loop("const auto " + Next + " = " + Term + ";\n" + A.store(A.Index, Sum) +
         "\n" + update(A, Sum, A.argument('i').getType(), Next));
  returnEnd(A, A.Count);
}

static void count(AlgorithmCall &A) {
  A.Value = A.declare("long", "found", "0");
  A.loop("if (" + matches(A) + ") ++" + A.Value + ";");
}

/// The statements that keep the best number in a variable, and its place in
/// \p At unless that is empty. No number beats a NaN at the start.
static std::string takeBestNumber(AlgorithmCall &A, const std::string &At,
                                  const std::string &Op) {
  const std::string Type = A.spell(A.Input.Element), Own = A.Input.at(A.Index),
                    Best = A.declare(Type, "best",
                                     (Op[0] == '<' ? "culoom::highest<"
                                                   : "culoom::lowest<") +
                                         Type + ">()");
  A.In.UsesRuntime = true;
  A.Element = Best;
  const auto Place = [&](const std::string &Index) {
    return At.empty() ? "" : At + " = " + Index + ";\n";
  };
  std::string Text = "if (" + Own + " " + Op + " " + Best + ") {\n" + Best +
                     " = " + Own + ";\n" + Place(A.Index) + "}";
  if (A.Input.Element->isIntegerType())
    return Text;
  const std::string Head = A.declare(Type, "head", "0");
  A.Finish += "if (" + Head + " != " + Head + ") {\n" + Best + " = " + Head +
              ";\n" + Place("0") + "}\n";
  return Text + "\nif (" + A.Index + " == 0) " + Head + " = " + Own + ";";
}

/// Adds the loop that finds the least or the greatest element, and returns its
/// index, or nothing if A.Element is all that is needed. Of equal elements that
/// is the first, or if \p LastWins the last.
static std::string findExtreme(AlgorithmCall &A, bool IsLeast, bool LastWins) {
  const auto DeclareIndex = [&] {
    return A.declare("long", IsLeast ? "low" : "high", "0");
  };
  const std::string Op = A.operatorOf('f', "<");
  const auto Compared = A.has('f')
                            ? templateArgumentsOf(A.argument('f').getType())
                            : ArrayRef<TemplateArgument>();
  if ((Op == "<" || Op == ">") && !A.has('p') &&
      A.Input.Element->isBuiltinType() &&
      (Compared.empty() || Compared[0].getAsType()->isVoidType() ||
       A.In.Context.hasSameUnqualifiedType(Compared[0].getAsType(),
                                           A.Input.Element))) {
    std::string At = A.NeedsOnlyElement ? "" : DeclareIndex();
    A.loop(takeBestNumber(A, At,
                          std::string((Op == "<") == IsLeast ? "<" : ">") +
                              (LastWins ? "=" : "")));
    return At;
  }
  std::string At = DeclareIndex();
  // The last of equals is the first from the back.
  const auto Place = [&](const std::string &Index) {
    return LastWins ? A.Count + " - 1 - " + Index : Index;
  };
  std::vector Operands{A.key(Place(A.Index)), A.key(Place(At))};
  if (!IsLeast)
    std::swap(Operands[0], Operands[1]);
  A.loop("if (" + A.apply('f', Operands, "<") + ") " + At + " = " + A.Index +
             ";",
         "1");
  if (LastWins)
    A.Finish += "if (" + A.Count + " > 0) " + At + " = " + Place(At) + ";\n";
  return At;
}

/// Also `min` and `max` of a range, which return a copy.
static void extremeElement(AlgorithmCall &A) {
  const bool IsCopy = !A.Name.ends_with("_element");
  A.NeedsOnlyElement |= IsCopy;
  const std::string At = findExtreme(A, A.Name.starts_with("min"), false);
  if (!At.empty())
    A.Element = A.Input.at(At);
  A.Value = IsCopy || At.empty() ? A.Element : A.Input.plus(At);
}

static void minmaxElement(AlgorithmCall &A) {
  A.NeedsOnlyElement = false;
  const std::string Low = findExtreme(A, /*IsLeast=*/true, /*LastWins=*/false),
                    High = findExtreme(A, /*IsLeast=*/false, /*LastWins=*/true);
  A.Value = A.pairOf(A.Input.plus(Low), A.Input.plus(High), "min_max_result");
}

/// Adds a search for the first index from \p First on that passes \p Test, and
/// returns it. It is the count if there is none.
static std::string search(AlgorithmCall &A, const std::string &Test,
                          const std::string &First = "0") {
  std::string At = A.declare("long", "at", A.Count);
  A.loop("if (" + Test + ") {\n" + At + " = " + A.Index + ";\nbreak;\n}",
         First);
  return At;
}

static void find(AlgorithmCall &A) {
  const std::string Test = matches(A);
  A.Value =
      A.Input.plus(search(A, A.Name == "find_if_not" ? negated(Test) : Test));
}

static void anyOf(AlgorithmCall &A) {
  const std::string Test = matches(A);
  A.Value = "(" + search(A, A.Name == "all_of" ? negated(Test) : Test) +
            (A.Name == "any_of" ? " != " : " == ") + A.Count + ")";
}

static std::string differs(AlgorithmCall &A) {
  return negated(
      A.apply('f', {A.Input.at(A.Index), A.Second.at(A.Index)}, "=="));
}

static void equal(AlgorithmCall &A) {
  const std::string Whole = A.Count;
  if (!A.SecondCount.empty())
    A.Count =
        A.declare("const long", "count",
                  Whole + " == " + A.SecondCount + " ? " + Whole + " : -1");
  A.Value = "(" + search(A, differs(A)) + " == " + Whole + ")";
}

static void mismatch(AlgorithmCall &A) {
  if (!A.SecondCount.empty())
    A.Count = A.declare("const long", "count",
                        "std::min(" + A.Count + ", " + A.SecondCount + ")");
  const std::string At = search(A, differs(A));
  A.Value = A.pairOf(A.Input.plus(At), A.Second.plus(At), "in_in_result");
}

static void isSorted(AlgorithmCall &A) {
  const std::string At = search(
      A, A.apply('f', {A.key(A.Index), A.key(A.Index + " - 1")}, "<"), "1");
  A.Value = A.Name == "is_sorted" ? "(" + At + " == " + A.Count + ")"
                                  : A.Input.plus(At);
}

/// A bisection, which has no parallel loop but may stand in one.
static void bound(AlgorithmCall &A) {
  const std::string Wanted = A.value('v'), Low = A.declare("long", "low", "0"),
                    High = A.declare("long", "high", A.Count),
                    Key = A.key(A.Index);
  const std::string IsBefore = A.Name == "upper_bound"
                                   ? negated(A.apply('f', {Wanted, Key}, "<"))
                                   : A.apply('f', {Key, Wanted}, "<");
  A.Loops = "while (" + Low + " < " + High + ") {\nconst long " + A.Index +
            " = " + Low + " + (" + High + " - " + Low + ") / 2;\nif (" +
            IsBefore + ")\n" + Low + " = " + A.Index + " + 1;\nelse\n" + High +
            " = " + A.Index + ";\n}\n";
  A.Value = A.Name != "binary_search"
                ? A.Input.plus(Low)
                : "(" + Low + " < " + A.Count + " && " +
                      negated(A.apply('f', {Wanted, A.key(Low)}, "<")) + ")";
}

/// Adds the loop that keeps the elements that pass \p Test, in the output if
/// there is one, and otherwise in place.
static void compact(AlgorithmCall &A, const std::string &Test) {
  const bool IsInPlace = !A.has('o');
  if (IsInPlace)
    A.Output = A.Input;
  // The library moves the elements, and assigns none to itself.
  A.HasFailed |= IsInPlace && A.Input.Element.isDestructedType();
  const std::string Kept =
      A.Output.Appends ? "" : A.declare("long", "kept", "0");
  // In place, every element must be loaded before another is stored over it.
  const std::string Own = IsInPlace ? A.fresh("own") : A.Input.at(A.Index);
  A.loop((IsInPlace ? "const auto " + Own + " = " + A.Input.at(A.Index) + ";\n"
                    : "") +
         "if (" + Test + ") " + A.store(Kept + "++", Own));
  returnEnd(A, Kept);
  if (IsInPlace && takesRanges(A.Call))
    A.Value = "std::ranges::subrange(" + A.Input.plus(Kept) + ", " +
              A.Input.plus(A.Count) + ")";
}

static void copyIf(AlgorithmCall &A) { compact(A, matches(A)); }

static void remove(AlgorithmCall &A) { compact(A, negated(matches(A))); }

/// The library compares with the last element that it kept. The element before
/// serves as well only if equality is transitive, which a tolerance isn't.
static void unique(AlgorithmCall &A) {
  const QualType Element = A.Input.Element;
  A.HasFailed |= A.operatorOf('f', "==") != "==" || !Element->isScalarType();
  const std::string IsNew =
      A.Index + " == 0 || " +
      negated(A.apply('f', {A.key(A.Index + " - 1"), A.key(A.Index)}, "=="));
  if (A.has('o'))
    return compact(A, IsNew);
  // In place, the element before may be overwritten by the time it is read.
  const std::string Flags = A.fresh("is_new");
  A.In.UsesRuntime = true;
  A.Setup += "culoom::Buffer<char> " + Flags + "(" + A.Count + ");\n";
  A.loop(Flags + "[" + A.Index + "] = " + IsNew + ";");
  compact(A, Flags + "[" + A.Index + "]");
}

static constexpr Algorithm Algorithms[] = {
    {"for_each", "[]f []fp", forEach},
    {"for_each_n", "[nf", forEach},
    {"transform", "[]of []ofp []szof []sof", transform},
    {"generate", "[]f", fill},
    {"generate_n", "onf", fill},
    {"fill", "[]v", fill},
    {"fill_n", "onv", fill},
    {"iota", "[]i", iota},
    {"copy", "[]o", copy},
    {"copy_n", "[no", copy},
    {"reverse_copy", "[]o", reverseCopy},
    {"replace", "[]vw []vwp", replace},
    {"replace_if", "[]fw []fwp", replace},
    {"reverse", "[]", reverse},
    {"adjacent_difference", "[]o []of", adjacentDifference},

    {"accumulate", "[]i []if", fold, true},
    {"reduce", "[] []i []if", fold, true},
    {"inner_product", "[]si []sifg", fold, true},
    {"transform_reduce", "[]si []sifg []ifg", fold, true},
    {"count", "[]v []vp", count, true},
    {"count_if", "[]f []fp", count, true},
    {"min_element", "[] []f []fp", extremeElement, true},
    {"max_element", "[] []f []fp", extremeElement, true},
    {"min", "[] []f []fp", extremeElement, true},
    {"max", "[] []f []fp", extremeElement, true},
    {"minmax_element", "[] []f []fp", minmaxElement, true},

    {"find", "[]v []vp", find, true},
    {"find_if", "[]f []fp", find, true},
    {"find_if_not", "[]f []fp", find, true},
    {"any_of", "[]f []fp", anyOf, true},
    {"all_of", "[]f []fp", anyOf, true},
    {"none_of", "[]f []fp", anyOf, true},
    {"equal", "[]sz []szf []s []sf", equal, true},
    {"mismatch", "[]sz []szf []s []sf", mismatch, true},
    {"is_sorted", "[] []f []fp", isSorted, true},
    {"is_sorted_until", "[] []f []fp", isSorted, true},
    {"lower_bound", "[]v []vf []vfp", bound, true},
    {"upper_bound", "[]v []vf []vfp", bound, true},
    {"binary_search", "[]v []vf []vfp", bound, true},

    {"partial_sum", "[]o []of", inclusiveScan},
    {"inclusive_scan", "[]o []of []ofi", inclusiveScan},
    {"transform_inclusive_scan", "[]ofg []ofgi", inclusiveScan},
    {"exclusive_scan", "[]oi []oif", exclusiveScan},
    {"transform_exclusive_scan", "[]oifg", exclusiveScan},
    {"copy_if", "[]of []ofp", copyIf},
    {"remove", "[]v []vp", remove},
    {"remove_if", "[]f []fp", remove},
    {"remove_copy", "[]ov []ovp", remove},
    {"remove_copy_if", "[]of []ofp", remove},
    {"unique", "[] []f", unique},
    {"unique_copy", "[]o []of", unique}};

const Algorithm *culoom::findAlgorithm(StringRef Name) {
  const Algorithm *Found =
      std::ranges::find(Algorithms, Name, &Algorithm::Name);
  return Found == std::end(Algorithms) ? nullptr : Found;
}
