// The card against the CPU, at every intermediate result.

#include <thread>

#include "tests/support/long_read_sample.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

class Gpu : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_DEVICE("gpu"); }
};

std::vector<std::array<u32, 10>> layout_of(const BatchResult& result) {
  std::vector<std::array<u32, 10>> rows;
  for (std::size_t i = 0; i < result.outcomes.size(); ++i) {
    const auto [events, status] = result.outcomes[i];
    const PairGroup& group = result.groups[i];
    rows.push_back({events.first, events.count, status.last_k, u32{status.cyclic}, u32{status.capped},
                    u32{status.large_tier}, group.reads.first, group.haplotypes.first, group.haplotypes.count,
                    group.first_pair});
  }
  return rows;
}

void expect_same_batch(u64 seed, int windows) {
  Random random(seed);
  WindowBatch batch;
  for (int window = 0; window < windows; ++window) add_random_window(random, batch);
  const AssemblySettings settings{random.between(8, kMaxHaplotypes)};
  const BatchResult cpu = assemble_and_score(*device_named("cpu"), batch.view(), settings);
  const BatchResult gpu = assemble_and_score(*device_named("gpu"), batch.view(), settings);

  ASSERT_EQ(layout_of(gpu), layout_of(cpu));
  EXPECT_EQ(gpu.events, cpu.events);
  EXPECT_EQ(gpu.haplotype_events, cpu.haplotype_events);
  EXPECT_EQ(gpu.haplotype_bases, cpu.haplotype_bases);
  EXPECT_EQ(gpu.sums, cpu.sums);
}

TEST_F(Gpu, AssemblesAndScoresRandomWindowsAsTheCpuDoes) { expect_same_batch(1, 150); }

TEST_F(Gpu, TakesAnEmptyBatch) { expect_same_batch(1, 0); }

TEST_F(Gpu, ManyLargeBatchesAtOnceDoNotMix) {
  std::vector<std::jthread> threads;
  threads.reserve(12);
  for (int seed = 0; seed < 12; ++seed) threads.emplace_back(expect_same_batch, 100 + seed, 1500);
}

TEST_F(Gpu, GivesTheCpusSumsToTheBit) {
  Random random(5);
  const std::vector<HmmGroup> groups = random_groups(random, 300);
  EXPECT_EQ(sums_on(*device_named("gpu"), groups), sums_on(*device_named("cpu"), groups));
}

TEST_F(Gpu, WritesTheExpectedRecordsForTheSample) {
  options::CallOptions options = options_for(sample_folder());
  options.device = options::DeviceChoice::kGpu;
  options.genotyper_place = options::GenotyperChoice::kDevice;
  EXPECT_EQ(call(options), read_records(sample_folder() / "expected.vcf"));
  EXPECT_EQ(call_gvcf(options), call_gvcf(options_for(sample_folder())));
  options.tile_size = 777;
  options.threads = 16;
  EXPECT_EQ(call(options), read_records(sample_folder() / "expected.vcf"));
}

TEST_F(Gpu, GivesTheCpusQualitiesToTheBit) {
  const auto qualities_on = [](options::DeviceChoice device, double contamination) {
    options::CallOptions options = options_for(sample_folder());
    options.device = device;
    options.genotyper_place = options::GenotyperChoice::kDevice;
    options.contamination = contamination;
    std::vector<std::array<double, 3>> qualities;
    const output::RunReport report =
        call::run_call(options, [&](const Variant& variant, const Contig&, std::string_view) {
          qualities.push_back(
              {variant.quality, variant.info.quality_by_depth, variant.info.rank_sums.read_position.value_or(0)});
        });
    EXPECT_EQ(report.work[output::Count::kWindowsGenotypedOnDevice], report.work[output::Count::kWindows]);
    EXPECT_FALSE(qualities.empty());
    return qualities;
  };
  for (const double contamination : {0.0, 0.03})
    EXPECT_EQ(qualities_on(options::DeviceChoice::kGpu, contamination),
              qualities_on(options::DeviceChoice::kCpu, contamination));
}

TEST_F(Gpu, WritesTheCpusRecordsForLongReads) {
  Random random(19);
  SimulatedContig contig = contig_with_variants(random, 150'000);
  // Some variants get an insertion that breaks the reads just before them.
  for (int index = size_of(contig.variants) - 1; index > 0; index -= 20) {
    const int pos = contig.variants[index].pos - 15;
    if (pos > contig.variants[index - 1].pos + contig.variants[index - 1].removed)
      contig.variants.insert(contig.variants.begin() + index, {pos, 0, random.bases(400), 3});
  }
  DataSet data;
  data.add_long(random, contig, library_of(15, 1));
  LongLibrary nanopore = library_of(15, 1, nanopore_profile());
  nanopore.name = "nanopore";
  std::ranges::move(simulate_long_reads(random, contig, nanopore), std::back_inserter(data.reads));
  Library pairs;
  pairs.name = "pairs";
  pairs.depth = 5;
  std::ranges::move(simulate_reads(random, contig, pairs), std::back_inserter(data.reads));
  const TemporaryFolder folder;
  data.write(folder.path());
  data.write(folder.path(), "reads.cram");
  options::CallOptions options = options_for(folder.path());
  const Lines vcf = call(options);
  const Lines gvcf = call_gvcf(options);
  ASSERT_GT(vcf.size(), 150);
  options.device = options::DeviceChoice::kGpu;
  options.tile_size = 40'000;
  for (const auto& [reads, place] : {std::pair("reads.bam", options::GenotyperChoice::kDevice),
                                     {"reads.bam", options::GenotyperChoice::kHost},
                                     {"reads.cram", options::GenotyperChoice::kDevice}}) {
    options.reads = {folder / reads};
    options.genotyper_place = place;
    EXPECT_EQ(call(options), vcf) << reads;
    EXPECT_EQ(call_gvcf(options), gvcf) << reads;
  }
}

TEST_F(Gpu, WritesTheCpusCallableBasesAndFractions) {
  const TemporaryFolder folder;
  options::CallOptions options = options_for(sample_folder());
  options.min_fraction = 0.05;
  options.qc = folder / "cpu";
  const Lines on_cpu = call(options);
  options.device = options::DeviceChoice::kGpu;
  options.genotyper_place = options::GenotyperChoice::kDevice;
  options.qc = folder / "gpu";
  EXPECT_EQ(call(options), on_cpu);
  EXPECT_EQ(read_file(folder / "gpu.callable.bed.gz"), read_file(folder / "cpu.callable.bed.gz"));
}

}  // namespace
}  // namespace plait::test
