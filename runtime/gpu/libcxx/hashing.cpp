// What std::hash and the unordered containers need of libstdc++'s shared library.
#include <stddef.h>

namespace {

bool isPrime(size_t Number) {
  for (size_t Factor = 2; Factor * Factor <= Number; ++Factor)
    if (Number % Factor == 0)
      return false;
  return true;
}

size_t littleEndian(const unsigned char *Bytes, size_t Count) {
  size_t Word = 0;
  while (Count--)
    Word = Word << 8 | Bytes[Count];
  return Word;
}

} // namespace

// NOLINTBEGIN(bugprone-std-namespace-modification, readability-identifier-naming)
namespace std {

/// MurmurHash64A, as on the host, so that a kernel finds keys in a table that the host has filled.
[[gnu::weak]] size_t _Hash_bytes(const void *Data, size_t Length, size_t Seed) {
  constexpr size_t Multiplier = 0xc6a4a7935bd1e995;
  const auto Fold = [](size_t Word) { return Word ^ Word >> 47; };
  const auto *Bytes = static_cast<const unsigned char *>(Data);
  size_t Hash = Seed ^ Length * Multiplier;
  for (; Length >= sizeof Hash; Length -= sizeof Hash, Bytes += sizeof Hash)
    Hash = (Hash ^ Fold(littleEndian(Bytes, sizeof Hash) * Multiplier) * Multiplier) * Multiplier;
  if (Length)
    Hash = (Hash ^ littleEndian(Bytes, Length)) * Multiplier;
  return Fold(Fold(Hash) * Multiplier);
}

namespace __detail {

struct _Prime_rehash_policy {
  /// It is passed as std::pair<bool, size_t> is.
  struct Verdict {
    bool MustGrow;
    size_t Buckets;
  };

  /// A table's number of buckets, if it needs at least \p Least.
  [[gnu::weak]] size_t _M_next_bkt(size_t Least) const;
  [[gnu::weak]] Verdict _M_need_rehash(size_t Buckets, size_t Elements, size_t Added) const;

  float MostLoad;
  /// The table is looked at again when it exceeds this many elements.
  mutable size_t Capacity;
};

size_t _Prime_rehash_policy::_M_next_bkt(size_t Least) const {
  // A table of one bucket allocates nothing.
  if (Least == 0)
    return 1;
  size_t Buckets = Least < 2 ? 2 : Least;
  while (!isPrime(Buckets))
    ++Buckets;
  Capacity = size_t(double(Buckets) * MostLoad);
  return Buckets;
}

auto _Prime_rehash_policy::_M_need_rehash(size_t Buckets, size_t Elements, size_t Added) const
    -> Verdict {
  if (Elements + Added <= Capacity)
    return {};
  Capacity = size_t(double(Buckets) * MostLoad);
  if (Elements + Added <= Capacity)
    return {};
  constexpr size_t FewestBuckets = 13;
  const size_t Needed = size_t(double(Elements + Added) / MostLoad) + 1;
  const size_t Doubled = Buckets * 2 < FewestBuckets ? FewestBuckets : Buckets * 2;
  return {true, _M_next_bkt(Needed < Doubled ? Doubled : Needed)};
}

} // namespace __detail
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification, readability-identifier-naming)
