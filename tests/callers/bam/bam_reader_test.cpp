// The reader that a card runs, on the card and on the CPU, against htslib on the host.

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

class DeviceReader : public InSample, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_DEVICE(GetParam());
    InSample::SetUp();
  }

  static std::string on_device(const std::string& arguments) {
    return "plait call -R ref.fa --read-on device --device " + GetParam() + " " + arguments;
  }

  /// Returns how many tiles were left to the host.
  int expect_same(const std::string& arguments, const std::string& output = " --gvcf ") {
    SCOPED_TRACE(arguments);
    ok("plait call -R ref.fa --read-on host --device cpu --stats host.json " + arguments + output + "host.vcf");
    ok(on_device("--stats device.json " + arguments + output + "device.vcf"));
    EXPECT_GT(records("host.vcf").size(), 10);
    EXPECT_EQ(records("device.vcf"), records("host.vcf"));
    const auto stats = nlohmann::json::parse(read_file(folder / "device.json"));
    EXPECT_EQ(stats["reads"], nlohmann::json::parse(read_file(folder / "host.json"))["reads"]);
    EXPECT_GT(stats["tiles_read"]["on_device"], 0);
    return stats["tiles_read"]["left_to_host"];
  }

  /// Makes x.bam from the sample, with each record through an awk program.
  void edit(const std::string& program) const {
    ok("samtools view -h reads.bam | awk -v OFS='\\t' '/^@/ { print; next } " + program +
       " 1' | samtools view -b -o x.bam\nsamtools index x.bam");
  }

  /// Makes x.bam with the sample's index, and these bytes over those of its text. Stored blocks keep their places.
  void overwrite(const std::string& offset_in_record, const std::string& bytes) const {
    ok("bgzip -dc reads.bam >text; bgzip -l 0 <text >x.bam; samtools index x.bam\n"
       "name=$(samtools view reads.bam chr1:25000 | sed -n 1p | cut -f 1)\n"
       "at=$(grep -Pabo -m 1 \"$name\\x00\" text | sed -n 1p | cut -d : -f 1)\n"
       "printf '" +
       bytes + "' | dd of=text bs=1 seek=$((at - 36 + " + offset_in_record +
       ")) conv=notrunc; bgzip -l 0 <text >x.bam");
  }
};

TEST_P(DeviceReader, FiltersAndCountsAsTheHostDoes) {
  edit(R"(NR % 41 == 0 { $5 = 3 } NR % 43 == 0 { $2 += 1024 } NR % 47 == 0 { $11 = "*" } NR % 53 == 0 { $1 = "*" }
          NR % 59 == 0 { $2 += 256 } NR % 61 == 0 && $6 == "150M" { $6 = "70M9N80M" } NR % 67 == 0 { $2 += 4 })");
  EXPECT_EQ(expect_same("-I x.bam --tile-size 10000"), 0);
  EXPECT_EQ(
      expect_same(
          "-I x.bam -L chr1:100-3000 -L chr1:29000+ -L chr2 --keep-duplicates --min-base-quality 25 --no-soft-clips"),
      0);
  ok("samtools calmd -e -b reads.bam ref.fa >x.bam; samtools index x.bam");
  EXPECT_EQ(expect_same("-I x.bam"), 0);
}

TEST_P(DeviceReader, TakesAnEmptyNameForNone) {
  edit(R"({ $1 = "*" })");
  ok("plait call -R ref.fa -I x.bam --gvcf stars.g.vcf --bam-output stars.bam");
  edit(R"({ $1 = "~~~~~~" })");
  ok(R"(bgzip -dc x.bam | LC_ALL=C sed 's/~~~~~~/\x00\x00\x00\x00\x00\x00/g' | bgzip >y.bam; samtools index y.bam
        plait call -R ref.fa -I y.bam --gvcf empty.g.vcf --bam-output empty.bam
        samtools view stars.bam >stars.sam; samtools view empty.bam | cmp - stars.sam)");
  EXPECT_EQ(ok("samtools view y.bam | cut -f 1 | tr -d '\\0' | uniq"), "\n");
  EXPECT_EQ(records("empty.g.vcf"), records("stars.g.vcf"));
  expect_same("-I y.bam");
}

TEST_P(DeviceReader, FindsRecordsThatStraddleBlocksOfAnyLevel) {
  for (const std::string level : {"0", "9"}) {
    ok("bgzip -dc reads.bam | bgzip -l " + level + " >x.bam; samtools index -c x.bam");
    EXPECT_EQ(expect_same("-I x.bam --tile-size 10000"), 0);
  }
}

TEST_P(DeviceReader, ReadsAFileWithoutAnIndexAndAPipe) {
  ok("cp reads.bam x.bam");
  EXPECT_EQ(expect_same("-I x.bam --tile-size 10000"), 0);
  EXPECT_EQ(expect_same("-I <(cat x.bam) -L chr2"), 0);
  ok("samtools cat -o x.bam reads.bam reads.bam");
  expect_refusal(on_device("-I x.bam -O out/a.vcf"), Fault::kInput, HasSubstr("out of order"));
}

// A GPU also compresses the gVCF, so that its index has other offsets.
TEST_P(DeviceReader, WritesACompressedGvcfThatItsIndexFits) {
  for (const std::string name : {".g.vcf.gz", ".g.bcf"}) {
    ok("call --bp-resolution --device cpu --gvcf host" + name);
    ok(on_device("-I reads.bam --bp-resolution --gvcf device" + name));
    for (const std::string regions : {"", " -r chr1:16380-16390,chr1:31000-,chr2:77-900"}) {
      const std::string lines = ok("bcftools view -H device" + name + regions);
      EXPECT_GT(lines.size(), 10'000);
      EXPECT_TRUE(lines == ok("bcftools view -H host" + name + regions)) << name << regions;
    }
  }
}

TEST_P(DeviceReader, IsNotMisledByLongTagsThatLookLikeRecords) {
  // Each decoy is a whole record of chr1, without bases and named x.
  edit(R"(NR % 500 == 0 { tag = "XX:B:C"
          for (n = 0; n < NR / 5; ++n) tag = tag ",34,0,0,0,0,0,0,0,9,0,0,0,2,60,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,120,0"
          $12 = tag "\t" $12 })");
  EXPECT_EQ(expect_same("-I x.bam"), 0);
}

TEST_P(DeviceReader, MergesFilesAndTellsReadGroupsApart) {
  ok(R"(samtools view -h reads.bam | awk -v OFS='\t' '/^@RG/ { print "@RG\tID:b\tSM:B"; print "@RG\tID:c\tSM:B\tLB:c" }
          !/^@/ { $12 = "XA:B:s,1,2\tXB:Z:RGZ\tRG:Z:" (NR % 3 ? NR % 3 == 1 ? "b" : "c" : NR % 2 ? "SAMPLE" : "none") } 1' |
          samtools view -b -o x.bam; samtools index x.bam)");
  EXPECT_EQ(expect_same("-I x.bam -I reads.bam", " -O "), 0);
  EXPECT_EQ(expect_same("-I x.bam --sample-name B"), 0);
}

TEST_P(DeviceReader, LeavesToTheHostWhatHtslibMends) {
  // The name then has no final zero.
  overwrite("36 + ${#name}", "x");
  EXPECT_GT(expect_same("-I x.bam --tile-size 10000"), 0);
}

TEST_P(DeviceReader, EndsInTheHostsErrorForDamagedBlocksAndRecords) {
  const auto refuse = [&](const std::string& message) {
    expect_refusal(on_device("-I x.bam -O out/a.vcf --without fit"), Fault::kInput, HasSubstr(message));
  };
  // Without the fit, the tiles are the first to read the file.
  ok("cp reads.bam x.bam; cp reads.bam.bai x.bam.bai\n"
     "printf XXXX | dd of=x.bam bs=1 seek=$(($(wc -c <x.bam) * 2 / 3)) conv=notrunc");
  refuse("cannot be decoded");
  overwrite("0", R"(\1\0\0\0)");
  refuse("cannot be decoded");
  overwrite("20", R"(\377\377\377\177)");
  refuse("cannot be decoded");
  overwrite("8", R"(\377\177\0\0)");
  refuse("its reads are out of order");
  overwrite("4", R"(\1\0\0\0)");
  refuse("its reads are out of order");
}

INSTANTIATE_TEST_SUITE_P(On, DeviceReader, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

using GpuMemoryLimit = InSample;

TEST_F(GpuMemoryLimit, IsChosenByNumber) {
  SKIP_WITHOUT_DEVICE("gpu");
  ok("call --device gpu --gpu 0 -O a.vcf");
  expect_refusal("call --device gpu --gpu 99 -O out/a.vcf", Fault::kDevice, HasSubstr("GPU 99: the visible GPUs are"));
}

TEST_F(GpuMemoryLimit, WithTooLittleMemoryLeavesTilesToTheHost) {
  SKIP_WITHOUT_DEVICE("gpu");
  ok("for n in $(seq 150); do echo reads.bam; done >list; samtools merge -c -p -b list deep.bam; samtools index "
     "deep.bam\n"
     "plait call -R ref.fa -I deep.bam --device cpu -O cpu.vcf\n"
     "plait call -R ref.fa -I deep.bam --device gpu --gpu-memory 1.2 --genotype-on device -O gpu.vcf --stats gpu.json");
  EXPECT_EQ(records("gpu.vcf"), records("cpu.vcf"));
  const auto stats = nlohmann::json::parse(read_file(folder / "gpu.json"));
  EXPECT_GT(stats["tiles_read"]["left_to_host"], 0);
  EXPECT_LT(stats["peak_memory_bytes"]["device"], 200'000'000);
}

}  // namespace
}  // namespace plait::test
