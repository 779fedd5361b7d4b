#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <unordered_map>

#include "cli/json_text.h"

namespace uopscope {

using PageJson = nlohmann::ordered_json;

// The index that stands for nothing.
inline constexpr int not_in_pool = -1;

// An array that holds each value once. Tables repeat themselves so much that this makes a report
// a fraction of their size.
class JsonPool {
 public:
  // `make` gives the value, and is called only for a new key.
  template <typename Make>
  int index_of(std::string key, Make make) {
    const auto [place, is_new] = indexes_.try_emplace(std::move(key), values_.size());
    if (is_new) values_.push_back(make());
    return place->second;
  }
  int index_of(PageJson value) {
    return index_of(compact_json(value), [&] { return std::move(value); });
  }
  int index_of_text(std::string_view text) {
    return index_of(std::string(text), [&] { return text; });
  }

  [[nodiscard]] PageJson take() { return std::move(values_); }

 private:
  std::unordered_map<std::string, int> indexes_;
  PageJson values_ = PageJson::array();
};

}  // namespace uopscope
