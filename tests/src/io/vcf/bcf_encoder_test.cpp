// htslib's own parser of the text is the reference for plait's BCF.
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

class Bcf : public InSample {
 protected:
  /// NAME.bcf and NAME.vcf.gz have the same header and records, and their indexes find the same.
  void expect_same(const std::string& name) const {
    for (const std::string query : {"view --no-version", "view -H -r chr2:2000-2500,chr1:20000-30000", "index -n"}) {
      const auto answer = [&](const std::string& file) {
        return ok("bcftools " + query + " " + file + " | grep -v -e '^##plaitCommand' -e '^##plaitRecall'");
      };
      EXPECT_EQ(answer(name + ".bcf"), answer(name + ".vcf.gz")) << query << " " << name;
    }
  }
};

TEST_F(Bcf, HasTheValuesOfTheText) {
  for (const std::string options :
       {"", "--allele-annotations --strand-counts --dbsnp truth.vcf --alleles truth.vcf", "--ploidy 20",
        "--ploidy 1 --bp-resolution --sites-only", "--floor-blocks --omit-fields DP,FORMAT/AD"}) {
    SCOPED_TRACE(options);
    ok("for ending in bcf vcf.gz; do call -O a.$ending --gvcf g.$ending --tile-size 7000 " + options + "; done");
    expect_same("a");
    expect_same("g");
  }
}

TEST_F(Bcf, PadsSamplesWithFewerValues) {
  ok(R"(samtools view -h reads.bam chr1:1-20000 | sed '/^@RG/s/SM:[^\t]*/SM:HALF/' | samtools view -o half.bam
        for ending in bcf vcf.gz; do call -I half.bam -O a.$ending --strand-counts; done)");
  EXPECT_THAT(ok("bcftools query -f '[%GT ]\\n' a.bcf"), testing::HasSubstr("./. 0/1"));
  expect_same("a");
}

TEST_F(Bcf, FollowsTheTypesOfAPatchedHeader) {
  ok(R"(call --gvcf g.vcf
        sed -E '/ID=GQ,/s/Integer/Float/; /ID=(MIN_DP|MLEAF),/s/Type=[A-Za-z]*/Type=String/' g.vcf >old.vcf
        for ending in bcf vcf.gz; do plait recall --vcf old.vcf -R ref.fa -I reads.bam -L chr2 -O new.$ending; done)");
  expect_same("new");
}

}  // namespace
}  // namespace plait::test
