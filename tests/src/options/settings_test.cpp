// What each setting does to planted variants, and the settings in a header.

#include <gmock/gmock.h>

#include "src/io/vcf/reader.hpp"
#include "src/options/settings_header.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Settings = Calls;

TEST_F(Settings, MnpsJoinOnlyNearSnpsOfOneHaplotype) {
  contig.variants = {snp(500, 1), snp(502, 1), snp(1000, 1), snp(1001, 2), snp(1500, 3), snp(1503, 3)};
  options.max_mnp_distance = 2;
  const Lines records = passing(run());
  Lines expected = planted(data);
  expected.erase(expected.begin());
  expected[0] = "501 " + contig.bases.substr(500, 3) + " " + contig.variants[0].added + contig.bases[501] +
                contig.variants[1].added + " 0/1";
  EXPECT_EQ(records, expected);
}

TEST_F(Settings, ContaminationExplainsSomeoneElsesAlleles) {
  // The sample is the first eight of ten chromosomes.
  library.ploidy = 10;
  library.depth = 150;
  contig.variants = {snp(500, 0b11'0000'0000), snp(1000, 0b00'1111'1111), snp(1500, 0b00'0000'1111)};
  options.parts.switch_off(model::Part::kForeignReads);
  options.no_phasing = true;
  const auto genotypes = [](const Lines& records) {
    Lines found;
    for (const std::string& line : records) {
      const Record record(line);
      found.push_back(record.column(1) + " " + (record.column(6) == "PASS" ? record.format("GT") : record.column(6)));
    }
    return found;
  };
  EXPECT_THAT(genotypes(run()), ElementsAre("501 0/1", "1001 0/1", "1501 0/1"));
  options.contamination = 0.2;
  EXPECT_THAT(genotypes(call(data, options)), ElementsAre("501 LowFraction", "1001 1/1", "1501 0/1"));
}

TEST_F(Settings, RulesForReadsAreKept) {
  contig.variants = {snp(500, 3)};
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) read.mapq = 40;
  const auto with = [&](auto change) {
    options::CallOptions changed;
    change(changed);
    return passing(call(data, changed));
  };
  EXPECT_EQ(with([](options::CallOptions& o) { o.min_mapping_quality = 40; }), planted(data));
  const auto refusal = [&](auto change) { return error_of(Fault::kInput, [&] { with(change); }); };
  EXPECT_THAT(refusal([](options::CallOptions& o) { o.min_mapping_quality = 41; }),
              HasSubstr("as low_mapping_quality"));
  EXPECT_THAT(refusal([](options::CallOptions& o) { o.min_base_quality = 50; }), HasSubstr("base qualities under 50"));
  for (SimulatedRead& read : data.reads) read.flags |= 0x400;
  EXPECT_THAT(refusal([](options::CallOptions&) {}), HasSubstr("as duplicate"));
  EXPECT_EQ(with([](options::CallOptions& o) { o.keep_duplicates = true; }), planted(data));
}

TEST_F(Settings, RulesForReadsHoldInAFileThatAlsoHasGoodOnes) {
  contig.variants = {snp(500, 3)};
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) {
    if (read.pos > 1000) continue;
    read.mapq = 40;
    read.quals.assign(read.quals.size(), '!' + 25);
  }
  EXPECT_EQ(passing(call(data, options)), planted(data));
  options.min_mapping_quality = 41;
  EXPECT_THAT(passing(call(data, options)), IsEmpty());
  options.min_mapping_quality = 40;
  options.min_base_quality = 26;
  EXPECT_THAT(passing(call(data, options)), IsEmpty());
}

TEST_F(Settings, ReadsOfOneStartCanBeCapped) {
  data.contigs = {contig};
  contig.bases[570] = random.other_base(contig.bases[570]);
  for (int read = 0; read < 40; ++read) {
    const int start = 500 + (read % 2);
    data.reads.push_back({std::to_string(read), 0, "c", start, 60, "150M", -1, 0, contig.bases.substr(start, 150),
                          std::string(150, 'I'), library.sample, ""});
  }
  options.max_reads_per_start = 7;
  EXPECT_EQ(Record(call(data, options).at(0)).format("DP"), "14");
}

TEST_F(Settings, ThePcrModelMakesIndelsInRepeatsLessSureAndLeavesSnps) {
  contig.bases.replace(999, 16, "G" + std::string(14, 'A') + "C");
  contig.variants = {snp(500, 1), {1000, 1, "", 1}};
  options.pcr_indel_model = "none";
  const Lines clean = run();
  options.pcr_indel_model = "hostile";
  const Lines slippery = call(data, options);
  const auto against_reference = [](const std::string& line) { return std::stoi(Record(line).format("PL")); };
  EXPECT_NEAR(against_reference(slippery.at(0)), against_reference(clean.at(0)), 1);
  EXPECT_LT(against_reference(slippery.at(1)), 0.8 * against_reference(clean.at(1)));
}

TEST_F(Settings, SoftClipsCanBeLeftOut) {
  library.max_gap = 10;
  contig.variants = {insertion(1000, random.bases(40), 3)};
  const Lines records = passing(run());
  EXPECT_EQ(records, planted(data));
  options.no_soft_clips = true;
  EXPECT_THAT(call(data, options), IsEmpty());
}

TEST_F(Settings, PriorsMoveQualAndLeaveLikelihoods) {
  contig.variants = {snp(500, 3), deletion(1000, 3, 3)};
  const Lines before = run();
  options.heterozygosity /= 10;
  options.indel_heterozygosity /= 100;
  const Lines after = call(data, options);
  for (const int index : {0, 1}) {
    const auto qual = [&](const Lines& lines) { return std::stod(Record(lines.at(index)).column(5)); };
    EXPECT_NEAR(qual(before) - qual(after), 10 + (10 * index), 0.5);
    EXPECT_EQ(Record(before[index]).format("PL"), Record(after[index]).format("PL"));
  }
}

TEST_F(Settings, PhaseAndSpanningDeletionsCanBeLeftOut) {
  contig.variants = {deletion(1000, 10, 1), snp(1004, 2)};
  EXPECT_THAT(run().at(1), testing::AllOf(testing::HasSubstr(",*\t"), testing::HasSubstr("|")));
  options.no_phasing = options.no_spanning_deletions = true;
  const Record record(call(data, options).at(1));
  EXPECT_EQ(record.column(4) + " " + record.format("GT"), contig.variants[1].added + " 0/1");
}

TEST_F(Settings, AltsOfASiteCanBeLimited) {
  contig.variants = {insertion(1000, "GATC", 1), {1000, 0, "TTTTTTC", 2}};
  EXPECT_EQ(split(Record(run().at(0)).column(4), ',').size(), 2);
  options.max_alternate_alleles = 1;
  EXPECT_EQ(split(Record(call(data, options).at(0)).column(4), ',').size(), 1);
}

/// The fields of the header's line, by name.
Lines fields_of(const std::string& line) { return split(line.substr(0, line.find('>')), '"'); }

TEST(StoredSettings, OfVersionOneComeBackWhole) {
  const vcf::VcfReader stored(sample_folder() / "settings-1.vcf");
  options::CallSettings settings;
  options::read_settings("stored", stored.meta_lines(), {}, settings);
  EXPECT_EQ(settings.sample_name, "a \"b\", <c>");
  EXPECT_THAT(settings.sexes, ElementsAre("female", "x=male"));
  EXPECT_EQ(settings.contamination, 0.0125);
  EXPECT_THAT(fields_of(options::settings_header_line(settings)),
              testing::IsSupersetOf(fields_of(stored.meta_lines().at(1))));
}

}  // namespace
}  // namespace plait::test
