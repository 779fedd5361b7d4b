#include "cli/overwrite_guard.h"

#include <filesystem>

#include "support/text.h"

namespace uopscope {

void refuse_to_overwrite(const Arguments& arguments,
                         std::initializer_list<std::string_view> inputs) {
  const std::string output = arguments.text("--output").value_or("-");
  if (output == "-") return;
  for (const std::string_view parameter : inputs) {
    for (const std::string& input : arguments.all(parameter)) {
      if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored)) {
        throw Error(ExitStatus::bad_input,
                    "the output would replace the input " + in_quotes(input));
      }
    }
  }
}

}  // namespace uopscope
