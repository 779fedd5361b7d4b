#include "analysis/counts/perf_line.h"

#include <algorithm>
#include <span>
#include <vector>

#include "analysis/counts/count_reader.h"
#include "support/text.h"

namespace uopscope {
namespace {

using PerfFields = std::span<const std::string_view>;

bool is_all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool starts_like_count(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return text.starts_with("<not") || (!text.empty() && is_digit(text[0]));
}

// perf prints nanoseconds after a point, whatever the locale.
bool is_interval_time(std::string_view text) {
  const std::size_t point = text.find('.');
  return point != std::string_view::npos && text.size() - point > 6 &&
         is_all_digits(text.substr(0, point)) && is_all_digits(text.substr(point + 1));
}

// "S0-D0-C1" or "N0", which the number of its CPUs follows.
bool is_cpu_aggregate(std::string_view text) {
  return text.size() > 1 && (text[0] == 'S' || text[0] == 'N') && is_digit(text[1]);
}

// "CPU3", or a thread as "name-1234".
bool is_cpu_or_thread(std::string_view text) {
  const std::size_t hyphen = text.rfind('-');
  return (text.starts_with("CPU") && is_all_digits(text.substr(3))) ||
         (hyphen != std::string_view::npos && hyphen > 0 && is_all_digits(text.substr(hyphen + 1)));
}

// Removes the fields before the count.
PerfPlace take_place(PerfFields& fields) {
  PerfPlace place;
  if (fields.size() > 1 && (is_interval_time(fields[0]) || fields[0] == "summary")) {
    place.time = fields[0] == "summary" ? "" : fields[0];
    fields = fields.subspan(1);
  }
  if (fields.size() > 2 && is_cpu_aggregate(fields[0]) && is_all_digits(fields[1])) {
    place.unit = fields[0];
    fields = fields.subspan(2);
  } else if (const auto last = std::ranges::find_if(fields, is_cpu_or_thread);
             last != fields.end()) {
    place.unit =
        join(PerfFields(fields.begin(), last + 1), " ");  // A thread's name may hold spaces.
    fields = PerfFields(last + 1, fields.end());
  }
  return place;
}

// Reads "cycles", "cycles:upp", "cpu_core/cycles/u" and "cpu_core/cycles:u/".
void take_event(std::string_view written, PerfLine& line) {
  const auto parts = split(written, '/');
  const bool has_pmu = parts.size() == 3;
  const auto name = split(has_pmu ? parts[1] : written, ':');
  const std::string modifiers =
      join(PerfFields(name).subspan(1), "").append(has_pmu ? parts[2] : "");
  line.pmu = has_pmu && parts[0] != "cpu" ? parts[0] : "";
  const auto meaning = meaning_of_event(name[0]);
  // Anything else after a colon, such as a counter mask, changes what is counted.
  if (meaning && modifiers.find_first_not_of("ukhIGHpPSDWeb:") == std::string::npos) {
    line.count = {.event = event_key(name[0]), .meaning = *meaning};
    if (contains(modifiers, "u") != contains(modifiers, "k")) {
      line.count->modes = contains(modifiers, "u") ? "u" : "k";
    }
  }
}

// "TopdownL1 (cpu_core)" heads that PMU's metrics, and --no-merge prints "cycles [cpu_core]".
void take_bracketed_pmu(std::string_view text, PerfLine& line) {
  for (const std::string_view opening : {"(cpu_", "[cpu_"}) {
    if (const std::size_t start = text.find(opening); start != std::string_view::npos) {
      line.pmu = text.substr(start + 1, text.find_first_of(")]", start) - start - 1);
    }
  }
}

std::optional<PerfMetric> metric_named(std::string_view unit, std::string_view value) {
  const auto words = split_words(unit.substr(unit.starts_with('%') ? 1 : 0));
  const auto counted = words.empty() ? std::nullopt : meaning_of_metric(words[0]);
  const auto percent = parse_decimal(value);
  if (!counted || !percent || *percent < 0 || *percent > 100) {
    return std::nullopt;
  }
  return PerfMetric{.counted = *counted, .percent = *percent};
}

// "#   32.0 %  tma_backend_bound" or ",,,30.6,%  tma_backend_bound"
std::optional<PerfMetric> metric_in_line(std::string_view text) {
  const std::size_t sign = text.find("%  ");
  const std::size_t end =
      sign != std::string_view::npos ? text.find_last_of("0123456789", sign) : sign;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t mark = text.find_last_not_of("0123456789", end);
  const std::size_t start =
      mark == 0 || mark == std::string_view::npos || !contains(".,", text.substr(mark, 1))
          ? mark + 1
          : text.find_last_not_of("0123456789", mark - 1) + 1;
  const std::string_view name = trim(text.substr(sign + 1));
  const auto is_name = [](char c) { return is_letter(c) || c == '_'; };
  return metric_named(std::string_view(name.begin(), std::ranges::find_if_not(name, is_name)),
                      text.substr(start, end + 1 - start));
}

// All of the time, unless the text is a percentage.
double running_share(std::string_view percent) {
  const double share = parse_decimal(percent).value_or(100) / 100;
  return share >= 0 ? std::min(share, 1.0) : 1;
}

// "(62.70%)", or "[62.70%]" from an old perf, at the end of a line.
double running_share_in_text(std::string_view text) {
  if (!text.ends_with("%)") && !text.ends_with("%]")) {
    return 1;
  }
  text.remove_suffix(2);
  return running_share(text.substr(text.find_last_of("([") + 1));
}

// After the event, -x prints perhaps a cgroup and a variance, then the run time and its share.
double running_share_in_fields(PerfFields rest) {
  for (std::size_t i = 0; i + 1 < rest.size(); ++i) {
    if (is_all_digits(rest[i]) && !rest[i + 1].ends_with('%')) {
      return running_share(rest[i + 1]);
    }
  }
  return 1;
}

// The plain layout, and -x with spaces or tabs.
void parse_perf_words(std::string_view text, PerfLine& line) {
  const auto words = split_words(text.substr(0, text.find('#')));
  PerfFields fields = words;
  const PerfPlace place = take_place(fields);
  if (place != PerfPlace{}) {
    line.place = place;
  }
  const auto event = std::ranges::find_if(
      fields, [](std::string_view word) { return is_letter(word[0]) && !word.ends_with('>'); });
  if (event == fields.end() || !starts_like_count(fields[0])) {
    return;
  }
  line.place = place;
  take_event(*event, line);
  line.is_perf_output = line.count.has_value();
  if (line.count) {
    line.count->count = join(PerfFields(fields.begin(), event), " ");
    line.count->running =
        std::min(running_share_in_text(text), running_share_in_fields({event + 1, fields.end()}));
  }
}

// -x prints the count, its unit and the event. With no unit, the separator stands there twice.
std::string_view separator_before_event(std::string_view text) {
  const auto is_sign = [](char c) { return !is_letter(c) && !is_digit(c); };
  for (std::size_t start = 1; start < text.size(); ++start) {
    if ((!is_digit(text[start - 1]) && text[start - 1] != '>') || text[start] == '>') {
      continue;
    }
    const std::string_view rest = text.substr(start);
    const std::string_view gap(rest.begin(), std::ranges::find_if_not(rest, is_sign));
    const std::string_view half = gap.substr(0, gap.size() / 2);
    if (!trim(half).empty() && gap.substr(half.size()) == half && gap.size() < rest.size() &&
        is_letter(rest[gap.size()])) {
      return half;
    }
  }
  return {};
}

std::vector<std::string_view> split_at_text(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> fields;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    fields.push_back(trim(text.substr(0, end)));
    text.remove_prefix(end + separator.size());
  }
  fields.push_back(trim(text));
  return fields;
}

void parse_perf_fields(std::string_view text, std::string_view separator, PerfLine& line) {
  const auto all_fields = split_at_text(text, separator);
  PerfFields fields = all_fields;
  line.place = take_place(fields);
  const auto unit = std::ranges::find(fields, "");
  if (fields.end() - unit < 2 || unit == fields.begin() || !starts_like_count(fields[0])) {
    return;
  }
  line.is_perf_output = true;
  take_event(unit[1], line);
  if (line.count) {
    if (unit != fields.begin() + 1) {
      refuse_line(line.number, "the count of " + line.count->event +
                                   " is ambiguous: it holds the separator " + in_quotes(separator));
    }
    line.count->count = fields[0];
    line.count->running = running_share_in_fields({unit + 2, fields.end()});
  }
}

// A JSON library would refuse what many versions of perf print, such as 100,00 or a missing brace.
std::string_view perf_json_value(std::string_view text, std::string_view key) {
  const std::string quoted = std::string("\"").append(key) + '"';
  const std::size_t colon = text.find(':', text.find(quoted));
  const std::string_view rest = colon != std::string_view::npos ? trim(text.substr(colon + 1)) : "";
  if (rest.starts_with('"')) {
    return rest.substr(1, rest.find('"', 1) - 1);
  }
  const std::string_view bare = trim(rest.substr(0, rest.find_first_of("\"}")));
  return bare.substr(0, bare.size() - (bare.ends_with(',') ? 1 : 0));
}

void parse_perf_json(std::string_view text, PerfLine& line) {
  PerfPlace place{.time = std::string(perf_json_value(text, "interval"))};
  for (const std::string_view key :
       {"cpu", "core", "cache", "cluster", "die", "socket", "node", "thread"}) {
    place.unit += perf_json_value(text, key);
  }
  const std::string_view event = perf_json_value(text, "event");
  if (!event.empty() || place != PerfPlace{}) {
    line.place = place;
  }
  if (!event.empty()) {
    line.is_perf_output = true;
    take_event(split(event, ' ').front(), line);
  }
  if (line.count) {
    line.count->count = perf_json_value(text, "counter-value");
    line.count->running = running_share(perf_json_value(text, "pcnt-running"));
  }
  line.metric =
      metric_named(perf_json_value(text, "metric-unit"), perf_json_value(text, "metric-value"));
}

// The lines that follow get copies. A long label is no name of perf's, but a program's own output.
void shorten_labels(PerfLine& line) {
  const auto shorten = [](std::string& label) {
    constexpr std::size_t longest = 100;
    label.resize(std::min(label.size(), longest));
  };
  if (line.place) {
    shorten(line.place->time);
    shorten(line.place->unit);
  }
  if (line.pmu) {
    shorten(*line.pmu);
  }
}

}  // namespace

PerfLine parse_perf_line(std::string_view text, std::size_t number) {
  PerfLine line{.number = number};
  if (contains(text, "\"event\"") || contains(text, "\"metric")) {
    parse_perf_json(text, line);
  } else {
    // A spreadsheet may have put quotes around the fields.
    std::string bare(text);
    std::erase(bare, '"');
    const std::string_view separator = bare.starts_with("# ") ? "" : separator_before_event(bare);
    if (separator.empty()) {
      parse_perf_words(bare, line);
    } else {
      parse_perf_fields(bare, separator, line);
    }
    line.metric = metric_in_line(bare);
  }
  take_bracketed_pmu(text, line);
  shorten_labels(line);
  return line;
}

}  // namespace uopscope
