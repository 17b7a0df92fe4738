#pragma once
// The assembly algorithm stated plainly, with strings and Boost.Graph. graph/assembler.hpp must give the same result.

#include <vector>

#include "plait/detail/types/window_batch.hpp"

namespace plait::graph::oracle {

struct OracleAssembly {
  std::vector<Event> events;
  std::vector<u64> haplotypes;
  AssemblyStatus status;
};

OracleAssembly assemble(const WindowInput& window, AssemblySettings settings);

}  // namespace plait::graph::oracle
