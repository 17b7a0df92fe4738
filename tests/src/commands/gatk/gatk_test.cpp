// HaplotypeCaller's command line.

#include <set>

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
           {"-XL chr2:500-900 -ip 400", "-O - -XL chr2:500-900 -L chr2:1-2400"},
           {"-XL chr2:500-900 -ixp 400", "-O - -XL chr2:100-1300"},
           {"-XL chr2:500-900 -ixp 400 -ip 900", "-O - -XL chr2:100-1300 -L chr2:1-2900"},
           {"-imr OVERLAPPING_ONLY -L chr2:2001-3000 -L unmapped -OBI false", "-O - -L chr2:1-3000"},
           {"-A Coverage -A FisherStrand -AX InbreedingCoeff", "-O -"},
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

TEST_F(HaplotypeCaller, PadsOnlyWhatIsIncludedUnlessToldOtherwise) {
  const Record first(records("expected.vcf").front());
  const std::string site = "chr1:" + first.column(1);
  const std::string beside = " -L " + site + " -XL chr1:" + std::to_string(first.pos() + 1);
  ok(gatk("-O ip.vcf -ip 1" + beside) + "\n" + gatk("-O ixp.vcf -ixp 1" + beside) + "\ncall -O call.vcf -ip 1" +
     beside);
  EXPECT_THAT(records("ip.vcf"), ElementsAre(records("expected.vcf").front()));
  EXPECT_THAT(records("ixp.vcf"), ElementsAre());
  EXPECT_THAT(records("call.vcf"), ElementsAre());
}

TEST_F(HaplotypeCaller, RemarksOnWhatCannotChangeTheResult) {
  const Outcome outcome = run(gatk("-O a.vcf -L unmapped -imr ALL -A Coverage -AX InbreedingCoeff --floor-blocks"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(records("a.vcf"), ElementsAre());
  for (const std::string flag : {"-L unmapped", "-imr", "-A Coverage", "-AX InbreedingCoeff", "--floor-blocks"})
    EXPECT_THAT(outcome.err, HasSubstr(flag + " has no effect"));
}

TEST_F(HaplotypeCaller, LeavesOutTheFieldsOfExcludedAnnotations) {
  ok(gatk("-O a.vcf -AX ChromosomeCounts -AX Coverage -AX StrandOddsRatio -AX DepthPerAlleleBySample"));
  EXPECT_EQ(
      ok("bcftools view -H a.vcf"),
      ok("bcftools annotate -x INFO/AC,INFO/AF,INFO/AN,INFO/DP,INFO/SOR,FORMAT/AD expected.vcf | bcftools view -H"));
  ok("plait recall --vcf a.vcf -R ref.fa -I reads.bam -L chr2 -O b.vcf");
  EXPECT_EQ(records("b.vcf"), records("a.vcf"));
  ok(gatk("-L chr2 -ERC GVCF -O a.g.vcf -AX RMSMappingQuality -AX StrandBiasBySample") +
     "; call -L chr2 --gvcf b.g.vcf");
  EXPECT_EQ(ok("bcftools view -H a.g.vcf"),
            ok("bcftools annotate -x INFO/RAW_MQandDP,FORMAT/SB b.g.vcf | bcftools view -H"));
  expect_refusal(gatk("-O out/a.vcf -A Coverage -AX Coverage"), Fault::kUsage, HasSubstr("-AX excludes it too"));
}

TEST_F(HaplotypeCaller, AddsJustTheAnnotationsThatAreNamed) {
  ok(gatk("-L chr2 -O a.vcf -A AS_FisherStrand -A StrandBiasBySample") +
     "; call -L chr2 -O all.vcf --allele-annotations");
  EXPECT_EQ(ok("grep -v '^#' a.vcf | grep -o 'AS_[A-Za-z]*' | sort -u"), "AS_FS\n");
  EXPECT_EQ(ok("bcftools query -f '%AS_FS\\n' a.vcf"), ok("bcftools query -f '%AS_FS\\n' all.vcf"));
  EXPECT_EQ(log_of("bcftools view -Ob a.vcf >/dev/null"), "");
  ok("call -L chr2 --gvcf a.g.vcf");
  const std::string strands = R"(bcftools query -i 'FILTER="PASS"' -f '%POS[ %SB]\n' )";
  EXPECT_EQ(ok(strands + "a.vcf"), ok(strands + "a.g.vcf"));
}

TEST_F(HaplotypeCaller, FloorsTheBlocks) {
  const std::string line = gatk("-L chr2 -ERC GVCF -GQB 20 -GQB 60 ");
  ok(line + "-O plain.g.vcf; " + line + "-O a.g.vcf --floor-blocks");
  const Lines plain = records("plain.g.vcf");
  const Lines floored = records("a.g.vcf");
  ASSERT_EQ(floored.size(), plain.size());
  std::set<int> floors;
  for (std::size_t index = 0; index < plain.size(); ++index) {
    const Record record(plain[index]);
    std::string expected = plain[index];
    if (!record.info("END").empty()) {
      const int quality = std::stoi(record.format("GQ"));
      const int floor = (quality >= 20 ? 20 : 0) + (quality >= 60 ? 40 : 0);
      floors.insert(floor);
      expected = expected.substr(0, expected.find("GT:")) + "GT:DP:GQ\t" + record.format("GT") + ":" +
                 record.format("DP") + ":" + std::to_string(floor);
    }
    EXPECT_EQ(floored[index], expected);
  }
  EXPECT_THAT(floors, ElementsAre(0, 20, 60));
  ok("plait recall --vcf a.g.vcf -R ref.fa -I reads.bam -L chr2:1000-3000 -O b.g.vcf");
  EXPECT_EQ(records("b.g.vcf"), floored);
}

TEST_F(HaplotypeCaller, LeavesTheRealignedReadsWithoutAnIndex) {
  ok(gatk("-L chr2:1-2000 -O a.vcf -bamout out/a.bam -OBI false") + "; samtools quickcheck out/a.bam");
  EXPECT_THAT(outputs(), ElementsAre("a.bam"));
}

TEST_F(HaplotypeCaller, TakesArgumentsAsAScriptHasThem) {
  folder.write("my part.bed", "chr2\t0\t2000\n");
  folder.write("more.txt", "-L \"my part.bed\" \\\r\n\t\"-ploidy\"\t3  # for the triploid\r\n");
  ok(gatk("-O a.vcf --arguments_file more.txt") + "; call -L chr2:1-2000 --ploidy 3 -O b.vcf");
  EXPECT_EQ(records("a.vcf"), records("b.vcf"));
}

TEST_F(HaplotypeCaller, IndexesAndLogsAsItIsTold) {
  EXPECT_EQ(log_of(gatk("-L chr2 -O out/a.vcf --QUIET")), "");
  EXPECT_EQ(log_of(gatk("-L chr2 -O out/b.vcf.gz -OVI false --verbosity ERROR --dragen-mode")), "");
  EXPECT_THAT(outputs(), ElementsAre("a.vcf", "a.vcf.idx", "b.vcf.gz"));
  EXPECT_THAT(ok("plait HaplotypeCaller --help"), HasSubstr("-ploidy --sample-ploidy\n      --ploidy\n"));
}

TEST_F(HaplotypeCaller, TakesTheSpellingsOfParabricks) {
  ok("rm ref.fa.fai; plait haplotypecaller --ref ref.fa --in-bam reads.bam --out-variants out/a.vcf");
  EXPECT_EQ(records("out/a.vcf"), records("expected.vcf"));
}

TEST_F(HaplotypeCaller, RefusesByNameWhatItCannotDo) {
  for (const std::string option :
       {"--kmer-size", "-A TandemRepeat", "--linked-de-bruijn-graph", "--output-mode EMIT_ALL_ACTIVE_SITES",
        "-DF MappedReadFilter", "-G ReducibleAnnotation"})
    expect_refusal(gatk("-O out/a.vcf " + option), Fault::kUsage, HasSubstr("error: " + option + ": "));
  expect_refusal(gatk("-O out/a.vcf -ploidy"), Fault::kUsage, HasSubstr("-ploidy: it has no value"));
}

}  // namespace
}  // namespace plait::test
