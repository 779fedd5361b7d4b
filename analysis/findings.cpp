#include "analysis/findings.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace uopscope {
namespace {

bool has_similar_position(const Discrepancy& a, const Discrepancy& b) {
  constexpr Margin similar{0.03, 0.12};
  return std::ranges::equal(a.position, b.position, [&](double x, double y) {
    return (x < 0) == (y < 0) && similar.covers(std::abs(x), std::abs(y));
  });
}

// Registers rather than memory, and no masks or prefixes.
auto intricacy_of(const Discrepancy& discrepancy) {
  const std::string& form = discrepancy.form;
  const auto memory = form.find(" m") != std::string::npos && form.find(" mm") == std::string::npos;
  return std::tuple(std::ranges::count(form, '{'), memory,
                    form.find("r8") != std::string::npos || form.find("16") != std::string::npos);
}

}  // namespace

std::string_view name_of(Aspect aspect) {
  constexpr std::array names{"latency", "throughput", "uops", "ports", "entry"};
  return names.at(static_cast<std::size_t>(aspect));
}

std::vector<Finding> group_into_findings(std::vector<Discrepancy> discrepancies) {
  std::map<std::tuple<Aspect, std::string, Ruling>, std::vector<Finding>> by_cause;
  for (Discrepancy& discrepancy : discrepancies) {
    auto& candidates = by_cause[{discrepancy.aspect, discrepancy.cause, discrepancy.verdict}];
    const auto similar = std::ranges::find_if(candidates, [&](const Finding& finding) {
      return has_similar_position(finding.front(), discrepancy);
    });
    (similar == candidates.end() ? candidates.emplace_back() : *similar)
        .push_back(std::move(discrepancy));
  }
  std::vector<Finding> findings;
  for (auto& [cause, group] : by_cause) {
    std::ranges::move(group, std::back_inserter(findings));
  }
  for (Finding& finding : findings) {
    const auto plainest = std::ranges::min_element(finding, {}, intricacy_of);
    std::rotate(finding.begin(), plainest, plainest + 1);
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::size);
  return findings;
}

std::vector<Discrepancy> discrepancies_not_in(std::span<const Discrepancy> these,
                                              std::span<const Discrepancy> those) {
  std::set<std::pair<std::string_view, Aspect>> known;
  for (const Discrepancy& item : those) {
    if (!item.explained) {
      known.emplace(item.form, item.aspect);
    }
  }
  std::vector<Discrepancy> rest;
  for (const Discrepancy& item : these) {
    if (!item.explained && !known.contains({item.form, item.aspect})) {
      rest.push_back(item);
    }
  }
  return rest;
}

}  // namespace uopscope
