//===- Server.cpp - The language server -----------------------------------===//
//
// One thread reads messages and keeps the documents' texts. Another reviews a
// text once typing has paused. A request is answered from the review of the
// very text that it was made on: it waits for that one, and fails if the text
// changes first. After a change that can't be applied, the text is unknown, and
// nothing is offered until the client sends all of it again.
//
//===----------------------------------------------------------------------===//

#include "culoom/Server/Server.h"
#include "Protocol.h"
#include "Review.h"
#include "culoom/Driver/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include <condition_variable>
#include <csignal>
#include <thread>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

namespace {

using Clock = std::chrono::steady_clock;
using Reply = lsp::Callback<json::Value>;

struct Document {
  std::string Uri, Path;
  std::optional<std::string> Text;
  int64_t Version = 0;

  /// Changes with anything that the review depends on.
  uint64_t Stamp = 0;
  /// When the next review is to start, if one is needed.
  std::optional<Clock::time_point> Due = {};
  std::optional<Review> Latest = {};
  std::set<std::string> Read = {};
  bool WasPublished = false;
  std::vector<std::pair<std::function<json::Value(const Document &)>, Reply>>
      Waiting = {};
};

class Server {
public:
  Server(lsp::MessageHandler &Handler, ArrayRef<Argument> Extra,
         StringRef Build, StringRef Version);
  ~Server();

  bool wasShutDown() const { return IsShutDown; }

private:
  void initialize(const RawParams &Params, Reply Done);
  void shutDown(const RawParams &, Reply Done);
  void refuse(const RawParams &Params, Reply Done);
  void hover(const RawParams &Params, Reply Done);
  void codeAction(const RawParams &Params, Reply Done);
  void executeCommand(const RawParams &Params, Reply Done);
  void didOpen(const RawParams &Params);
  void didChange(const RawParams &Params);
  void didSave(const RawParams &);
  void didClose(const RawParams &Params);

  // The caller of these functions holds the lock.
  Document *documentOf(const RawParams &Params);
  void invalidate(Document &Changed, Clock::duration Delay);
  void answer(const RawParams &Params, Reply Done,
              std::function<json::Value(const Document &)> Make);
  void publish(const Document &Own, ArrayRef<Finding> Findings);

  void work();
  void reviewOne(const std::string &Key, std::unique_lock<std::mutex> &Held);

  const std::vector<Argument> Extra;
  const std::string Build, Version;
  lsp::OutgoingNotification<json::Value> Publish;
  lsp::OutgoingRequest<json::Value> ApplyEdit;
  struct {
    bool TakesVersionedEdits, TakesRelated;
    /// Whether an action must be a command, which the server then applies.
    bool NeedsCommands;
  } Client = {};
  bool IsShutDown = false;
  int64_t LastRequest = 0;

  std::mutex Lock;
  std::condition_variable Wake;
  std::map<std::string, Document> Documents;
  uint64_t LastStamp = 0;
  bool IsEnding = false;
  /// By real path. Any save may have changed the build.
  std::map<std::string, Command> Commands;
  std::thread Worker;
};

} // namespace

static constexpr StringLiteral ApplyCommand = "culoom.apply";

/// Ends this process once \p Client has ended. One that can't be seen now is in
/// another container.
static void endWith(int Client) {
  const auto IsAlive = [Client] {
    return kill(Client, 0) == 0 || errno == EPERM;
  };
  if (Client > 0 && IsAlive())
    std::thread([IsAlive] {
      while (IsAlive())
        std::this_thread::sleep_for(std::chrono::seconds(1));
      std::_Exit(1);
    }).detach();
}

static Error protocolError(lsp::ErrorCode Code, StringRef Text) {
  return make_error<lsp::LSPError>(Text.str(), Code);
}

static lsp::Range rangeOf(StringRef Text, size_t Begin, size_t End) {
  return {positionOf(Text, Begin), positionOf(Text, End)};
}

/// The word at a place, or the line if it starts a directive.
static lsp::Range rangeOf(const Place &At) {
  const StringRef Rest = StringRef(*At.Text).substr(At.Offset);
  const StringRef Word = Rest.take_while([&](char C) {
    return Rest[0] == '#' ? C != '\r' && C != '\n'
                          : isAlnum(C) || C == '_' || !isASCII(C);
  });
  return rangeOf(
      *At.Text, At.Offset,
      At.Offset +
          std::max<size_t>(Word.size(), !Rest.empty() && !isSpace(Rest[0])));
}

static std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

/// Unless it \p MayRelate, what stands elsewhere is added to the message.
static lsp::Diagnostic diagnosticOf(const Finding &From, StringRef Path,
                                    bool MayRelate) {
  using enum lsp::DiagnosticSeverity;
  lsp::Diagnostic Result;
  Result.source = "culoom";
  Result.severity = From.Level == Severity::Error     ? Error
                    : From.Level == Severity::Warning ? Warning
                    : From.Fixes.empty()              ? Information
                                                      : Hint;
  Result.message = asUtf8(From.Text);
  if (MayRelate)
    Result.relatedInformation.emplace();
  const auto Relate = [&](const Finding &Each) {
    if (!MayRelate && Each.At.Text)
      Result.message += asUtf8(
          formatv("\n{0}{1}: {2}",
                  Each.At.Path == Path ? "line " : Each.At.Name + ":",
                  positionOf(*Each.At.Text, Each.At.Offset).line + 1, Each.Text)
              .str());
    else if (const auto Uri =
                 expectedToOptional(lsp::URIForFile::fromFile(Each.At.Path));
             Uri && Each.At.Text)
      Result.relatedInformation->emplace_back(
          lsp::Location{*Uri, rangeOf(Each.At)}, asUtf8(Each.Text));
  };
  // A finding in another file is shown at its note in this file, if it has one.
  const Place *At = &From.At;
  if (At->Path != Path)
    Relate(From);
  for (const Finding &Note : From.Notes) {
    if (Note.At.Path == From.At.Path && Note.At.Offset == From.At.Offset)
      Result.message += "\n" + asUtf8(Note.Text);
    else
      Relate(Note);
    if (From.At.Path != Path && Note.At.Path == Path)
      At = &Note.At;
  }
  if (At->Path == Path)
    Result.range = rangeOf(*At);
  return Result;
}

Server::Server(lsp::MessageHandler &Handler, ArrayRef<Argument> Extra,
               StringRef Build, StringRef Version)
    : Extra(Extra), Build(Build), Version(Version),
      Publish(Handler.outgoingNotification<json::Value>(
          "textDocument/publishDiagnostics")),
      ApplyEdit(Handler.outgoingRequest<json::Value, RawParams>(
          "workspace/applyEdit",
          [](const json::Value &, Expected<RawParams> Answer) {
            consumeError(Answer.takeError());
          })) {
  Handler.method("workspace/executeCommand", this, &Server::executeCommand);
  Handler.method("initialize", this, &Server::initialize);
  Handler.method("shutdown", this, &Server::shutDown);
  Handler.method(RefusalMethod, this, &Server::refuse);
  Handler.method("textDocument/hover", this, &Server::hover);
  Handler.method("textDocument/codeAction", this, &Server::codeAction);
  Handler.notification("textDocument/didOpen", this, &Server::didOpen);
  Handler.notification("textDocument/didChange", this, &Server::didChange);
  Handler.notification("textDocument/didSave", this, &Server::didSave);
  Handler.notification("textDocument/didClose", this, &Server::didClose);
  Worker = std::thread(&Server::work, this);
}

Server::~Server() {
  {
    const std::scoped_lock Held(Lock);
    IsEnding = true;
  }
  Wake.notify_all();
  Worker.join();
}

void Server::initialize(const RawParams &Params, Reply Done) {
  const std::scoped_lock Held(Lock);
  const auto Has = [&](StringRef Area, StringRef Feature, StringRef Detail) {
    return Params.get<bool>({"capabilities", Area, Feature, Detail})
        .value_or(false);
  };
  Client = {Has("workspace", "workspaceEdit", "documentChanges"),
            Has("textDocument", "publishDiagnostics", "relatedInformation"),
            !Params.find({"capabilities", "textDocument", "codeAction",
                          "codeActionLiteralSupport"}) &&
                Params.get<bool>({"capabilities", "workspace", "applyEdit"})
                    .value_or(false)};
  endWith(Params.get<int>({"processId"}).value_or(0));
  Done(json::Object{
      {"serverInfo", json::Object{{"name", "culoom"}, {"version", Version}}},
      {"capabilities",
       json::Object{
           {"textDocumentSync",
            json::Object{{"openClose", true},
                         {"change", int(lsp::TextDocumentSyncKind::Full)},
                         {"save", true}}},
           {"hoverProvider", true},
           {"executeCommandProvider",
            json::Object{{"commands", json::Array{ApplyCommand}}}},
           {"codeActionProvider", true}}}});
}

void Server::shutDown(const RawParams &, Reply Done) {
  // Requests that came before are answered first.
  std::unique_lock Held(Lock);
  Wake.wait(Held, [&] {
    return all_of(make_second_range(Documents),
                  [](const Document &Each) { return Each.Waiting.empty(); });
  });
  IsShutDown = true;
  Done(nullptr);
}

void Server::refuse(const RawParams &Params, Reply Done) {
  const std::scoped_lock Held(Lock);
  if (Params.get<bool>({"lostChange"}) == true)
    for (auto &[Key, Each] : Documents) {
      Each.Text.reset();
      invalidate(Each, {});
    }
  Done(protocolError(lsp::ErrorCode(Params.get<int>({"code"}).value_or(0)),
                     Params.get<std::string>({"why"}).value_or("")));
}

/// The file that a request is about. A document that was never saved is taken
/// for CUDA source in the working directory.
static std::optional<std::string> fileOf(const RawParams &Params) {
  if (const auto Uri = Params.get<lsp::URIForFile>({"textDocument", "uri"}))
    return Uri->file().str();
  const std::string Given =
      Params.get<std::string>({"textDocument", "uri"}).value_or("");
  StringRef Name = Given;
  if (!Name.consume_front("untitled:"))
    return std::nullopt;
  return realPath(".") + "/untitled-" + toHex(Name) + ".cu";
}

Document *Server::documentOf(const RawParams &Params) {
  const std::optional<std::string> File = fileOf(Params);
  const auto Found = File ? Documents.find(*File) : Documents.end();
  return Found == Documents.end() ? nullptr : &Found->second;
}

void Server::invalidate(Document &Changed, Clock::duration Delay) {
  for (auto &[Make, Done] : std::exchange(Changed.Waiting, {}))
    Done(
        protocolError(lsp::ErrorCode::ContentModified, "the text has changed"));
  if (!Changed.Text)
    publish(Changed, {});
  for (auto &[Key, Each] : Documents)
    if (&Each == &Changed || Each.Read.contains(Changed.Path)) {
      Each.Stamp = ++LastStamp;
      Each.Latest.reset();
      Each.Due = Each.Text ? std::optional(Clock::now() + Delay) : std::nullopt;
    }
  Wake.notify_all();
}

void Server::didOpen(const RawParams &Params) {
  const std::scoped_lock Held(Lock);
  const std::optional<std::string> File = fileOf(Params);
  if (!File)
    return;
  Document &Own = Documents[*File];
  Own.Uri = *Params.get<std::string>({"textDocument", "uri"});
  Own.Path = realPath(*File);
  Own.Text = Params.get<std::string>({"textDocument", "text"});
  Own.Version = Params.get<int64_t>({"textDocument", "version"}).value_or(0);
  Commands.erase(Own.Path);
  invalidate(Own, {});
}

static void applyChange(const json::Value &Given,
                        std::optional<std::string> &Text) {
  const RawParams Edit{Given.getAsObject() ? *Given.getAsObject()
                                           : json::Object()};
  const auto New = Edit.get<std::string>({"text"});
  if (!New || !Edit.find({"range"}) || Edit.find({"range"})->getAsNull()) {
    Text = New;
    return;
  }
  const auto Range = Edit.get<lsp::Range>({"range"});
  const auto Begin =
                 Range && Text ? offsetOf(*Text, Range->start) : std::nullopt,
             End = Range && Text ? offsetOf(*Text, Range->end) : std::nullopt;
  if (Begin && End && Begin <= End)
    Text->replace(*Begin, *End - *Begin, *New);
  else
    Text.reset();
}

void Server::didChange(const RawParams &Params) {
  constexpr std::chrono::milliseconds TypingPause(200);
  const std::scoped_lock Held(Lock);
  Document *Own = documentOf(Params);
  const auto NewVersion = Params.get<int64_t>({"textDocument", "version"});
  if (!Own || (NewVersion && *NewVersion < Own->Version))
    return;
  if (const json::Array *Changes = Params.Fields.getArray("contentChanges");
      Changes && NewVersion) {
    for (const json::Value &Each : *Changes)
      applyChange(Each, Own->Text);
    Own->Version = *NewVersion;
  } else {
    Own->Text.reset();
  }
  invalidate(*Own, TypingPause);
}

// The text is as it was, so the last review serves until the next is done.
void Server::didSave(const RawParams &) {
  const std::scoped_lock Held(Lock);
  Commands.clear();
  for (auto &[Key, Each] : Documents)
    if (Each.Text)
      Each.Due = Clock::now();
  Wake.notify_all();
}

void Server::didClose(const RawParams &Params) {
  const std::scoped_lock Held(Lock);
  if (Document *Own = documentOf(Params)) {
    Own->Text.reset();
    invalidate(*Own, {});
    Documents.erase(*fileOf(Params));
  }
}

void Server::answer(const RawParams &Params, Reply Done,
                    std::function<json::Value(const Document &)> Make) {
  const std::scoped_lock Held(Lock);
  Document *Own = documentOf(Params);
  if (!Own)
    return Done(
        protocolError(lsp::ErrorCode::InvalidParams, "no such file is open"));
  if (!Own->Text)
    return Done(nullptr);
  if (Own->Latest)
    return Done(Make(*Own));
  Own->Waiting.emplace_back(std::move(Make), std::move(Done));
  if (Own->Due)
    Own->Due = Clock::time_point();
  Wake.notify_all();
}

static bool touches(const Offer &Each, StringRef Text, lsp::Range Cursor) {
  return positionOf(Text, Each.Begin) <= Cursor.end &&
         Cursor.start <= positionOf(Text, Each.End);
}

void Server::hover(const RawParams &Params, Reply Done) {
  const auto Cursor = Params.get<lsp::Position>({"position"});
  if (!Cursor)
    return Done(protocolError(lsp::ErrorCode::InvalidParams, "no position"));
  answer(Params, std::move(Done), [=](const Document &Own) -> json::Value {
    for (const Offer &Each : Own.Latest->Hovers)
      if (touches(Each, *Own.Text, *Cursor)) {
        lsp::Hover Result(rangeOf(*Own.Text, Each.Begin, Each.End));
        Result.contents = {lsp::MarkupKind::PlainText, asUtf8(Each.Text)};
        return Result;
      }
    return nullptr;
  });
}

static json::Value editOf(const Document &Own, ArrayRef<Change> Changes,
                          bool IsVersioned) {
  json::Array Edits;
  for (const Change &Each : Changes)
    Edits.push_back(lsp::TextEdit{rangeOf(*Own.Text, Each.Offset, Each.end()),
                                  asUtf8(Each.Text)});
  if (!IsVersioned)
    return json::Object{{"changes", json::Object{{Own.Uri, std::move(Edits)}}}};
  return json::Object{
      {"documentChanges",
       json::Array{json::Object{
           {"textDocument",
            json::Object{{"uri", Own.Uri}, {"version", Own.Version}}},
           {"edits", std::move(Edits)}}}}};
}

void Server::codeAction(const RawParams &Params, Reply Done) {
  const auto Cursor = Params.get<lsp::Range>({"range"});
  if (!Cursor)
    return Done(protocolError(lsp::ErrorCode::InvalidParams, "no range"));
  const auto Kinds = Params.get<std::vector<std::string>>({"context", "only"});
  answer(Params, std::move(Done), [=, this](const Document &Own) {
    json::Array Actions;
    std::vector<const Offer *> Taken;
    for (const Offer &Each : Own.Latest->Actions) {
      if (!touches(Each, *Own.Text, *Cursor) ||
          (Kinds && none_of(*Kinds,
                            [&](StringRef Kind) {
                              return Each.Kind.starts_with(Kind);
                            })) ||
          any_of(Taken, [&](const Offer *Old) {
            return Old->Text == Each.Text && Old->Edits == Each.Edits;
          }))
        continue;
      Taken.push_back(&Each);
      json::Value Edit = editOf(Own, Each.Edits, Client.TakesVersionedEdits);
      if (Client.NeedsCommands)
        Actions.push_back(
            json::Object{{"title", asUtf8(Each.Text)},
                         {"command", ApplyCommand},
                         {"arguments", json::Array{std::move(Edit)}}});
      else
        Actions.push_back(json::Object{{"title", asUtf8(Each.Text)},
                                       {"kind", Each.Kind},
                                       {"edit", std::move(Edit)}});
    }
    return Actions;
  });
}

void Server::executeCommand(const RawParams &Params, Reply Done) {
  const std::scoped_lock Held(Lock);
  const json::Array *Arguments = Params.Fields.getArray("arguments");
  if (Params.get<std::string>({"command"}) != ApplyCommand || !Arguments ||
      Arguments->size() != 1)
    return Done(
        protocolError(lsp::ErrorCode::InvalidParams, "no such command"));
  ApplyEdit(json::Object{{"edit", Arguments->front()}},
            "apply " + std::to_string(++LastRequest));
  Done(nullptr);
}

void Server::publish(const Document &Own, ArrayRef<Finding> Findings) {
  json::Array All;
  for (const Finding &Each : Findings)
    All.push_back(
        diagnosticOf(Each, Own.Path,
                     Client.TakesRelated && !Own.Uri.starts_with("untitled:")));
  Publish(json::Object{{"uri", Own.Uri},
                       {"version", Own.Version},
                       {"diagnostics", std::move(All)}});
}

void Server::reviewOne(const std::string &Key,
                       std::unique_lock<std::mutex> &Held) {
  const uint64_t Stamp = Documents[Key].Stamp;
  const std::string Path = Documents[Key].Path;
  Documents[Key].Due.reset();
  std::map<std::string, std::string> Buffers = {{Path, *Documents[Key].Text}};
  for (const auto &[Other, Each] : Documents)
    if (Each.Text)
      Buffers.emplace(Each.Path, *Each.Text);
  std::optional<Command> Compile;
  if (Commands.contains(Path))
    Compile = Commands[Path];
  const auto Current = [&]() -> Document * {
    const auto Found = Documents.find(Key);
    return Found != Documents.end() && Found->second.Stamp == Stamp && !IsEnding
               ? &Found->second
               : nullptr;
  };
  // If stale diagnostics are on show, they are replaced before the slow search
  // for suggestions.
  const auto OnEarly = [&](const Review &Early) {
    const std::scoped_lock Again(Lock);
    if (const Document *Own = Current();
        Own && Own->WasPublished && !Own->Latest)
      publish(*Own, Early.Findings);
  };
  const auto IsStopped = [&] {
    const std::scoped_lock Again(Lock);
    return !Current();
  };

  Held.unlock();
  Review Result;
  const auto Run = [&]() -> Error {
    if (Project Flags(Extra, /*Searches=*/true); !Compile) {
      if (Error Failed =
              Build.empty() ? Error::success() : Flags.use(Build).takeError())
        return Failed;
      if (Error Failed = commandFor(Path, Flags).moveInto(Compile))
        return Failed;
    }
    Result = review(Path, *Compile, Buffers, OnEarly, IsStopped);
    return Error::success();
  };
  if (!CrashRecoveryContext().RunSafely([&] {
        if (Error Failed = Run())
          Result.Findings = {makeFinding(std::move(Failed))};
      }))
    Result.Findings = {makeFinding(
        Diag::FileProblem, {},
        {"culoom crashed. Please report this, with the source file."})};
  Held.lock();

  if (Compile)
    Commands[Path] = *Compile;
  if (Document *Own = Current()) {
    publish(*Own, Result.Findings);
    Own->WasPublished = true;
    Own->Read = Result.Read;
    Own->Latest = std::move(Result);
    for (auto &[Make, Done] : std::exchange(Own->Waiting, {}))
      Done(Make(*Own));
    Wake.notify_all();
  }
}

void Server::work() {
  std::unique_lock Held(Lock);
  while (!IsEnding) {
    const auto Next =
        std::ranges::min_element(Documents, {}, [](const auto &Each) {
          return Each.second.Due.value_or(Clock::time_point::max());
        });
    if (Next == Documents.end() || !Next->second.Due)
      Wake.wait(Held);
    else if (const Clock::time_point Due = *Next->second.Due;
             Due > Clock::now())
      Wake.wait_until(Held, Due);
    else
      reviewOne(std::string(Next->first), Held);
  }
}

int culoom::driver::serve(ArrayRef<Argument> Extra, StringRef Build,
                          StringRef Version, int ClientProcess) {
  endWith(ClientProcess);
  CrashRecoveryContext::Enable();
  lsp::JSONTransport Transport(checkedStandardInput(), outs());
  lsp::MessageHandler Handler(Transport);
  Server Running(Handler, Extra, Build, Version);
  consumeError(Transport.run(Handler));
  return Running.wasShutDown() ? 0 : 1;
}
