#include "src/io/vcf/record.hpp"

#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

#include "src/io/vcf/record_view.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(RecordView, GivesTypedFieldsOfEachSample) {
  const vcf::RecordView record(
      "chr1\t10\trs1\tAC\tA,<NON_REF>\t7.5\tPASS\tXDP=1;DB;DP=9\tGT:AD:PL\t1|0:3,4,0:5,0,9\t./.:.\t2");
  EXPECT_EQ(record.range, (Range{9, 11}));
  EXPECT_EQ(record.allele(0), "AC");
  EXPECT_EQ(record.allele(2), "<NON_REF>");
  EXPECT_EQ(record.allele(3), "");
  EXPECT_EQ(vcf::info_value(record.info, "DP"), "9");
  EXPECT_THAT(record.sample(0).genotype().alleles, ElementsAre(1, 0));
  EXPECT_TRUE(record.sample(0).genotype().phased);
  EXPECT_THAT(record.sample(0).integers("PL"), ElementsAre(5, 0, 9));
  EXPECT_THAT(record.sample(1).genotype().alleles, ElementsAre(vcf::Genotype::kMissing, vcf::Genotype::kMissing));
  EXPECT_THAT(record.sample(1).integers("AD"), IsEmpty());
  EXPECT_EQ(record.sample(1).field("PL"), "");
  EXPECT_THAT(record.sample(2).genotype().alleles, ElementsAre(2));
}

TEST(RecordView, SpansABlockToItsEnd) {
  EXPECT_EQ(vcf::RecordView("c\t10\t.\tA\t<*>\t.\t.\tSVEND=90;END=20").range, (Range{9, 20}));
  EXPECT_EQ(vcf::RecordView("c\t0\t.\tN\t.").range, (Range{0, 1}));
  EXPECT_TRUE(vcf::RecordView("c\t1e3\t.\tA\tC").range.empty());
}

TEST(RecordView, TellsABadGenotypeFromAMissingOne) {
  const auto alleles = [](std::string_view text) { return vcf::SampleView{"GT", text}.genotype().alleles; };
  EXPECT_THAT(alleles("|1/."), ElementsAre(1, vcf::Genotype::kMissing));
  EXPECT_THAT(alleles("x/-1/"), ElementsAre(vcf::Genotype::kInvalid, vcf::Genotype::kInvalid, vcf::Genotype::kInvalid));
}

// Multiples of a 16,000th include exact ties, and values that only their scaling makes look like ties.
TEST(Rounding, GivesTheNumberThatTheTextHas) {
  for (int step = -20'000; step <= 60'000; ++step) {
    const double value = step / 16'000.0;
    ASSERT_EQ(vcf::rounded(value, 2), std::stod(fmt::format("{:.2f}", value))) << value;
    ASSERT_EQ(vcf::rounded(value, 3), std::stod(fmt::format("{:.3f}", value))) << value;
    ASSERT_EQ(vcf::rounded(value, -4), std::stod(fmt::format("{:.4g}", value))) << value;
  }
}

TEST(Rounding, WritesWhatPrintfDoes) {
  const auto text_of = [](double value, int decimals) {
    std::string text;
    vcf::append_text({"X", "1", vcf::FieldType::kFloat, "", decimals}, {{value}, {}}, text);
    return text;
  };
  std::vector<double> values = {-0.0, 0.099996, 0.99996, 1e7 + 0.125, 4e9, 1e300};
  for (int step = -20'000; step <= 60'000; ++step) values.push_back(step / 16'000.0);
  for (const double value : values) {
    ASSERT_EQ(text_of(value, 2), fmt::format("{:.2f}", value));
    ASSERT_EQ(text_of(value, 3), fmt::format("{:.3f}", value));
    ASSERT_EQ(text_of(value, -4), fmt::format("{:.4g}", value));
  }
}

}  // namespace
}  // namespace plait::test
