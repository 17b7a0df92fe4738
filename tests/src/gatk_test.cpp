// HaplotypeCaller's command line.

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class HaplotypeCaller : public InSample {
 protected:
  static std::string gatk(const std::string& arguments) {
    return "plait HaplotypeCaller -R ref.fa -I reads.bam " + arguments;
  }
};

TEST_F(HaplotypeCaller, RunsTheLinesOfSarek) {
  const std::string line =
      "plait --java-options '-Xmx29491M -XX:-UsePerfData' HaplotypeCaller --input reads.cram --reference ref.fa "
      "--native-pair-hmm-threads 2 --dbsnp dbsnp.vcf.gz --intervals part.bed --tmp-dir . ";
  ok("samtools view -C -T ref.fa --write-index -o reads.cram reads.bam; bgzip <truth.vcf >dbsnp.vcf.gz\n"
     "tabix dbsnp.vcf.gz; printf 'chr2\\t0\\t8000\\n' >part.bed; touch str.txt");
  ok(line + "--output out/a.vcf.gz --pcr-indel-model CONSERVATIVE");
  ok(line +
     "--output out/a.g.vcf.gz -ERC GVCF --dragstr-params-path str.txt --bam-output out/a.realigned.bam "
     "--bam-writer-type CALLED_HAPLOTYPES");
  EXPECT_THAT(outputs(), ElementsAre("a.g.vcf.gz", "a.g.vcf.gz.tbi", "a.realigned.bam", "a.realigned.bam.bai",
                                     "a.vcf.gz", "a.vcf.gz.tbi"));
  ok("call -L chr2 --dbsnp truth.vcf -O a.vcf --gvcf a.g.vcf");
  EXPECT_EQ(records("out/a.vcf.gz"), records("a.vcf"));
  EXPECT_EQ(records("out/a.g.vcf.gz"), records("a.g.vcf"));
}

TEST_F(HaplotypeCaller, RunsTheLinesOfWarp) {
  const std::string line =
      "plait --java-options '-Xmx8976m -Xms8976m -XX:GCTimeLimit=50 -XX:GCHeapFreeLimit=10' HaplotypeCaller -R ref.fa "
      "-I reads.bam -L part.interval_list -contamination 0 -G StandardAnnotation -G StandardHCAnnotation -GQB 10 "
      "-GQB 20 -GQB 30 -GQB 40 -GQB 50 -GQB 60 -GQB 70 -GQB 80 -GQB 90 ";
  ok(R"({ samtools dict ref.fa; printf 'chr2\t1\t8000\t+\t.\n'; } >part.interval_list; touch str.txt)");
  ok(line + "-O out/a.g.vcf.gz -G AS_StandardAnnotation -ERC GVCF -bamout out/bamout.bam");
  const Outcome dragen =
      run(line + "-O out/a.vcf.gz --dragen-mode --disable-spanning-event-genotyping --dragstr-params-path str.txt");
  EXPECT_THAT(dragen.err, AllOf(HasSubstr("warning: --dragen-mode: plait uses its own model"),
                                HasSubstr("--java-options has no effect")));
  ok("call -L chr2 --gvcf a.g.vcf --allele-annotations --gq-bands 10,20,30,40,50,60,70,80,90\n"
     "call -L chr2 -O a.vcf --no-spanning-deletions");
  EXPECT_EQ(records("out/a.g.vcf.gz"), records("a.g.vcf"));
  EXPECT_EQ(records("out/a.vcf.gz"), records("a.vcf"));
}

TEST_F(HaplotypeCaller, EachFlagGivesWhatItsTranslationGives) {
  ok("printf 'chr2\\t0\\t900\\t1\\n' >p.bed; cp reads.bam.bai other.bai; printf '# two\\n-ploidy 3\\n-ip 9\\n' "
     ">more.txt");
  const auto file_of = [&](const std::string& command) {
    return ok(command + " -L chr2:1-2000 | grep -v '^##plaitCommand'");
  };
  for (const auto& [theirs, ours] : std::initializer_list<std::pair<std::string, std::string>>{
           {"-ERC NONE -isr UNION -OVI true --sites-only-vcf-output false", "-O -"},
           {"-ERC BP_RESOLUTION", "--gvcf - --bp-resolution"},
           {"-D truth.vcf --alleles truth.vcf -G AS_StandardAnnotation",
            "-O - --dbsnp truth.vcf --alleles truth.vcf --allele-annotations"},
           {"--pcr-indel-model NONE -contamination 0.02 --dont-use-soft-clipped-bases true",
            "-O - --pcr-indel-model none --contamination 0.02 --no-soft-clips"},
           {"-stand-call-conf 50.0", "-O - --min-quality 50 --passing-only"},
           {"-XL chr2:500-900 -ip 100", "-O - -XL chr2:500-900 -ip 100"},
           {"-isr INTERSECTION -L chr2:900+", "-O - -XL chr2:1-899"},
           {"-ploidy 4 --ploidy-regions p.bed --sample-name SAMPLE",
            "-O - --ploidy 4 --ploidy-regions p.bed --sample-name SAMPLE"},
           {"-mbq 20 --minimum-mapping-quality 30 --max-reads-per-alignment-start 2 -DF NotDuplicateReadFilter",
            "-O - --min-base-quality 20 --min-mapping-quality 30 --max-reads-per-start 2 --keep-duplicates"},
           {"--max-alternate-alleles 3 --max-mnp-distance 30 --heterozygosity 0.01 --indel-heterozygosity 1.25E-3",
            "-O - --max-alternate-alleles 3 --max-mnp-distance 30 --heterozygosity 0.01 --indel-heterozygosity "
            "0.00125"},
           {"--do-not-run-physical-phasing --read-index other.bai", "-O - --no-phasing"},
           {"--sites-only-vcf-output", "-O - --sites-only"},
           {"--arguments_file more.txt", "-O - --ploidy 3 -ip 9"},
           {"-pairHMM AVX_LOGLESS_CACHING --smith-waterman JAVA --use-jdk-inflater --use-jdk-deflater true "
            "--seconds-between-progress-updates 5 -VS SILENT",
            "-O -"}}) {
    EXPECT_EQ(file_of(gatk("-O /dev/stdout " + theirs)), file_of("call " + ours)) << theirs;
  }
}

TEST_F(HaplotypeCaller, IndexesAndLogsAsItIsTold) {
  EXPECT_EQ(run(gatk("-L chr2 -O out/a.vcf --QUIET")).err, "");
  EXPECT_EQ(run(gatk("-L chr2 -O out/b.vcf.gz -OVI false --verbosity ERROR --dragen-mode")).err, "");
  EXPECT_THAT(outputs(), ElementsAre("a.vcf", "a.vcf.idx", "b.vcf.gz"));
  EXPECT_THAT(ok("plait HaplotypeCaller --help"), HasSubstr("-ploidy --sample-ploidy\n      --ploidy\n"));
}

TEST_F(HaplotypeCaller, TakesTheSpellingsOfParabricks) {
  ok("rm ref.fa.fai; plait haplotypecaller --ref ref.fa --in-bam reads.bam --out-variants out/a.vcf");
  EXPECT_EQ(records("out/a.vcf"), records("expected.vcf"));
}

TEST_F(HaplotypeCaller, RefusesByNameWhatItCannotDo) {
  for (const std::string option :
       {"--kmer-size", "-A", "--linked-de-bruijn-graph", "--output-mode EMIT_ALL_ACTIVE_SITES", "-DF MappedReadFilter",
        "-G ReducibleAnnotation"})
    expect_refusal(gatk("-O out/a.vcf " + option), Fault::kUsage, HasSubstr("error: " + option + ": "));
  expect_refusal(gatk("-O out/a.vcf -ploidy"), Fault::kUsage, HasSubstr("-ploidy: it has no value"));
}

}  // namespace
}  // namespace plait::test
