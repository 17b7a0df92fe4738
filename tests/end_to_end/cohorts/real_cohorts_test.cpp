// Real cohorts, which lie in sets/cohorts beside the folder of real data.

#include <spdlog/fmt/fmt.h>

#include <map>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

class RealCohorts : public InSample {
 protected:
  void SetUp() override {
    if (real_data_folder().empty() || !fs::exists(sets))
      GTEST_SKIP() << "there is no sets/cohorts beside PLAIT_TEST_DATA";
    InSample::SetUp();
  }

  /// By sample and allele: its copies, or -1 for no call, and GQ.
  [[nodiscard]] std::map<std::string, std::pair<int, int>> copies_in(const std::string& vcf) const {
    std::map<std::string, std::pair<int, int>> copies;
    for (const std::string& line :
         split(ok("bcftools view -f PASS,. -Ou " + vcf +
                  " | bcftools annotate -x INFO,^FORMAT/GT,FORMAT/GQ --force -Ou | bcftools norm -m -any -Ou |"
                  "bcftools query -u -f '[%SAMPLE %POS %REF %ALT %GT %GQ\\n]'"),
               '\n')) {
      const Lines cells = split(line, ' ');
      const auto [ref, alt] = minimal_allele(cells[2], cells[3]);
      const int count = cells[4].starts_with('.') ? -1 : static_cast<int>(std::ranges::count(cells[4], '1'));
      if (alt != "*")
        copies[fmt::format("{} {} {} {}", cells[0], cells[1], ref, alt)] = {count,
                                                                            cells[5] == "." ? 0 : std::stoi(cells[5])};
    }
    return copies;
  }

  struct Agreement {
    int all = 0;
    int wrong = 0;
    int missing = 0;
  };

  [[nodiscard]] Agreement compare(const fs::path& expected, const std::string& calls, int least_quality) const {
    auto called = copies_in(calls);
    Agreement agreement;
    for (const auto& [key, wanted] : copies_in(expected)) {
      if (wanted.first < 0 || wanted.second < least_quality) continue;
      ++agreement.all;
      if (called[key].first != wanted.first) ++(called[key].first < 0 ? agreement.missing : agreement.wrong);
    }
    return agreement;
  }

  fs::path sets = real_data_folder() / "../sets/cohorts";
};

TEST_F(RealCohorts, AtLowDepthHaveFewerWrongGenotypesThanBcftools) {
  const fs::path set = sets / "ceu-lowcov-30kb";
  ok(fmt::format(
      "ls {0}/*.bam >reads.list; plait call -R {0}/ref.fa.gz -I reads.list -O reads.vcf\n"
      "while read -r bam; do plait call -R {0}/ref.fa.gz -I $bam --gvcf $(basename $bam).g.vcf.gz; done <reads.list\n"
      "ls *.g.vcf.gz >gvcfs.list; plait joint -R {0}/ref.fa.gz -V gvcfs.list -O gvcfs.vcf",
      set.string()));
  for (const char* calls : {"reads.vcf", "gvcfs.vcf"}) {
    const Agreement agreement = compare(set / "truth.vcf.gz", calls, 0);
    EXPECT_EQ(agreement.all, 720);
    EXPECT_LE(agreement.wrong, 19) << calls;
    // No read lies over any of these.
    EXPECT_LE(agreement.missing, 20) << calls;
  }
}

TEST_F(RealCohorts, OfGatkAndDeepVariantAgreeWithTheirOwnJointGenotypers) {
  for (const auto& [name, inputs, least_share] : {std::tuple("gatk-joint/two-100kb", "NA*.g.vcf.gz", 0.99),
                                                  {"gatk-joint/two-100kb", "combined.g.vcf.gz", 0.99},
                                                  {"gatk-joint/allele-specific", "NA*.g.vcf.gz", 1.0},
                                                  {"gatk-joint/base-pair", "combined.g.vcf.gz", 1.0},
                                                  {"gatk-joint/spanning-deletion", "combined.g.vcf.gz", 1.0},
                                                  {"gatk-joint/many-alleles", "combined.g.vcf.gz", 0.98},
                                                  {"glnexus-joint", "NA*.g.vcf.gz", 1.0}}) {
    ok(fmt::format("ls {}/{} >all.list; plait joint -V all.list -O all.vcf", (sets / name).string(), inputs));
    const Agreement agreement = compare(sets / name / "expected.vcf.gz", "all.vcf", 20);
    EXPECT_GT(agreement.all, 0);
    EXPECT_GE(agreement.all - agreement.wrong - agreement.missing, least_share * agreement.all) << name;
  }
}

}  // namespace
}  // namespace plait::test
