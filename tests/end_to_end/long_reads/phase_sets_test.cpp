// Phase across windows, tiles, regions and shards, and the reads' tags.

#include <spdlog/fmt/fmt.h>

#include "tests/support/long_read_sample.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

class PhaseSets : public InLongReads {
 protected:
  /// The reads with a tag, and those of them on the wrong chromosome.
  [[nodiscard]] std::pair<int, int> tagged_and_wrong(const PhaseCheck& phase) const {
    std::pair counts(0, 0);
    for (const std::string& line :
         split(ok(R"(samtools view -d HP tagged.bam | sed -E 's/\t.*HP:i:(.).*PS:i:/ \1 /')"), '\n')) {
      const Lines fields = split(line, ' ');
      ++counts.first;
      counts.second += (copy_of(fields[0]) == phase.first_copies.at(fields[2])) == (fields[1] == "1") ? 0 : 1;
    }
    return counts;
  }
};

TEST_F(PhaseSets, OfLongReadsAreTheSameHoweverTheWorkIsDivided) {
  const SimulatedContig contig = use_simulated(220'000, library_of(14, 0.6));
  ok("call --model-only -O model.vcf");
  const std::string options = "--model model.vcf --gvcf calls.g.vcf ";
  const Lines whole = called(options);
  const Lines gvcf = records("calls.g.vcf");
  const PhaseCheck phase(contig, whole);
  EXPECT_EQ(phase.switches, 0);
  EXPECT_EQ(phase.first_copies.size(), 1);
  EXPECT_EQ(called(options + "--tile-size 60000 --threads 3 --read-on device --genotype-on device"), whole);
  EXPECT_EQ(records("calls.g.vcf"), gvcf);
  Lines joined;
  for (int shard = 1; shard <= 3; ++shard)
    std::ranges::copy(called(fmt::format("--model model.vcf --shard {}/3", shard)), std::back_inserter(joined));
  EXPECT_EQ(joined, whole);
}

TEST_F(PhaseSets, OfARegionDifferOnlyInNameAndOrientation) {
  const SimulatedContig contig = use_simulated(100'000, library_of(14, 0.4));
  const Lines whole = called();
  ok("cp calls.vcf old.vcf");
  const Lines part = called("-L chr1:71234-90000");
  const auto first = std::ranges::find_if(whole, [](const std::string& line) { return Record(line).pos() >= 71'234; });
  ASSERT_GT(part.size(), 15);
  for (int index = 0; index < size_of(part); ++index) {
    const Record own(part[index]);
    const Record other(first[index]);
    EXPECT_EQ(own.describe(), other.describe());
    EXPECT_EQ(own.column(5) + own.column(7) + own.format("GQ") + own.format("PL"),
              other.column(5) + other.column(7) + other.format("GQ") + other.format("PL"));
    EXPECT_EQ(own.format("PS").empty(), other.format("PS").empty());
  }
  EXPECT_EQ(PhaseCheck(contig, part).switches, 0);
  EXPECT_EQ(called("-L chr1:71234-90000 --tile-size 7001"), part);
  ok("plait recall -R ref.fa -I reads.bam --vcf old.vcf -L chr1:71234-72000 -O new.vcf");
  EXPECT_EQ(records("new.vcf"), whole);
}

TEST_F(PhaseSets, OfACohortAreThoseOfItsSamples) {
  const SimulatedContig first = contig_with_variants(random, 50'000);
  SimulatedContig second = first;
  for (PlantedVariant& variant : second.variants) variant.copies = random.between(1, 3);
  DataSet data;
  LongLibrary library = library_of(16, 0.5);
  library.sample = "A";
  data.add_long(random, first, library);
  library.sample = "B";
  std::ranges::move(simulate_long_reads(random, second, library), std::back_inserter(data.reads));
  use(data);
  const Lines together = called();
  EXPECT_EQ(called("--tile-size 20000"), together);
  ok("for name in A B; do call --sample-name $name --gvcf $name.g.vcf.gz; done\n"
     "plait joint -R ref.fa -V A.g.vcf.gz -V B.g.vcf.gz -O joint.vcf");
  for (const Lines& calls : {together, records("joint.vcf")}) {
    for (const PhaseCheck& phase : {PhaseCheck(first, calls, 0), PhaseCheck(second, calls, 1)}) {
      EXPECT_GT(phase.phased, 15);
      EXPECT_EQ(phase.switches, 0);
      EXPECT_EQ(phase.first_copies.size(), 1);
    }
  }
}

TEST_F(PhaseSets, OfShortPairsReachAcrossWindowsAndHaveOneNameInAnyRegion) {
  SimulatedContig contig = plain_contig(random, 30'000);
  for (int pos = 500; pos < 29'500; pos += 290)
    contig.variants.push_back(snp_at(random, contig, pos, random.between(1, 2)));
  DataSet data;
  data.add(random, contig);
  use(data);
  const Lines whole = called("--haplotag tagged.bam");
  const PhaseCheck phase(contig, whole);
  EXPECT_EQ(phase.phased, 100);
  EXPECT_EQ(phase.switches, 0);
  EXPECT_EQ(phase.first_copies.size(), 1);
  const auto [tagged, wrong] = tagged_and_wrong(phase);
  EXPECT_GT(tagged, size_of(data.reads) / 2);
  EXPECT_LT(wrong, tagged / 200);
  EXPECT_EQ(called("-L chr1:29000-30000"), Lines(whole.end() - 1, whole.end()));
}

TEST_F(PhaseSets, TagReadsAndLoseNone) {
  const SimulatedContig contig = use_simulated(60'000, library_of(20, 0.5));
  ok(R"((samtools view -h reads.bam | sed '/^@/!s/$/\tXY:Z:kept\tHP:i:3/'; printf 'u\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\tIIII\tXY:Z:kept\n') |)"
     "samtools view -o new.bam; mv new.bam reads.bam; samtools index reads.bam");
  const auto [tagged, wrong] = tagged_and_wrong(PhaseCheck(contig, called("--haplotag tagged.bam --tile-size 20000")));
  EXPECT_GT(tagged, 0.85 * std::stoi(ok("samtools view -c reads.bam")));
  EXPECT_EQ(wrong, 0);
  const std::string without_phase = R"( | sed -E 's/\t(HP|PS):i:[0-9]+//g' | cksum)";
  EXPECT_EQ(ok("samtools view tagged.bam" + without_phase), ok("samtools view reads.bam" + without_phase));
  EXPECT_EQ(ok("samtools view -c -d HP:3 tagged.bam chr1"), "0\n");
  expect_refusal("call -O out/x.vcf --haplotag out/x.bam --no-phasing", Fault::kUsage, HasSubstr("phased"));
  expect_refusal("call -O out/x.vcf --haplotag reads.bam", Fault::kUsage, HasSubstr("reads.bam"));
}

TEST_F(PhaseSets, TagAnAlignmentByItsOwnEvidenceEvenIfThatIsAnIndel) {
  SimulatedContig contig = plain_contig(random, 6000);
  contig.variants = {snp_at(random, contig, 1000, 1), {4000, 7, "", 2}};
  LongLibrary library = library_of(20, 1, {});
  library.amplicons = {{0, 6000}, {3000, 5000}};
  DataSet data;
  data.add_long(random, contig, library);
  // The short alignments become supplementary ones, of reads whose primary ones are of the other chromosome.
  std::map<std::string, int> copies;
  for (SimulatedRead& read : data.reads) {
    if (read.pos == 0) continue;
    const int copy = copy_of(read.name);
    read.name = std::ranges::find_if(data.reads, [&](const SimulatedRead& other) {
                  return other.pos == 0 && copy_of(other.name) != copy && !copies.contains(other.name);
                })->name;
    read.flags |= flag::kSupplementary;
    copies[read.name] = copy;
  }
  use(data);
  const PhaseCheck phase(contig, called("--haplotag tagged.bam"));
  EXPECT_EQ(tagged_and_wrong(phase), std::pair(40, 20));
  EXPECT_EQ(ok("samtools view tagged.bam | sed -E 's/\\t.*HP:i:(.).*/ \\1/' | sort -u | wc -l"), "40\n");
}

}  // namespace
}  // namespace plait::test
