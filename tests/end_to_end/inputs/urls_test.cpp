// Inputs that are given by URL: where their indexes come from, and servers that stall or drop the connection.

#include "tests/support/file_server.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Urls : public InSample {
 protected:
  /// It runs in work/, and writes out/a.vcf.
  [[nodiscard]] static std::string call_in_work(const std::string& arguments) {
    return "mkdir -p work; cd work; export no_proxy=127.0.0.1 PLAIT_NETWORK_TIMEOUT=2\n"
           "timeout 100 plait call -R ../ref.fa -O ../out/a.vcf --device cpu --threads 2 " +
           arguments;
  }

  FileServer server{folder.path()};
  Lines expected = read_records(sample_folder() / "expected.vcf");
};

TEST_F(Urls, TakeTheirIndexFromTheServerAndLeaveNothingInTheWorkingFolder) {
  ok("samtools view -C -T ref.fa -o reads.cram reads.bam; samtools index reads.cram");
  for (const std::string name : {"reads.bam", "reads.cram", "reads.cram?signature=a.b"}) {
    ok("rm -rf work; " + call_in_work("-I '" + server.url(name) + "'"));
    EXPECT_EQ(records("out/a.vcf"), expected) << name;
    EXPECT_EQ(ok("ls -A work"), "");
  }
  ok("for f in bam cram; do samtools view -T ref.fa -o work/reads.$f reads.bam chr2; samtools index work/reads.$f; "
     "done");
  for (const std::string name : {"reads.bam", "reads.cram"}) {
    ok(call_in_work("-I " + server.url(name)));
    EXPECT_EQ(records("out/a.vcf"), expected) << name;
  }
  ok(call_in_work("-I ../reads.cram --read-index " + server.url("reads.cram.crai")));
  EXPECT_EQ(records("out/a.vcf"), expected);

  ok("rm out/* reads.cram.crai; cp work/reads.bam.bai .");
  expect_refusal(call_in_work("-I " + server.url("reads.cram")), Fault::kInput, HasSubstr("its server has no index"));
  expect_refusal(call_in_work("-I " + server.url("reads.bam")), Fault::kInput, HasSubstr("belongs to another file"));
  expect_refusal(call_in_work("-I " + server.url("none.bam")), Fault::kInput, HasSubstr("No such file"));
}

TEST_F(Urls, AreReadOnAfterAConnectionDropsOrStalls) {
  for (const auto trouble : {FileServer::Trouble::kDrop, FileServer::Trouble::kStall}) {
    server.fail("reads.bam", 20'000, trouble, 2);
    const Outcome outcome = run(call_in_work("-I " + server.url("reads.bam")));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("trying again"));
    EXPECT_EQ(records("out/a.vcf"), expected);
  }
}

TEST_F(Urls, FailWithTheRealCause) {
  ok("samtools view -C -T ref.fa --output-fmt-option seqs_per_slice=500 --write-index -o reads.cram reads.bam");
  const auto refuse = [&](const std::string& arguments, const std::string& name, FileServer::Trouble trouble,
                          const std::string& cause) {
    server.fail(name, fs::file_size(folder / name) * 2 / 3, trouble, 1000);
    expect_refusal(call_in_work(arguments + server.url(name)), Fault::kInput,
                   AllOf(HasSubstr("error: " + server.url(name) + ": it could not be read in 4 tries: " + cause),
                         Not(HasSubstr("damaged"))));
  };
  refuse("-I ", "reads.bam", FileServer::Trouble::kDrop, "the connection was dropped");
  refuse("-I ", "reads.cram", FileServer::Trouble::kDrop, "the connection was dropped");
  refuse("-I ../reads.bam --alleles ", "truth.vcf", FileServer::Trouble::kDrop, "the connection was dropped");
  refuse("-I ", "reads.bam", FileServer::Trouble::kStall, "the server did not answer for 2 s");
}

TEST_F(Urls, ServeForDbsnpWithOrWithoutAnIndex) {
  ok(R"(awk -v OFS='\t' '!/^#/ { $3 = "rs" NR } 1' truth.vcf >known.vcf; bgzip -k known.vcf; tabix known.vcf.gz
        cp known.vcf.gz bare.vcf.gz; call --dbsnp known.vcf -O named.vcf)");
  ASSERT_THAT(records("named.vcf").at(0), HasSubstr("\trs"));
  for (const std::string name : {"known.vcf", "known.vcf.gz", "bare.vcf.gz"}) {
    ok(call_in_work("-I ../reads.bam --dbsnp " + server.url(name)));
    EXPECT_EQ(records("out/a.vcf"), records("named.vcf")) << name;
    EXPECT_THAT(read_file(folder / "out/a.vcf"), HasSubstr("dbsnp=\"http"));
    EXPECT_EQ(ok("ls -A work"), "");
  }
}

}  // namespace
}  // namespace plait::test
