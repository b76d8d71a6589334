//===- PolyPrinter.cpp - Symbolic values as C++ ---------------------------===//

#include "culoom/Analysis/Poly.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"

using namespace culoom;

std::string culoom::printInteger(Integer Value) {
  const uint64_t Halves[] = {uint64_t(Value), uint64_t(Value >> 64)};
  return llvm::toString(llvm::APInt(128, Halves), 10, /*Signed=*/true);
}

namespace {

struct Printer {
  std::string Int;

  std::string constant(Integer Value) const {
    if (Value < 0)
      return "-" + constant(-Value);
    if (Value <= INT64_MAX)
      return printInteger(Value);
    return "((" + Int + "(" + printInteger(Value >> 62) + ") << 62) + " +
           printInteger(Value & ((Integer(1) << 62) - 1)) + ")";
  }

  std::string value(const Poly &P) const {
    std::string Text;
    for (const bool Negative : {false, true})
      for (const auto &[Factors, Coefficient] : P.terms()) {
        if ((Coefficient < 0) != Negative)
          continue;
        if (!Text.empty())
          Text += Negative ? " - " : " + ";
        else if (Negative)
          Text = "-";
        std::vector<std::string> Parts;
        if (const Integer Size = Negative ? -Coefficient : Coefficient;
            Size != 1 || Factors.empty())
          Parts.push_back(constant(Size));
        for (const Atom *A : Factors)
          Parts.push_back(atom(*A));
        Text += llvm::join(Parts, " * ");
      }
    return Text.empty() ? "0" : Text;
  }

  std::string call(llvm::StringRef Name, const Atom &A) const {
    std::vector<std::string> Parts;
    Parts.reserve(A.Operands.size());
    for (const Poly &Operand : A.Operands)
      Parts.push_back(value(Operand));
    return "culoom::" + Name.str() + "(" + llvm::join(Parts, ", ") + ")";
  }

  std::string infix(llvm::StringRef Operator, const Atom &A) const {
    return "((" + value(A.Operands[0]) + ") " + Operator.str() + " (" +
           value(A.Operands[1]) + "))";
  }

  std::string foreign(const Atom &A) const {
    std::string Text;
    llvm::StringRef Rest = A.Text;
    while (!A.Operands.empty() && Rest.contains('$')) {
      auto [Before, After] = Rest.split('$');
      unsigned Index = 0;
      After.consumeInteger(10, Index);
      Text += Before.str() + value(A.Operands[Index]);
      Rest = After;
    }
    return Text + Rest.str();
  }

  std::string atom(const Atom &A) const {
    switch (A.Op) {
    case Atom::Invariant:
    case Atom::Counter:
    case Atom::Data:
      return A.IsInteger ? Int + "(" + A.Text + ")" : A.Text;
    case Atom::Foreign:
      return (A.IsInteger ? Int : "") + "(" + foreign(A) + ")";
    case Atom::Quotient:
      return call("quotient", A);
    case Atom::Remainder:
      return call("modulo", A);
    case Atom::FloorQuotient:
      return call("floorQuotient", A);
    case Atom::PowerOfTwo:
      return call("powerOfTwo", A);
    case Atom::Min:
      return call("lower", A);
    case Atom::Max:
      return call("higher", A);
    case Atom::BitAnd:
      return infix("&", A);
    case Atom::BitOr:
      return infix("|", A);
    case Atom::BitXor:
      return infix("^", A);
    case Atom::Wrap:
      return Int + (A.Range->Low < 0 ? "(std::int" : "(std::uint") +
             std::to_string(llvm::bit_width(uint64_t(A.Range->size() - 1))) +
             "_t(" + value(A.Operands[0]) + "))";
    case Atom::Select:
      return "(" + condition(A.Operands[0]) + " ? " + value(A.Operands[1]) +
             " : " + value(A.Operands[2]) + ")";
    default:
      return Int + "(" + condition(Poly(&A)) + ")";
    }
  }

  /// Puts the negative terms on the right, where they read better.
  std::string comparison(const Poly &P, const char *Operator,
                         const char *Mirrored) const {
    Poly Left, Right = -P.constantTerm();
    for (const auto &[Factors, Coefficient] : P.terms())
      if (!Factors.empty())
        Coefficient > 0 ? Left = Left + Poly(Factors, Coefficient)
                        : Right = Right - Poly(Factors, Coefficient);
    if (Left == 0)
      return value(Right + P.constantTerm()) + Mirrored +
             value(P.constantTerm());
    return value(Left) + Operator + value(Right);
  }

  std::string operand(const Poly &P, Atom::Kind Around) const {
    const Atom *A = P.asAtom();
    const bool Groups =
        A && (A->Op == Atom::And || A->Op == Atom::Or) && A->Op != Around;
    return Groups ? "(" + condition(P) + ")" : condition(P);
  }

  std::string condition(const Poly &P) const {
    if (const auto Constant = P.asConstant())
      return *Constant ? "true" : "false";
    const Atom &A = *P.asAtom();
    switch (A.Op) {
    case Atom::NonNegative:
      return comparison(A.Operands[0], " >= ", " <= ");
    case Atom::IsZero:
      return comparison(A.Operands[0], " == ", " == ");
    case Atom::Not:
      if (const Atom &Inner = *A.Operands[0].asAtom(); Inner.Op == Atom::IsZero)
        return comparison(Inner.Operands[0], " != ", " != ");
      return "!(" + condition(A.Operands[0]) + ")";
    case Atom::And:
    case Atom::Or:
      return operand(A.Operands[0], A.Op) +
             (A.Op == Atom::And ? " && " : " || ") +
             operand(A.Operands[1], A.Op);
    case Atom::Foreign:
      return foreign(A);
    default:
      return atom(A) + " != 0";
    }
  }
};

} // namespace

std::string culoom::printValue(const Poly &P, llvm::StringRef Int) {
  return Printer{Int.str()}.value(P);
}

std::string culoom::printCondition(const Poly &P, llvm::StringRef Int) {
  return Printer{Int.str()}.condition(P);
}
