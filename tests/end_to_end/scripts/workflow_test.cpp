// workflow/, with the real Snakemake.

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Workflow : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    if (IsSkipped() || !fs::exists(root()) ||
        shell("command -v snakemake && command -v multiqc && command -v jq").status != 0)
      GTEST_SKIP() << "the source tree, snakemake, multiqc and jq are needed";
    // The configuration and the sheet are the manual's.
    ok(R"(mkdir config; block() { sed -n "/^...$1\$/,/^...\$/p" )" + (root() / "../docs/workflow.md").string() +
       " | sed '1d;$d'; }\nblock yaml >config/config.yaml; block tsv >config/samples.tsv");
  }

  static fs::path root() { return sample_folder().parent_path() / "workflow"; }

  /// Snakemake keeps a cache in the home folder.
  static std::string snakemake(const std::string& arguments) {
    return "HOME=$PWD snakemake -s " + (root() / "Snakefile").string() + " " + arguments;
  }

  /// The rules that a run would start, in alphabetical order.
  [[nodiscard]] std::string planned_rules(const std::string& arguments = "") const {
    return ok(snakemake("--dry-run " + arguments) + R"( | sed -En 's/^(local)?rule (\w+):$/\2/p' | sort -u | xargs)");
  }
};

TEST_F(Workflow, CallsEvaluatesAndReportsACohort) {
  ok("samtools view -h reads.bam chr2 | sed 's/SM:SAMPLE/SM:007/' | samtools view -b -o 'second one.bam'\n"
     "printf '007\\tsecond one.bam\\n' >>config/samples.tsv\n" +
     snakemake("--cores 2") +
     "\ncall -O one.vcf --gvcf one.g.vcf.gz\n"
     "plait call -R ref.fa -I 'second one.bam' -O two.vcf --gvcf two.g.vcf.gz\n"
     "plait joint -R ref.fa -V one.g.vcf.gz -V two.g.vcf.gz -O both.vcf --qc both");
  EXPECT_EQ(records("results/calls/SAMPLE.vcf.gz"), records("one.vcf"));
  EXPECT_EQ(records("results/calls/SAMPLE.g.vcf.gz"), records("one.g.vcf.gz"));
  EXPECT_EQ(split(ok("tabix results/calls/007.vcf.gz chr2"), '\n'), records("two.vcf"));
  EXPECT_EQ(split(ok("tabix results/joint/cohort.vcf.gz chr1 chr2"), '\n'), records("both.vcf"));
  EXPECT_EQ(read_file(folder / "results/joint/qc.samples_mqc.json"), read_file(folder / "both.samples_mqc.json"));
  EXPECT_TRUE(fs::exists(folder / "results/eval/SAMPLE.html"));
  EXPECT_FALSE(fs::exists(folder / "results/eval/007.html"));
  const std::string report = read_file(folder / "results/multiqc.html");
  EXPECT_THAT(report, AllOf(HasSubstr("plait runs"), HasSubstr("hap.py"), HasSubstr("plait: sample checks"),
                            HasSubstr("mosdepth")));
  EXPECT_EQ(ok("zcat results/qc/SAMPLE.callable.bed.gz"), ok("call -O one.vcf --qc one; zcat one.callable.bed.gz"));
  for (const char* table : {"both.samples_mqc.json", "both.pairs_mqc.json"})
    EXPECT_THAT(report, HasSubstr(nlohmann::json::parse(read_file(folder / table)).at("section_name")));
  const auto runs = nlohmann::json::parse(read_file(folder / "results/stats/plait_mqc.json"))["data"];
  EXPECT_EQ(runs["SAMPLE"]["records"], records("one.vcf").size());
  EXPECT_EQ(runs["007"]["records"], records("two.vcf").size());
}

TEST_F(Workflow, GenotypesAGrowingFamilyInShardsAndCallsNoSampleTwice) {
  folder.write("config/config.yaml", R"(reference: ref.fa
device: cpu
regions: some regions.bed
ped: the $family's.ped
joint_shards: 3
joint_options: --min-quality 40 --exclude-intervals 'left; {out}.bed'
)");
  folder.write("config/samples.tsv", "sample\treads\nfather\tfather.bam\nmother\tmother.bam\n");
  folder.write("some regions.bed", "chr1\t1000\t30000\nchr2\t0\t5000\n");
  folder.write("left; {out}.bed", "chr1\t5000\t8000\n");
  folder.write("the $family's.ped", "F child father mother 1\n");
  const std::string times = "stat -c '%n %y' results/calls/[fm]* results/shards/[fm]*/*";
  const std::string before = ok(R"sh(for name in child father mother; do
  ((++seed))
  samtools view -h -s $seed.4 reads.bam | sed "s/SM:SAMPLE/SM:$name/" | samtools view --write-index -o $name.bam
done
)sh" + snakemake("--cores 2 results/joint/cohort.vcf.gz >&2\n") +
                                times);

  EXPECT_EQ(ok("sed -i '1a child\tchild.bam' config/samples.tsv; " + snakemake("--cores 2 >&2\n") + times), before);
  ok(R"(for name in child father mother; do
  plait call -R ref.fa -I $name.bam -L some*.bed --gvcf $name.g.vcf.gz; echo $name.g.vcf.gz
done >trio.list
plait joint -R ref.fa -V trio.list -L some*.bed -XL left*.bed --min-quality 40 --ped the*.ped -O trio.vcf --qc trio)");
  EXPECT_EQ(ok("bcftools query -l results/joint/cohort.vcf.gz | xargs"), "child father mother\n");
  EXPECT_THAT(records("trio.vcf"), testing::Contains(HasSubstr(":DQ")));
  EXPECT_EQ(split(ok("tabix results/joint/cohort.vcf.gz chr1 chr2"), '\n'), records("trio.vcf"));
  EXPECT_EQ(read_file(folder / "results/joint/qc.pairs_mqc.json"), read_file(folder / "trio.pairs_mqc.json"));

  ok("cp config/samples.tsv all.tsv; sed -i /mother/d config/samples.tsv");
  EXPECT_EQ(planned_rules(), "all gather_joint joint_qc joint_shard list_gvcfs multiqc run_statistics\n");
  ok("cp all.tsv config/samples.tsv; echo F father 0 0 1 >>the*.ped");
  EXPECT_EQ(planned_rules("results/joint/{cohort.vcf.gz,qc.html}"), "gather_joint joint_qc joint_shard\n");
}

TEST_F(Workflow, HasNoJointStepForOneSampleOrWhenItIsOff) {
  const std::string alone = "all call_shard evaluate gather learn multiqc run_statistics\n";
  EXPECT_EQ(planned_rules(), alone);
  ok(R"(printf 'B\treads.bam\n' >>config/samples.tsv; echo 'joint: false' >>config/config.yaml)");
  EXPECT_EQ(planned_rules(), alone);
}

TEST_F(Workflow, GoesOnFromTheFinishedShards) {
  // This plait kills the workflow, as a scheduler would, when the third shard starts.
  folder.write("stopping", R"sh(#!/bin/bash
[[ $* != *--shard* ]] || echo "$*" | grep -o 'shard [0-9]/4' >>started
if [[ $* == *--shard* && $(wc -l <started) == 3 ]]; then kill -KILL -- -$(cat leader); fi
exec plait "$@"
)sh");
  const std::string command = snakemake(
      "results/calls/SAMPLE.vcf.gz --cores 1 --rerun-incomplete --config device=cpu shards=4 plait=./stopping");
  EXPECT_NE(
      run("chmod +x stopping; set -m; " + command + " & echo $! >leader; wait $!; test -e results/calls/SAMPLE.vcf.gz")
          .status,
      0);
  EXPECT_EQ(ok("ls results/shards/SAMPLE/*.json | wc -l"), "2\n");
  ok(command + " --unlock; " + command + "; call --gvcf one.g.vcf");
  EXPECT_EQ(ok("sort started | uniq -c | awk '{ print $1 }' | sort | xargs"), "1 1 1 2\n");
  EXPECT_EQ(records("results/calls/SAMPLE.vcf.gz"), records("expected.vcf"));
  EXPECT_EQ(records("results/calls/SAMPLE.g.vcf.gz"), records("one.g.vcf"));
}

TEST_F(Workflow, AsksSlurmForACardOnlyWhereItUsesOne) {
  const auto plan = [&](const std::string& config) {
    return ok(snakemake("--dry-run --printshellcmds --profile " + (root() / "profiles/slurm").string() + " --config " +
                        config));
  };
  ok(R"(printf 'B\treads.bam\n' >>config/samples.tsv)");
  const std::string on_gpu = plan("device=gpu joint_shards=2");
  EXPECT_THAT(on_gpu, HasSubstr("--shard 2/2"));
  // Each job's resources are on one line, and only the two samples' calls have a card there.
  EXPECT_EQ(std::ranges::count_if(split(on_gpu, '\n'),
                                  [](const std::string& line) {
                                    return line.find("resources:") != std::string::npos &&
                                           line.find("gpu=1") != std::string::npos;
                                  }),
            2);
  EXPECT_THAT(on_gpu, AllOf(HasSubstr("gpu=1"), HasSubstr("--device gpu")));
  // Later versions make this flag from the resource, and refuse one that is given.
  EXPECT_EQ(on_gpu.find("--gres=gpu:1") != std::string::npos, ok("snakemake --version").starts_with("7."));
  EXPECT_THAT(plan("device=cpu"), AllOf(HasSubstr("--shard 3/3"), testing::Not(HasSubstr("gpu"))));
}

TEST_F(Workflow, TakesTheSheetAsSpreadsheetsSaveIt) {
  ok("cp reads.bam more.bam");
  for (const std::string make :
       {R"(printf 'Batch\tSample\tREADS \tSex\tNote\n1\t007\treads.bam, more.bam\tM\tcaf\xe9\n')",
        R"(printf 'sep=;\r\nRun 7;;\r\n;;\r\nSample;Reads;Sex\r\n# a note\r\n007;reads.bam,more.bam;Male\r\n;;\r\n')",
        R"(printf '\xef\xbb\xbf,"sample","reads","sex",\r,"007","reads.bam,more.bam","male",\r')",
        R"(printf '#sample\treads\ttruth\tsex\r\n007\treads.bam,more.bam\t\tmale\r\n' | iconv -t UTF-16)"}) {
    EXPECT_THAT(ok(make + " >config/samples.tsv; " + snakemake("--dry-run --printshellcmds 2>&1")),
                HasSubstr("--sample-name 007 --device cpu -I reads.bam -I more.bam --sex male"));
  }
}

TEST_F(Workflow, NamesTheColumnsThatItDoesNotUse) {
  EXPECT_THAT(ok(R"(printf 'sample\treads\ttruht\nA\treads.bam\ttruth.vcf\n' >config/samples.tsv; )" +
                 snakemake("--dry-run 2>&1")),
              HasSubstr("the columns ['truht'] are not used"));
}

TEST_F(Workflow, RefusesABadSampleSheet) {
  for (const auto& [sheet, message] : {std::pair(R"(sample\treads\nA\treads.bam\nA\treads.bam)", "A twice"),
                                       {R"(sample\treads\na/b\treads.bam)", "does not match"},
                                       {R"(sample\treads\n\treads.bam)", "line 2 is not a sample's row"},
                                       {R"(sample,reads\nA,reads.bam,more.bam)", "line 2 has more cells than titles"},
                                       {R"(sample\treads\tSample\nA\treads.bam\tB)", "the column sample twice"},
                                       {R"(A\treads.bam)", "no row with the titles sample and reads"}}) {
    const Outcome outcome =
        run(std::string("printf '") + sheet + "\\n' >config/samples.tsv; " + snakemake("--dry-run"));
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace plait::test
