// Long reads as instruments and aligners write them.

#include <spdlog/fmt/fmt.h>

#include "src/output/model_header.hpp"
#include "tests/support/comparing.hpp"
#include "tests/support/long_read_sample.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class LongReadInputs : public InLongReads {
 protected:
  /// Passes the reads through a shell filter, as SAM.
  void rewrite(const std::string& filter) const {
    ok("samtools view -h reads.bam | " + filter +
       " | samtools view -o new.bam; mv new.bam reads.bam; samtools index reads.bam");
  }

  /// The Platform of each library of long reads.
  [[nodiscard]] std::string platforms(const std::string& options = "") const {
    return ok("call --model-only -O - " + options + R"( | sed -n 's/^##plaitLongReads.*Platform="\([a-z]*\).*/\1/p')");
  }
};

TEST_F(LongReadInputs, ThePlatformComesFromTheReadsAndTheHeaderUnlessItIsGiven) {
  EXPECT_EQ(platforms(), "");
  use_simulated(10'000, library_of(10, 0.2, nanopore_profile()));
  EXPECT_EQ(platforms(), "ont\n");
  EXPECT_EQ(platforms("--platform HiFi"), "hifi\n");
  EXPECT_EQ(platforms("--platform hifi,SAMPLE=auto"), "ont\n");
  rewrite("sed s/PL:ONT/PL:ILLUMINA/");
  EXPECT_EQ(platforms(), "ont\n");
  use_simulated(10'000, library_of(10, 0.2));
  rewrite("grep -v ^@RG");
  EXPECT_EQ(platforms(), "hifi\n");
  rewrite("awk '/^@/ || length($10) > 512'");
  expect_refusal("call -O out/x.vcf --platform short", Fault::kInput, HasSubstr("--platform hifi"));
  expect_refusal("call -O out/x.vcf --platform sanger", Fault::kUsage, HasSubstr("none of short, hifi, ont"));
  expect_refusal("call -O out/x.vcf --platform other=ont", Fault::kUsage, HasSubstr("'other'"));
}

TEST_F(LongReadInputs, EveryFormOfTheSameReadsGivesTheSameRecords) {
  use_simulated(20'000, library_of(20, 0.3));
  const Lines plain = called();
  ASSERT_GT(plain.size(), 15);
  ok("samtools view -C -T ref.fa --write-index -o reads.cram reads.bam");
  for (const char* reader : {"host", "device"}) {
    ok(fmt::format("plait call -R ref.fa -I reads.cram -O cram.vcf --device cpu --read-on {}", reader));
    EXPECT_EQ(records("cram.vcf"), plain) << reader;
  }
  // `=` in SEQ and in the CIGAR, and tags of methylation and kinetics before RG.
  ok("samtools calmd -e -b reads.bam ref.fa >new.bam; mv new.bam reads.bam");
  rewrite(R"(awk -v OFS='\t' 'BEGIN { for (n = 0; n < 4000; n++) many = many ",7" } )"
          R"(!/^@/ { gsub(/M/, "=", $6); $11 = $11 "\tMM:Z:C+m" many ";\tfi:B:C" many many many } 1')");
  EXPECT_EQ(called(), plain);
  EXPECT_EQ(called("--read-on device"), plain);
}

TEST_F(LongReadInputs, QualitiesUpTo93AreUsed) {
  const SimulatedContig contig = contig_with_variants(random, 10'000);
  LongLibrary library = library_of(20, 0.3, {});
  library.profile.grades[0].plain_qualities = "~";
  DataSet data;
  data.add_long(random, contig, library);
  EXPECT_EQ(passing(call(data)), planted(data));
}

// The reads have over 65,535 CIGAR operations, which BAM keeps in the tag CG. One more is past the limit.
TEST_F(LongReadInputs, ReadsOfFourMegabasesAreCalledAndLongerOnesCounted) {
  SimulatedContig contig = plain_contig(random, kMaxLongReadLength + 1);
  contig.variants = {snp_at(random, contig, 3'900'000, 3)};
  DataSet data{{contig}, {}};
  for (int number = 0; number < 4; ++number) {
    SimulatedRead& read = data.reads.emplace_back();
    read.name = std::to_string(number);
    read.contig = contig.name;
    read.sample = "SAMPLE";
    read.bases = contig.bases.substr(0, number == 0 ? contig.bases.size() : kMaxLongReadLength);
    read.bases[3'900'000] = contig.variants[0].added[0];
    read.quals.assign(read.bases.size(), 'I');
    for (int part = 0; part < 40'000; ++part) read.cigar += "50M50=";
    read.cigar += std::to_string(read.bases.size() - 4'000'000) + "M";
  }
  use(data);
  for (const char* reader : {"host", "device"}) {
    const std::string log = log_of(fmt::format(
        "call --device cpu --without fit -L chr1:3890000-3910000 --stats stats.json -O calls.vcf --read-on {}",
        reader));
    EXPECT_EQ(passing(records("calls.vcf")), planted(data));
    EXPECT_THAT(log, HasSubstr("1 reads were dropped as too_long"));
    EXPECT_THAT(read_file(folder / "stats.json"), HasSubstr("\"left_to_host\": 0"));
  }
}

TEST_F(LongReadInputs, ShortAndLongReadsOfOneSampleAreCalledTogether) {
  const SimulatedContig contig = contig_with_variants(random, 30'000);
  DataSet data;
  Library pairs;
  pairs.depth = 12;
  data.add(random, contig, pairs);
  data.write(folder / "short");
  data = {};
  data.add_long(random, contig, library_of(12, 0.5, nanopore_profile()));
  use(data);
  const Lines both = called("-I short/reads.bam");
  EXPECT_EQ(platforms("-I short/reads.bam"), "ont\n");
  EXPECT_LE(totals(score(folder.path(), folder / "calls.vcf")).errors(), 2);
  EXPECT_EQ(PhaseCheck(contig, both).first_copies.size(), 1);
  EXPECT_GT(std::stoi(Record(both[both.size() / 2]).format("DP")), 15);
  EXPECT_EQ(called("-I short/reads.bam --read-on device --genotype-on device"), both);
  ok("samtools merge --write-index -o merged.bam reads.bam short/reads.bam; plait call -R ref.fa -I merged.bam -O "
     "merged.vcf --device cpu");
  EXPECT_EQ(records("merged.vcf"), both);
}

TEST_F(LongReadInputs, AStoredModelIsUsedAgainAndOneOfShortReadsIsNot) {
  use_simulated(20'000, library_of(20, 0.3));
  const Lines learnt = called();
  const std::string model = "grep '^##plait[GLI]' calls.vcf";
  const std::string lines = ok(model + "; cp calls.vcf old.vcf");
  EXPECT_EQ(called("--model old.vcf"), learnt);
  EXPECT_EQ(ok(model), lines);
  EXPECT_THAT(log_of("call -O calls.vcf --model model-3.vcf"), HasSubstr("another platform"));
  EXPECT_EQ(ok("grep '^##plait[GL]' calls.vcf"), ok("grep '^##plait[GL]' old.vcf"));
  ok("sed -i 's/Substitution=\"/Substitution=\"x/' old.vcf");
  expect_refusal("call -O out/x.vcf --model old.vcf", Fault::kInput, HasSubstr("Substitution"));
}

TEST(StoredModels, OfVersionFourStillOpen) {
  const model::LearntModel model = output::read_model(
      sample_folder() / "model-4.vcf", std::array{LibraryName{"SAMPLE", ""}}, std::array{Platform::kHifi});
  EXPECT_EQ(model.libraries.at(0).long_reads.platform, Platform::kHifi);
  EXPECT_THAT(read_file(sample_folder() / "model-4.vcf"), HasSubstr(output::model_header_lines(model)));
}

TEST_F(LongReadInputs, QcAndExplainCountWholeReads) {
  const SimulatedContig contig = use_simulated(20'000, library_of(20, 0.3));
  const Record first(called("--qc run")[0]);
  const std::string bases = ok("samtools depth reads.bam | awk '{ sum += $3 } END { printf \"%d\", sum }'");
  EXPECT_EQ(ok("awk '$1 == \"total\" { printf \"%d\", $3 }' run*.mosdepth.summary.txt"), bases);
  const std::string story = ok(fmt::format("plait explain chr1:{} -R ref.fa -I reads.bam", first.pos()));
  EXPECT_THAT(story, HasSubstr("is called"));
  EXPECT_THAT(story, HasSubstr(ok(fmt::format("samtools view -c reads.bam chr1:{0}-{0} | tr -d '\\n'", first.pos())) +
                               " reads lie"));
  EXPECT_THAT(story, Not(HasSubstr("too_long")));
}

}  // namespace
}  // namespace plait::test
