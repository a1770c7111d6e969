// usage: fuzz --parser=NAME [LIBFUZZER-ARGUMENT...]
// Feeds one of Ferry's own parsers. The sanitizers and libFuzzer's limits find most faults.
#include "plugins/amdgpu/kernel_metadata.h"
#include "runtime/cache/entry.h"
#include "runtime/image/images.h"
#include "runtime/image/needs.h"
#include "runtime/image/program_images.h"
#include "support/errors.h"
#include "support/parse.h"
#include "support/print_reader.h"
#include "support/settings.h"

#include <algorithm>
#include <map>

using namespace ferry;

namespace {

void require(bool Holds) {
  if (!Holds)
    __builtin_trap();
}

void requireInside(ByteSpan Part, ByteSpan Whole) {
  require(Part.empty() || (Part.data() >= Whole.data() &&
                           Part.data() + Part.size() <= Whole.data() + Whole.size()));
}

void offloadBinary(ByteSpan Input) {
  for (const plugin::Image &Each : imagesInProgram(Input)) {
    requireInside(Each.Bytes, Input);
    requireInside(Each.Ir, Input);
    if (!Each.Bytes.empty())
      requireInside(registeredImage(Each.Bytes, Input).Bytes, Input);
  }
}

void elf(ByteSpan Input) {
  requireInside(identifyImage(Input).Ir, Input);
  const std::optional<ElfFile> File = ElfFile::open(Input);
  if (!File)
    return;
  (void)checkNeeds(*File);
  const std::vector<std::string_view> Names = File->symbolsFrom("");
  for (const std::string_view Name : std::span(Names).first(std::min<size_t>(Names.size(), 3))) {
    requireInside(File->contentsOf(Name), Input);
    File->relocatesAgainst(Name);
  }
  for (const std::string_view Name : File->imports())
    requireInside(bytesOf(Name), Input);
#if FERRY_HAVE_HSA
  (void)plugin::amdgpu::readKernelMetadata(*File);
#endif
}

void cacheEntry(ByteSpan Input) {
  (void)cache::decodeEntry(Input);
  // No mutation would get past the checksum.
  const std::string Sealed = std::string(textOf(Input)) + cache::digestOf(Input);
  Expected<cache::Entry> Read = cache::decodeEntry(bytesOf(Sealed));
  if (Read && Read->Version == cache::FormatVersion)
    require(textOf(cache::encodeEntry(Read->Key, Read->Contents)) == Sealed);
}

/// The input is a record's place, its claimed length, and the ring's contents from there on.
void printChannel(ByteSpan Input) {
  using services::PrintRing;
  static PrintRing Ring;
  const uint32_t Place = readAt<uint16_t>(Input).value_or(0) % PrintRing::SlotCount;
  const ByteSpan Text =
      slice(Input, 6,
            std::min<size_t>(Input.size() - 6, PrintRing::Capacity - Place * PrintRing::SlotBytes));
  auto *Start = reinterpret_cast<std::byte *>(&Ring.Contents[Place * PrintRing::SlotBytes]);
  std::ranges::copy(Text, Start);
  Ring.RecordBytes[Place] = readAt<uint32_t>(Input, 2).value_or(0);
  Ring.HasNews = 1;
  PrintReader(Ring).drain();
  require(!Ring.HasNews && !Ring.RecordBytes[Place]);
  std::fill_n(Start, Text.size(), std::byte{0});
}

/// The input is an environment, one variable to a line.
void settings(ByteSpan Input) {
  const std::vector<std::string_view> Views = split(textOf(Input), '\n');
  std::vector<std::string> Lines(Views.begin(), Views.end());
  std::vector<char *> Entries(Lines.size() + 1);
  std::ranges::transform(Lines, Entries.begin(), [](std::string &Line) { return Line.data(); });
  char **Own = std::exchange(environ, Entries.data());
  Expected<Settings> Read = Settings::fromEnvironment();
  environ = Own;
  require(Read ? Read->DeferredStreams >= 1 && Read->Jit.Level <= 3
               : Read.error().message().find("expected") != std::string::npos);
  // Only the simulator has a setting of this kind.
  for (const std::string_view Line : Views)
    if (auto Time = parseTime(Line.substr(Line.find('=') + 1)))
      require(Time->count() > 0);
}

void (*Chosen)(ByteSpan);

} // namespace

extern "C" int LLVMFuzzerInitialize(int *Count, char ***Words) {
  const std::map<std::string, void (*)(ByteSpan)> Parsers{{"--parser=offload", offloadBinary},
                                                          {"--parser=elf", elf},
                                                          {"--parser=cache", cacheEntry},
                                                          {"--parser=print", printChannel},
                                                          {"--parser=settings", settings}};
  const auto Found = Parsers.find(*Count > 1 ? (*Words)[1] : "");
  if (Found == Parsers.end())
    fatal(failure("start with --parser=offload, elf, cache, print or settings"));
  Chosen = Found->second;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Chosen(std::as_bytes(std::span(Data, Size)));
  return 0;
}
