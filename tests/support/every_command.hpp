#pragma once

#include "tests/support/in_sample.hpp"

namespace plait::test {

/// Puts one set of inputs through every command that takes it.
class EveryCommand : public InSample {
 protected:
  /// The commands that take reads. They write into out/.
  static Lines commands_on_reads() {
    return {"call -O out/a.vcf.gz", "recall --vcf expected.vcf -L chr1:500-9000 -L chr2 -O out/a.vcf.gz",
            "explain chr1:840 --html out/a.html"};
  }

  /// With these in place of the sample's -R and -I, each gives what it does for the sample. `before` may start a pipe.
  void expect_clean_results(const std::string& inputs, const std::string& before = "") const {
    SCOPED_TRACE(before + inputs);
    const auto launch = [&](int command, const std::string& start, const std::string& own) {
      return ok("rm -rf out tmp; mkdir out tmp; export TMPDIR=$PWD/tmp\n" + start + "plait " +
                commands_on_reads()[command] + " " + own + "\nrmdir tmp");
    };
    launch(0, before, inputs);
    EXPECT_EQ(records("out/a.vcf.gz"), records("expected.vcf"));
    launch(1, before, inputs);
    EXPECT_EQ(records("out/a.vcf.gz"), records("expected.vcf"));
    if (story_.empty()) story_ = launch(2, "", "-R ref.fa -I reads.bam");
    EXPECT_EQ(launch(2, before, inputs), story_);
    ok("rm out/*");
  }

  void expect_all_refuse(const std::string& inputs, const testing::Matcher<std::string>& message,
                         const std::string& before = "") const {
    for (const std::string& command : commands_on_reads())
      expect_refusal(before + "plait " + command + " " + inputs, Fault::kInput, message);
  }

  /// The counts and the records of `plait eval`.
  [[nodiscard]] std::string comparison(const std::string& arguments) const {
    return ok("plait eval -o e " + arguments + " >/dev/null; cat e.extended.csv; bcftools view -H e.vcf.gz");
  }

  /// Makes an indexed x.bam from the sample, with each line through an awk program.
  void edit_reads(const std::string& program) const {
    ok("samtools view -h reads.bam | awk -F '\\t' -v OFS='\\t' '" + program +
       " 1' | samtools view -b -o x.bam\nsamtools index x.bam");
  }

 private:
  mutable std::string story_;
};

}  // namespace plait::test
