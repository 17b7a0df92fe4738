// bench/giab, against a server on 127.0.0.1 that has the bundled sample.

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class GiabScript : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    if (IsSkipped()) return;
    if (!fs::exists(script) || shell("command -v curl && command -v python3").status != 0)
      GTEST_SKIP() << "the source tree, curl and python3 are needed";
    ok("mkdir site; cp reads.bam reads.bam.bai confident.bed site; gzip <ref.fa >site/ref.fna.gz\n"
       "bgzip <truth.vcf >site/truth.vcf.gz");
  }

  /// In `commands`, `giab` is the script with all four addresses on the server, which logs to server.log.
  [[nodiscard]] Outcome serve(const std::string& commands) const {
    return run("giab() { timeout 600 '" + script.string() + R"sh(' "$@"; }
      rm -f server.log
      timeout 900 python3 -u -m http.server 0 --bind 127.0.0.1 --directory site >server.log 2>&1 &
      trap "kill $!" EXIT
      for _ in {1..600}; do grep -qs ' port [0-9]' server.log && break; sleep 0.1; done
      site=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\) .*/\1/p' server.log)
      export READS_URL=$site/reads.bam REFERENCE_URL=$site/ref.fna.gz TRUTH_URL=$site/truth.vcf.gz
      export CONFIDENT_URL=$site/confident.bed REGION=chr1 OPTIONS='--device cpu' no_proxy=127.0.0.1
      export BIN=$(dirname "$(command -v plait)")
      )sh" + commands);
  }

  fs::path script = sample_folder().parent_path() / "bench/giab";
};

TEST_F(GiabScript, DownloadsOnceCallsAndScores) {
  const Outcome outcome = serve("giab 'my run'; giab 'my run' --min-f1 0.99");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(ok("grep -c GET server.log"), "5\n");
  EXPECT_THAT(read_file(folder / "my run/HG002.html"),
              AllOf(HasSubstr("Passed."), HasSubstr(ok("md5sum site/truth.vcf.gz").substr(0, 32))));
  ok("plait eval truth.vcf expected.vcf -r ref.fa -f confident.bed -l chr1 -o out/a");
  EXPECT_EQ(read_file(folder / "my run/HG002.summary.csv"), read_file(folder / "out/a.summary.csv"));
}

TEST_F(GiabScript, KeepsNoFailedOrOutdatedDownload) {
  Outcome outcome = serve("TRUTH_URL=$site/none.vcf.gz giab out");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("none.vcf.gz could not be downloaded. Check the network, or set TRUTH_URL"));
  EXPECT_THAT(outputs(), Not(testing::Contains(HasSubstr("truth"))));

  outcome = serve(R"(head -c 999 site/ref.fna.gz >site/cut.gz; printf 'chr1\t0\t5000\n' >site/other.bed
                     CONFIDENT_URL=$site/other.bed REFERENCE_URL=$site/cut.gz giab out)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cut.gz could not be unpacked"));
  EXPECT_THAT(outputs(), Not(testing::Contains(HasSubstr("ref"))));
  EXPECT_EQ(read_file(folder / "out/confident.bed"), "chr1\t0\t5000\n");
}

}  // namespace
}  // namespace plait::test
