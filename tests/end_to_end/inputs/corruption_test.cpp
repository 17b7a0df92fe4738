// 1,000 seeded corruptions of a BAM file on the CPU, and 200 on a card.

#include "tests/support/corruption.hpp"

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "src/io/hts/handles.hpp"
#include "tests/support/calling.hpp"

namespace plait::test {
namespace {

class Corruption : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_DEVICE(GetParam());
    spdlog::set_level(spdlog::level::err);
    Random random(7);
    DataSet data;
    for (const char* name : {"chr1", "chr2"}) {
      SimulatedContig contig{name, random_reference(random, 1500), {}};
      contig.variants = random_variants(random, contig.bases, 200);
      Library library;
      library.depth = 12;
      library.name = name;
      data.add(random, contig, library);
    }
    data.write(folder.path());
  }

  [[nodiscard]] static int seeds() { return GetParam() == "gpu" ? 100 : 500; }

  void install(const std::string& bytes, bool with_new_index) const {
    folder.write("reads.bam", bytes);
    if (!with_new_index) return;
    ASSERT_EQ(sam_index_build((folder / "reads.bam").c_str(), 0), 0);
  }

  /// The records of both outputs and the counts of reads; or none, after an error that names the file and leaves
  /// nothing.
  [[nodiscard]] Lines outcome(bool on_device) const {
    const TemporaryFolder out;
    options::CallOptions options = options_for(folder.path());
    options.output = out / "a.vcf";
    options.gvcf = out / "a.g.vcf";
    options.threads = 1;
    options.reader = on_device ? options::ReaderChoice::kDevice : options::ReaderChoice::kHost;
    if (on_device && GetParam() == "gpu") options.device = options::DeviceChoice::kGpu;
    // Without the fit, the tiles are the first to read most of the file.
    options.parts.switch_off(model::Part::kFit);
    try {
      const output::RunReport report = call::run_call(options);
      tiles_on_device += report.work[output::Count::kTilesReadOnDevice];
      Lines lines = read_records(options.output);
      std::ranges::copy(read_records(options.gvcf), std::back_inserter(lines));
      lines.push_back(testing::PrintToString(report.work.reads));
      return lines;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::kInput) << error.what();
      EXPECT_THAT(error.what(), testing::HasSubstr("reads.bam"));
      EXPECT_THAT(out.list(), testing::IsEmpty());
      return {};
    }
  }

  TemporaryFolder folder;
  hts::Silence silence;
  mutable u64 tiles_on_device = 0;
};

TEST_P(Corruption, OfBytesEndsInAnErrorOrTheCleanRecords) {
  const std::vector<std::string> blocks = BamText(folder / "reads.bam").blocks(false);
  install(joined(blocks), true);
  const Lines clean = outcome(false);
  ASSERT_GT(clean.size(), 20);
  int refused = 0;
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    install(damaged(random, blocks), false);
    for (const bool on_device : {false, true}) {
      const Lines lines = outcome(on_device);
      EXPECT_TRUE(lines.empty() || lines == clean);
      refused += on_device && lines.empty() ? 1 : 0;
    }
  }
  EXPECT_GT(refused, seeds() / 2);
  EXPECT_GT(tiles_on_device, 0);
  RecordProperty("refused", refused);
}

TEST_P(Corruption, OfRecordsIsSeenAlikeByBothReaders) {
  const BamText text(folder / "reads.bam");
  install(joined(text.blocks(true)), true);
  const std::string index = read_file(folder / "reads.bam.bai");
  int refused = 0;
  for (int seed = 0; seed < seeds(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    BamText altered = text;
    altered.alter_records(random);
    const bool keeps_index = seed % 4 != 0;
    install(joined(altered.blocks(keeps_index)), false);
    fs::remove(folder / "reads.bam.bai");
    if (keeps_index) folder.write("reads.bam.bai", index);
    const Lines on_host = outcome(false);
    EXPECT_EQ(outcome(true), on_host);
    refused += on_host.empty() ? 1 : 0;
  }
  EXPECT_GT(refused, seeds() / 10);
  EXPECT_GT(tiles_on_device, seeds() / 2);
  RecordProperty("refused", refused);
}

INSTANTIATE_TEST_SUITE_P(On, Corruption, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace plait::test
