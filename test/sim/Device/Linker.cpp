#include "Device/Linker.h"
#include "Device/Decoder.h"
#include "Device/Layout.h"
#include "Instructions/Instructions.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace culoom::sim {

static Span place(const ptx::Variable &Var, uint32_t &End) {
  Span Placed{uint32_t(alignTo(End, Var.Align)), uint32_t(Var.Size)};
  End = Placed.end();
  return Placed;
}

Symbol Linker::sharedAddress(const ptx::Variable &Var) {
  if (Var.Extern)
    return {Symbol::Address, DynamicSharedStart, Space::Shared};
  auto [Entry, IsNew] = SharedAddresses.try_emplace(&Var);
  if (IsNew) {
    // A variable keeps the bank and the alignment that it has when packed.
    Span Packed = place(Var, Result.StaticSharedBytes);
    Entry->second = StaticSharedStart + Packed.Offset +
                    SharedGapBytes * Result.SharedVariables.size();
    Result.SharedVariables.push_back({Entry->second, Packed.Size});
  }
  return {Symbol::Address, Entry->second, Space::Shared};
}

std::optional<Symbol> Linker::lookup(StringRef Name, unsigned Scope) {
  for (;; Scope = Body.Parents[Scope]) {
    if (auto Known = Symbols[Scope].find(Name); Known != Symbols[Scope].end())
      return Known->second;
    if (const ptx::Variable *Var = Unplaced[Scope].lookup(Name)) {
      if (Var->Home == Space::Shared)
        return sharedAddress(*Var);
      Symbol Placed{Symbol::Register, Result.Slots};
      Placed.IsPredicate = Var->Element == ptx::Pred;
      Result.Slots += Var->Element.Bits == 128 ? 2 : 1;
      return Symbols[Scope][Name] = Placed;
    }
    if (Scope == 0)
      break;
  }
  if (std::optional<uint64_t> Address = Source.addressOf(Name))
    return Symbol{Symbol::Address, *Address, Space::Global};
  for (const ptx::Variable &Var : Source.file().Variables)
    if (Var.Home == Space::Shared && Var.Name == Name)
      return sharedAddress(Var);
  return std::nullopt;
}

Slot Linker::constant(uint64_t Value) {
  auto [Entry, IsNew] = Constants.try_emplace(Value, Result.Slots);
  if (IsNew)
    Result.Constants.emplace_back(Result.Slots++, Value);
  return Entry->second;
}

Slot Linker::temporary(unsigned Index) {
  while (Temporaries.size() <= Index)
    Temporaries.push_back(Result.Slots++);
  return Temporaries[Index];
}

bool Linker::require(StringRef Callee) {
  const ptx::Function *Function = Source.function(Callee);
  if (Function)
    Callees.insert(Function);
  return Function != nullptr;
}

void Linker::requireAll() {
  for (const ptx::Function &Function : Source.file().Functions)
    if (!Function.IsKernel)
      Callees.insert(&Function);
}

/// Enters the names of the current function, and lays out its frame.
void Linker::declare(Routine &Info) {
  auto PlaceInFrame = [&](const ptx::Variable &Var) {
    Span Placed = place(Var, Info.FrameBytes);
    Symbols[Var.Scope][Var.Name] = {Symbol::FrameAddress, Placed.Offset,
                                    Var.Home, Placed.Size};
    return Placed;
  };
  for (const ptx::Variable &Var : Current->Parameters) {
    if (!inKernel()) {
      Info.Parameters.push_back(PlaceInFrame(Var));
      continue;
    }
    Span Placed = place(Var, Result.ParameterBytes);
    Info.Parameters.push_back(Placed);
    Symbols[0][Var.Name] = {Symbol::Address, ParamWindow + Placed.Offset,
                            Space::Param};
  }
  for (const ptx::Variable &Var : Current->Results)
    Info.Results.push_back(PlaceInFrame(Var));

  KeptVariables.push_back(std::move(Body.Variables));
  for (const ptx::Variable &Var : KeptVariables.back()) {
    if (Var.Home == Space::Local || Var.Home == Space::Param)
      PlaceInFrame(Var);
    else if (Var.Registers)
      for (unsigned Index = 0; Index < *Var.Registers; ++Index)
        Unplaced[Var.Scope][(Var.Name + Twine(Index)).str()] = &Var;
    else if (Var.Home == Space::Register || Var.Home == Space::Shared)
      Unplaced[Var.Scope][Var.Name] = &Var;
  }
  for (auto [Index, Label] : enumerate(Body.Labels))
    Symbols[Label.Scope][Label.Name] = {Symbol::Label, Index};
}

Linker::Decoded Linker::decode(const ptx::Function &Function) {
  Current = &Function;
  Body = ptx::parseBody(Function.Text);
  Symbols.assign(Body.Parents.size(), {});
  Unplaced.assign(Body.Parents.size(), {});
  Constants.clear();
  Temporaries.clear();
  Frame = Result.Slots;
  Result.Slots += 2;

  Decoded Out;
  declare(Out.Info);
  std::vector<uint32_t> Starts;
  DenseSet<size_t> Entries = {0};
  for (const ptx::Label &Label : Body.Labels)
    Entries.insert(Label.Position);
  for (const ptx::Statement &Statement : Body.Statements) {
    if (Entries.contains(Starts.size()))
      Products.clear();
    Starts.push_back(Out.Code.size());
    Decoder(*this, Statement).decode(Out.Code);
  }
  Starts.push_back(Out.Code.size());
  Out.Code.push_back(makeReturn(inKernel()));
  for (Inst &Each : Out.Code)
    for (uint32_t &Target : Each.Targets)
      Target = Starts[Target];
  Out.Info.Frame = Frame;
  Out.Info.EndSlot = Result.Slots;
  return Out;
}

/// Callees go first, so that lanes in a call catch up with those after it.
void Linker::add(const ptx::Function &Function) {
  if (!Added.insert(&Function).second)
    return;
  Decoded Own = decode(Function);
  for (const ptx::Function *Callee : Callees.takeVector())
    add(*Callee);
  Own.Info.Entry = Result.Code.size();
  appendInRejoiningOrder(Own.Code, Result.Code);
  if (&Function == Result.Kernel)
    Result.Main = Own.Info;
  else
    Result.Callees[Source.addressOf(Function)] = Own.Info;
}

Program Linker::link(const ptx::Function &Kernel) {
  Result.Kernel = &Kernel;
  Result.Name = demangle(Kernel.Name);
  add(Kernel);
  return std::move(Result);
}

} // namespace culoom::sim
