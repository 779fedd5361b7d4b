#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/host.h"
#include "cli/commands.h"
#include "cli/figure_view.h"
#include "cli/form_options.h"
#include "cli/form_view.h"
#include "cli/json_text.h"
#include "cli/output.h"
#include "instr_db/microarchitecture.h"
#include "instr_db/table_store.h"

namespace uopscope {
namespace {

std::vector<const Form*> listed_forms(const Arguments& arguments) {
  std::vector<const Form*> forms = select_forms(form_query_of(arguments));
  const auto keep_supported = [&](const FeatureSet& features) {
    std::erase_if(forms, [&](const Form* form) { return !features.supports(form->isa_set); });
  };
  if (arguments.has("--host")) {
    keep_supported(host_cpu().features);
  }
  if (const auto uarch = arguments.text("--uarch")) {
    keep_supported(microarchitecture_named(*uarch).features());
  }
  return forms;
}

View form_listing(const std::vector<const Form*>& forms, Format format) {
  if (format == Format::json) {
    JsonLines json;
    json.add_array("forms", forms.size(), [&](std::size_t i) { return form_as_json(*forms[i]); });
    return {.json = std::move(json).finish()};
  }
  Grid grid{
      {{"form"}, {"access"}, {"extension"}, {"ISA set"}, {"category"}, {"CPL", Align::right}}};
  for (const Form* form : forms) {
    grid.rows.push_back({form->name, access_summary(*form), std::string(form->extension),
                         std::string(form->isa_set), std::string(form->category),
                         std::to_string(privilege_level(*form))});
  }
  View view;
  view.add(std::move(grid));
  view.paragraph(counted(forms.size(), "form") + ".");
  return view;
}

View name_listing(const std::vector<const Form*>& forms) {
  View view{.csv = Grid{{{"form"}}}};
  nlohmann::ordered_json json{{"forms", nlohmann::ordered_json::array()}};
  std::string lines;
  for (const Form* form : forms) {
    view.csv->rows.push_back({form->name});
    json["forms"].push_back(form->name);
    lines += (lines.empty() ? "" : "\n") + form->name;
  }
  view.paragraph(std::move(lines));
  view.json = json_by_lines(json);
  return view;
}

View label_listing(const std::vector<const Form*>& forms) {
  View view{.csv = Grid{{{"label"}, {"name"}, {"forms"}}}};
  nlohmann::ordered_json json;
  for (const auto& [key, title, label] : {std::tuple("isa_sets", "ISA set", &Form::isa_set),
                                          std::tuple("extensions", "extension", &Form::extension),
                                          std::tuple("categories", "category", &Form::category)}) {
    std::map<std::string, std::size_t> counts;
    for (const Form* form : forms) {
      ++counts[std::string(form->*label)];
    }
    Grid grid{{{title}, {"forms", Align::right}}};
    for (const auto& [name, count] : counts) {
      grid.rows.push_back({name, std::to_string(count)});
      view.csv->rows.push_back({title, name, std::to_string(count)});
    }
    view.add(std::move(grid));
    json[key] = counts;
  }
  view.json = json_by_lines(json);
  return view;
}

View table_listing(const Arguments& arguments) {
  Grid grid{{{"table"}, {"forms", Align::right}, {"source"}}};
  nlohmann::ordered_json json{{"tables", nlohmann::ordered_json::array()}};
  const auto uarch = arguments.text("--uarch");
  for (const Table& table : TableStore(print_warning).load_all(form_filter_of(arguments))) {
    if (uarch && table.uarch != microarchitecture_named(*uarch).name) {
      continue;
    }
    if (arguments.has("--host") && table.uarch != host_cpu().uarch.name) {
      continue;
    }
    grid.rows.push_back(
        {label_of(table), std::to_string(table.forms.size()), describe_source(table)});
    auto& item = json["tables"].emplace_back(table_as_reference(table));
    item["forms"] = table.forms.size();
  }
  if (grid.rows.empty()) {
    print_note(
        "No such table is stored. `uopscope measure --save` and `uopscope import` add them.");
  }
  return {.blocks = {std::move(grid)}, .json = json_by_lines(json)};
}

ExitStatus list_forms(const Arguments& arguments) {
  const Output output(arguments);
  if (std::ranges::count_if(std::array{"--names", "--summary", "--tables"},
                            [&](const char* option) { return arguments.has(option); }) > 1) {
    throw Error(ExitStatus::bad_input, "give only one of --names, --summary and --tables");
  }
  if (arguments.has("--tables")) {
    output.write(table_listing(arguments));
  } else if (arguments.has("--summary")) {
    output.write(label_listing(listed_forms(arguments)));
  } else if (arguments.has("--names")) {
    output.write(name_listing(listed_forms(arguments)));
  } else {
    output.write(form_listing(listed_forms(arguments), output.format()));
  }
  return ExitStatus::done;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List the instruction forms, or the stored tables",
          .description =
              "The catalogue is the same on every machine. Access is r (read) or w (written) for "
              "each operand in order, then for the hidden ones by name. CPL 0 means privileged.",
          .examples = {"uopscope list 'vpsad*'", "uopscope list --isa avx512 --category convert",
                       "uopscope list --host --summary", "uopscope list --tables"},
          .parameters = with_form_parameters(
              {}, {{"--host", Takes::nothing, "Only what this CPU has"},
                   {"--uarch", Takes::text, "Only what this microarchitecture has", "NAME"},
                   {"--names", Takes::nothing, "Print the names alone, one a line"},
                   {"--summary", Takes::nothing, "Count the forms by ISA set, extension, category"},
                   {"--tables", Takes::nothing, "List the stored tables instead"}}),
          .action = list_forms};
}

}  // namespace uopscope
