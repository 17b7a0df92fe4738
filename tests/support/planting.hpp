#pragma once

#include "tests/support/calling.hpp"

namespace plait::test {

/// A fixture that plants variants on a random contig, and calls simulated reads of it.
class Calls : public testing::Test {
 protected:
  PlantedVariant snp(int pos, unsigned copies) { return {pos, 1, {random.other_base(contig.bases[pos])}, copies}; }

  /// Also changes the base before it, so that it is left-aligned.
  PlantedVariant deletion(int pos, int length, unsigned copies) {
    contig.bases[pos - 1] = random.other_base(contig.bases[pos + length - 1]);
    return {pos, length, "", copies};
  }

  PlantedVariant insertion(int pos, const std::string& bases, unsigned copies) {
    contig.bases[pos - 1] = random.other_base(bases.back());
    return {pos, 0, bases, copies};
  }

  Lines run() {
    data.add(random, contig, library);
    return call(data, options);
  }

  /// The gVCF of the reads that `data` has.
  Lines gvcf() {
    const TemporaryFolder folder;
    data.write(folder.path());
    return call_gvcf(options_for(folder.path(), options));
  }

  /// Compares the VCFs and the gVCFs of the reads that `data` has.
  void expect_same_on_gpu() {
    const TemporaryFolder folder;
    data.write(folder.path());
    const options::CallOptions on_cpu = options_for(folder.path(), options);
    options::CallOptions on_gpu = on_cpu;
    on_gpu.device = options::DeviceChoice::kGpu;
    on_gpu.genotyper_place = options::GenotyperChoice::kDevice;
    EXPECT_EQ(call(on_gpu), call(on_cpu));
    EXPECT_EQ(call_gvcf(on_gpu), call_gvcf(on_cpu));
  }

  Random random{11};
  SimulatedContig contig{"c", random.bases(3000), {}};
  Library library;
  DataSet data;
  options::CallOptions options;
};

}  // namespace plait::test
