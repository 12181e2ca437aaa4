#pragma once

// The kinds of function that a job is made of, and how each may be run.

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace millrace {
namespace detail {

template <class F>
class Shared {
 public:
  explicit Shared(F function) : function_(std::make_shared<const F>(std::move(function))) {}
  [[nodiscard]] const F& get() const { return *function_; }

 private:
  std::shared_ptr<const F> function_;
};

/// The function itself, whether or not it was marked as shared.
template <class F>
F& unwrap(F& function) {
  return function;
}
template <class F>
const F& unwrap(Shared<F>& function) {
  return function.get();
}
template <class F>
const F& unwrap(const Shared<F>& function) {
  return function.get();
}
template <class F>
using Unwrapped = decltype(unwrap(std::declval<F&>()));

// A name is ambiguous in Probe exactly if F declares it too, with any signature. So a hook with the
// wrong parameters is an error, and is not passed over in silence.
struct Hooks {
  int setup;
  int cleanup;
};
template <class F>
struct Probe : F, Hooks {};
template <class F>
concept Derivable = std::is_class_v<F> && !std::is_final_v<F>;

template <class F, class Out>
concept HasSetup = requires(F& function, Out& out) { function.setup(out); };
template <class F, class Out>
concept HasCleanup = requires(F& function, Out& out) { function.cleanup(out); };
template <class F>
concept NamesSetup = Derivable<F> && !requires { &Probe<F>::setup; };
template <class F>
concept NamesCleanup = Derivable<F> && !requires { &Probe<F>::cleanup; };

/// May run on any thread, over any piece of the data.
template <class F>
concept Stateless = std::is_function_v<std::remove_pointer_t<F>> ||
                    std::is_const_v<std::remove_reference_t<Unwrapped<F>>> ||
                    (std::is_empty_v<F> && Derivable<F> && !NamesSetup<F> && !NamesCleanup<F>);

/// Whether F will do as a mapper or reducer; if not, compiling stops with the reason.
template <class F, class Out>
constexpr bool check_task_function() {
  constexpr bool kCopyable = Stateless<F> || std::is_copy_assignable_v<F>;
  static_assert(kCopyable,
                "millrace: a mapper or reducer that holds something must be a copyable class "
                "without references, or be wrapped in mr::shared().");
  constexpr bool kHooksFit =
      (!NamesSetup<F> || HasSetup<F, Out>) && (!NamesCleanup<F> || HasCleanup<F, Out>);
  static_assert(kHooksFit, "millrace: setup and cleanup must be public and take (auto& out).");
  return kCopyable && kHooksFit;
}

/// Gives each split or partition a fresh copy of a stateful function, and calls its hooks.
template <class F>
class Instance {
 public:
  explicit Instance(const F& prototype) : prototype_(prototype) {
    if constexpr (Stateless<F>) function_.emplace(prototype);
  }

  template <class Out>
  void begin(Out& out) {
    if constexpr (!Stateless<F>) function_.emplace(prototype_);
    if constexpr (HasSetup<F, Out>) get().setup(out);
  }

  template <class Out>
  void end(Out& out) {
    if constexpr (HasCleanup<F, Out>) get().cleanup(out);
    if constexpr (!Stateless<F>) function_.reset();
  }

  /// Only between begin() and end().
  auto& get() { return unwrap(*function_); }  // NOLINT(bugprone-unchecked-optional-access)

 private:
  const F& prototype_;
  std::optional<F> function_;
};

}  // namespace detail

/// Marks a function that holds something, such as a setting or a side table, as safe for all
/// threads to call at once. It is called as const. Capture by value: the job runs after its
/// definition has returned.
template <class F>
detail::Shared<F> shared(F function) {
  // Holding a reference is what keeps a trivially copyable closure from having standard layout.
  static_assert(std::is_standard_layout_v<F> || !std::is_trivially_copyable_v<F> ||
                    std::is_copy_assignable_v<F>,
                "millrace: a shared function must capture by value, because the job runs after its "
                "definition has returned.");
  static_assert(!detail::NamesSetup<F> && !detail::NamesCleanup<F>,
                "millrace: a class with setup or cleanup has state, so it cannot be shared.");
  return detail::Shared<F>(std::move(function));
}

}  // namespace millrace
