//===- Protocol.cpp - The protocol's units and framing --------------------===//

#include "Protocol.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

/// Steps over one character or line end.
static void advance(StringRef Text, size_t &Offset, lsp::Position &At) {
  const auto First = static_cast<unsigned char>(Text[Offset]);
  const int Bytes = Text.substr(Offset).starts_with("\r\n")
                        ? 2
                        : std::max(1, countl_one(First));
  Offset += Bytes;
  if (First == '\n' || First == '\r')
    At = {At.line + 1, 0};
  else
    At.character += Bytes == 4 ? 2 : 1;
}

lsp::Position culoom::driver::positionOf(StringRef Text, size_t Offset) {
  lsp::Position At;
  for (size_t Next = 0; Next < std::min(Offset, Text.size());)
    advance(Text, Next, At);
  return At;
}

std::optional<unsigned> culoom::driver::offsetOf(StringRef Text,
                                                 lsp::Position Wanted) {
  lsp::Position At;
  size_t Offset = 0;
  while (Offset < Text.size() && At < Wanted &&
         !(At.line == Wanted.line && StringRef("\r\n").contains(Text[Offset])))
    advance(Text, Offset, At);
  return At.line == Wanted.line && Wanted.character >= 0
             ? std::optional<unsigned>(Offset)
             : std::nullopt;
}

const json::Value *RawParams::find(ArrayRef<StringRef> Keys) const {
  const json::Object *Scope = &Fields;
  for (const StringRef Key : Keys.drop_back())
    Scope = Scope ? Scope->getObject(Key) : nullptr;
  return Scope ? Scope->get(Keys.back()) : nullptr;
}

bool culoom::driver::fromJSON(const json::Value &Value, RawParams &Result,
                              json::Path) {
  if (const json::Object *Fields = Value.getAsObject())
    Result.Fields = *Fields;
  return true;
}

/// The JSON parser recurses once for each level.
static bool isTooDeep(StringRef Json) {
  constexpr int MaxDepth = 256;
  int Depth = 0;
  bool IsQuoted = false;
  for (size_t At = 0; At < Json.size() && Depth <= MaxDepth; ++At) {
    if (Json[At] == '\\')
      ++At;
    else if (Json[At] == '"')
      IsQuoted = !IsQuoted;
    else if (!IsQuoted)
      Depth += StringRef("[{").contains(Json[At]) -
               StringRef("]}").contains(Json[At]);
  }
  return Depth > MaxDepth;
}

namespace {

class CheckedInput : public lsp::JSONTransportInput {
public:
  bool hasError() const override { return In.hasError(); }
  bool isEndOfInput() const override { return In.isEndOfInput(); }
  LogicalResult readDelimitedMessage(std::string &Json) override {
    return In.readDelimitedMessage(Json);
  }

  LogicalResult readStandardMessage(std::string &Json) override {
    if (failed(In.readStandardMessage(Json)))
      return failure();
    const std::optional<json::Value> Parsed =
        isTooDeep(Json) ? std::nullopt : expectedToOptional(json::parse(Json));
    const json::Object *Message = Parsed ? Parsed->getAsObject() : nullptr;
    const json::Value *Id = Message ? Message->get("id") : nullptr;
    const auto Refuse = [&](lsp::ErrorCode Code, StringRef Why,
                            bool LostChange) {
      Json = formatv(
          "{0}", json::Value(json::Object{
                     {"jsonrpc", "2.0"},
                     {"id", Id ? *Id : nullptr},
                     {"method", RefusalMethod},
                     {"params", json::Object{{"code", int(Code)},
                                             {"why", Why},
                                             {"lostChange", LostChange}}}}));
      return success();
    };
    // The server needs no answer to what it asks.
    if (Message && !Message->get("method") &&
        (Message->get("result") || Message->get("error")))
      return failure();
    const std::optional<StringRef> Method =
        Message && Message->getString("jsonrpc") == "2.0"
            ? Message->getString("method")
            : std::nullopt;
    if (!Method)
      return Refuse(Parsed ? lsp::ErrorCode::InvalidRequest
                           : lsp::ErrorCode::ParseError,
                    "that is not a JSON-RPC 2.0 message in UTF-8",
                    StringRef(Json).contains("didChange"));

    if (Method == "exit" ||
        (Now != Ended && (Now == Starting) == (Method == "initialize"))) {
      if (Id)
        Now = Method == "shutdown" ? Ended : Running;
      return success();
    }
    // A notification at the wrong time is dropped.
    if (!Id)
      return failure();
    return Refuse(Now == Starting ? lsp::ErrorCode::ServerNotInitialized
                                  : lsp::ErrorCode::InvalidRequest,
                  Now == Starting  ? "the server is not initialized"
                  : Now == Running ? "the server is initialized already"
                                   : "the server is shut down",
                  false);
  }

private:
  lsp::JSONTransportInputOverFile In{stdin};
  enum { Starting, Running, Ended } Now = Starting;
};

} // namespace

std::unique_ptr<lsp::JSONTransportInput>
culoom::driver::checkedStandardInput() {
  return std::make_unique<CheckedInput>();
}
