// The same records however the work is divided: on the sample, and on every BAM file under $PLAIT_TEST_DATA.

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "tests/support/calling.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

/// Found when the tests run, not when they are listed, so that CTest's list does not depend on the environment.
std::vector<options::CallOptions> real_sets() {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(real_data_folder())) {
    if (entry.path().extension() == ".bam") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  EXPECT_FALSE(files.empty()) << "no BAM file under " << real_data_folder();
  std::vector<options::CallOptions> sets;
  for (const fs::path& file : files) {
    sets.push_back(options_for(file.parent_path()));
    sets.back().reads = {file};
  }
  return sets;
}

class OneAnswer : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "real") {
      SKIP_WITHOUT_REAL_DATA();
    }
  }

  /// Calls `check(options, records)` with each set's whole run.
  template <class Check>
  static void for_each_set(Check check) {
    for (const options::CallOptions& options :
         GetParam() == "real" ? real_sets() : std::vector{options_for(sample_folder())}) {
      SCOPED_TRACE(options.reads[0]);
      const Lines whole = call(options);
      ASSERT_FALSE(whole.empty());
      check(options, whole);
    }
  }
};

TEST_P(OneAnswer, ForAnyThreadsAndTileSize) {
  for_each_set([](options::CallOptions options, const Lines& whole) {
    for (const auto& [threads, tile_size] :
         {std::pair(1, 0), {2, 0}, {16, 0}, {16, 1009}, {2, 10'000}, {1, 4'000'000}}) {
      options.threads = threads;
      options.tile_size = tile_size;
      EXPECT_EQ(call(options), whole) << threads << " threads, tiles of " << tile_size;
    }
  });
}

TEST_P(OneAnswer, WithTheReaderAndTheGenotyperOfACard) {
  for_each_set([](options::CallOptions options, const Lines& whole) {
    const TemporaryFolder folder;
    options.reader = options::ReaderChoice::kDevice;
    options.genotyper_place = options::GenotyperChoice::kDevice;
    options.output = folder / "calls.vcf";
    const output::RunReport report = call::run_call(options);
    EXPECT_GT(report.work[output::Count::kTilesReadOnDevice], 0);
    EXPECT_EQ(report.work[output::Count::kTilesLeftToHost], 0);
    EXPECT_GT(report.work[output::Count::kWindowsGenotypedOnDevice], 0);
    EXPECT_EQ(read_records(options.output), whole);
  });
}

/// Starts at a record, just inside it (for a deletion, in the deleted bases), or somewhere before it.
Range random_region(Random& random, const Record& near) {
  const int kind = random.between(0, 2);
  const int offset = kind == 2 ? random.between(-300, 0) : kind * random.between(1, size_of(near.column(3)));
  const int first = std::max(1, near.pos() + offset);
  return {first, first + (random.chance(0.4) ? 1 : random.between(2, 2000))};
}

TEST_P(OneAnswer, ARegionGivesExactlyTheRecordsThatStartInIt) {
  for_each_set([](options::CallOptions options, const Lines& whole) {
    Random random(whole.size());
    Lines deletions = whole;
    std::erase_if(deletions, [](const std::string& line) { return Record(line).column(3).size() < 3; });
    for (int round = 0; round < 30; ++round) {
      const Lines& pool = round % 2 == 0 || deletions.empty() ? whole : deletions;
      std::vector<std::pair<std::string, Range>> regions;
      options.regions.clear();
      for (int count = round % 5 == 0 ? 4 : 1; count > 0; --count) {
        const Record near(pool[random.between(0, size_of(pool) - 1)]);
        const auto& [contig, range] = regions.emplace_back(near.column(0), random_region(random, near));
        options.regions.push_back(fmt::format("{}:{}-{}", contig, range.begin, range.end - 1));
      }
      Lines expected = whole;
      std::erase_if(expected, [&](const std::string& line) {
        const Record record(line);
        return std::ranges::none_of(regions, [&](const auto& region) {
          return region.first == record.column(0) && region.second.contains(record.pos());
        });
      });
      ASSERT_EQ(call(options), expected) << fmt::format("{}", fmt::join(options.regions, " "));
    }
  });
}

TEST_P(OneAnswer, OnTheGpuAndOnEverySimdTarget) {
  SKIP_WITHOUT_DEVICE("gpu");
  for_each_set([](options::CallOptions options, const Lines& whole) {
    // Targets without a fused multiply-add are slow, and small tiles spread them over the threads.
    options::CallOptions spread = options;
    spread.tile_size = 4000;
    for_each_simd_target([&] { EXPECT_EQ(call(spread), whole); });
    const TemporaryFolder folder;
    options.device = options::DeviceChoice::kGpu;
    options.genotyper_place = options::GenotyperChoice::kDevice;
    options.output = folder / "gpu.vcf";
    const output::RunReport report = call::run_call(options);
    EXPECT_TRUE(report.on_gpu);
    EXPECT_EQ(read_records(options.output), whole);
    EXPECT_LE(20 * report.work[output::Count::kRedoneCells], report.work[output::Count::kCells])
        << "95% of cells end on the GPU";
    fmt::print("{}: {} records, {} windows ({} in the large tier), {} cells ({} redone on the host)\n",
               options.reads[0], whole.size(), report.work[output::Count::kWindows],
               report.work[output::Count::kLargeTierWindows], report.work[output::Count::kCells],
               report.work[output::Count::kRedoneCells]);
  });
}

TEST_P(OneAnswer, AGvcfIsTheSameForAnyTilesAndRegionButForItsClippedBlocks) {
  for_each_set([](options::CallOptions options, const Lines& calls) {
    const Lines whole = call_gvcf(options);
    options.threads = 5;
    options.tile_size = 10'000;
    ASSERT_EQ(call_gvcf(options), whole);
    Random random(calls.size());
    for (int round = 0; round < 4; ++round) {
      const Record near(calls[random.between(0, size_of(calls) - 1)]);
      const Range region = random_region(random, near);
      options.regions = {fmt::format("{}:{}-{}", near.column(0), region.begin, region.end - 1)};
      const auto inner = [&](Lines lines) {
        std::erase_if(lines, [&](const std::string& line) {
          const Record record(line);
          return record.column(0) != near.column(0) || !region.contains(record.pos()) ||
                 (record.is_block() && (record.pos() == region.begin || record.last() >= region.end - 1));
        });
        return lines;
      };
      const Lines part = call_gvcf(options);
      EXPECT_EQ(Record(part.at(0)).pos(), region.begin);
      ASSERT_EQ(inner(part), inner(whole)) << options.regions[0];
    }
  });
}

/// Force-calls an insertion at every third record, and sets three ploidies, a contamination and more annotations.
void add_rare_settings(const TemporaryFolder& folder, const Lines& whole, options::CallOptions& options) {
  std::string sites = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";
  for (std::size_t index = 0; index < whole.size(); index += 3) {
    const Record record(whole[index]);
    sites += fmt::format("{0}\t{1}\t.\t{2}\t{2}GAT\t.\t.\t.\n", record.column(0), record.pos(), record.column(3));
  }
  options.alleles = folder.write("sites.vcf", sites);
  const Record middle(whole[whole.size() / 2]);
  options.ploidy_regions = folder.write("ploidy.bed", fmt::format("{0}\t0\t{1}\t1\n{0}\t{1}\t{2}\t5\n",
                                                                  middle.column(0), middle.pos(), middle.pos() + 3000));
  options.contamination = 0.01;
  options.allele_annotations = true;
}

TEST_P(OneAnswer, WithTheGenotyperOfACardForAGvcfGivenSitesAndOtherPloidies) {
  for_each_set([](options::CallOptions options, const Lines& whole) {
    const TemporaryFolder folder;
    add_rare_settings(folder, whole, options);
    const Lines on_host = call_gvcf(options);
    options.genotyper_place = options::GenotyperChoice::kDevice;
    // One thread reuses its memory from tile to tile, and these stages run between the calls and their use.
    options.threads = 1;
    options.qc = folder / "a";
    EXPECT_EQ(call_gvcf(options), on_host);
  });
}

TEST_P(OneAnswer, OnTheGpuForAGvcfGivenSitesAndOtherPloidies) {
  SKIP_WITHOUT_DEVICE("gpu");
  for_each_set([](options::CallOptions options, const Lines& whole) {
    const TemporaryFolder folder;
    add_rare_settings(folder, whole, options);
    options::CallOptions on_gpu = options;
    on_gpu.device = options::DeviceChoice::kGpu;
    on_gpu.genotyper_place = options::GenotyperChoice::kDevice;
    EXPECT_EQ(call(on_gpu), call(options));
    options::CallOptions read_on_host = on_gpu;
    read_on_host.reader = options::ReaderChoice::kHost;
    read_on_host.genotyper_place = options::GenotyperChoice::kHost;
    EXPECT_EQ(call(read_on_host), call(on_gpu));
    EXPECT_EQ(call_gvcf(on_gpu), call_gvcf(options));
  });
}

TEST_P(OneAnswer, OnTheGpuForLowFractionsAndCallableBases) {
  SKIP_WITHOUT_DEVICE("gpu");
  for_each_set([](options::CallOptions options, const Lines& /*whole*/) {
    const TemporaryFolder folder;
    options.min_fraction = 0.02;
    options.qc = folder / "a";
    const auto results = [&](options::DeviceChoice device, options::ReaderChoice reader) {
      options.device = device;
      options.reader = reader;
      Lines all = call(options);
      for (const char* file : {"a.callable.bed.gz", "a.qc.json", "a.mosdepth.global.dist.txt"})
        all.push_back(read_file(folder / file));
      return all;
    };
    const Lines on_cpu = results(options::DeviceChoice::kCpu, options::ReaderChoice::kHost);
    EXPECT_EQ(results(options::DeviceChoice::kGpu, options::ReaderChoice::kDevice), on_cpu);
    EXPECT_EQ(results(options::DeviceChoice::kGpu, options::ReaderChoice::kHost), on_cpu);
  });
}

TEST_P(OneAnswer, RecordsAreNormalisedAndWhole) {
  if (shell("command -v bcftools").status != 0) GTEST_SKIP() << "bcftools is not installed";
  for_each_set([](options::CallOptions options, const Lines& whole) {
    const TemporaryFolder folder;
    options.output = folder / "calls.vcf";
    call::run_call(options);
    const Outcome norm = shell(fmt::format("bcftools norm -c e -f {} {}", options.reference, options.output));
    EXPECT_EQ(norm.status, 0);
    EXPECT_TRUE(norm.err.ends_with(fmt::format("\t{}/0/0/0\n", whole.size())) || norm.err.ends_with("/0/0/0/0/0\n"))
        << norm.err;
    for (const std::string& line : whole) {
      EXPECT_EQ(line.find("nan"), std::string::npos) << line;
      EXPECT_EQ(line.find("inf"), std::string::npos) << line;
      EXPECT_NE(Record(line).format("AD").find_first_not_of("0,"), std::string::npos) << line;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(On, OneAnswer, testing::Values("sample", "real"), [](const auto& test) { return test.param; });

TEST(OneAnswerOnTheCpu, ForEverySimdTarget) {
  options::CallOptions options = options_for(sample_folder());
  options.regions = {"chr2"};
  const Lines expected = call(options);
  ASSERT_FALSE(expected.empty());
  for_each_simd_target([&] { EXPECT_EQ(call(options), expected); });
}

}  // namespace
}  // namespace plait::test
