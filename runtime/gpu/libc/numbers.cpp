// Arithmetic that a vendor's math library lacks.

extern "C" {

[[gnu::weak, gnu::always_inline]] int abs(int Value) { return Value < 0 ? -Value : Value; }
[[gnu::weak, gnu::always_inline]] long labs(long Value) { return Value < 0 ? -Value : Value; }
[[gnu::weak, gnu::always_inline]] long long llabs(long long Value) {
  return Value < 0 ? -Value : Value;
}

// What a tag means is left to the implementation.
[[gnu::weak]] double nan(const char *) { return __builtin_nan(""); }
[[gnu::weak]] float nanf(const char *) { return __builtin_nanf(""); }

} // extern "C"
