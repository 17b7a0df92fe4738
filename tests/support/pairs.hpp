#pragma once
// Work for the pair-HMM alone.

#include <filesystem>
#include <string>
#include <vector>

#include "callers/device/device.hpp"
#include "tests/support/random.hpp"
#include "tests/support/window_batch.hpp"

namespace plait::test {

/// Qualities are Phred+33.
struct HmmRead {
  std::string bases;
  std::string quals;
  std::string insertion_quals;
  std::string deletion_quals;
  std::string extension_quals;
};

struct HmmGroup {
  std::vector<HmmRead> reads;
  std::vector<std::string> haplotypes;
};

/// As a device takes them.
struct PackedPairs {
  explicit PackedPairs(const std::vector<HmmGroup>& groups);

  [[nodiscard]] PairBatchView pairs() const { return result.pairs(batch.view()); }

  WindowBatch batch;
  BatchResult result;
};

/// A line "READS HAPLOTYPES", a line for each read with the fields of HmmRead, a line for each haplotype; and again.
std::vector<HmmGroup> read_workload(const std::filesystem::path& path);

/// Reads of every length up to the limit, with random values for each base, on related and unrelated haplotypes.
std::vector<HmmGroup> random_groups(Random& random, int count);

/// The device's raw sums, read by read.
std::vector<float> sums_on(device::Device& device, const std::vector<HmmGroup>& groups);

/// log10 likelihoods, divided by the haplotype's length as GATK's are.
std::vector<double> log10_likelihoods_on(device::Device& device, const std::vector<HmmGroup>& groups);

/// The same by the plain recurrence, unscaled, in double precision.
double textbook_log10_likelihood(const HmmRead& read, const std::string& haplotype);

}  // namespace plait::test
