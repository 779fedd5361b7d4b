#pragma once

#include <optional>

#include "jit/snippet/subject.h"

// Code to add to a region that changes none of its values and loads one thing more heavily.
namespace uopscope {

// One-cycle instructions in a chain through `reg`, which `producer` wrote. `links` is even.
[[nodiscard]] Bytes chain_links_through(Register reg, const Form& producer, int links);

// Each takes a dispatch slot and no port.
[[nodiscard]] Bytes padding_nops(int count);

// Independent copies of `form`, for the start of an iteration. Nothing if the region leaves too few
// registers free, or they would disturb it.
[[nodiscard]] std::optional<Bytes> blocker_copies(const Subject& subject, const Form& form,
                                                  int count);

}  // namespace uopscope
