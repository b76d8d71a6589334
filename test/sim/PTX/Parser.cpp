// Parses PTX in two steps: a file's declarations, and a function's body.

#include "PTX/Lexer.h"
#include "PTX/Syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <bit>

using namespace llvm;

namespace culoom::sim::ptx {

std::optional<Type> parseType(StringRef Name) {
  uint8_t Count = Name.consume_back("x2") ? 2 : 1;
  Type Named = StringSwitch<Type>(Name)
                   .Case("pred", Pred)
                   .Case("bf16", {TypeKind::BFloat, 16, Count})
                   .Case("tf32", {TypeKind::TF32, 32, Count})
                   .Case("e4m3", {TypeKind::E4M3, 8, Count})
                   .Case("e5m2", {TypeKind::E5M2, 8, Count})
                   .Default({});
  if (Named.Kind != TypeKind::None)
    return Named;
  TypeKind Kind = StringSwitch<TypeKind>(Name.take_front())
                      .Case("b", TypeKind::Untyped)
                      .Case("u", TypeKind::Unsigned)
                      .Case("s", TypeKind::Signed)
                      .Case("f", TypeKind::Float)
                      .Default(TypeKind::None);
  uint8_t Bits = 0;
  if (Kind == TypeKind::None || Name.drop_front().getAsInteger(10, Bits) ||
      Bits < 8 || !std::has_single_bit(Bits))
    return std::nullopt;
  return Type{Kind, Bits, Count};
}

std::optional<Space> parseSpace(StringRef Name) {
  return StringSwitch<std::optional<Space>>(Name)
      .Case("global", Space::Global)
      .Case("const", Space::Const)
      .Cases({"shared", "shared::cta"}, Space::Shared)
      .Case("local", Space::Local)
      .Cases({"param", "param::entry", "param::func"}, Space::Param)
      .Case("reg", Space::Register)
      .Default(std::nullopt);
}

static bool startsVariable(StringRef Token) {
  return Token.consume_front(".") && parseSpace(Token);
}

static bool startsNumber(StringRef Token) {
  return Token == "-" || (!Token.empty() && isDigit(Token[0]));
}

static Operand parseNumber(Lexer &Lex) {
  bool Negative = Lex.take("-");
  StringRef Text = Lex.peek();
  Operand Number;
  bool Failed = false;
  if (Text.consume_front_insensitive("0f")) {
    Number.Kind = OperandKind::Single;
    Failed = Text.getAsInteger(16, Number.Value);
  } else if (Text.consume_front_insensitive("0d")) {
    Number.Kind = OperandKind::Double;
    Failed = Text.getAsInteger(16, Number.Value);
  } else if (!Text.rtrim('U').getAsInteger(0, Number.Value)) {
    Number.Kind = OperandKind::Integer;
  } else {
    double Real = 0;
    Failed = Text.getAsDouble(Real);
    Number.Kind = OperandKind::Double;
    Number.Value = std::bit_cast<uint64_t>(Real);
  }
  if (Failed)
    Lex.unexpected();
  Lex.next();
  if (Negative && Number.Kind == OperandKind::Integer)
    Number.Value = -Number.Value;
  else if (Negative)
    Number.Value ^= 1ULL << (Number.Kind == OperandKind::Single ? 31 : 63);
  return Number;
}

static uint64_t parseOffset(Lexer &Lex) {
  uint64_t Offset = 0;
  while (Lex.take("+") || Lex.peek() == "-")
    Offset += parseNumber(Lex).Value;
  return Offset;
}

static Operand parseOperand(Lexer &Lex);

static Operand parseList(Lexer &Lex, StringRef Close) {
  Operand List;
  List.Kind = OperandKind::List;
  while (!Lex.take(Close)) {
    List.Items.push_back(parseOperand(Lex));
    Lex.take(",");
  }
  return List;
}

static Operand parseAddress(Lexer &Lex) {
  Operand Address = parseOperand(Lex);
  Address.Kind = OperandKind::Address;
  // Textures and tensor copies have coordinates here.
  if (Lex.take(","))
    Address.Items = parseList(Lex, "]").Items;
  else
    Lex.expect("]");
  return Address;
}

static Operand parseOperand(Lexer &Lex) {
  if (Lex.take("{"))
    return parseList(Lex, "}");
  if (Lex.take("("))
    return parseList(Lex, ")");
  if (Lex.take("["))
    return parseAddress(Lex);

  Operand Result;
  if (startsNumber(Lex.peek())) {
    Result = parseNumber(Lex);
    if (Lex.take("(")) {
      uint64_t ByteMask = Result.Value;
      Result = parseOperand(Lex);
      Result.ByteMask = ByteMask;
      Lex.expect(")");
    }
  } else {
    Result.Negated = Lex.take("!");
    Result.Name = Lex.next();
    if (Result.Name == "generic" && Lex.take("(")) {
      Result.Name = Lex.next();
      Lex.expect(")");
    }
  }
  Result.Value += parseOffset(Lex);
  if (!Lex.take("|"))
    return Result;
  Operand Pair;
  Pair.Kind = OperandKind::List;
  Pair.Items = {Result, parseOperand(Lex)};
  return Pair;
}

/// Parses what stands before a variable's name.
static Variable parseQualifiers(Lexer &Lex) {
  Variable Var;
  uint64_t Width = 1;
  std::optional<uint64_t> Align;
  // What follows `.ptr` describes the pointee.
  bool OfPointee = false;
  while (Lex.peek().starts_with(".")) {
    StringRef Word = Lex.next().drop_front();
    if (Word == "align") {
      uint64_t Value = parseNumber(Lex).Value;
      if (!OfPointee)
        Align = Value;
    } else if (Word == "attribute") {
      Lex.expect("(");
      Var.Managed = Lex.take(".managed");
      Lex.skipPast(")");
    } else if (Word == "ptr") {
      OfPointee = true;
    } else if (Word == "v2" || Word == "v4") {
      Width = Word[1] - '0';
    } else if (std::optional<Type> Element = parseType(Word)) {
      Var.Element = *Element;
    } else if (!OfPointee) {
      Var.Home = parseSpace(Word).value_or(Var.Home);
    }
  }
  Var.Size = Var.Element.bytes() * Width;
  Var.Align = Align.value_or(std::max<uint64_t>(Var.Size, 1));
  return Var;
}

static void flatten(const Operand &Value, std::vector<Operand> &Values) {
  if (Value.Kind != OperandKind::List)
    Values.push_back(Value);
  for (const Operand &Item : Value.Items)
    flatten(Item, Values);
}

static Variable parseDeclarator(Lexer &Lex, Variable Var) {
  Var.Name = Lex.next();
  if (Lex.take("<")) {
    Var.Registers = parseNumber(Lex).Value;
    Lex.expect(">");
  }
  while (Lex.take("[")) {
    Var.Size *= Lex.peek() == "]" ? 0 : parseNumber(Lex).Value;
    Lex.expect("]");
  }
  if (Lex.take("="))
    flatten(parseOperand(Lex), Var.Initializer);
  Var.Size = std::max(Var.Size, Var.Initializer.size() * Var.Element.bytes());
  return Var;
}

static void parseVariables(Lexer &Lex, unsigned Scope, bool Extern,
                           std::vector<Variable> &Variables) {
  Variable Common = parseQualifiers(Lex);
  Common.Scope = Scope;
  Common.Extern = Extern;
  do
    Variables.push_back(parseDeclarator(Lex, Common));
  while (Lex.take(","));
  Lex.expect(";");
}

static std::vector<Variable> parseParameters(Lexer &Lex) {
  std::vector<Variable> Parameters;
  if (!Lex.take("("))
    return Parameters;
  while (!Lex.take(")")) {
    Parameters.push_back(parseDeclarator(Lex, parseQualifiers(Lex)));
    Lex.take(",");
  }
  return Parameters;
}

static Dim3 parseShape(Lexer &Lex) {
  Dim3 Shape = {1, 1, 1};
  for (uint32_t &Size : Shape) {
    if (startsNumber(Lex.peek()))
      Size = parseNumber(Lex).Value;
    Lex.take(",");
  }
  return Shape;
}

/// Returns nothing for a declaration without a body.
static std::optional<Function> parseFunction(Lexer &Lex) {
  Function Result;
  Result.IsKernel = Lex.next() == ".entry";
  Result.Results = parseParameters(Lex);
  Result.Name = Lex.next();
  Result.Parameters = parseParameters(Lex);
  while (Lex.peek() != "{") {
    StringRef Directive = Lex.next();
    if (Directive == ";")
      return std::nullopt;
    if (Directive == ".maxntid")
      Result.MaxBlock = parseShape(Lex);
    else if (Directive == ".reqntid")
      Result.RequiredBlock = parseShape(Lex);
    else if (Directive == ".minnctapersm" || Directive == ".maxnreg")
      Lex.next();
    else if (Directive == ".pragma")
      Lex.skipPast(";");
    else if (Directive.starts_with(".") && Directive != ".noreturn")
      Result.UnknownDirective = Directive;
  }
  Result.Text = Lex.takeBraces();
  return Result;
}

File parseFile(StringRef Text) {
  Lexer Lex(Text);
  File Result;
  while (!Lex.atEnd()) {
    bool Extern = Lex.take(".extern");
    if (Lex.take(".target")) {
      StringRef Target = Lex.next();
      Target.consume_front("sm_");
      Target.consumeInteger(10, Result.Target);
    } else if (Lex.peek() == ".entry" || Lex.peek() == ".func") {
      if (std::optional<Function> Defined = parseFunction(Lex))
        Result.Functions.push_back(std::move(*Defined));
    } else if (startsVariable(Lex.peek())) {
      parseVariables(Lex, 0, Extern, Result.Variables);
    } else if (Lex.peek() == "{") {
      Lex.takeBraces();
    } else {
      // Linkage and debug information. Whatever else is dropped here shows as
      // an unknown name if a kernel uses it.
      Lex.next();
    }
  }
  return Result;
}

static Statement parseStatement(Lexer &Lex) {
  Statement Result;
  const char *Begin = Lex.peek().begin();
  if (Lex.take("@")) {
    Result.Guard.emplace();
    Result.Guard->Negated = Lex.take("!");
    Result.Guard->Name = Lex.next();
  }
  StringRef Modifiers;
  std::tie(Result.Opcode, Modifiers) = Lex.next().split('.');
  Modifiers.split(Result.Modifiers, '.', -1, /*KeepEmpty=*/false);
  while (Lex.peek().starts_with("."))
    Result.Modifiers.push_back(Lex.next().drop_front());
  while (Lex.peek() != ";") {
    Result.Operands.push_back(parseOperand(Lex));
    if (Lex.peek() != ";")
      Lex.expect(",");
  }
  Result.Text = StringRef(Begin, Lex.next().begin() - Begin);
  return Result;
}

static bool startsLabel(Lexer Lex) {
  Lex.next();
  return Lex.peek() == ":";
}

static Label parseLabel(Lexer &Lex, unsigned Scope, unsigned Position) {
  Label Result{Lex.next(), Scope, Position, {}};
  Lex.expect(":");
  if (Lex.take(".branchtargets")) {
    for (const Operand &Target : parseList(Lex, ";").Items)
      Result.Targets.push_back(Target.Name);
  } else if (Lex.take(".callprototype") || Lex.take(".calltargets")) {
    Lex.skipPast(";");
  }
  return Result;
}

Body parseBody(StringRef Text) {
  Lexer Lex(Text);
  Body Result;
  unsigned Scope = 0;
  while (!Lex.atEnd()) {
    if (Lex.take("{")) {
      Result.Parents.push_back(Scope);
      Scope = Result.Parents.size() - 1;
    } else if (Lex.take("}")) {
      Scope = Result.Parents[Scope];
    } else if (Lex.peek() == ".loc") {
      Lex.skipLine();
    } else if (Lex.peek() == ".pragma" || Lex.peek() == ";") {
      Lex.skipPast(";");
    } else if (startsVariable(Lex.peek())) {
      parseVariables(Lex, Scope, /*Extern=*/false, Result.Variables);
    } else if (startsLabel(Lex)) {
      Result.Labels.push_back(parseLabel(Lex, Scope, Result.Statements.size()));
    } else {
      Result.Statements.push_back(parseStatement(Lex));
      Result.Statements.back().Scope = Scope;
    }
  }
  return Result;
}

} // namespace culoom::sim::ptx
