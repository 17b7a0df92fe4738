// Errors on long reads may not rise. A change that lowers a count lowers it here and in docs/long-reads.md.

#include "tests/support/comparing.hpp"
#include "tests/support/long_read_sample.hpp"

namespace plait::test {
namespace {

fs::path real_set(const std::string& name) { return real_data_folder() / ".." / "sets" / "long-reads" / name; }

class RealLongReads : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REAL_DATA();
    if (!fs::exists(real_set(""))) GTEST_SKIP() << "there is no folder " << real_set("");
  }
};

TEST_F(RealLongReads, HaveFewErrors) {
  for (const auto& [set, most] :
       {std::pair("hg002-hifi-revio-2024", 0), {"hg002-hifi-sequel2", 1}, {"hg002-ont-r10", 14}}) {
    const eval::Evaluation evaluation = call_and_score(real_set(set));
    EXPECT_LE(totals(evaluation).errors(), most) << set;
    EXPECT_EQ(evaluation.tally.of(compare::kPass, compare::kSnp, 0).errors(), 0) << set;
  }
}

// DeepVariant was run on these 100 kb alone, and its header has the whole chromosome's length.
TEST_F(RealLongReads, DifferLittleFromDeepVariant) {
  const TemporaryFolder folder;
  const fs::path set = real_set("hg003-hifi-sequel2");
  folder.write("confident.bed", "chr20\t9000000\t9100000\n");
  ASSERT_EQ(shell("cd " + folder.path().string() + "; ln -s " + (set / "re").string() + "* .; gzip -dc " +
                  (set / "deepvariant.vcf.gz").string() + " | grep -v '^##contig' | gzip >truth.vcf.gz")
                .status,
            0);
  const compare::Counts counts = totals(call_and_score(folder.path()));
  EXPECT_GT(counts.truth().all, 300);
  EXPECT_LE(counts.errors(), 10);
}

TEST_F(RealLongReads, ArePhasedInOneSet) {
  for (const char* set : {"hg002-hifi-revio-2024", "hg002-ont-r10"}) {
    int hets = 0;
    std::map<std::string, int> by_set;
    for (const std::string& line : call(options_for(real_set(set)))) {
      const Record record(line);
      const std::string genotype = record.format("GT");
      if (record.column(6) != "PASS" || genotype.front() == genotype.back()) continue;
      ++hets;
      if (genotype[1] == '|') ++by_set[record.format("PS")];
    }
    ASSERT_EQ(by_set.size(), 1) << set;
    EXPECT_GE(by_set.begin()->second, 0.97 * hets) << set;
  }
}

using LongReadCases = InLongReads;

TEST_F(LongReadCases, SimulatedReadsOfBothPlatformsGiveEverySnpAndItsPhase) {
  for (const LongReadProfile& profile : {hifi_profile(), nanopore_profile()}) {
    const SimulatedContig contig = use_simulated(60'000, library_of(30, 0.5, profile));
    const Lines calls = called();
    const eval::Evaluation evaluation = score(folder.path(), folder / "calls.vcf");
    EXPECT_EQ(evaluation.tally.of(compare::kPass, compare::kSnp, 0).errors(), 0) << profile.platform;
    const PhaseCheck phase(contig, calls);
    EXPECT_GT(phase.phased, 15);
    EXPECT_EQ(phase.switches, 0);
    EXPECT_EQ(phase.first_copies.size(), 1);
  }
}

TEST_F(LongReadCases, AnAmpliconGivesVariantsAtItsEndsAndManyHetsInOneSet) {
  SimulatedContig contig = plain_contig(random, 3000);
  for (int pos = 3; pos < 2500; pos += 100) contig.variants.push_back(snp_at(random, contig, pos, 1 + (pos / 100 % 2)));
  contig.variants.push_back(snp_at(random, contig, 2596, 1));
  LongLibrary library = library_of(300, 1);
  library.amplicons = {{0, 2600}};
  DataSet data;
  data.add_long(random, contig, library);
  // Nine reads in ten are of one strand.
  for (SimulatedRead& read : data.reads) read.flags = random.chance(0.9) ? 0 : flag::kReverse;
  use(data);
  const Lines calls = called("--haplotag tagged.bam");
  EXPECT_EQ(passing(calls), planted(data));
  const PhaseCheck phase(contig, calls);
  EXPECT_EQ(phase.phased, 26);
  EXPECT_EQ(phase.switches, 0);
  EXPECT_EQ(ok("samtools view -c -d HP tagged.bam"), ok("samtools view -c reads.bam")) << "also those down-sampled";
}

TEST_F(LongReadCases, MinorAllelesAreFoundWhereReadsAreCutIntoPieces) {
  SimulatedContig contig = plain_contig(random, 3000);
  contig.variants = {snp_at(random, contig, reads::kPieceGrid - 1, 1),
                     snp_at(random, contig, 3 * reads::kPieceGrid, 1)};
  LongLibrary library = library_of(300, 1);
  library.ploidy = 10;
  library.amplicons = {{0, 3000}};
  DataSet data;
  data.add_long(random, contig, library);
  use(data);
  for (const char* option : {"--min-fraction 0.05", "--mitochondria chr1"}) {
    const Lines calls = called(option);
    for (const int pos : {reads::kPieceGrid, (3 * reads::kPieceGrid) + 1})
      EXPECT_NEAR(std::stod(record_over(calls, pos).format("AF")), 0.1, 0.02) << option;
  }
}

TEST_F(LongReadCases, ASnpThatIsAlignedAsTwoGapsIsOneRecord) {
  SimulatedContig contig = plain_contig(random, 2000);
  contig.variants = {snp_at(random, contig, 1000, 3)};
  LongLibrary library = library_of(20, 1, {});
  library.amplicons = {{0, 2000}};
  DataSet data;
  data.add_long(random, contig, library);
  for (SimulatedRead& read : data.reads) read.cigar = "1000M1I1D999M";
  EXPECT_EQ(passing(call(data)), planted(data));
}

// A third of the reads of both chromosomes have the error, which looks like a het unless the reads are phased.
TEST_F(LongReadCases, PhaseTellsARecurringErrorFromAHet) {
  SimulatedContig contig = plain_contig(random, 4000);
  contig.variants = {snp_at(random, contig, 500, 1), snp_at(random, contig, 3500, 2)};
  LongLibrary library = library_of(40, 1, {});
  library.profile.platform = "ONT";
  library.amplicons = {{0, 4000}};
  DataSet data;
  data.add_long(random, contig, library);
  const char wrong = random.other_base(contig.bases[2000]);
  for (std::size_t read = 0; read < data.reads.size(); read += 3) data.reads[read].bases[2000] = wrong;
  EXPECT_EQ(passing(call(data)), planted(data));
  for (SimulatedRead& read : data.reads) {
    for (const int pos : {500, 3500}) read.bases[pos] = contig.bases[pos];
  }
  EXPECT_EQ(passing(call(data)).size(), 1);
}

// The reference has no repeat of over seven bases here, but with the SNP the sample has 15 Ts, which Nanopore misreads.
TEST_F(LongReadCases, GqAllowsForAHomopolymerThatTheSamplesOwnAllelesMake) {
  SimulatedContig contig = plain_contig(random, 3000);
  contig.bases.replace(1000, 17, "CTTTTTTTGTTTTTTTC");
  contig.variants = {{1008, 1, "T", 3}};
  contig.bases.replace(2000, 17, "CTTTTTTTGTTTTTTTC");
  contig.variants.push_back({2008, 1, "A", 3});
  LongLibrary library = library_of(40, 1, nanopore_profile());
  library.amplicons = {{0, 3000}};
  DataSet data;
  data.add_long(random, contig, library);
  const Lines calls = call(data);
  EXPECT_LT(std::stoi(record_over(calls, 1009).format("GQ")), 10);
  EXPECT_GE(std::stoi(record_over(calls, 2009).format("GQ")), 20);
}

}  // namespace
}  // namespace plait::test
