// What becomes of a file that a run writes over, also when two runs do.

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Overwriting : public InSample {
 protected:
  static std::string recall(const std::string& arguments) {
    return "plait recall -R ref.fa -I reads.bam --device cpu " + arguments;
  }

  Lines expected = read_records(sample_folder() / "expected.vcf");
};

TEST_F(Overwriting, KeepsTheMode) {
  ok("umask 022; call -O out/a.vcf.gz --stats out/s.json; chmod 600 out/a.vcf.gz; chmod 440 out/a.vcf.gz.tbi\n"
     "chmod 664 out/s.json; call -O out/a.vcf.gz --stats out/s.json --gvcf out/new.g.vcf\n" +
     recall("--vcf out/a.vcf.gz -L chr2 -O out/a.vcf.gz"));
  EXPECT_EQ(ok("cd out; stat -c %a a.vcf.gz a.vcf.gz.tbi s.json new.g.vcf"), "600\n440\n664\n644\n");
}

TEST_F(Overwriting, GoesThroughLinksAndLeavesNoStaleIndexBehindThem) {
  ok("mkdir store; call -L chr2 -O store/real.vcf.gz; ln -s ../store/real.vcf.gz out/a.vcf.gz\n"
     "ln -s ../store/later.json out/s.json; call -O out/a.vcf.gz --stats out/s.json\n"
     "test -L out/a.vcf.gz; test -L out/s.json; test -s store/later.json; cmp out/a.vcf.gz.tbi store/real.vcf.gz.tbi");
  EXPECT_EQ(records("store/real.vcf.gz"), expected);
  ok("ln -sf ../store/real.vcf.gz.tbi out/a.vcf.gz.tbi; call -L chr2 -O out/a.vcf.gz; test -L out/a.vcf.gz.tbi");
  EXPECT_EQ(ok("tabix -l store/real.vcf.gz; ls -A store"), "chr2\nlater.json\nreal.vcf.gz\nreal.vcf.gz.tbi\n");
}

TEST_F(Overwriting, PatchesOfOneFileTakeTurnsAndAllAreKept) {
  ok("call -L chr1:1-100 -O out/a.vcf.gz; for region in chr1:1-10000 chr1:10001-20000 chr1:20001-32000 chr2; do\n" +
     recall("--vcf out/a.vcf.gz -O out/a.vcf.gz --tile-size 200 -L $region &") +
     " runs+=($!); done; for run in ${runs[@]}; do wait $run; done");
  EXPECT_EQ(records("out/a.vcf.gz"), expected);
  EXPECT_THAT(outputs(), ElementsAre("a.vcf.gz", "a.vcf.gz.tbi"));
}

TEST_F(Overwriting, APatchIsRefusedIfAnotherProgramWroteItsOutputMeanwhile) {
  ok("grep -v ^chr1 expected.vcf >other.vcf");
  for (const std::string old : {"out/a.vcf", "expected.vcf"}) {
    // The run waits for its regions, after it has looked at both files.
    const Outcome outcome =
        run("rm -f out/* r.bed; mkfifo r.bed; [ " + old + " = expected.vcf ] || cp expected.vcf out/a.vcf\n" +
            recall("--vcf " + old + " -L r.bed -O out/a.vcf &") +
            "\n{ cp other.vcf new; mv new out/a.vcf; printf 'chr2\\t0\\t8000\\n'; } >r.bed; wait $!");
    EXPECT_EQ(outcome.status, static_cast<int>(Fault::kResource)) << old;
    EXPECT_THAT(outcome.err, HasSubstr("out/a.vcf: another run or program wrote it meanwhile"));
    ok("cmp other.vcf out/a.vcf");
  }
}

}  // namespace
}  // namespace plait::test
