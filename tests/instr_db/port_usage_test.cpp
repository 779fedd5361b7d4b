#include "instr_db/port_usage.h"

#include <gmock/gmock.h>

#include <bit>
#include <random>

namespace uopscope {
namespace {

std::string respelt_usage(std::string_view text) {
  const auto usage = parse_port_usage(text);
  return usage ? to_string(*usage) : "refused";
}

double cycles_of_usage(std::string_view text) {
  return implied_throughput(parse_port_usage(text).value());
}

TEST(PortUsage, KeepsPublishedSpellings) {
  for (const char* text : {"1*p0156+1*p23", "1*FP01", "1*ALU0123+1*LD012", "1*p0156B+2*p23A",
                           "1*p0+1*p015+2*p23+1*p5", "1*pB", "none"}) {
    EXPECT_EQ(respelt_usage(text), text);
  }
}

TEST(PortUsage, JoinsAndOrdersTerms) {
  EXPECT_EQ(respelt_usage("1*p5 + 1*p10 + 2*p5"), "1*p01+3*p5");
}

TEST(PortUsage, ReadsLettersAsPortsPastNine) {
  EXPECT_EQ(parse_port_set("p23A"), (PortSet{"p", 0b100'0000'1100}));
  EXPECT_EQ(parse_port_set("pAB"), (PortSet{"p", 0b1100'0000'0000}));
  EXPECT_EQ(parse_port_set("ALU1"), (PortSet{"ALU", 0b10}));
}

TEST(PortUsage, RefusesOtherText) {
  for (const char* text : {"", "p5", "1*", "1*p", "1*5", "1*FP", "0*p5", "-1*p5", "1*p5+", "1*p55",
                           "1*p5x", "1.5*p5"}) {
    EXPECT_EQ(respelt_usage(text), "refused") << text;
  }
}

TEST(PortUsage, ImpliesTheLoadOfTheBusiestPorts) {
  EXPECT_DOUBLE_EQ(cycles_of_usage("none"), 0);
  EXPECT_DOUBLE_EQ(cycles_of_usage("1*FP01"), 0.5);
  EXPECT_DOUBLE_EQ(cycles_of_usage("1*p0+1*p015"), 1);
  EXPECT_DOUBLE_EQ(cycles_of_usage("1*p01+1*p15"), 2.0 / 3);
  EXPECT_DOUBLE_EQ(cycles_of_usage("1*ALU01+1*FP01"), 0.5);
  EXPECT_DOUBLE_EQ(cycles_of_usage("2*p01+2*p23+2*p12"), 1.5);
}

TEST(PortUsage, NamesEveryPortThatBinds) {
  const std::vector<PortLoad> loads{{0b0001, 1}, {0b0110, 2}, {0b11000, 1}};
  EXPECT_EQ(busiest_ports(loads).ports, 0b0111U);
}

TEST(PortUsage, AgreesWithTryingEverySetOfPorts) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 300; ++round) {
    std::vector<PortLoad> loads(1 + random() % 6);
    for (PortLoad& load : loads) {
      load = {PortMask{1} << random() % 7 | (random() % 128 & random() % 127),
              static_cast<double>(1 + random() % 4)};
    }
    double expected = 0;
    for (PortMask ports = 1; ports < 128; ++ports) {
      double confined = 0;
      for (const PortLoad& load : loads) {
        confined += (load.ports & ~ports) == 0 ? load.cycles : 0;
      }
      expected = std::max(expected, confined / std::popcount(ports));
    }
    ASSERT_NEAR(busiest_ports(loads).cycles, expected, 1e-9);
  }
}

}  // namespace
}  // namespace uopscope
