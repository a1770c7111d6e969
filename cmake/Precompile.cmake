include_guard()

# Parsing these, and the further headers, is half of a build's and of clang-tidy's time. The debug
# preset does without, so a missing #include shows there.
function(ferry_precompile target)
  set(headers algorithm array atomic chrono condition_variable deque functional map memory mutex
              optional set span string thread unordered_map vector ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
