// The cache's entries and folder. test/lit/jit has what takes several processes.
#include "runtime/cache/cache.h"
#include "runtime/cache/folder.h"

#include <gtest/gtest.h>

#include <atomic>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <latch>
#include <sys/stat.h>
#include <thread>

namespace ferry::cache {
namespace {

Blob blobOf(std::string_view Text) { return {bytesOf(Text).begin(), bytesOf(Text).end()}; }

class Cache : public testing::Test {
protected:
  Cache() {
    EXPECT_NE(mkdtemp(Chosen.Folder.data()), nullptr);
    Disk.emplace(std::move(*Folder::open(Chosen.Folder, false)));
  }
  ~Cache() override { std::filesystem::remove_all(Chosen.Folder); }

  std::string pathOf(std::string_view Key) const {
    return Chosen.Folder + "/" + fileName(FileKind::Entry, Key);
  }
  void age(std::string_view Key, int Hours) const {
    const timespec Then{std::time(nullptr) - Hours * 3600L, 0}, Times[] = {Then, Then};
    EXPECT_EQ(utimensat(AT_FDCWD, pathOf(Key).c_str(), Times, 0), 0);
  }
  const Folder &disk() const { return *Disk; } // NOLINT(bugprone-unchecked-optional-access)

  CacheSettings Chosen{testing::TempDir() + "ferry-cache-XXXXXX"};
  std::optional<Folder> Disk;
};

// Users have these on disk, so this test never changes.
TEST_F(Cache, OpensAnEntryOfFormat1) {
  using namespace std::string_view_literals;
  std::ofstream(Chosen.Folder + "/ferry-7e9a3748a1e38616b16db0cb5b1ee73b.entry")
      << "FERRYJIT\1\0\0\0\5\0\0\0sm_90code3c3d3d8eb9cca0ab946247829ea4e10e"sv;
  chmod(pathOf("sm_90").c_str(), S_IRUSR);
  EXPECT_EQ(disk().find("sm_90"), blobOf("code"));
}

TEST_F(Cache, NoticesEveryFlippedBitAndEveryCut) {
  Blob File = encodeEntry("key", bytesOf("some machine code"));
  ASSERT_TRUE(decodeEntry(File));
  for (size_t Size = 0; Size < File.size(); ++Size)
    EXPECT_FALSE(decodeEntry(ByteSpan(File).first(Size))) << Size;
  for (size_t Bit = 0; Bit < 8 * File.size(); ++Bit) {
    File[Bit / 8] ^= std::byte(1 << Bit % 8);
    EXPECT_FALSE(decodeEntry(File)) << Bit;
    File[Bit / 8] ^= std::byte(1 << Bit % 8);
  }
}

TEST_F(Cache, TakesALaterFormatForNeitherDamageNorAHit) {
  std::string File("FERRYJIT\2\0\0\0\3\0\0\0keycode", 23);
  std::ofstream(pathOf("key")) << File << digestOf(bytesOf(File));
  chmod(pathOf("key").c_str(), S_IRUSR);
  EXPECT_TRUE(disk().read(fileName(FileKind::Entry, "key")));
  EXPECT_EQ(disk().find("key"), std::nullopt);
}

TEST_F(Cache, DistrustsALinkAndAFileThatOthersCanWrite) {
  ASSERT_FALSE(disk().store("key", bytesOf("code"), Chosen.Bytes));
  chmod(pathOf("key").c_str(), S_IRUSR | S_IWOTH);
  EXPECT_EQ(disk().find("key"), std::nullopt);
  chmod(pathOf("key").c_str(), S_IRUSR);
  EXPECT_NE(disk().find("key"), std::nullopt);
  std::filesystem::rename(pathOf("key"), Chosen.Folder + "/elsewhere");
  std::filesystem::create_symlink("elsewhere", pathOf("key"));
  EXPECT_EQ(disk().find("key"), std::nullopt);
}

TEST_F(Cache, EvictsWhatWasUsedLongestAgo) {
  const Blob Contents(1000);
  constexpr uint64_t RoomForThree = 3500;
  for (int Hours = 9; const char *Key : {"a", "b", "c"}) {
    ASSERT_FALSE(disk().store(Key, Contents, RoomForThree));
    age(Key, Hours--);
  }
  EXPECT_TRUE(disk().find("a"));
  ASSERT_FALSE(disk().store("d", Contents, RoomForThree));
  EXPECT_EQ(disk().list().size(), 3U);
  EXPECT_FALSE(disk().find("b"));
}

TEST_F(Cache, ReadersGetWholeEntriesWhileOthersEvict) {
  Chosen.Bytes = 250'000;
  std::atomic<int> Hits = 0, Misses = 0;
  {
    std::vector<std::jthread> Users;
    Users.reserve(4);
    for (int User = 0; User < 4; ++User)
      Users.emplace_back([&, User] {
        for (int Round = 0; Round < 200; ++Round) {
          const char Key = static_cast<char>('a' + (Round / 2 + User) % 5);
          const Blob Wanted(100'000, std::byte(Key));
          Expected<Product> Got = findOrMake(Chosen, {Key}, [&] { return Blob(Wanted); });
          ASSERT_TRUE(Got && *Got->Bytes == Wanted);
          Hits += Got->From == Origin::Disk;
          Misses += Got->From == Origin::Made;
        }
      });
  }
  EXPECT_GT(Hits, 0);
  EXPECT_GT(Misses, 5) << "entries were evicted";
  EXPECT_LE(disk().list().size(), 2U);
}

TEST_F(Cache, MakesDifferentKeysAtOnceAndOneKeyOnce) {
  std::latch BothAreMaking(2), AllHaveTheirs(6);
  std::atomic<int> Made = 0;
  Chosen.Bytes = 0;
  {
    std::vector<std::jthread> Users;
    Users.reserve(6);
    for (int User = 0; User < 6; ++User)
      Users.emplace_back([&, Key = std::to_string(User % 2)] {
        Expected<Product> Got = findOrMake(Chosen, Key, [&] {
          if (++Made <= 2)
            BothAreMaking.arrive_and_wait();
          return blobOf(Key);
        });
        EXPECT_TRUE(Got && *Got->Bytes == blobOf(Key));
        AllHaveTheirs.arrive_and_wait();
      });
  }
  EXPECT_EQ(Made, 2);
}

TEST_F(Cache, ForgetsAFailure) {
  EXPECT_FALSE(findOrMake(Chosen, "key", [] { return Error(ErrorKind::Failed, "no"); }));
  EXPECT_TRUE(disk().list().empty());
  EXPECT_TRUE(findOrMake(Chosen, "key", [] { return blobOf("yes"); }));
}

} // namespace
} // namespace ferry::cache
