#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>

#include "benchmarks/suite/inputs.h"

namespace uopscope::suite {

// Random choices for the generators.
class Draw {
 public:
  explicit Draw(Seed seed) : engine_(seed) {}

  std::size_t below(std::size_t end) {
    return std::uniform_int_distribution<std::size_t>(0, end - 1)(engine_);
  }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  template <typename Value>
  Value one_of(std::initializer_list<Value> values) {
    return std::data(values)[below(values.size())];
  }
  std::mt19937& engine() { return engine_; }

 private:
  std::mt19937 engine_;
};

}  // namespace uopscope::suite
