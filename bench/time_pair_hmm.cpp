// Times the pair-HMM as `plait call` runs it, on a workload in the format of tests/support/pairs.hpp.

#include <algorithm>
#include <iostream>

#include "callers/device/device.hpp"
#include "callers/pairhmm/haplotype_path.hpp"
#include "gpu/gpu_device.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "tests/support/pairs.hpp"

namespace plait::test {
namespace {

void run(const std::string& workload, const std::string& device_name) {
  constexpr int kRounds = 5;
  const std::unique_ptr<device::Device> device =
      device_name == "gpu" ? gpu::open_gpu_device() : device::open_cpu_device();
  PackedPairs packed(read_workload(workload));
  const PairBatchView pairs = packed.pairs();
  u64 cells = 0;
  u64 computed = 0;
  pairhmm::HostPath path;
  for (const PairGroup& group : pairs.groups) {
    if (group.haplotypes.count == 0) continue;
    u64 rows = 0;
    for (const Slice& read : group.reads.of(pairs.reads)) rows += read.bases.count;
    cells += rows * haplotype_bases_of(group, pairs.haplotypes).count;
    computed += rows * path.make(group.haplotypes.of(pairs.haplotypes), pairs.haplotype_bases).size();
  }
  Arena memory = host_arena();
  std::array<double, kRounds> seconds{};
  for (double& round : seconds) round = device->start_tile(memory)->time_pair_hmm(pairs, packed.result.sums);
  std::ranges::sort(seconds);
  const double median = seconds[kRounds / 2];
  std::cout << "plait on " << device->name() << ": " << cells << " cells in " << median
            << " s: " << static_cast<double>(cells) / median / 1e9 << " GCUPS; " << computed
            << " of them computed, without padding\n";
}

}  // namespace
}  // namespace plait::test

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: plait-time-pair-hmm WORKLOAD cpu|gpu");
  plait::test::run(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
