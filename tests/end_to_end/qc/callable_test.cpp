// What `call --qc` says of each base, and its depths.

#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr int kDuplicateFlag = 0x400;

/// A genome of 60 kb at 40x, with one fault in each of several stretches.
class PlantedGaps : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    Random random(17);
    SimulatedContig contig{"c", random.bases(60'000), {}};
    contig.variants = random_variants(random, contig.bases, 700);
    std::erase_if(contig.variants, [](const PlantedVariant& one) { return one.pos > 4000 && one.pos < 32'000; });
    Library library;
    library.depth = 40;
    library.errors = false;
    library.name = "one";
    library.paralogues = {{{20'000, 22'000}, {}, 150, 60}};
    DataSet data;
    data.add(random, contig, library);
    data.contigs[0].bases.replace(30'000, 500, 500, 'N');
    data.contigs.push_back({"unread", random.bases(25'000) + "NNN", {}});
    const auto lies_over = [](const SimulatedRead& read, Range range) {
      return range.overlaps({read.pos, read.pos + 200});
    };
    std::erase_if(data.reads, [&](const SimulatedRead& read) {
      return lies_over(read, {5000, 6000}) || lies_over(read, {30'000, 30'500}) ||
             (lies_over(read, {10'000, 11'000}) && !random.chance(0.08));
    });
    for (SimulatedRead& read : std::vector(data.reads)) {
      if (read.pos < 40'000 || read.name.back() != '0') continue;
      read.library = "two";
      read.name += "b";
      data.reads.push_back(read);
      read.flags |= kDuplicateFlag;
      data.reads.push_back(read);
    }
    for (SimulatedRead& read : data.reads) {
      if (lies_over(read, {15'000, 15'500})) read.mapq = 0;
      if (lies_over(read, {17'000, 17'500})) read.mapq = 12;
      // Half of the reads here have an insertion that is too long to assemble.
      if (read.cigar == "150M" && Range{24'900, 24'960}.contains(read.pos)) {
        const int kept = 25'000 - read.pos;
        read.cigar = fmt::format("{}M{}S", kept, 150 - kept);
        read.bases.replace(kept, 150 - kept, random.bases(150 - kept));
      }
    }
    data.write(folder.path());
  }

  [[nodiscard]] std::string states_in(const std::string& region) const {
    return ok("tabix out/a.callable.bed.gz " + region + " | cut -f4 | uniq | xargs");
  }

  [[nodiscard]] json sample_json() const {
    return json::parse(read_file(folder / "out/a.qc.json"))["samples"]["SAMPLE"];
  }

  /// All files of a prefix, without the command line.
  [[nodiscard]] std::string contents(const std::string& prefix) const {
    return ok(fmt::format(
        "zcat {0}.callable.bed.gz; cat {0}.mosdepth.* {0}.*.tsv {0}.qc*.json {0}.qc.html | grep -v 'plait call'",
        prefix));
  }
};

TEST_F(PlantedGaps, EachGetsItsReason) {
  ok("call -O a.vcf --qc out/a");
  EXPECT_EQ(states_in("c:1001-4000"), "CALLABLE\n");
  EXPECT_EQ(states_in("c:5001-6000"), "NO_READS\n");
  EXPECT_THAT(states_in("c:10301-10700"), AllOf(HasSubstr("LOW_DEPTH"), Not(HasSubstr("MAPQ"))));
  EXPECT_EQ(states_in("c:15001-15500"), "LOW_MAPQ\n");
  EXPECT_EQ(states_in("c:17001-17500"), "LOW_MAPQ\n");
  EXPECT_EQ(states_in("c:20701-21300"), "EXCESS_DEPTH\n");
  EXPECT_EQ(states_in("c:25000-25001"), "UNRESOLVED\n");
  EXPECT_EQ(ok("tabix out/a.callable.bed.gz c:30001-30500 unread"),
            "c\t30000\t30500\tREF_N\nunread\t0\t25000\tNO_READS\nunread\t25000\t25003\tREF_N\n");
  EXPECT_EQ(ok("zcat out/a.callable.bed.gz | awk '{ sum += $3 - $2 } END { print sum }'"), "85003\n");
  ok("call -O b.vcf");
  EXPECT_EQ(records("a.vcf"), records("b.vcf"));
}

TEST_F(PlantedGaps, CallableBasesAreThoseWithAConfidentCallInTheGvcf) {
  ok("call -L c -O a.vcf --qc out/a; call -L c --gvcf a.g.vcf");
  std::vector<int> quality(60'000, 99);
  for (const std::string& line : records("a.g.vcf")) {
    const Record record(line);
    for (int pos = record.pos() - 1; pos < record.last(); ++pos)
      quality[pos] = std::min(quality[pos], std::stoi(record.format("GQ")));
  }
  for (const std::string& line : split(ok("zcat out/a.callable.bed.gz | grep -v EXCESS"), '\n')) {
    const Lines cells = split(line, '\t');
    for (int pos = std::stoi(cells[1]); pos < std::stoi(cells[2]); ++pos)
      ASSERT_EQ(quality[pos] >= 20, cells[3] == "CALLABLE") << pos << " in " << line;
  }
}

TEST_F(PlantedGaps, DepthsAreMosdepths) {
  if (shell("command -v mosdepth").status != 0) GTEST_SKIP() << "mosdepth is not installed";
  ok("call -O a.vcf --qc out/a; mosdepth -n -Q 5 m reads.bam");
  const Lines ours = split(read_file(folder / "out/a.mosdepth.summary.txt"), '\n');
  const Lines theirs = split(read_file(folder / "m.mosdepth.summary.txt"), '\n');
  ASSERT_EQ(ours.size(), theirs.size());
  EXPECT_EQ(ours[0], theirs[0]);
  const Lines total = split(theirs.back(), '\t');
  EXPECT_THAT(ours.back(), StartsWith("total\t" + total[1] + "\t"));
  EXPECT_NEAR(sample_json()["mean_depth"].get<double>() / std::stod(total[3]), 1, 0.002);
  const auto shares = [&](const std::string& prefix) {
    return ok("grep -P '^total\\t(0|1|20|30|60)\\t' " + prefix + ".mosdepth.global.dist.txt");
  };
  EXPECT_EQ(shares("out/a"), shares("m"));
}

TEST_F(PlantedGaps, EachLibraryHasItsDepthAndDuplicates) {
  ok("call -O a.vcf --qc out/a");
  const json sample = sample_json();
  const json& two = sample["libraries"]["two"];
  EXPECT_EQ(two["duplicates"], std::stoi(ok("samtools view -c -f 1024 reads.bam")));
  EXPECT_EQ(two["duplicate_share"], 0.5);
  EXPECT_EQ(sample["libraries"]["one"]["reads"], std::stoi(ok("samtools view -c -l one reads.bam")));
  EXPECT_NEAR(two["mean_depth"], 40.0 / 10 / 3, 0.2);
  EXPECT_NEAR(two["mean_depth"].get<double>() + sample["libraries"]["one"]["mean_depth"].get<double>(),
              sample["mean_depth"], 1e-9);
  const auto count = [&](const std::string& genotype) {
    return std::stod(ok("bcftools view -H -f PASS -g " + genotype + " a.vcf | wc -l"));
  };
  EXPECT_DOUBLE_EQ(sample["het_hom"], count("het") / count("hom"));
  EXPECT_NEAR(sample["ti_tv"], std::stod(ok("bcftools stats -f PASS a.vcf | grep ^TSTV | cut -f5")), 0.006);
}

TEST_F(PlantedGaps, TargetsAndGenesHaveTheirDepthsAndGaps) {
  folder.write("panel.bed",
               "c\t5500\t5600\tBAD\nc\t1000\t1200\tGOOD\nc\t1100\t1500\tGOOD\nc\t2000\t2100\tBAD\nunread\t7\t9\n");
  EXPECT_THAT(log_of("call -L panel.bed -O a.vcf --qc out/a"), HasSubstr("2 of 5 targets are less than half callable"));
  EXPECT_THAT(split(ok("cut -f1-5,8,16 out/a.targets.tsv"), '\n'),
              ElementsAre("chrom\tstart\tend\tname\tbases\tcallable_share\tgaps", "c\t1000\t1200\tGOOD\t200\t1.0000\t",
                          "c\t1100\t1500\tGOOD\t400\t1.0000\t", "c\t2000\t2100\tBAD\t100\t1.0000\t",
                          "c\t5500\t5600\tBAD\t100\t0.0000\tc:5501-5600 NO_READS",
                          "unread\t7\t9\t\t2\t0.0000\tunread:8-9 NO_READS"));
  EXPECT_THAT(split(ok("sed 1d out/a.genes.tsv | cut -f1-3,6"), '\n'),
              ElementsAre("GOOD\t2\t500\t1.0000", "BAD\t2\t200\t0.5000"));
  EXPECT_NEAR(std::stod(ok("sed -n 3p out/a.targets.tsv | cut -f6")),
              std::stod(ok("samtools depth -s -r c:1101-1500 reads.bam | awk '{ sum += $3 } END { print sum / 400 }'")),
              0.01);
}

TEST_F(PlantedGaps, TheFilesAreTheSameHoweverTheWorkIsDivided) {
  folder.write("panel.bed", "c\t900\t36000\tLONG\nc\t9000\t12000\tINNER\nc\t41000\t41100\tLONG\nunread\t0\t25003\tU\n");
  ok(R"(one() { call -L panel.bed "$@"; }
one -O a.vcf --qc a --threads 1
one --gvcf b.g.vcf --qc b --threads 4 --tile-size 777 --read-on device
for n in 1 2 3; do one -O $n.vcf --qc $n --shard $n/3 --genotype-on device; done
plait gather-qc -O c 3 1 2)");
  EXPECT_EQ(contents("b"), contents("a"));
  EXPECT_EQ(contents("c"), contents("a"));
  expect_refusal("plait gather-qc -O out/d 1 3", Fault::kInput, HasSubstr("shard 2/3 is missing"));
  expect_refusal("plait gather-qc -O out/d 1 2 2 3", Fault::kInput,
                 HasSubstr("2.qc.shard: that shard was already named"));
  expect_refusal("call -L c -O 2.vcf --qc 2 --shard 2/3; plait gather-qc -O out/d 1 2 3", Fault::kInput,
                 HasSubstr("not those of the first"));
  expect_refusal("call -L panel.bed -O 2.vcf --qc 2 --shard 2/3 --min-base-quality 30; plait gather-qc -O out/d 1 2 3",
                 Fault::kInput, HasSubstr("2.qc.shard: it was called with other settings"));
  expect_refusal("truncate -s 99 1.qc.shard; plait gather-qc -O out/d 1 2 3", Fault::kInput,
                 HasSubstr("1.qc.shard: it is damaged"));
}

TEST_F(PlantedGaps, EachSampleOfACohortHasTheFilesOfItsOwnRun) {
  ok(R"(samtools view -h -s 1.4 reads.bam c:1-20000 | sed 's|SM:SAMPLE|SM:../x y|' | samtools view --write-index -o x.bam
call -O a.vcf --qc a; plait call -R ref.fa -I x.bam -O x.vcf --qc x; call -I x.bam -O both.vcf --qc out/both)");
  for (const auto& [alone, among] : {std::pair("a", "out/both.SAMPLE"), {"x", "out/both...%2Fx%20y"}}) {
    const auto files = [&](const char* prefix) {
      return ok(fmt::format("zcat {0}.callable.bed.gz; cat {0}.mosdepth.*", prefix));
    };
    EXPECT_EQ(files(among), files(alone));
  }
  EXPECT_EQ(json::parse(read_file(folder / "out/both.qc.json"))["samples"].size(), 2);
}

TEST_F(PlantedGaps, TheManualsLineMasksWhatIsNotCallable) {
  const fs::path manual = sample_folder() / "../docs/sample-qc.md";
  if (!fs::exists(manual)) GTEST_SKIP() << "the source tree is needed";
  ok("grep -E '^(plait call|bcftools consensus)' " + manual.string() + " >lines.sh; bash -e lines.sh");
  EXPECT_EQ(ok("grep -v '>' sample.fa | tr -cd N | wc -c"),
            ok("zcat sample.callable.bed.gz | awk '$4 != \"CALLABLE\" { sum += $3 - $2 } END { print sum }'"));
}

using QcFiles = InSample;

TEST_F(QcFiles, OfRealReadsAreTheSameWithAndWithoutAGvcf) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* set : {"na12878-7x", "hg002-hiseqx"}) {
    const std::string call =
        fmt::format("plait call -R {0}/ref.fa.gz -I {0}/reads.bam", (real_data_folder() / set).string());
    ok(call + " -O a.vcf --qc a; " + call + " --gvcf b.g.vcf --qc b");
    EXPECT_EQ(ok("zcat a.callable.bed.gz"), ok("zcat b.callable.bed.gz")) << set;
  }
}

TEST_F(QcFiles, OfAnEarlierRunWithTargetsAreNamed) {
  EXPECT_THAT(log_of("call -L chr2 -O a.vcf --qc a; call -O a.vcf --qc a"),
              HasSubstr("a.targets.tsv is not from this run"));
}

TEST_F(QcFiles, NamesStayText) {
  folder.write("panel.bed", "chr1\t0\t100\t=cmd()\nchr2\t0\t100\t<img src=x>\xff\n");
  ok("samtools view -h -s 1.1 reads.bam | sed 's/SM:SAMPLE/SM:<b>x/' | samtools view --write-index -o x.bam\n"
     "plait call -R ref.fa -I x.bam -L panel.bed -O a.vcf --qc a");
  EXPECT_THAT(read_file(folder / "a.qc.html"),
              AllOf(HasSubstr("&#60;img src=x"), Not(HasSubstr("<img")), Not(HasSubstr("<b>x"))));
  EXPECT_THAT(split(ok("cut -f1 a.genes.tsv; cut -f4 a.targets.tsv"), '\n'), Contains("'=cmd()").Times(2));
  EXPECT_TRUE(json::parse(read_file(folder / "a.qc.json"))["samples"].contains("<b>x"));
  EXPECT_THAT(read_file(folder / "a.qc_mqc.json"), Not(HasSubstr("<b>")));
}

TEST_F(QcFiles, AreNotLeftBehindByAFailureAndOverwriteNoInput) {
  expect_refusal("call -O out/a.vcf --qc missing/a", Fault::kResource, HasSubstr("missing/a"));
  expect_refusal("call -O out/a.vcf --qc out/", Fault::kUsage, HasSubstr("has no name"));
  expect_refusal("call -O out/a.vcf --qc out/a --model-only", Fault::kUsage, HasSubstr("--qc"));
  expect_refusal("call -O a.vcf --qc a; call -O out/a.vcf --qc a -L a.callable.bed.gz", Fault::kUsage,
                 HasSubstr("a.callable.bed.gz"));
  expect_refusal(
      "call --model-only -O m.vcf; dd if=/dev/zero of=reads.bam bs=1 seek=400000 count=99 conv=notrunc; call -O "
      "out/a.vcf --qc out/a --without fit",
      Fault::kInput, HasSubstr("reads.bam"));
}

TEST_F(QcFiles, AreShownByMultiQc) {
  if (shell("command -v multiqc").status != 0) GTEST_SKIP() << "multiqc is not installed";
  ok("call -O a.vcf --qc out/first; call -L chr2 -O a.vcf --qc out/second\n"
     "multiqc --cl-config 'no_version_check: true' out");
  EXPECT_THAT(read_file(folder / "multiqc_report.html"),
              AllOf(HasSubstr("plait: sample checks"), HasSubstr("mosdepth")));
  EXPECT_THAT(read_file(folder / "multiqc_data/multiqc_general_stats.txt"),
              AllOf(HasSubstr("mean_coverage"), HasSubstr("first"), HasSubstr("second")));
}

}  // namespace
}  // namespace plait::test
