// `plait explain` names the step that decided, and `--bam-output` shows what the caller saw.

#include "src/commands/explain/job.hpp"
#include "tests/support/in_sample.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Explaining : public Calls {
 protected:
  Explaining() { library.errors = false; }

  /// The last line.
  std::string verdict(const std::string& site) {
    data.write(folder.path());
    const std::string text = explain::run_explain({options_for(folder.path()), site, "", ""});
    return split(text, '\n').back();
  }

  std::string allele(const PlantedVariant& variant) {
    const Lines fields = split(describe(variant, contig.bases), ' ');
    return "c:" + fields[0] + ":" + fields[1] + ":" + fields[2];
  }

  /// Gives the SNP to the first `count` reads over it that `takes` accepts, with this quality.
  template <class Takes>
  void show(const PlantedVariant& variant, int count, char quality, Takes takes) {
    for (SimulatedRead& read : data.reads) {
      const int offset = variant.pos - read.pos;
      if (count == 0 || offset < 20 || offset >= 130 || !takes(read)) continue;
      read.bases[offset] = variant.added[0];
      read.quals[offset] = static_cast<char>('!' + quality);
      --count;
    }
    ASSERT_EQ(count, 0);
  }

  static bool any(const SimulatedRead& /*read*/) { return true; }

  TemporaryFolder folder;
};

TEST_F(Explaining, ACallInAnySpelling) {
  contig.bases.replace(999, 10, "CAAAAAAAAG");
  contig.variants = {{1000, 1, "", 1}, snp(1500, 3), snp(1501, 3)};
  data.add(random, contig, library);
  const std::string expected = verdict("c:1000:CA:C");
  EXPECT_THAT(expected, HasSubstr("c:1000 CA>C is called. Decided by genotypes: SAMPLE has GT 0/1 with QUAL " +
                                  Record(call(data).at(0)).column(5)));
  EXPECT_EQ(verdict("c:1,007:aa:a"), expected);
  EXPECT_EQ(verdict("c:1000"), expected);
  const std::string both = "c:1501:" + contig.bases.substr(1500, 2) + ":" + contig.variants[1].added;
  EXPECT_THAT(verdict(both + contig.variants[2].added), HasSubstr(" is called."));
  EXPECT_THAT(verdict(both + contig.variants[2].added + "TTTTT"), HasSubstr(" is not called."));
}

TEST_F(Explaining, ChangesOnTwoChromosomesAndASiteInsideADeletion) {
  contig.variants = {snp(500, 1), snp(501, 2), deletion(1000, 20, 3), snp(2000, 3), {2001, 0, "GATTACA", 3}};
  data.add(random, contig, library);
  EXPECT_THAT(
      verdict("c:501:" + contig.bases.substr(500, 2) + ":" + contig.variants[0].added + contig.variants[1].added),
      AllOf(HasSubstr("is not called"), HasSubstr("no chosen haplotype has them all")));
  EXPECT_THAT(verdict("c:1010"),
              HasSubstr("The site lies within the indel 1000 " + contig.bases.substr(999, 21) + ">"));
  for (const std::string& line : call(data)) {
    const Record record(line);
    EXPECT_THAT(verdict("c:" + record.column(1) + ":" + record.column(3) + ":" + record.column(4)),
                HasSubstr(" is called."))
        << line;
  }
}

TEST_F(Explaining, ReadsThatAreMissingOrDropped) {
  contig.variants = {snp(1000, 1), snp(2000, 1)};
  data.add(random, contig, library);
  std::erase_if(data.reads, [](const SimulatedRead& read) { return read.pos < 500; });
  for (SimulatedRead& read : data.reads) {
    if (read.pos > 1700) read.flags |= 0x400;
    if (read.name.find(":c:0:") != std::string::npos) read.mapq = 0;
  }
  EXPECT_THAT(verdict("c:100"), HasSubstr("not called. Decided by reads: no read is aligned there"));
  EXPECT_THAT(verdict("c:2001"),
              AllOf(HasSubstr("Decided by reads: all reads there were dropped"), HasSubstr("duplicate")));
  EXPECT_THAT(verdict(allele(contig.variants[0])),
              AllOf(HasSubstr("Decided by reads:"), HasSubstr("low mapping quality), and 0 kept")));
}

TEST_F(Explaining, TooLittleEvidence) {
  data.add(random, contig, library);
  const std::array snps = {snp(500, 1), snp(1000, 1), snp(1500, 1), snp(2000, 1)};
  show(snps[0], 1, 37, any);
  show(snps[1], 9, 8, any);
  show(snps[2], 4, 20, any);
  show(snps[3], 4, 14, any);
  EXPECT_THAT(verdict(allele(snps[0])), HasSubstr("Decided by evidence: 1 kept reads show it, and a candidate needs"));
  EXPECT_THAT(verdict(allele(snps[1])), HasSubstr("9 have it with a base quality under 13"));
  EXPECT_THAT(verdict(allele(snps[2])),
              AllOf(HasSubstr("is filtered. Decided by genotypes: 4 of"), HasSubstr("(LowFraction)")));
  EXPECT_THAT(verdict(allele(snps[3])), HasSubstr("not called. Decided by genotypes: 4 of"));
  EXPECT_THAT(verdict("c:2500"), HasSubstr("Decided by evidence: no read shows"));
}

TEST_F(Explaining, AnArtefact) {
  library.depth = 60;
  data.add(random, contig, library);
  const PlantedVariant error = snp(1000, 1);
  show(error, 18, 17, [](const SimulatedRead& read) { return (read.flags & 16) != 0; });
  EXPECT_THAT(verdict(allele(error)), AllOf(HasSubstr("is filtered. Decided by artefacts: 18 fragments"),
                                            HasSubstr("reverse reads share an error"), HasSubstr("(SharedError)")));
}

TEST_F(Explaining, ACollapsedCopy) {
  contig.bases = random.bases(40'000);
  Paralogue& copy = library.paralogues.emplace_back(Paralogue{{20'000, 23'000}, {}, 30, 60});
  for (int pos = 20'200; pos < 22'800; pos += 60) copy.variants.push_back(snp(pos, 1));
  data.add(random, contig, library);
  EXPECT_THAT(verdict(allele(copy.variants[20])),
              AllOf(HasSubstr("is filtered. Decided by artefacts:"), HasSubstr("a copy that the reference lacks")));
}

TEST_F(Explaining, ASiteUnderAClippedPrimer) {
  library.amplicons = {{1000, 1250}};
  library.primer_length = 24;
  contig.variants = {snp(1010, 3)};
  data.add(random, contig, library);
  EXPECT_THAT(verdict(allele(contig.variants[0])), HasSubstr("Decided by reads: 30 reads have a clipped primer there"));
}

TEST_F(Explaining, ReadsThatFitNoHaplotype) {
  contig.variants = {insertion(1500, random.bases(900), 1)};
  data.add(random, contig, library);
  EXPECT_THAT(verdict("c:1500"), AllOf(HasSubstr("not called. Decided by assembly:"), HasSubstr("fit no haplotype")));
}

class ExplainCommand : public InSample {
 protected:
  std::string explain = "plait explain -R ref.fa -I reads.bam ";
  Lines expected = read_records(sample_folder() / "expected.vcf");
};

TEST_F(ExplainCommand, TellsEachStepWithTheRecordThatCallWrites) {
  for (std::size_t index = 0; index < expected.size(); index += 20) {
    const Record record(expected[index]);
    const Outcome outcome = run(explain + "--model expected.vcf " + record.column(0) + ":" + record.column(1));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("Reads\n.*kept.*Evidence\n.*Window\n.*Assembly\n  k = 21: "
                                                    ".*pruned.*Haplotypes\n.*Genotypes\n.*posterior.*Filters\n"));
    EXPECT_THAT(outcome.out, HasSubstr(expected[index] + "\n\nVerdict: "));
  }
}

TEST_F(ExplainCommand, WritesAPageAndAGraphInWhichNamesStayText) {
  const Outcome outcome =
      run("samtools view -h reads.bam | sed 's/SM:SAMPLE/SM:<i>x/; s/^SAMPLE/<b>/' | samtools view -b --write-index -o "
          "x.bam\n"
          "plait explain -R ref.fa -I x.bam --html out/a.html --dot out/a.dot chr1:" +
          Record(expected[0]).column(1));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(folder / "out/a.html"),
              AllOf(HasSubstr("aria-label=\"haplotype graph\""), HasSubstr("h1, "), HasSubstr("&#60;b&#62;"),
                    Not(HasSubstr("<b>")), Not(HasSubstr("<i>")), Not(HasSubstr("http:"))));
  EXPECT_THAT(read_file(folder / "out/a.dot"),
              AllOf(testing::StartsWith("digraph"), HasSubstr("#d55e00"), HasSubstr("black")));
}

TEST_F(ExplainCommand, RefusesBadSites) {
  const auto refuse = [&](const std::string& site, const std::string& message) {
    expect_refusal(explain + "--html out/a.html " + site, Fault::kUsage, HasSubstr(message));
  };
  const Record first(expected[0]);
  refuse("chr1", "this is not a site");
  refuse("chr1:5-9", "this is not a site");
  refuse("chr1:5:A:C,G", "this is not a site");
  refuse("1:5", "share no contig '1'");
  refuse("chr2:8001", "chr2 has positions 1 to 8000");
  refuse("chr1:" + first.column(1) + ":" + first.column(3) + ":" + first.column(3), "REF and ALT are the same");
  refuse("chr1:100:AAAAAAAAAAAAACCCCCC:A", "the reference has");
}

TEST_F(ExplainCommand, BamOutputHoldsTheReadsOfEachCallOnTheirHaplotypes) {
  const Outcome outcome =
      run("call -O out/a.vcf --bam-output out/a.bam; call -O /dev/null --bam-output b.bam --tile-size 333\n"
          "samtools quickcheck out/a.bam; samtools view b.bam >b.sam; samtools view out/a.bam | cmp - b.sam\n"
          "samtools view -b -r 0 out/a.bam | samtools calmd - ref.fa | samtools view -c -e '[NM] > 70'\n"
          "samtools view -r haplotypes -c out/a.bam chr2");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::MatchesRegex("0\n[1-9][0-9]+\n"));
  EXPECT_THAT(outputs(), testing::ElementsAre("a.bam", "a.bam.bai", "a.vcf"));
  EXPECT_EQ(read_records(folder / "out/a.vcf"), expected);
  const Record deletion(
      *std::ranges::find_if(expected, [](const std::string& line) { return Record(line).column(3).size() > 8; }));
  const std::string place = deletion.column(0) + ":" + deletion.column(1) + "-" + deletion.column(1);
  const std::string gap = std::to_string(deletion.column(3).size() - 1) + "D";
  const int realigned = std::stoi(ok("samtools view -r 0 -d HC out/a.bam " + place + " | cut -f6 | grep -c M" + gap));
  EXPECT_NEAR(realigned, std::stoi(split(deletion.format("AD"), ',').at(1)), 2);
}

}  // namespace
}  // namespace plait::test
