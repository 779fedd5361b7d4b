#include "bench/event_names.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>

#include "support/text.h"

namespace uopscope {
namespace {

// Loaded on demand: linking its 40,000 relocations would slow the start of every command.
class Libpfm {
 public:
  Libpfm() : library_(dlopen("libpfm.so.4", RTLD_NOW)) {
    if (library_ == nullptr) {
      throw Error(ExitStatus::unsupported, "event names need libpfm4, which is not installed");
    }
    // A failure here comes back from every later call.
    function<decltype(pfm_initialize)>("pfm_initialize")();
  }

  [[nodiscard]] PerfEvent encode(const std::string& name, const std::string& hint) const {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    pfm_perf_encode_arg_t encoding{.attr = &attributes, .size = sizeof(pfm_perf_encode_arg_t)};
    const pfm_err_t result = function<decltype(pfm_get_os_event_encoding)>(
        "pfm_get_os_event_encoding")(name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    if (result != PFM_SUCCESS) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("unknown event {} (libpfm4: {}).{}", in_quotes(name),
                              function<decltype(pfm_strerror)>("pfm_strerror")(result), hint));
    }
    if (attributes.exclude_user != 0 || attributes.exclude_kernel == 0) {
      throw Error(ExitStatus::bad_input,
                  fmt::format("cannot count {}: only one thread's events in user mode are counted",
                              in_quotes(name)));
    }
    return {.name = name,
            .type = attributes.type,
            .config = attributes.config,
            .config1 = attributes.config1,
            .config2 = attributes.config2};
  }

 private:
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  void* library_;
};

}  // namespace

PerfEvent event_named(std::string_view name, const CoreDesign& core, CoreKind kind) {
  const std::string lower = to_lower(name);
  if (lower == "branch-misses") return generic_event(GenericEvent::branch_misses, kind);
  if (lower == "l1-dcache-load-misses") return generic_event(GenericEvent::l1_load_misses, kind);
  std::vector<std::string_view> built_in;
  for (const PmuEvent& event : pmu_of(core).events) {
    if (event.name == lower) {
      return raw_event(event, kind);
    }
    built_in.push_back(event.name);
  }
  if (const auto config =
          lower.starts_with('r') ? parse_integer(lower.substr(1), 16) : std::nullopt;
      config >= 0) {
    return for_core_kind(
        {.name = lower, .type = PERF_TYPE_RAW, .config = static_cast<std::uint64_t>(*config)},
        kind);
  }
  static const Libpfm libpfm;
  const PerfEvent event = libpfm.encode(std::string(name), did_you_mean(name, built_in));
  // On a hybrid, libpfm4's raw encodings are those of the performance cores, whose PMU has that
  // type. They mean something else to the other cores, so the kernel is left to refuse them there.
  return event.type == PERF_TYPE_RAW ? event : for_core_kind(event, kind);
}

}  // namespace uopscope
