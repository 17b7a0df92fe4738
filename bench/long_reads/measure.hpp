#pragma once

#include <ostream>

#include "bench/long_reads/real_set.hpp"
#include "tests/support/long_read_profile.hpp"

namespace plait::test {

/// Measures the set's errors, and writes their main rates to `report`.
LongReadProfile measure_profile(const RealSet& set, std::ostream& report);

}  // namespace plait::test
