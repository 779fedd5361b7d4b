#include <fmt/format.h>

#include "bench/memory/cache_sharing.h"
#include "bench/memory/measure_memory.h"
#include "bench/memory/memory_limit.h"
#include "cli/commands.h"
#include "cli/host_options.h"
#include "cli/memory_json.h"
#include "cli/memory_options.h"
#include "cli/memory_view.h"
#include "cli/output.h"
#include "support/byte_size.h"
#include "support/files.h"

namespace uopscope {
namespace {

// Enough to get past any first cache.
constexpr std::uint64_t least_max_size = 256 * std::uint64_t{1024};

std::optional<std::uint64_t> max_size_asked_for(const Arguments& arguments) {
  const auto text = arguments.text("--max-size");
  if (!text) {
    return std::nullopt;
  }
  const std::uint64_t bytes = parse_byte_size(*text, "--max-size");
  if (bytes < least_max_size) {
    throw Error(ExitStatus::bad_input,
                fmt::format("--max-size must be at least {}, not {}",
                            byte_size_text(least_max_size), byte_size_text(bytes)));
  }
  return bytes;
}

// The default gives way to a memory limit; a size that the user chose is refused instead.
std::uint64_t default_size_that_fits(std::span<const ReportedCache> caches) {
  const std::uint64_t wanted = default_max_working_set(caches);
  const MemoryRoom room = memory_room();
  // Others in the container may want a little meanwhile.
  const std::uint64_t fitting = room.bytes / mebibyte * 7 / 8 * mebibyte;
  if (fitting >= wanted) {
    return wanted;
  }
  if (fitting == 0) {
    return 2 * mebibyte;
  }
  print_warning(fmt::format("the curve stops at {} rather than {}, because of {}.",
                            byte_size_text(fitting), byte_size_text(wanted), room.limit));
  return fitting;
}

MemoryResults measure_memory_of_host(HostSession& session, std::optional<std::uint64_t> max_size) {
  const int cpu = session.machine().cpu_number();
  MemoryOptions options{.caches = reported_caches(host_topology(), cpu),
                        .tsc_hertz = session.watch(std::chrono::milliseconds(10)).tsc_hertz};
  options.max_bytes = max_size ? *max_size : default_size_that_fits(options.caches);
  require_memory_for(options.max_bytes);
  MemoryResults results = measure_memory(session.sampler(), options);
  results.uarch = session.cpu().uarch.name;
  results.source = session.source();
  results.cpu = cpu;
  return results;
}

ExitStatus memory_command_action(const Arguments& arguments) {
  const Output output(arguments);
  if (const auto file = results_to_show(arguments, "memory")) {
    output.write(memory_view(memory_results_from_json(file->text, file->origin)));
    return ExitStatus::done;
  }
  const std::optional<std::uint64_t> max_size = max_size_asked_for(arguments);
  HostSession session(host_options_of(arguments));
  const ResultSaver saver(arguments, session.cpu().uarch.name, "memory");
  const View view = memory_view(measure_memory_of_host(session, max_size));
  saver.save(view.json);
  output.write(view);
  if (const double contended = session.sampler().contended_share(); contended > 0.5) {
    print_warning(
        fmt::format("another thread shared this core and its caches {:.0f}% of the time. "
                    "Try again later, or another CPU with --cpu.",
                    100 * contended));
  }
  return ExitStatus::done;
}

}  // namespace

Command memory_command() {
  return {
      .name = "memory",
      .summary = "Measure the caches: latency, size, parallelism and bandwidth",
      .description =
          "Finds the levels from the latency of a pointer chase, and puts their measured sizes "
          "beside the reported ones. Also measures store-to-load forwarding and accesses that "
          "cross a line or a page.",
      .examples = {"uopscope memory", "uopscope memory --max-size 2G -o memory.json",
                   "uopscope memory --show zen3"},
      .parameters = with_stored_result_parameters(with_host_parameters(
          {{"--max-size", Takes::text,
            "The largest working set; by default 256M to 768M, going by the last cache", "SIZE"}})),
      .action = memory_command_action};
}

}  // namespace uopscope
