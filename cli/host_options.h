#pragma once

#include <vector>

#include "bench/host_session.h"
#include "cli/command.h"
#include "instr_db/form_names.h"

namespace uopscope {

// `before`, then the options of every command that measures.
[[nodiscard]] std::vector<Parameter> with_host_parameters(std::vector<Parameter> before);

[[nodiscard]] HostOptions host_options_of(const Arguments& arguments);

// Those of `forms`, which `query` selected, that the CPU has. Throws if a name leaves none.
[[nodiscard]] std::vector<const Form*> supported_forms(std::vector<const Form*> forms,
                                                       const FormQuery& query,
                                                       const CpuIdentity& cpu);

}  // namespace uopscope
