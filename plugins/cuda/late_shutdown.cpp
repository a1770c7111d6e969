#include "plugins/cuda/late_shutdown.h"

#include "support/errors.h"
#include "support/imports.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <cxxabi.h>
#include <functional>

namespace ferry::plugin::cuda {
namespace {

struct Postponed {
  std::function<void()> Register;
  Postponed *Older;
};
/// It has no lock, which a fork could leave held.
std::atomic<Postponed *> Newest{nullptr};

int postpone(std::function<void()> Register) {
  auto *Added = new Postponed{std::move(Register), Newest};
  while (!Newest.compare_exchange_weak(Added->Older, Added)) {
  }
  return 0;
}

int postponeDestructor(void (*Handler)(void *), void *Argument, void *Library) {
  return postpone([=] { __cxxabiv1::__cxa_atexit(Handler, Argument, Library); });
}

int postponeHandler(void (*Handler)(int, void *), void *Argument) {
  return postpone([=] { on_exit(Handler, Argument); });
}

void finalize(void *Library) {
  std::vector<std::unique_ptr<Postponed>> All;
  for (Postponed *Each = Newest.exchange(nullptr); Each; Each = Each->Older)
    All.emplace_back(Each);
  for (; !All.empty(); All.pop_back())
    All.back()->Register();
  __cxxabiv1::__cxa_finalize(Library);
}

} // namespace

void postponeExitHandlers(const void *Code) {
  warnOnFailure(redirectImports(Code, std::array<Redirection, 3>{{
                                          {"__cxa_finalize", finalize},
                                          {"__cxa_atexit", postponeDestructor},
                                          {"on_exit", postponeHandler},
                                      }}));
}

} // namespace ferry::plugin::cuda
