#include "utils/replay/comparison.h"

#include "runtime/tooling/source_text.h"
#include "support/errors.h"
#include "support/parse.h"

namespace ferry::replay {
namespace {

using record::Block;

struct Difference {
  uint64_t Bytes = 0, FirstAt = 0;
  std::string Recorded, Now;
};

/// The record knows no types, so this shows the word around \p Offset in the likely ones.
std::string describeWord(ByteSpan Piece, uint64_t Offset) {
  std::string Text = format("byte {:#04x}", static_cast<unsigned>(Piece[Offset]));
  if (const std::optional<int32_t> Integer = readAt<int32_t>(Piece, Offset / 4 * 4))
    Text = format("int {}, float {}", *Integer, std::bit_cast<float>(*Integer));
  if (const std::optional<double> Real = readAt<double>(Piece, Offset / 8 * 8))
    Text += format(", double {}", *Real);
  return Text;
}

void addDifferences(ByteSpan Recorded, ByteSpan Now, uint64_t Start, Difference &Found) {
  for (size_t Offset = 0; Offset < Now.size(); ++Offset)
    if (Recorded[Offset] != Now[Offset] && !Found.Bytes++)
      Found = {1, Start + Offset, describeWord(Recorded, Offset), describeWord(Now, Offset)};
}

std::string titleOf(const Block &Each) {
  if (Each.What != Block::Data)
    return format("'{}'", Each.Name);
  const std::string Place = SourcePlace{Each.Place.c_str()}.text();
  return VariableName{Each.Name.c_str()}.text() +
         (Place.empty() ? "" : format(" (mapped at {})", Place));
}

} // namespace

Expected<std::optional<RecordedResults>>
RecordedResults::open(const std::string &Folder, const record::RecordedLaunch &Launch) {
  const std::string Path = Folder + record::ResultsFile;
  if (access(Path.c_str(), F_OK) != 0)
    return std::optional<RecordedResults>();
  Expected<record::Archive> File = record::Archive::open(Path);
  if (!File)
    return File.takeError();
  record::ResultsManifest Manifest;
  if (Error Failure = decode(File->Manifest, File->Contents.size(), Manifest))
    return std::move(Failure).context(Path + " is damaged");
  if (Manifest.Launch != Launch.File.Checksum)
    return std::optional<RecordedResults>();
  return std::optional(RecordedResults{std::move(*File), std::move(Manifest)});
}

Expected<bool> compare(const Stage &Replayed, const record::LaunchManifest &Launch,
                       const std::optional<RecordedResults> &Results) {
  bool AreEqual = true;
  for (const Block &Each : Launch.Blocks) {
    Difference Found;
    FERRY_TRY(record::forEachPiece(Each, [&](uint64_t Address, uint64_t Bytes) -> Error {
      Expected<Blob> Now = Replayed.read(Address, Bytes);
      if (!Now || !Results)
        return Now.takeError();
      ByteSpan Recorded = Replayed.before(Each, Address, Bytes);
      if (const auto Changed = Results->Manifest.Changed.find(Address);
          Changed != Results->Manifest.Changed.end() && Changed->second.Bytes == Bytes)
        Recorded = Results->File.Contents.subspan(Changed->second.Offset, Bytes);
      addDifferences(Replayed.relocated(Recorded, Address), *Now, Address - Each.Address, Found);
      return {};
    }));
    AreEqual &= !Found.Bytes;
    if (Found.Bytes)
      printLine(format(
          "{} differs in {} of its {} bytes, first at byte {}\n  recorded: {}\n  now:      {}",
          printable(titleOf(Each)), Found.Bytes, Each.Bytes, Found.FirstAt, Found.Recorded,
          Found.Now));
  }
  return AreEqual;
}

} // namespace ferry::replay
