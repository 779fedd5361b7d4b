#pragma once

#include <span>
#include <vector>

#include "bench/host_session.h"
#include "bench/measure_forms.h"
#include "bench/topology.h"

namespace uopscope {

// `count` of the allowed CPUs, each on a physical core of its own that is of the same kind as
// `first`'s and is not `first`'s. Throws Error(unsupported) if there are fewer.
[[nodiscard]] std::vector<int> other_cores(const Topology& topology, std::span<const int> allowed,
                                           int first, std::size_t count);

// As measure_forms, on `jobs` physical cores at once, the session's among them. The others are
// opened with `host`. Only the calling thread calls `options.keep_going`.
[[nodiscard]] Measurements measure_on_cores(HostSession& session, const HostOptions& host,
                                            std::size_t jobs, std::span<const Form* const> forms,
                                            const MeasureOptions& options);

}  // namespace uopscope
