// Reading images, whole and damaged.
#include "runtime/image/images.h"
#include "runtime/image/program_images.h"
#include "test/unit/conformance_images.h"

#include <gtest/gtest.h>

#include <random>

namespace ferry {
namespace {

TEST(Images, NameTheArchitecturesThatTheyWereBuiltFor) {
  std::string Names;
  for (ByteSpan Bytes : test::conformanceImages()) {
    plugin::Image Code = identifyImage(Bytes);
    Names += (Names.empty() ? "" : ",") + Code.Arch;
    EXPECT_FALSE(Code.HasUnboundedStack);
    std::optional<ElfFile> Elf = ElfFile::open(Bytes);
    EXPECT_EQ(readAt<long>(Elf ? Elf->contentsOf("Counter") : ByteSpan()), 40) << Code.Arch;
  }
  EXPECT_EQ(Names, FERRY_IMAGE_ARCHS);
}

TEST(Images, AreNeverReadPastTheirEnd) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  for (ByteSpan Whole : test::conformanceImages())
    for (int Trial = 0; Trial < 300; ++Trial) {
      ByteSpan Kept = Whole.first(Trial % 2 ? Whole.size() : 1 + Random() % Whole.size());
      std::vector<std::byte> Damaged(Kept.begin(), Kept.end());
      for (int Flip = 0; Flip < 200; ++Flip)
        Damaged[Random() % Damaged.size()] = static_cast<std::byte>(Random());
      EXPECT_FALSE(identifyImage(Damaged).Arch.empty());
      EXPECT_TRUE(imagesInProgram(Damaged).empty());
      std::optional<ElfFile> Elf = ElfFile::open(Damaged);
      ByteSpan Found = Elf ? Elf->contentsOf("Counter") : ByteSpan();
      EXPECT_TRUE(Found.empty() ||
                  (Found.data() >= Damaged.data() && &Found.back() <= &Damaged.back()));
    }
}

TEST(Images, AreRefusedIfTheirSectionsLieOnTopOfEachOther) {
  const ByteSpan Whole = test::conformanceImages().front();
  std::vector<std::byte> Piled(Whole.begin(), Whole.end());
  const Elf64_Ehdr Header = readAt<Elf64_Ehdr>(Whole).value_or(Elf64_Ehdr{});
  Elf64_Shdr Everything{};
  Everything.sh_type = SHT_SYMTAB;
  Everything.sh_size = Whole.size();
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index)
    std::memcpy(&Piled[Header.e_shoff + Index * sizeof Everything], &Everything, sizeof Everything);
  EXPECT_TRUE(ElfFile::open(Whole));
  EXPECT_FALSE(ElfFile::open(Piled));
}

} // namespace
} // namespace ferry
