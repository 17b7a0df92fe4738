// --alleles and --dbsnp.

#include <spdlog/fmt/fmt.h>

#include "tests/support/comparing.hpp"
#include "tests/support/in_sample.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ForcedSites : public Calls {
 protected:
  /// "POS REF ALT" for `removed` bases from `pos`.
  [[nodiscard]] std::string site(int pos, int removed, const std::string& alt) const {
    return fmt::format("{} {} {}", pos + 1, contig.bases.substr(pos, removed), alt);
  }

  /// One of the three bases that the reference lacks there.
  [[nodiscard]] std::string other(int pos, int which = 1) const {
    return {"ACGT"[(std::string_view("ACGT").find(contig.bases[pos]) + which) % 4]};
  }

  Lines genotype(Lines sites) {
    for (std::string& line : sites) line += " ./.";
    options.alleles = folder.write("sites.vcf", vcf_of(sites));
    if (data.contigs.empty()) data.add(random, contig, library);
    records = call(data, options);
    Lines annotated_fragments;
    for (const std::string& line : records) annotated_fragments.push_back(Record(line).describe());
    return annotated_fragments;
  }

  TemporaryFolder folder;
  Lines records;
};

TEST_F(ForcedSites, TellTheReferenceFromNoData) {
  contig.variants = {{1000, 1, other(1000), 1}};
  deletion(1201, 5, 0);
  data.add(random, contig, library);
  std::erase_if(data.reads, [](const SimulatedRead& read) { return read.pos > 2000; });
  const Lines sites = {site(500, 1, other(500)), site(1000, 1, other(1000)), site(1200, 6, {contig.bases[1200]}),
                       site(1400, 1, "."), site(2500, 1, other(2500))};
  EXPECT_THAT(genotype(sites), ElementsAre(sites[0] + " 0/0", sites[1] + " 0/1", sites[2] + " 0/0", sites[3] + " 0/0",
                                           sites[4] + " ./."));
  EXPECT_GE(std::stoi(Record(records[0]).format("GQ")), 40);
  EXPECT_EQ(Record(records[4]).format("DP"), "0");
  for (const int pos : {501, 1001, 2501})
    EXPECT_THAT(record_over(gvcf(), pos).column(4), other(pos - 1) + ",<NON_REF>");
}

TEST_F(ForcedSites, NeverCallTheReferenceWhereTheSampleHasAnotherAllele) {
  contig.variants = {{500, 1, other(500, 2), 3}, deletion(1000, 10, 3)};
  const Lines annotated_fragments = genotype({site(500, 1, other(500)), site(1004, 1, other(1004))});
  EXPECT_THAT(annotated_fragments,
              ElementsAre(site(500, 1, other(500) + "," + other(500, 2)) + " 2/2",
                          describe(contig.variants[1], contig.bases), site(1004, 1, other(1004) + ",*") + " 2/2"));
}

TEST_F(ForcedSites, AreFoundInAnySpellingAndOrder) {
  contig.bases.replace(999, 14, "G" + tandem("CA", 12) + "T");
  contig.variants = {{500, 1, other(500), 1}, {501, 1, other(501), 1}, {1000, 2, "", 3}};
  const std::string mnp = site(500, 2, other(500) + other(501));
  EXPECT_THAT(genotype({site(1009, 3, "A"), mnp, site(1500, 1, other(1500)), site(1500, 1, other(1500, 2))}),
              ElementsAre(mnp + " 0/1", "1000 GCA G 1/1", site(1500, 1, other(1500) + "," + other(1500, 2)) + " 0/0"));
}

TEST_F(ForcedSites, ThatAreTooLongGetNoGenotype) {
  const std::string deleted = site(1000, 400, {contig.bases[1000]});
  EXPECT_THAT(genotype({deleted}), ElementsAre(deleted + " ./."));
}

TEST_F(ForcedSites, AtEveryBaseGetOneRecordEach) {
  contig.variants = {snp(1100, 1)};
  Lines sites;
  for (int pos = 1000; pos < 1600; ++pos) sites.push_back(site(pos, 1, other(pos)));
  const Lines annotated_fragments = genotype(sites);
  ASSERT_EQ(annotated_fragments.size(), sites.size());
  for (std::size_t index = 0; index < sites.size(); ++index) {
    EXPECT_THAT(annotated_fragments[index], testing::StartsWith(sites[index]));
    EXPECT_EQ(annotated_fragments[index].ends_with(" 0/0"), index != 100) << annotated_fragments[index];
  }
  const Lines whole = records;
  options.tile_size = 77;
  genotype(sites);
  EXPECT_EQ(records, whole);
}

using SiteFiles = InSample;

TEST_F(SiteFiles, OfAllelesMustFitTheReference) {
  expect_refusal(R"(awk -v OFS='\t' '$2 == 824 { $4 = "C" } 1' truth.vcf >a.vcf; call -O out/a.vcf --alleles a.vcf)",
                 Fault::kInput, HasSubstr("REF is C, but the reference has A"));
  expect_refusal("sed s/chr// truth.vcf >a.vcf; call -O out/a.vcf --alleles a.vcf", Fault::kInput,
                 HasSubstr("share no contig '1'"));
  expect_refusal("sed s/chr// truth.vcf >a.vcf; call -O out/a.vcf --dbsnp a.vcf", Fault::kInput,
                 HasSubstr("it shares no contig with the reads"));
}

TEST_F(SiteFiles, GiveIdsToTheRecordsThatShareAnAlt) {
  ok(R"(grep '^#' truth.vcf | cut -f 1-8 >db.vcf
        printf '%s\t%s\t%s\t%s\t%s\t.\t.\t.\n' chr1 824 rs1 A C,T chr1 824 rs2 A T chr1 840 rs3 G C \
          chr1 1412 rs4 TAGCC TAGC,T chr1 23373 rs5 C T >>db.vcf
        bgzip -k db.vcf; cp db.vcf.gz indexed.vcf.gz; tabix indexed.vcf.gz)");
  for (const std::string name : {"db.vcf", "db.vcf.gz", "indexed.vcf.gz"}) {
    for (const std::string output : {" -O -", " --gvcf -"}) {
      EXPECT_EQ(ok("call --dbsnp " + name + output + " | bcftools query -i 'ID!=\".\" || DB=1' -f '%POS %ID %DB\\n'"),
                "824 rs1;rs2 1\n1412 rs4 1\n23373 rs5 1\n");
    }
  }
}

}  // namespace
}  // namespace plait::test
