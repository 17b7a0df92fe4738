// Contamination, foreign read groups and sex, from simulated reads to warnings and calls.

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

/// Two people of one population, whose SNPs have the neutral spectrum of frequencies.
class TwoPeople : public InSample {
 protected:
  TwoPeople() {
    own.bases = other.bases = random.bases(150'000);
    for (int pos = 500; pos < 149'500; pos += 100) {
      const double frequency = std::pow(50, -random.between(0, 1000) / 1000.0);
      const std::string alt = {random.other_base(own.bases[pos])};
      for (SimulatedContig* person : {&own, &other}) {
        const unsigned copies = (random.chance(frequency) ? 1U : 0U) + (random.chance(frequency) ? 2U : 0U);
        if (copies != 0) person->variants.push_back({pos, 1, alt, copies});
      }
    }
  }

  void add_reads(const SimulatedContig& person, double depth, const std::string& name) {
    Library library;
    library.depth = depth;
    library.name = name;
    for (SimulatedRead& read : simulate_reads(random, person, library)) {
      read.name += &person == &own ? "" : "x";
      data.reads.push_back(read);
    }
  }

  void write_mixture(double share) {
    data = {{own}, {}};
    add_reads(own, 30 * (1 - share), "");
    if (share > 0) add_reads(other, 30 * share, "");
    data.write(folder.path());
  }

  [[nodiscard]] json checks() const { return json::parse(read_file(folder / "a.qc.json"))["samples"]["SAMPLE"]; }

  [[nodiscard]] int errors_in(const std::string& file) const {
    Lines called = passing(records(file));
    Lines truth = planted(data);
    std::ranges::sort(called);
    std::ranges::sort(truth);
    Lines different;
    std::ranges::set_symmetric_difference(called, truth, std::back_inserter(different));
    return size_of(different);
  }

  Random random{21};
  SimulatedContig own{"c", "", {}};
  SimulatedContig other{"c", "", {}};
  DataSet data;
};

TEST_F(TwoPeople, TheirMixtureIsEstimatedAndWarnedOfFromOnePercent) {
  for (const double share : {0.0, 0.03, 0.2}) {
    write_mixture(share);
    const std::string log = log_of("call -L c:1-9 -O a.vcf --qc a");
    EXPECT_NEAR(checks()["contamination"], share, std::max(0.01, share / 4));
    EXPECT_EQ(log.find("warning: SAMPLE: contamination") != std::string::npos, share > 0) << log;
  }
}

TEST_F(TwoPeople, TheEstimateMendsTheCallsUnlessAValueIsGiven) {
  write_mixture(0.1);
  ok("call -O a.vcf; call -L c:20001-30000 -O part.vcf; plait recall -R ref.fa -I reads.bam --vcf a.vcf -L c:1-9000 -O "
     "again.vcf");
  EXPECT_THAT(log_of("call -O ignored.vcf --contamination 0"), HasSubstr("allow for the given 0.0%"));
  EXPECT_GT(errors_in("ignored.vcf"), 30);
  EXPECT_LT(errors_in("a.vcf"), errors_in("ignored.vcf") / 3);
  EXPECT_EQ(records("again.vcf"), records("a.vcf"));
  EXPECT_THAT(records("part.vcf"), testing::IsSubsetOf(records("a.vcf")));
}

TEST_F(TwoPeople, TooFewSitesAreSaidAndNotGuessedFrom) {
  own.variants.resize(5);
  other.variants.resize(5);
  write_mixture(0.1);
  EXPECT_THAT(log_of("call -O a.vcf --qc a"), HasSubstr("too little data to estimate contamination"));
  EXPECT_TRUE(checks()["contamination"].is_null());
}

TEST_F(TwoPeople, AMosaicIsNoContaminant) {
  const SimulatedContig rest = std::exchange(other, own);
  for (const PlantedVariant& variant : rest.variants) {
    if (std::ranges::count(own.variants, variant.pos, &PlantedVariant::pos) == 0) other.variants.push_back(variant);
  }
  std::ranges::sort(other.variants, {}, &PlantedVariant::pos);
  write_mixture(0.2);
  EXPECT_THAT(log_of("call --model-only -O a.vcf"), Not(HasSubstr("warning")));
}

TEST_F(TwoPeople, AForeignLaneIsNamedAndNoOther) {
  data = {{own}, {}};
  for (const char* lane : {"1", "2", "3"}) add_reads(own, 9, lane);
  data.write(folder.path());
  EXPECT_THAT(log_of("call --model-only -O a.vcf"), Not(HasSubstr("warning")));
  add_reads(other, 3, "4");
  data.write(folder.path());
  EXPECT_THAT(log_of("call -L c:1-9 -O a.vcf --qc a"), HasSubstr("read group SAMPLE4 does not match"));
  EXPECT_EQ(checks()["foreign_read_groups"], json({"SAMPLE4"}));
  // Only this check needs the read groups of a CRAM file that has one library.
  ok("samtools view -h reads.bam | sed 's/LB:[^\\t]*/LB:one/' | samtools view -T ref.fa --write-index -o lanes.cram");
  EXPECT_THAT(log_of("plait call -R ref.fa -I lanes.cram --model-only -O a.vcf"),
              HasSubstr("group SAMPLE4 does not match"));
}

/// A woman, a man and an XXY man on contigs of GRCh38's lengths, with reads on a piece of each.
class Sexes : public InSample, public testing::WithParamInterface<std::string> {
 protected:
  static constexpr int kStart = 3'000'000;

  void add_chromosome(const std::string& name, int length, std::array<int, 3> copies) {
    const bool is_exome = GetParam() == "exome";
    SimulatedContig piece{name, random.bases(is_exome ? 120'000 : 30'000), {}};
    piece.variants = {{1050, 1, {random.other_base(piece.bases[1050])}, 3}};
    Library library;
    for (int begin = 1000; is_exome && begin < 119'000; begin += 1500) library.targets.push_back({begin, begin + 150});
    for (int sample = 0; const char* karyotype : {"XX", "XY", "XXY"}) {
      library.sample = karyotype;
      library.depth = (is_exome ? 25 : 10) * copies[sample++];
      if (library.depth == 0) continue;
      for (SimulatedRead& read : simulate_reads(random, piece, library)) {
        read.pos += kStart;
        read.mate_pos += kStart;
        data.reads.push_back(read);
      }
    }
    data.contigs.push_back({name, std::string(length, 'N').replace(kStart, piece.bases.size(), piece.bases), {}});
  }

  Random random{4};
  DataSet data;
};

TEST_P(Sexes, AreInferredAppliedAndComparedWithWhatIsGiven) {
  add_chromosome("chr21", 46'709'983, {2, 2, 2});
  add_chromosome("chrX", 156'040'895, {2, 1, 2});
  add_chromosome("chrY", 57'227'415, {0, 1, 1});
  data.write(folder.path());
  const std::string log = log_of("call -L chrX:3001000-3001100 -O a.vcf --qc a --sex auto");
  const json samples = json::parse(read_file(folder / "a.qc.json"))["samples"];
  for (const char* karyotype : {"XX", "XY", "XXY"}) {
    EXPECT_EQ(samples[karyotype]["sex_chromosomes"], karyotype);
    EXPECT_EQ(samples[karyotype]["sex"], karyotype == std::string("XX") ? "female" : "male");
  }
  EXPECT_THAT(log, HasSubstr("warning: XXY: the sex chromosomes have an unusual count, XXY"));
  EXPECT_THAT(log, Not(HasSubstr("warning: XY: the sex")));
  EXPECT_EQ(ok("bcftools query -i POS=3001051 -f '[%SAMPLE=%GT ]' a.vcf | xargs"), "XX=1/1 XXY=1/1 XY=1\n");
  EXPECT_THAT(
      log_of("call --model a.vcf --model-only -O b.vcf --sex female"),
      testing::AllOf(HasSubstr("warning: XY: the sex is given as female"), Not(HasSubstr("warning: XX: the sex"))));

  // Only the genome is sure to be deep enough there.
  if (GetParam() == "exome") return;
  const std::string on_x_and_y = "call --model a.vcf -L chrX:3001050-3001060 -L chrY:3001050-3001060 -O b.vcf --qc a";
  const auto share = [&] { return json::parse(read_file(folder / "a.qc.json"))["samples"]["XX"]["callable_share"]; };
  EXPECT_THAT(log_of(on_x_and_y), HasSubstr("XX: 1 of 2 targets are less than half callable"));
  const double with_y = share();
  EXPECT_GT(with_y, 0.4);
  EXPECT_THAT(log_of(on_x_and_y + " --sex auto"), Not(HasSubstr("warning: XX:")));
  EXPECT_DOUBLE_EQ(share(), 2 * with_y);
}

INSTANTIATE_TEST_SUITE_P(In, Sexes, testing::Values("genome", "exome"), [](const auto& test) { return test.param; });

using SexAuto = InSample;

TEST_F(SexAuto, WarnsWhereTheBuildIsUnknown) {
  EXPECT_THAT(log_of("call -O a.vcf --sex auto"), HasSubstr("warning: SAMPLE: sex is inferred only on"));
  EXPECT_EQ(records("a.vcf"), records("expected.vcf"));
}

}  // namespace
}  // namespace plait::test
