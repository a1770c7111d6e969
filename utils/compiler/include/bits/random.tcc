// libstdc++'s distributions, with a std::generate_canonical that needs no `long double` at run
// time. It gives the same bits as the host's. From release 16 on, the library's own needs none.
#pragma once

#if _GLIBCXX_RELEASE >= 16
#include_next <bits/random.tcc>
#else

#define generate_canonical __ferry_unused_generate_canonical
#include_next <bits/random.tcc>
#undef generate_canonical

namespace std {

/// The number of an engine's values, to the power of each index, rounded at each step.
template <typename _Real, typename _Engine, size_t _Exponent> struct __ferry_power {
  static constexpr _Real __value =
      _Real(__ferry_power<_Real, _Engine, _Exponent - 1>::__value *
            (static_cast<long double>(_Engine::max()) - _Engine::min() + 1));
};
template <typename _Real, typename _Engine> struct __ferry_power<_Real, _Engine, 0> {
  static constexpr _Real __value = 1;
};

template <typename _Real, typename _Engine>
_Real __ferry_draw(_Engine &, integral_constant<size_t, 0>) {
  return 0;
}
template <typename _Real, typename _Engine, size_t _Draws>
_Real __ferry_draw(_Engine &__engine, integral_constant<size_t, _Draws>) {
  constexpr _Real __weight = __ferry_power<_Real, _Engine, _Draws - 1>::__value;
  const _Real __lower = std::__ferry_draw<_Real>(__engine, integral_constant<size_t, _Draws - 1>());
#ifdef __aarch64__
  // That host fuses the product with the sum, as the GPU does.
  return __lower + _Real(__engine() - _Engine::min()) * __weight;
#else
  const _Real __upper = _Real(__engine() - _Engine::min()) * __weight;
  // The test keeps the product from being fused with the sum, since the host rounds both.
  return __lower + (__upper > __weight / 2 ? __upper : 0);
#endif
}

/// For an engine of 2^k values, the library divides two logarithms to find k. The host's `long
/// double` rounds that down to k - 1 where this has bit k.
#ifdef __aarch64__
constexpr unsigned long long __ferry_short_logarithms = 0x8421000021001048ULL;
#else
constexpr unsigned long long __ferry_short_logarithms = 0x124000012004080ULL;
#endif

template <typename _Real, size_t _Bits, typename _Engine>
_Real generate_canonical(_Engine &__engine) {
  constexpr unsigned long long __span = _Engine::max() - _Engine::min();
  constexpr bool __is_short = !(__span & (__span + 1)) && (__ferry_short_logarithms & (__span + 1));
  constexpr size_t __bits_a_draw = __span + 1 ? 63 - __builtin_clzll(__span + 1) - __is_short : 64;
  constexpr size_t __digits = numeric_limits<_Real>::digits;
  constexpr size_t __wanted = _Bits < __digits ? _Bits : __digits;
  constexpr size_t __draws = __wanted ? (__wanted - 1) / __bits_a_draw + 1 : 1;
  constexpr _Real __whole = __ferry_power<_Real, _Engine, __draws>::__value;
  const _Real __share =
      std::__ferry_draw<_Real>(__engine, integral_constant<size_t, __draws>()) / __whole;
  return __share < 1 ? __share : 1 - numeric_limits<_Real>::epsilon() / 2;
}

} // namespace std

#endif
