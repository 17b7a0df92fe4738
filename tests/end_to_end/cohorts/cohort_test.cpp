// Cohorts from their reads: `call` with several samples, and `joint` on the samples' gVCFs.

#include <spdlog/fmt/fmt.h>

#include <set>

#include "tests/support/in_sample.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Eight samples at 6x over three cells, each with two of five haplotypes. s0 is the child of s1 and s2.
class SmallCohort : public InSample {
 protected:
  static constexpr int kSamples = 8;

  void SetUp() override {
    InSample::SetUp();
    Random random(7);
    SimulatedContig contig{"c", random_reference(random, 21'000), {}};
    const std::vector<PlantedVariant> variants = random_variants(random, contig.bases, 150);
    std::vector<int> carriers(variants.size());
    for (int& haplotypes : carriers) haplotypes = random.between(1, 30);
    DataSet data{{contig}, {}};
    constexpr std::array<std::array<int, 2>, kSamples> kHaplotypes = {
        {{0, 2}, {0, 1}, {2, 3}, {4, 4}, {1, 3}, {0, 4}, {1, 2}, {3, 0}}};
    for (int sample = 0; sample < kSamples; ++sample) {
      contig.variants.clear();
      for (std::size_t index = 0; index < variants.size(); ++index) {
        PlantedVariant variant = variants[index];
        variant.copies = ((carriers[index] >> kHaplotypes[sample][0]) & 1) |
                         (((carriers[index] >> kHaplotypes[sample][1]) & 1) << 1);
        if (variant.copies == 0) continue;
        contig.variants.push_back(variant);
        planted_calls[sample].insert(describe(variant, contig.bases));
      }
      Library library;
      library.sample = "s" + std::to_string(sample);
      library.depth = 6;
      for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
    }
    ok("rm ref.fa* reads.bam* truth.vcf confident.bed; echo f s0 s1 s2 1 >trio.ped");
    data.write(folder.path());
  }

  void make_gvcfs() const {
    ok("for s in 0 1 2 3 4 5 6 7; do call --sample-name s$s --gvcf s$s.g.vcf.gz; done; ls s?.g.vcf.gz >all.list");
  }

  /// The calls that are not planted, and the planted ones that are not called.
  [[nodiscard]] int errors_in(const std::string& name) const {
    int errors = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      std::set<std::string> called;
      for (const std::string& line : records(name)) {
        const Record record(line);
        if (record.column(6) == "PASS" && record.format("GT", sample).find('1') != std::string::npos)
          called.insert(record.describe(sample));
      }
      Lines different;
      std::ranges::set_symmetric_difference(called, planted_calls[sample], std::back_inserter(different));
      errors += size_of(different);
    }
    return errors;
  }

  std::array<std::set<std::string>, kSamples> planted_calls;
};

TEST_F(SmallCohort, HasFarFewerErrorsThanItsSamplesAloneFromReadsAndFromGvcfs) {
  make_gvcfs();
  ok("call -O alone.vcf --independent-samples; call -O reads.vcf; plait joint -R ref.fa -V all.list -O gvcfs.vcf");
  const int alone = errors_in("alone.vcf");
  EXPECT_GT(alone, 50);
  EXPECT_LT(errors_in("reads.vcf"), 0.6 * alone);
  EXPECT_LT(errors_in("gvcfs.vcf"), 0.6 * alone);
}

TEST_F(SmallCohort, CallHasOneAnswerForAnyRegionShardTileAndReader) {
  ok("call() { plait call -R ref.fa -I reads.bam --ped trio.ped \"$@\"; }; call -O all.vcf --threads 1 --bam-output "
     "all.bam\n"
     "call -O tiles.vcf --threads 3 --tile-size 700 --read-on device --bam-output tiles.bam\n"
     "for n in 1 2; do call --shard $n/2 -O - | grep -v '^#' || true; done >shards.vcf\n"
     "for r in c:1-9,990 c:9,991-10,200 c:10,201+; do call -L $r --genotype-on device -O - | grep -v '^#'; done "
     ">regions.vcf\n"
     "plait recall --vcf all.vcf -R ref.fa -I reads.bam -L c:9,000-12,000 -O recalled.vcf");
  const Lines all = records("all.vcf");
  EXPECT_GT(all.size(), 100);
  for (const char* name : {"tiles.vcf", "shards.vcf", "regions.vcf", "recalled.vcf"})
    EXPECT_EQ(records(name), all) << name;
  EXPECT_EQ(ok("samtools view tiles.bam | sort"), ok("samtools view all.bam | sort"));
  // Each realigned read is one of its own sample's.
  EXPECT_EQ(ok("samtools view all.bam | awk '$12 == \"RG:Z:3\" { print $10 }' | sed -n 1,40p >bases\n"
               "samtools view -r s3 reads.bam >own; while read -r b; do grep -q $b own || echo $b; done <bases; wc -l "
               "<bases"),
            "40\n");
}

TEST_F(SmallCohort, IsCalledAlikeOnTheGpu) {
  SKIP_WITHOUT_DEVICE("gpu");
  ok(R"(for d in cpu gpu; do
call -O $d.vcf --device $d --ped trio.ped --bam-output $d.bam
call -O $d-plain.vcf --device $d --genotype-on device
call --sample-name s1 --gvcf $d.g.vcf --device $d --genotype-on device
done)");
  for (const std::string ending : {".vcf", "-plain.vcf", ".g.vcf"})
    EXPECT_EQ(records("gpu" + ending), records("cpu" + ending));
  EXPECT_EQ(ok("samtools view gpu.bam | sort"), ok("samtools view cpu.bam | sort"));
}

TEST_F(SmallCohort, JointHasOneAnswerForAnyRegionShardThreadCountOrderAndFormat) {
  make_gvcfs();
  ok("joint() { plait joint -R ref.fa --ped trio.ped \"$@\"; }; joint -V all.list -O all.vcf --threads 1\n"
     "sort -r all.list >reversed.list; (ulimit -n 20; joint -V reversed.list -O reversed.bcf --threads 2)\n"
     "for n in 1 2 3; do joint -V all.list --shard $n/3 -O - | grep -v '^#' || true; done >shards.vcf\n"
     "for r in c:1-9,990 c:9,991-10,200 c:10,201+; do joint -V all.list -L $r -O - | grep -v '^#'; done >regions.vcf\n"
     "gzip -dc s0.g.vcf.gz | sed 's/$/\\r/' >0.g.vcf; bcftools view -Ob -o 1.bcf s1.g.vcf.gz; gzip -dc s2.g.vcf.gz | "
     "gzip >2.gz\n"
     "sed 1,4d all.list >rest.list; mkdir tmp\n"
     "gzip -dc s3.g.vcf.gz | TMPDIR=$PWD/tmp joint -V 0.g.vcf -V 1.bcf -V 2.gz -V - -V rest.list -O formats.vcf; rmdir "
     "tmp");
  const Lines all = records("all.vcf");
  EXPECT_GT(all.size(), 100);
  for (const char* name : {"shards.vcf", "regions.vcf", "formats.vcf"}) EXPECT_EQ(records(name), all) << name;
  EXPECT_EQ(ok("bcftools view -H reversed.bcf"), ok("bcftools view -H all.vcf"));
  EXPECT_THAT(log_of("bcftools norm -c e -f ref.fa all.vcf -o /dev/null"), HasSubstr("/0/0/0"));
}

TEST_F(SmallCohort, OpensInPlink) {
  if (shell("command -v plink2").status != 0) GTEST_SKIP() << "plink2 is needed";
  make_gvcfs();
  for (const std::string option : {"", "--local-alleles"}) {
    ok("plait joint -R ref.fa -V all.list --ped trio.ped -O all.vcf.gz " + option +
       "\nplink2 --vcf all.vcf.gz --allow-extra-chr --memory 1000 --threads 1 --freq counts");
    EXPECT_EQ(ok("awk 'NR > 1 { print $(NF - 1), $NF }' plink2.acount"),
              ok("bcftools query -f '%AC %AN\\n' all.vcf.gz"));
  }
}

using OneGvcf = InSample;

TEST_F(OneGvcf, JoinedAloneKeepsItsCalls) {
  std::vector<fs::path> sets = {sample_folder()};
  for (const char* name : {"hg002-hiseqx", "na12878-7x", "na12878-novaseq"}) {
    if (!real_data_folder().empty()) sets.push_back(real_data_folder() / name);
  }
  const auto calls_in = [&](const std::string& name) {
    return split(ok(R"(bcftools query -i 'FILTER="PASS"' -f '%POS %REF %ALT %QUAL[ %GT %GQ]\n' )" + name), '\n');
  };
  for (const fs::path& set : sets) {
    ok(fmt::format(
        "plait call -R {0} -I {1}/reads.bam -O a.vcf --gvcf a.g.vcf.gz; plait joint -R {0} -V a.g.vcf.gz -O b.vcf",
        options_for(set).reference, set.string()));
    EXPECT_GT(calls_in("a.vcf").size(), 100);
    EXPECT_THAT(calls_in("b.vcf"), testing::ElementsAreArray(calls_in("a.vcf"))) << set;
  }
}

TEST_F(OneGvcf, IsRefusedIfItIsDamagedOrOfAnotherReference) {
  ok("call --gvcf a.g.vcf.gz; head -c -28 a.g.vcf.gz >cut.g.vcf.gz; cp a.g.vcf.gz.tbi cut.g.vcf.gz.tbi\n"
     "call --gvcf stale.g.vcf.gz -L chr1:1-5000; cp a.g.vcf.gz stale.g.vcf.gz\n"
     "cp a.g.vcf.gz bad.g.vcf.gz; cp a.g.vcf.gz.tbi bad.g.vcf.gz.tbi\n"
     "printf xxxxxxxx | dd of=bad.g.vcf.gz bs=1 seek=30000 conv=notrunc 2>/dev/null\n"
     "sed '/^>/!y/ACGT/CGTA/' ref.fa >other.fa; sed 's/^>chr/>/' ref.fa >renamed.fa");
  const auto refuse = [&](const std::string& inputs, const std::string& message) {
    expect_refusal("plait joint -O out/a.vcf.gz --qc out/qc " + inputs, Fault::kInput, testing::ContainsRegex(message));
  };
  refuse("-R ref.fa -V expected.vcf", "expected.vcf: this is a plain VCF");
  refuse("-R ref.fa -V cut.g.vcf.gz", "cut.g.vcf.gz: the file is cut short");
  refuse("-R ref.fa -V stale.g.vcf.gz", "stale.g.vcf.gz: its index belongs to another file");
  refuse("-R ref.fa -V bad.g.vcf.gz", "bad.g.vcf.gz.*damaged");
  refuse("-R other.fa -V a.g.vcf.gz", "a.g.vcf.gz: the record at chr1:.* is of another reference");
  refuse("-R renamed.fa -V a.g.vcf.gz", "a.g.vcf.gz: it is of another reference: it has records on chr1");
  refuse("-R ref.fa -V reads.bam", "reads.bam");
  expect_refusal("ls a.g.vcf.gz >a.list; plait joint -V a.list -O a.g.vcf.gz", Fault::kUsage,
                 HasSubstr("already reads or writes"));
  EXPECT_THAT(log_of("gzip -dc a.g.vcf.gz | sed -n '1,2000 { s/SAMPLE$/B/; p }' >part.g.vcf\n"
                     "plait joint -R ref.fa -V a.g.vcf.gz -V part.g.vcf -O b.vcf"),
              testing::ContainsRegex("warning: part.g.vcf has no line at [0-9]+ of the"));
}

class CalledTogether : public Calls {
 protected:
  void add_sample(const std::string& name, std::vector<PlantedVariant> variants) {
    library.sample = name;
    contig.variants = std::move(variants);
    for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
    contig.variants.clear();
    data.contigs = {contig};
  }

  void SetUp() override { contig.bases.resize(1000); }
};

TEST_F(CalledTogether, EachSampleGetsItsOwnHaplotypesHoweverMany) {
  std::vector<PlantedVariant> snps(70);
  for (int index = 0; index < size_of(snps); ++index) snps[index] = snp(430 + (2 * index), 1);
  library.depth = 24;
  library.errors = false;
  for (int sample = 0; sample < size_of(snps); ++sample) add_sample("s" + std::to_string(100 + sample), {snps[sample]});
  const Lines records = call(data);
  ASSERT_EQ(records.size(), snps.size());
  for (int sample = 0; sample < size_of(snps); ++sample) {
    const Record record(records[sample]);
    EXPECT_EQ(record.format("GT", sample) + " " + record.info("AC") + " " + record.info("AN"), "0/1 1 140");
  }
}

TEST_F(CalledTogether, MnpsAndForcedSitesTakeAllSamples) {
  const PlantedVariant first = snp(500, 1);
  const PlantedVariant second = snp(502, 1);
  add_sample("a", {first, second});
  add_sample("b", {first});
  add_sample("c", {});
  const std::string& ref = contig.bases;
  const std::string both = first.added + ref[501] + second.added;
  const auto summary = [&] {
    Lines lines;
    for (const std::string& line : call(data, options)) {
      const Record record(line);
      lines.push_back(record.describe(0) + " " + record.format("GT", 1) + " " + record.format("GT", 2) + " " +
                      record.column(2));
    }
    return lines;
  };
  options.max_mnp_distance = 2;
  EXPECT_THAT(summary(), ElementsAre(fmt::format("501 {} {},{} 0/1 0/2 0/0 .", ref.substr(500, 3), both,
                                                 first.added + ref.substr(501, 2))));

  options.max_mnp_distance = 0;
  const TemporaryFolder folder;
  const char other = random.other_base(ref[799]);
  options.alleles =
      folder.write("sites.vcf", fmt::format("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
                                            "c\t501\tm\t{}\t{}\t.\t.\t.\nc\t800\ts\t{}\t{}\t.\t.\t.\n",
                                            ref.substr(500, 3), both, ref[799], other));
  EXPECT_THAT(summary(), ElementsAre(fmt::format("501 {} {},{} 0/1 0/2 0/0 m", ref.substr(500, 3), both,
                                                 first.added + ref.substr(501, 2)),
                                     fmt::format("800 {} {} 0/0 0/0 0/0 s", ref[799], other)));
}

}  // namespace
}  // namespace plait::test
