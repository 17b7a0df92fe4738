// What a gVCF says where nothing is called.

#include <gmock/gmock.h>

#include "src/io/text/line_reader.hpp"
#include "tests/support/comparing.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

int quality_at(const Lines& records, int pos) { return std::stoi(record_over(records, pos).format("GQ")); }

class ReferenceConfidence : public Calls {
 protected:
  /// Unpaired reads of the reference.
  void add_reads(int count, Range range, int mapq = 60) {
    data.contigs = {contig};
    for (; count > 0; --count) {
      data.reads.push_back({"r" + std::to_string(data.reads.size()), count % 2 * 16, contig.name, range.begin, mapq,
                            std::to_string(range.length()) + "M", -1, 0,
                            contig.bases.substr(range.begin, range.length()), std::string(range.length(), 'I'),
                            library.sample, ""});
    }
  }
};

TEST_F(ReferenceConfidence, IsThreeForEachFragmentAndNoneWithoutReads) {
  add_reads(10, {1000, 1150});
  const Lines records = gvcf();
  EXPECT_EQ(record_over(records, 1075).column(9), "0/0:10:30:10:0,30,200");
  EXPECT_EQ(records.front(), "c\t1\t.\t" + contig.bases.substr(0, 1) +
                                 "\t<NON_REF>\t.\t.\tEND=1000\tGT:DP:GQ:MIN_DP:PL\t./.:0:0:0:0,0,0");
}

TEST_F(ReferenceConfidence, ComesOnlyFromReadsThatCrossARepeat) {
  contig.bases.replace(1099, 42, "G" + tandem("CA", 40) + "T");
  add_reads(20, {980, 1130});
  add_reads(20, {1110, 1260});
  EXPECT_GE(quality_at(gvcf(), 1050), 60);
  for (const int pos : {1100, 1105, 1120, 1138}) EXPECT_EQ(quality_at(gvcf(), pos), 0) << pos;
  add_reads(8, {1050, 1200});
  for (const int pos : {1100, 1120}) EXPECT_EQ(quality_at(gvcf(), pos), 24) << pos;
}

TEST_F(ReferenceConfidence, DoesNotComeFromReadsThatMayBelongElsewhere) {
  add_reads(30, {1000, 1150}, 8);
  EXPECT_EQ(record_over(gvcf(), 1075).column(9), "./.:30:0:30:0,0,0:0,0,0");
}

TEST_F(ReferenceConfidence, AWeakCandidateIsARecordOfTheGvcfAlone) {
  for (int start = 1000; start < 1018; ++start) add_reads(1, {start, start + 150});
  const char alt = random.other_base(contig.bases[1080]);
  for (SimulatedRead& read : std::span(data.reads).first(2)) {
    read.bases[1080 - read.pos] = alt;
    read.quals[1080 - read.pos] = '5';
  }
  EXPECT_THAT(call(data), testing::IsEmpty());
  const Record weak = record_over(gvcf(), 1081);
  EXPECT_EQ(weak.column(4), std::string{alt} + ",<NON_REF>");
  EXPECT_EQ(weak.format("GT") + " " + weak.format("AD"), "0/0 16,2,0");
  EXPECT_LT(std::stoi(weak.format("GQ")), 20);
}

TEST_F(ReferenceConfidence, AtAGivenSiteAllowsForAWeakAlleleThatIsNotListed) {
  contig.bases[1080] = 'A';
  for (int start = 1000; start < 1030; ++start) add_reads(1, {start, start + 150});
  for (int index = 0; index < 5; ++index) {
    SimulatedRead& read = data.reads[index];
    read.bases[1080 - read.pos] = index < 2 ? 'C' : 'G';
    read.quals[1080 - read.pos] = '5';
  }
  const TemporaryFolder folder;
  options.alleles = folder.write("sites.vcf", vcf_of({"1081 A C ./."}));
  const Record given(call(data, options).at(0));
  EXPECT_EQ(given.describe(), "1081 A C 0/0");
  EXPECT_EQ(given.format("AD"), "25,2");
  const Record both = record_over(gvcf(), 1081);
  ASSERT_EQ(both.column(4), "C,G,<NON_REF>");
  const Lines likelihoods = split(both.format("PL"), ',');
  EXPECT_LT(std::stoi(likelihoods.at(3)), std::stoi(likelihoods.at(1)));
  EXPECT_EQ(given.format("GQ"), likelihoods.at(3));
}

TEST_F(ReferenceConfidence, OverlappingMatesCountOnce) {
  library.min_fragment = library.max_fragment = library.read_length;
  library.errors = false;
  library.depth = 20;
  data.add(random, contig, library);
  const auto fragments = std::ranges::count_if(
      data.reads, [](const SimulatedRead& read) { return Range{read.pos, read.pos + 150}.contains(1500); });
  options.bp_resolution = true;
  EXPECT_EQ(record_over(gvcf(), 1501).format("DP"), std::to_string(fragments / 2));
}

/// For each base of a set's only contig, from 1: whether it is confident, and whether a true variant has it.
std::pair<std::vector<bool>, std::vector<bool>> truth_along(const fs::path& set, int length) {
  std::vector<bool> confident(length + 1);
  std::vector<bool> varies(length + 1);
  text::LineReader bed(set / "confident.bed");
  while (const auto line = bed.next()) {
    const Lines row = split(std::string(*line), '\t');
    std::fill(confident.begin() + std::stoi(row[1]) + 1, confident.begin() + std::stoi(row[2]) + 1, true);
  }
  for (const std::string& line : read_records(set / "truth.vcf.gz"))
    std::fill(varies.begin() + Record(line).pos(), varies.begin() + Record(line).last() + 1, true);
  return {confident, varies};
}

TEST(ReferenceConfidenceOfRealReads, IsHighButNeverOverATrueVariant) {
  SKIP_WITHOUT_REAL_DATA();
  for (const std::string name : {"hg002-hiseq", "na12878-platinum"}) {
    const Lines records = call_gvcf(options_for(real_data_folder() / name));
    const int length = Record(records.back()).last();
    const auto [confident, varies] = truth_along(real_data_folder() / name, length);
    int reference = 0;
    for (int pos = 1; pos <= length; ++pos) reference += confident[pos] && !varies[pos] ? 1 : 0;
    int sure = 0;
    for (const std::string& line : records) {
      const Record record(line);
      if (!record.is_block() || std::stoi(record.format("GQ")) < 20) continue;
      for (int pos = record.pos(), last = record.last(); pos <= last; ++pos) {
        ASSERT_FALSE(confident[pos] && varies[pos]) << line;
        sure += confident[pos] ? 1 : 0;
      }
    }
    RecordProperty(name, std::to_string(sure) + " of " + std::to_string(reference));
    EXPECT_GT(reference, 90'000);
    EXPECT_GE(sure, 0.95 * reference) << name;
  }
}

}  // namespace
}  // namespace plait::test
