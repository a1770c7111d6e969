#include "utils/simulator/ptx/ptx.h"
#include "utils/simulator/ptx/tokens.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace ferry::ptx {
namespace {

using Name = std::string_view;

bool isOneOf(Name Token, std::initializer_list<Name> Choices) {
  return std::ranges::find(Choices, Token) != Choices.end();
}

/// Zero unless \p Token is a type such as ".b32".
uint64_t bytesOfType(Name Token) {
  uint64_t Bits = 0;
  if (Token.size() > 2 && Name("busf").find(Token[1]) != Name::npos)
    std::from_chars(Token.begin() + 2, Token.end(), Bits);
  return Bits / 8;
}

struct Declaration {
  Name Symbol;
  uint64_t Alignment = 1, ElementBytes = 0, Bytes = 0;
};

/// What one function's body declares and mentions. Its inner scopes are not kept apart.
struct Body {
  Function &Of;
  std::set<Name> Declared = {}, Numbered = {}, Mentioned = {}, Called = {};

  bool declares(Name Symbol) const {
    return Declared.contains(Symbol) ||
           Numbered.contains(Symbol.substr(0, Symbol.find_last_not_of("0123456789") + 1));
  }
};

class Reader {
public:
  explicit Reader(std::string_view Text) : In(Text) {}

  Module read() && {
    while (!In.peek().empty())
      readItem();
    for (const auto &[Caller, F] : Result.Functions)
      std::ranges::for_each(F.Callees, [&](Name Callee) { requireDefined(Callee); });
    std::ranges::for_each(Result.AddressTaken, [&](Name Taken) { requireDefined(Taken); });
    return std::move(Result);
  }

private:
  void requireDefined(Name Symbol) const {
    if (!Result.Functions.find(Symbol)->second.IsDefined &&
        !isOneOf(Symbol, {"vprintf", "malloc", "free", "__assertfail"}))
      throw Invalid("the function '" + std::string(Symbol) + "' is not defined");
  }

  void skipPast(Name End) {
    while (In.take() != End) {
    }
  }

  void readItem() {
    if (isOneOf(In.peek(), {".version", ".target", ".address_size", ".file"}))
      return In.skipLine();
    if (In.takeIf(".section"))
      return skipPast("}");
    if (In.takeIf(".pragma"))
      return skipPast(";");
    if (In.takeIf(".alias"))
      return readAlias();
    const bool IsExternal = In.peek() == ".extern";
    if (isOneOf(In.peek(), {".visible", ".weak", ".extern", ".common"}))
      In.take();
    const Name Kind = In.take();
    if (isOneOf(Kind, {".entry", ".func"}))
      readFunction(Kind == ".entry");
    else if (isOneOf(Kind, {".global", ".const", ".shared"}))
      readVariable(Kind == ".shared", IsExternal);
    else
      In.fail("unexpected '" + std::string(Kind) + "'");
  }

  void readAlias() {
    Function &Alias = Result.Functions[std::string(In.takeName())];
    In.expect(",");
    const Name Target = In.takeName();
    if (!Result.Functions.contains(Target))
      In.fail("unknown symbol '" + std::string(Target) + "'");
    Alias.IsDefined = true;
    Alias.Callees.emplace(Target);
    In.expect(";");
  }

  Declaration readDeclaration() {
    Declaration Read;
    while (In.peek().starts_with('.'))
      if (In.takeIf(".align"))
        Read.Alignment = std::max<uint64_t>(In.takeNumber(), 1);
      else if (In.takeIf(".attribute"))
        skipPast(")");
      else
        Read.ElementBytes = std::max(Read.ElementBytes, bytesOfType(In.take()));
    Read.Symbol = In.takeName();
    for (Read.Bytes = Read.ElementBytes; In.takeIf("["); In.expect("]"))
      Read.Bytes *= In.peek() == "]" ? 0 : In.takeNumber();
    return Read;
  }

  /// For a name at module level. \p From is null in a variable's value.
  void use(Name Symbol, Function *From, bool IsCall) {
    const std::string Quoted = "'" + std::string(Symbol) + "'";
    if (Undefined.contains(Symbol))
      In.fail("the variable " + Quoted + " is not defined");
    if (Result.Functions.contains(Symbol))
      (IsCall ? From->Callees : Result.AddressTaken).emplace(Symbol);
    else if (!Result.Variables.contains(Symbol))
      In.fail("unknown symbol " + Quoted);
    else if (From)
      From->Variables.emplace(Symbol);
  }

  /// A number, or an address such as "generic(table)+8" or one byte of it, "0xFF00(table)".
  uint64_t readElement() {
    uint64_t Value = isName(In.peek()) ? 0 : In.takeNumber();
    for (; !isOneOf(In.peek(), {",", "}", ";"}); Value = 0)
      if (const Name Token = In.take(); isName(Token) && Token != "generic")
        use(Token, nullptr, false);
    return Value;
  }

  void readVariable(bool IsShared, bool IsExternal) {
    const Declaration Read = readDeclaration();
    // The launch sizes an external array in shared memory.
    if (IsExternal && !IsShared) {
      Undefined.insert(Read.Symbol);
      return In.expect(";");
    }
    Undefined.erase(Read.Symbol);
    if (!Result.Variables.contains(Read.Symbol))
      Result.VariableNames.emplace_back(Read.Symbol);
    Variable &Made = Result.Variables[std::string(Read.Symbol)];
    Made = {IsShared, Read.Bytes, {}};
    if (In.takeIf("=")) {
      const bool IsList = In.takeIf("{");
      do {
        uint64_t Element = readElement();
        for (uint64_t Byte = 0; Byte < Read.ElementBytes; ++Byte, Element >>= 8)
          Made.Value.push_back(static_cast<std::byte>(Element));
      } while (IsList && In.takeIf(","));
      if (IsList)
        In.expect("}");
      if (Made.Value.size() > Made.Bytes)
        In.fail("'" + std::string(Read.Symbol) + "' has more values than room");
    }
    In.expect(";");
  }

  std::vector<Declaration> readParameters() {
    std::vector<Declaration> Read;
    if (!In.takeIf("(") || In.takeIf(")"))
      return Read;
    do
      Read.push_back(readDeclaration());
    while (In.takeIf(","));
    In.expect(")");
    return Read;
  }

  void readFunction(bool IsKernel) {
    const std::vector<Declaration> Results = readParameters();
    const Name Symbol = In.takeName();
    Body Inside{Result.Functions[std::string(Symbol)]};
    Function &F = Inside.Of;
    F.IsKernel = IsKernel;
    F.Parameters.clear();
    for (const Declaration &Each : Results)
      Inside.Declared.insert(Each.Symbol);
    for (uint64_t End = 0; const Declaration &Each : readParameters()) {
      const uint64_t Alignment = std::max(Each.ElementBytes, Each.Alignment);
      F.Parameters.push_back({(End + Alignment - 1) / Alignment * Alignment, Each.Bytes});
      End = F.Parameters.back().Offset + Each.Bytes;
      Inside.Declared.insert(Each.Symbol);
    }
    while (!isOneOf(In.peek(), {"{", ";"}))
      if (isOneOf(In.take(), {".maxntid", ".reqntid"}))
        for (F.MaxThreads = In.takeNumber(); In.takeIf(",");)
          F.MaxThreads *= In.takeNumber();
    if (In.takeIf(";"))
      return;
    if (std::exchange(F.IsDefined, true))
      In.fail("'" + std::string(Symbol) + "' is defined twice");
    readBody(Inside);
  }

  void readBody(Body &Inside) {
    In.expect("{");
    for (int Depth = 1; Depth > 0;)
      if (In.takeIf("{"))
        ++Depth;
      else if (In.takeIf("}"))
        --Depth;
      else if (!In.takeIf(";"))
        readStatement(Inside);
    for (const std::set<Name> *Names : {&Inside.Mentioned, &Inside.Called})
      for (const Name Symbol : *Names)
        if (!Inside.declares(Symbol))
          use(Symbol, &Inside.Of, Names == &Inside.Called);
  }

  void readStatement(Body &Inside) {
    if (In.peek() == ".loc")
      return In.skipLine();
    if (In.peek().starts_with(".reg") || isOneOf(In.peek(), {".param", ".local", ".shared"}))
      return readLocals(Inside);
    if (In.takeIf("@")) {
      In.takeIf("!");
      In.takeName();
    }
    const Name First = In.take();
    if (In.takeIf(":")) {
      Inside.Declared.insert(First);
      return;
    }
    if (isOneOf(First, {".callprototype", ".pragma"}))
      return skipPast(";");
    bool AwaitsCallee = First == "call" || First.starts_with("call.");
    if (AwaitsCallee && In.takeIf("("))
      skipPast(")");
    for (Name Token; (Token = In.take()) != ";";) {
      if (!isName(Token))
        continue;
      const bool IsCallee = std::exchange(AwaitsCallee, false);
      Inside.Of.CallsIndirectly |= IsCallee && Token.starts_with('%');
      if (!Token.starts_with('%') && !isOneOf(Token, {"_", "WARP_SZ"}))
        (IsCallee ? Inside.Called : Inside.Mentioned).insert(Token.substr(0, Token.find('.')));
    }
  }

  void readLocals(Body &Inside) {
    const Name Space = In.peek();
    do {
      const Declaration Read = readDeclaration();
      Inside.Of.FrameBytes += Space == ".local" ? Read.Bytes : 0;
      Inside.Of.SharedBytes += Space == ".shared" ? Read.Bytes : 0;
      const bool IsRange = In.takeIf("<");
      (IsRange ? Inside.Numbered : Inside.Declared).insert(Read.Symbol);
      if (IsRange)
        skipPast(">");
    } while (In.takeIf(","));
    In.expect(";");
  }

  Tokens In;
  Module Result;
  /// Variables that have been declared, and not yet defined.
  std::set<Name> Undefined;
};

} // namespace

Module read(std::string_view Text) { return Reader(Text).read(); }

} // namespace ferry::ptx
