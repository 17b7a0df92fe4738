// --min-fraction and --mitochondria.

#include <spdlog/fmt/fmt.h>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class LowFractions : public InSample {
 protected:
  PlantedVariant snp(int pos, unsigned copies = 3) { return {pos, 1, {random.other_base(bases[pos])}, copies}; }

  /// Reads of a clone of cells that has the germline variants and its own.
  std::vector<SimulatedRead> clone_reads(double depth, std::vector<PlantedVariant> variants,
                                         const std::string& sample = "SAMPLE") {
    std::ranges::copy(germline, std::back_inserter(variants));
    std::ranges::sort(variants, {}, &PlantedVariant::pos);
    Library library;
    library.sample = sample;
    library.depth = depth;
    std::vector<SimulatedRead> reads = simulate_reads(random, {contig, bases, variants}, library);
    for (SimulatedRead& read : reads) read.name += fmt::format(":{}", clones);
    ++clones;
    return reads;
  }

  void add(std::vector<SimulatedRead> reads) { std::ranges::move(reads, std::back_inserter(data.reads)); }

  void write() {
    data.contigs.insert(data.contigs.begin(), {contig, bases, {}});
    data.write(folder.path());
  }

  /// The AF of each passing record, by its position from 0.
  [[nodiscard]] std::map<int, double> fractions_in(const std::string& file) const {
    std::map<int, double> fractions;
    for (const std::string& line : records(file)) {
      if (const Record record(line); record.column(6) == "PASS")
        fractions[record.pos() - 1] = std::stod(record.format("AF"));
    }
    return fractions;
  }

  Random random{31};
  std::string contig = "c";
  std::string bases = random.bases(3000);
  std::vector<PlantedVariant> germline;
  int clones = 0;
  DataSet data;
};

TEST_F(LowFractions, AreCalledWithTheirAfAndChangeNoGermlineCall) {
  germline = {snp(700, 1), snp(2300)};
  bases.replace(1398, 8, "ACGTCAGT");
  add(clone_reads(45, {snp(1000), {1401, 3, "", 3}}));
  add(clone_reads(150, {snp(1800), snp(720)}));
  add(clone_reads(1305, {}));
  write();
  ok("call -O plain.vcf --gvcf plain.g.vcf; call --min-fraction 0.02 -O a.vcf --gvcf a.g.vcf; call --min-fraction 0.08 "
     "-O high.vcf");
  const auto near = [](int pos, double fraction) {
    return testing::Pair(pos, testing::DoubleNear(fraction, fraction / 3));
  };
  EXPECT_THAT(fractions_in("a.vcf"), testing::ElementsAre(near(700, 0.5), near(720, 0.1), near(1000, 0.03),
                                                          near(1400, 0.03), near(1800, 0.1), near(2300, 1)));
  EXPECT_EQ(fractions_in("high.vcf").size(), 4);
  EXPECT_EQ(ok("bcftools view -f PASS -e MINOR=1 a.vcf | bcftools annotate -x FORMAT/AF | bcftools view -H"),
            ok("bcftools view -H -f PASS plain.vcf"));
  EXPECT_EQ(records("a.g.vcf"), records("plain.g.vcf"));

  ok("call --min-fraction 0.02 -O tiles.vcf --tile-size 360 --read-on device\n"
     "plait recall -R ref.fa -I reads.bam --vcf a.vcf -L c:900-1500 -O again.vcf");
  EXPECT_EQ(records("tiles.vcf"), records("a.vcf"));
  EXPECT_EQ(records("again.vcf"), records("a.vcf"));
  EXPECT_THAT(ok("plait explain c:1001 -R ref.fa -I reads.bam --min-fraction 0.02"),
              HasSubstr("called. Decided by its fraction"));
}

TEST_F(LowFractions, DoNotPassOnOneStrandOrInMismappedReads) {
  std::vector<SimulatedRead> reads = clone_reads(160, {snp(1000)});
  std::erase_if(reads, [](const SimulatedRead& read) { return (read.flags & flag::kReverse) != 0; });
  add(reads);
  reads = clone_reads(80, {snp(2000)});
  for (SimulatedRead& read : reads) read.mapq = 22;
  add(reads);
  add(clone_reads(1000, {}));
  write();
  ok("call --min-fraction 0.02 -O a.vcf");
  EXPECT_THAT(passing(records("a.vcf")), testing::IsEmpty());
  EXPECT_THAT(filtered(records("a.vcf")), testing::IsSupersetOf({"1001 SharedError", "2001 ForeignReads"}));
}

TEST_F(LowFractions, AreEachSamplesOwnInACohort) {
  add(clone_reads(30, {snp(1000)}, "A"));
  add(clone_reads(370, {}, "A"));
  add(clone_reads(400, {}, "B"));
  write();
  ok("call --min-fraction 0.05 -O a.vcf");
  EXPECT_EQ(ok("bcftools view -f PASS a.vcf | bcftools query -f '%POS[ %GT]\\n'"), "1001 0/1 0/0\n");
}

TEST_F(LowFractions, DoNotRepeatAnotherSamplesGermlineCall) {
  const PlantedVariant shared = snp(1000);
  add(clone_reads(30, {shared}, "A"));
  add(clone_reads(370, {}, "A"));
  add(clone_reads(400, {shared}, "B"));
  write();
  ok("call --min-fraction 0.05 -O a.vcf");
  EXPECT_EQ(ok("bcftools view -f PASS a.vcf | bcftools query -f '%POS %MINOR[ %GT]\\n'"),
            "1001 . 0/0 1/1\n1001 1 0/1 ./.\n");
}

/// Moves a read from the doubled contig to the single one, where an aligner clips what runs over an end.
void wrap(SimulatedRead& read, int length) {
  constexpr int kRead = 150;
  const auto placed = [&](int pos) { return pos % length > length - (kRead / 2) ? 0 : pos % length; };
  const int before_end = length - (read.pos % length);
  if (before_end < kRead) {
    read.cigar = fmt::format(fmt::runtime(placed(read.pos) == 0 ? "{}S{}M" : "{}M{}S"), before_end, kRead - before_end);
  }
  if (std::abs(placed(read.pos) - placed(read.mate_pos)) > length / 2) {
    read.flags &= ~flag::kProperPair;
    read.template_length = 0;
  }
  read.pos = placed(read.pos);
  read.mate_pos = placed(read.mate_pos);
}

TEST_F(LowFractions, AreCalledAtBothEndsOfACircleAndFlaggedIfANuclearCopyFits) {
  constexpr int kLength = 3000;
  contig = "chrM";
  const std::vector<PlantedVariant> rare = {snp(2), snp(1500), snp(kLength - 4)};
  const std::vector<PlantedVariant> common = {snp(7), snp(1200), snp(kLength - 1)};
  const std::string circle = std::exchange(bases, bases + bases.substr(0, 1200));
  for (auto [depth, variants] : {std::pair(35, rare), {300, common}, {1165, {}}}) {
    if (!variants.empty()) variants.push_back({variants[0].pos + kLength, 1, variants[0].added, 3});
    std::vector<SimulatedRead> reads = clone_reads(depth, variants);
    std::erase_if(reads, [](const SimulatedRead& read) { return std::min(read.pos, read.mate_pos) >= kLength; });
    for (SimulatedRead& read : reads) wrap(read, kLength);
    add(reads);
  }
  bases = circle;
  Library nuclear;
  nuclear.depth = 50;
  data.add(random, {"chr1", random.bases(20'000), {}}, nuclear);
  write();
  ok("call --mitochondria chrM -O a.vcf; call --mitochondria chrM -L chrM:2990-3000 -O end.vcf");
  const auto near = [](int pos, double fraction) {
    return testing::Pair(pos, testing::DoubleNear(fraction, fraction / 2.5));
  };
  EXPECT_THAT(fractions_in("a.vcf"),
              testing::ElementsAre(near(2, 0.023), near(7, 0.2), near(1200, 0.2), near(1500, 0.023),
                                   near(kLength - 4, 0.023), near(kLength - 1, 0.2)));
  EXPECT_EQ(ok("bcftools query -i 'NUMT=1 && FILTER=\"PASS\"' -f '%POS\\n' a.vcf | xargs"), "3 1501 2997\n");
  EXPECT_THAT(records("end.vcf"),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::IsSubsetOf(records("a.vcf"))));
  expect_refusal("call --mitochondria MT -O out/a.vcf", Fault::kUsage, HasSubstr("Try chrM"));
}

TEST(RealMitochondria, HaveNoPassingAlleleOnOneStrandAlone) {
  SKIP_WITHOUT_REAL_DATA();
  options::CallOptions options = options_for(real_data_folder() / "mito-deep");
  options.mitochondria = "chrM";
  options.strand_counts = true;
  const Lines calls = call(options);
  EXPECT_THAT(passing(calls), Contains("750 A G 1/1"));
  for (const std::string& line : calls) {
    const Record record(line);
    if (record.column(6) != "PASS") continue;
    const Lines strands = split(record.format("SB"), ',');
    EXPECT_GE(std::min(std::stoi(strands[2]), std::stoi(strands[3])), 3) << line;
  }
}

}  // namespace
}  // namespace plait::test
