// Patches of random regions against whole runs, in VCF and gVCF.

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "src/commands/recall/job.hpp"
#include "tests/support/calling.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

/// The set, and the old file's name.
class Recall : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    const bool real = std::get<0>(GetParam()) == "real";
    if (real) {
      SKIP_WITHOUT_REAL_DATA();
    }
    inputs = options_for(real ? real_data_folder() / "hg002-hiseqx" : sample_folder());
    old_file = folder / std::get<1>(GetParam());
  }

  [[nodiscard]] Lines call_into(const std::string& path, options::CallOptions options) const {
    (old_file.find(".g.") == std::string::npos ? options.output : options.gvcf) = path;
    call::run_call(options);
    return read_records(path);
  }

  /// One to four, which start at a variant, inside it or before it.
  Lines random_regions(Lines records) {
    std::erase_if(records, [](const std::string& line) { return line.find("END=") != std::string::npos; });
    Lines regions(random.between(1, 4));
    for (std::string& region : regions) {
      const Record near(records[random.between(0, size_of(records) - 1)]);
      const int first = std::max(1, near.pos() + (random.chance(0.5) ? random.between(0, 2) : -random.between(0, 300)));
      const int last = random.chance(0.3) ? std::max(first, near.pos()) : first + random.between(0, 3000);
      region = fmt::format("{}:{}-{}", near.column(0), first, last);
    }
    return regions;
  }

  recall::RecallReport patch(const Lines& regions) {
    recall::RecallOptions options;
    static_cast<options::CallOptions&>(options) = inputs;
    options.old_file = old_file;
    options.output = folder / (random.chance(0.5) ? "new.vcf" : "new.vcf.gz");
    options.regions = regions;
    const recall::RecallReport report = recall::run_recall(options);
    patched = read_records(options.output);
    return report;
  }

  Random random{3};
  TemporaryFolder folder;
  options::CallOptions inputs;
  std::string old_file;
  Lines patched;
};

TEST_P(Recall, WithUnchangedInputsChangesNoRecord) {
  options::CallOptions first = inputs;
  first.min_quality = 40;
  first.heterozygosity = 0.002;
  first.gq_bands = {10, 20, 50};
  const Lines old = call_into(old_file, first);
  for (int round = 0; round < 20; ++round) {
    const Lines regions = random_regions(old);
    EXPECT_TRUE(patch(regions).changes.starts_with("0 calls gained, 0 lost, 0 changed"));
    ASSERT_EQ(patched, old) << fmt::format("{}", fmt::join(regions, " "));
  }
}

/// The lines that start in the regions, or those that do not.
Lines part_of(Lines lines, const Lines& regions, bool inside) {
  std::vector<std::pair<std::string, Range>> ranges;
  ranges.reserve(regions.size());
  for (const std::string& region : regions) {
    const Lines ends = split(split(region, ':')[1], '-');
    ranges.push_back({split(region, ':')[0] + "\t", {std::stoi(ends.front()), std::stoi(ends.back()) + 1}});
  }
  std::erase_if(lines, [&](const std::string& line) {
    const int pos = std::stoi(line.substr(line.find('\t'), 12));
    return inside != std::ranges::any_of(ranges, [&](const auto& own) {
             return line.starts_with(own.first) && own.second.contains(pos);
           });
  });
  return lines;
}

Lines without_blocks(Lines lines) {
  std::erase_if(lines, [](const std::string& line) { return line.find("END=") != std::string::npos; });
  return lines;
}

TEST_P(Recall, WithMoreReadsIsAFullRunInsideAndTheOldFileOutside) {
  if (shell("command -v samtools").status != 0) GTEST_SKIP() << "samtools is not installed";
  ASSERT_EQ(shell(fmt::format("cd {}; samtools view -b -s 7.25 -U b.bam -o a.bam {} && samtools index -M a.bam b.bam",
                              folder.path().string(), inputs.reads[0]))
                .status,
            0);
  inputs.reads = {folder / "a.bam"};
  const Lines old = call_into(old_file, inputs);
  inputs.reads.push_back(folder / "b.bam");
  options::CallOptions full = inputs;
  full.model = old_file;
  const Lines whole = call_into(folder / "full.vcf", full);
  for (int round = 0; round < 12; ++round) {
    full.regions = patch(random_regions(whole)).regions;
    SCOPED_TRACE(fmt::format("{}", fmt::join(full.regions, " ")));
    const Lines inside = part_of(patched, full.regions, true);
    ASSERT_EQ(part_of(patched, full.regions, false), part_of(old, full.regions, false));
    ASSERT_NE(inside, part_of(old, full.regions, true));
    ASSERT_EQ(without_blocks(inside), without_blocks(part_of(whole, full.regions, true)));
    // Blocks are clipped to the regions.
    ASSERT_EQ(inside, call_into(folder / "part.vcf", full));
    if (old_file.find(".g.") == std::string::npos) continue;
    int last = 0;
    for (const std::string& line : patched) {
      const Record record(line);
      if (record.pos() == 1) last = 0;
      ASSERT_TRUE(record.pos() == last + 1 || (!record.is_block() && record.pos() <= last)) << line;
      last = std::max(last, record.last());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, Recall,
                         testing::Combine(testing::Values("sample", "real"), testing::Values("a.vcf", "a.g.vcf.gz")),
                         [](const auto& test) {
                           return std::get<0>(test.param) + (std::get<1>(test.param) == "a.vcf" ? "_vcf" : "_gvcf");
                         });

}  // namespace
}  // namespace plait::test
