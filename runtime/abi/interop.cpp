// The interop construct, and the routines that read its objects.
#include "runtime/abi/routines.h"
#include "runtime/deferred/routine_tasks.h"
#include "runtime/deferred/waits.h"

namespace ferry::abi {
namespace {

enum ReturnCode {
  NoValue = 1,
  Success = 0,
  Empty = -1,
  OutOfRange = -2,
  IsInt = -3,
  IsPointer = -4,
  IsString = -5,
  OtherError = -6,
};

/// How compilers for OpenMP 6.0 pass an action's circumstances.
struct InteropContext {
  static constexpr uint32_t Implicit = 1;
  uint32_t Version, Flags;
  int32_t Thread;
};
struct Dependences {
  int32_t Count, NoAliasCount;
  Dependence *List, *NoAliasList;
};

void waitFor(const Ident *Location, int32_t Thread, const Dependences *On) {
  if (!On || !(On->Count || On->NoAliasCount))
    return;
  deferred::beforeWaitFor(Thread, {On->List, static_cast<size_t>(On->Count)});
  __kmpc_omp_wait_deps(Location, Thread, On->Count, On->List, On->NoAliasCount, On->NoAliasList);
}

Interop *create(const Ident *Location, int32_t Thread, int64_t Number, const Dependences *After) {
  waitFor(Location, Thread, After);
  DataEnvironment *Target = Runtime::get().deviceForConstruct(Number, placeOf(Location));
  if (!Target)
    return nullptr;
  Expected<std::unique_ptr<Interop>> Made = Interop::make(Target->Hardware);
  return statusOf("interop init", Made.takeError()) ? nullptr : Made->release();
}

void use(const Ident *Location, int32_t Thread, Interop *Object, const Dependences *After) {
  waitFor(Location, Thread, After);
  if (Error Failure = Object ? Object->finish() : Error())
    fatalAt(placeOf(Location), std::move(Failure));
}

bool isOutOfRange(int Property) { return Property < Interop::FirstProperty || Property >= 0; }

template <typename T> T property(Interop *Object, int Property, int *Code) {
  int Unwanted = 0;
  int &Result = Code ? *Code : Unwanted;
  if (!Object || isOutOfRange(Property)) {
    Result = Object ? OutOfRange : Empty;
    return {};
  }
  Expected<Interop::Value> Found = Object->value(Property);
  if (statusOf("reading an interop property", Found.takeError())) {
    Result = OtherError;
    return {};
  }
  const T *Value = std::get_if<T>(&*Found);
  Result = Value ? Success : std::array{NoValue, IsInt, IsPointer, IsString}[Found->index()];
  return Value ? *Value : T{};
}

} // namespace

FERRY_EXPORT void __tgt_interop_init(const Ident *Location, int32_t Thread, Interop **Object,
                                     int32_t, int32_t Number, int32_t Count, Dependence *List,
                                     int32_t NoWait) {
  const Dependences After{Count, 0, List, nullptr};
  *Object = create(Location, Thread, Number, NoWait ? nullptr : &After);
  if (NoWait && Count)
    deferred::submitInterop(Location, Thread, *Object, /*Destroys=*/false, {List, List + Count});
}

FERRY_EXPORT void __tgt_interop_use(const Ident *Location, int32_t Thread, Interop **Object,
                                    int32_t, int32_t Count, Dependence *List, int32_t NoWait) {
  if (NoWait && !(*Object && (*Object)->hasCallbacks()))
    return deferred::submitInterop(Location, Thread, *Object, /*Destroys=*/false,
                                   {List, List + Count});
  const Dependences After{Count, 0, List, nullptr};
  use(Location, Thread, *Object, &After);
}

FERRY_EXPORT void __tgt_interop_destroy(const Ident *Location, int32_t Thread, Interop **Object,
                                        int32_t, int32_t Count, Dependence *List, int32_t NoWait) {
  Interop *Ending = std::exchange(*Object, nullptr);
  if (NoWait)
    return deferred::submitInterop(Location, Thread, Ending, /*Destroys=*/true,
                                   {List, List + Count});
  const Dependences After{Count, 0, List, nullptr};
  use(Location, Thread, Ending, &After);
  delete Ending;
}

// A device has one foreign runtime, so the list of preferred ones changes nothing.
FERRY_EXPORT Interop *__tgt_interop_get(const Ident *Location, int32_t, int64_t Number, int32_t,
                                        const void *, const InteropContext *Context,
                                        const Dependences *After) {
  Interop *Made = create(Location, Context->Thread, Number, After);
  if (Made && (Context->Flags & InteropContext::Implicit))
    Made->markImplicit(Context->Thread);
  return Made;
}

FERRY_EXPORT int __tgt_interop_use60(const Ident *Location, Interop *Object,
                                     const InteropContext *Context, const Dependences *After) {
  use(Location, Context->Thread, Object, After);
  return Object ? 0 : -1;
}

FERRY_EXPORT int __tgt_interop_release(const Ident *Location, Interop *Object,
                                       const InteropContext *Context, const Dependences *After) {
  int Status = __tgt_interop_use60(Location, Object, Context, After);
  delete Object;
  return Status;
}

FERRY_EXPORT int ompx_interop_add_completion_callback(Interop *Object, Interop::Callback Call,
                                                      void *Data) {
  if (!Object || !Call)
    return statusOf(__func__, failure("it needs an initialized interop object and a function"));
  Object->onCompletion(Call, Data);
  return 0;
}

/// Newer libomp calls this at every taskwait and barrier.
FERRY_EXPORT void __tgt_target_sync(const Ident *Location, int32_t Thread, void *, void *) {
  for (Interop *Object : Interop::implicitOf(Thread))
    use(Location, Thread, Object, nullptr);
}

FERRY_EXPORT intptr_t omp_get_interop_int(Interop *Object, int Property, int *Code) {
  return property<intptr_t>(Object, Property, Code);
}

FERRY_EXPORT void *omp_get_interop_ptr(Interop *Object, int Property, int *Code) {
  return property<void *>(Object, Property, Code);
}

FERRY_EXPORT const char *omp_get_interop_str(Interop *Object, int Property, int *Code) {
  return property<const char *>(Object, Property, Code);
}

FERRY_EXPORT const char *omp_get_interop_name(Interop *, int Property) {
  return isOutOfRange(Property) ? nullptr : Interop::name(Property);
}

FERRY_EXPORT const char *omp_get_interop_type_desc(Interop *Object, int Property) {
  return !Object || isOutOfRange(Property) ? nullptr : Object->type(Property);
}

/// libomp's omp_get_interop_rc_desc looks for it under this spelling.
FERRY_EXPORT const char *omp_get_interop_rec_desc(Interop *, int Code) {
  static constexpr std::array Meanings{"the property has no value",
                                       "success",
                                       "the object is omp_interop_none",
                                       "there is no such property",
                                       "the property is an integer; use omp_get_interop_int",
                                       "the property is a pointer; use omp_get_interop_ptr",
                                       "the property is a string; use omp_get_interop_str",
                                       "the driver failed; a warning has said why"};
  return Code <= NoValue && Code >= OtherError ? Meanings[NoValue - Code] : nullptr;
}

} // namespace ferry::abi
