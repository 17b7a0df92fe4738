// The CRAM reader that a card runs, against htslib: record by record on the host, and in whole calls on each device.

#include <nlohmann/json.hpp>

#include "src/io/hts/handles.hpp"
#include "tests/support/cram_peer.hpp"
#include "tests/support/in_sample.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

class InCram : public InSample {
 protected:
  /// Makes x.cram and its index.
  void write_cram(const std::string& options, const std::string& source = "reads.bam") const {
    ok("samtools view -T ref.fa -O cram," + options + " --write-index -o x.cram " + source);
  }

  /// Makes odd.sam, with every kind of feature, read and mate, and with two libraries.
  void write_odd_reads() const {
    ok(R"(samtools view -h reads.bam chr1:1-9000 chr2:1-900 | awk -v OFS='\t' '
      /^@RG/ { print "@RG\tID:b\tSM:SAMPLE\tLB:b" }
      /^@/ { print; next }
      NR % 3 == 0 { $12 = "RG:Z:b" }
      NR % 31 == 0 { $12 = "XX:i:1" }
      NR % 37 == 0 { $10 = substr($10, 1, 20) "NRY" substr($10, 24) }
      NR % 41 == 0 && $6 == "150M" { $6 = "5H9S30M1I9M2P3I20M4D9M9N60M9S2H" }
      NR % 43 == 0 { $2 += 256; $10 = $11 = "*" }
      NR % 47 == 0 { $11 = "*" }
      NR % 53 == 0 { $2 += 4; $6 = "*" }
      NR % 59 == 0 { $7 = "chr2" }
      NR % 61 == 0 { $2 = 0; $7 = "*"; $8 = $9 = 0 }
      NR % 67 == 0 && $6 == "150M" {
        for (n = 0; n < 4; ++n) print "tie" NR int(n / 2), n == 0 || n == 3 ? 99 : 147, $3, $4, 60,
          n == NR % 4 ? "140M10S" : "150M", "=", $4, n == 0 || n == 3 ? 150 : -150, $10, $11, $12 }
      1' >odd.sam)");
  }
};

/// The number of records, if the device decodes them. They must then be those of htslib.
std::optional<int> expect_same_records(CramPeers& peers, Interval interval) {
  const std::optional<CramPeers::Records> records = peers.by_device(interval);
  if (!records) return {};
  CramPeers::Records expected;
  EXPECT_NO_THROW(expected = peers.by_htslib(interval));
  EXPECT_EQ(*records, expected);
  return size_of(*records);
}

using CramRecords = InCram;

TEST_F(CramRecords, AreThoseOfHtslibWithEachProfile) {
  write_odd_reads();
  for (const std::string options :
       {"version=3.0,fast", "version=3.0,normal", "version=3.1,fast", "version=3.1,normal", "level=0", "no_ref",
        "version=3.0,small,use_bzip2=0", "version=3.1,archive,use_bzip2=0,use_fqz=0,use_arith=0",
        "version=3.1,seqs_per_slice=300,slices_per_container=2,multi_seq_per_slice=0"}) {
    SCOPED_TRACE(options);
    write_cram(options, "odd.sam");
    CramPeers peers(folder / "x.cram", folder / "ref.fa");
    EXPECT_GT(expect_same_records(peers, {0, {0, 30'000}}), 1000);
    EXPECT_GT(expect_same_records(peers, {0, {4000, 4001}}), 10);
    EXPECT_GT(expect_same_records(peers, {1, {0, 1000}}), 50);
    EXPECT_EQ(expect_same_records(peers, {0, {20'000, 21'000}}), 0);
  }
}

TEST_F(CramRecords, AreLeftToHtslibByTheirHeadersIfTheDeviceLacksSomething) {
  for (const std::string options :
       {"version=2.1", "version=3.1,archive", "lossy_names", "embed_ref", "multi_seq_per_slice=1"}) {
    write_cram(options, "reads.bam chr1:1-9000 chr2:1-900");
    const alignments::ReadFiles files(std::array{folder / "x.cram"});
    fasta::Reference reference(folder / "ref.fa");
    const std::array segments = {bam::SegmentQuery{0, 32'000, {0, 9000}, {0, 9000}, 0}};
    EXPECT_FALSE(files.are_local_crams() && load::CramLoader(files, reference).load({{}, {}, {}, segments, {}, {}, {}}))
        << options;
  }
}

TEST_F(CramRecords, AreThoseOfHtslibOrLeftToItAfterDamageThatChecksumsMiss) {
  // The empty container that ends a file, and the most that the header of another takes here.
  constexpr int kEndBytes = 38;
  constexpr int kHeaderBytes = 30;
  write_odd_reads();
  // With one library, neither reader looks at the tags.
  ok("awk '/^@/ || NR < 90' odd.sam | grep -v ID:b >few.sam");
  const hts::Silence silence;
  Random random(1);
  std::array<int, 2> decoded{};
  for (const std::string options : {"level=0", "version=3.0", "version=3.1"}) {
    write_cram(options, "few.sam");
    const std::string whole = read_file(folder / "x.cram");
    const int first = std::stoi(ok("gzip -dc x.cram.crai | cut -f 4")) + kHeaderBytes;
    const int last = size_of(whole) - kEndBytes - 1;
    for (int round = 0; round < 200; ++round) {
      // The headers come before the names and qualities, and the short blocks after them.
      const int at = std::array{random.between(first, last), random.between(first, first + 400),
                                random.between(last - 1500, last)}[round % 3];
      std::string bytes = whole.substr(0, last + 1);
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.between(0, 7)));
      mend_checksums(bytes);
      fs::remove(folder / "y.cram");
      CramPeers peers(folder.write("y.cram", bytes + whole.substr(last + 1)), folder / "ref.fa",
                      folder / "x.cram.crai");
      SCOPED_TRACE(options + ", byte " + std::to_string(at));
      ++decoded[expect_same_records(peers, {0, {0, 9000}}) ? 1 : 0];
    }
  }
  EXPECT_GT(decoded[0], 100);
  EXPECT_GT(decoded[1], 100);
}

TEST_F(CramRecords, AreThoseOfHtslibForItsOwnTestFiles) {
  const fs::path root = "/usr/share/htslib-test/test";
  if (!fs::exists(root)) GTEST_SKIP() << root << " is not installed";
  // The part of a name before # is that of its reference.
  ok("cp " + (root / "*.fa").string() + " .; mkdir samples\nfor path in " + (root / "*#*.sam").string() + R"(; do
        name=$(basename "$path" .sam)
        samtools sort --no-PG -o sorted.bam "$path" && [ $(samtools view -c -F 4 sorted.bam) -gt 0 ] || continue
        for version in 3.0 3.1; do
          samtools view -T "${name%#*}.fa" -O cram,version=$version,multi_seq_per_slice=0 --write-index \
            -o "samples/$name-$version.cram" sorted.bam
        done
      done)");
  const hts::Silence silence;
  int decoded = 0;
  for (const fs::path& path : fs::directory_iterator(folder / "samples")) {
    if (path.extension() != ".cram") continue;
    SCOPED_TRACE(path);
    const std::string name = path.filename();
    CramPeers peers(path, folder / (name.substr(0, name.find('#')) + ".fa"));
    for (int contig = 0; contig < size_of(peers.contigs()); ++contig)
      decoded += expect_same_records(peers, {contig, {0, peers.contigs()[contig].length}}) > 0 ? 1 : 0;
  }
  EXPECT_GT(decoded, 60);
}

TEST_F(CramRecords, AreTheSameFromACursorThatGoesBackAsFromANewOne) {
  write_odd_reads();
  write_cram("seqs_per_slice=300,multi_seq_per_slice=0", "odd.sam");
  const alignments::AlignmentFile file(folder / "x.cram");
  alignments::RecordCursor used(file, folder / "ref.fa", false);
  Random random(1);
  for (int round = 0, begin = 0; round < 100; ++round) {
    alignments::RecordCursor fresh(file, folder / "ref.fa", false);
    const Interval interval{0, {begin, round % 10 == 0 ? 8900 : 9000}};
    used.seek(interval);
    fresh.seek(interval);
    for (int left = random.between(1, 60); left > 0; --left) {
      ASSERT_TRUE(used.advance() && fresh.advance());
      ASSERT_STREQ(used.name(), fresh.name());
      ASSERT_EQ(used.read().flags, fresh.read().flags);
    }
    begin =
        std::max(0, used.read().pos + (random.chance(0.7) ? -random.between(0, 3) : random.between(-200, 50))) % 8000;
  }
}

class DeviceCramReader : public InCram, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_DEVICE(GetParam());
    InCram::SetUp();
  }

  static std::string on_device(const std::string& arguments) {
    return "plait call --without fit --read-on device --device " + GetParam() + " " + arguments;
  }

  /// Returns how many tiles the device read, and how many it left to the host.
  std::pair<int, int> expect_same(const std::string& arguments, const std::string& output = " --gvcf ") {
    SCOPED_TRACE(arguments);
    ok("plait call -R ref.fa --without fit --read-on host --device cpu --stats host.json " + arguments + output +
       "host.vcf");
    ok(on_device("-R ref.fa --stats device.json " + arguments + output + "device.vcf"));
    EXPECT_GT(records("host.vcf").size(), 10);
    EXPECT_EQ(records("device.vcf"), records("host.vcf"));
    const auto stats = nlohmann::json::parse(read_file(folder / "device.json"));
    EXPECT_EQ(stats["reads"], nlohmann::json::parse(read_file(folder / "host.json"))["reads"]);
    return {stats["tiles_read"]["on_device"], stats["tiles_read"]["left_to_host"]};
  }

  static auto all_on_device() { return testing::Pair(testing::Gt(0), 0); }
};

TEST_P(DeviceCramReader, CallsAsTheHostDoes) {
  write_cram("version=3.0,seqs_per_slice=3000");
  EXPECT_THAT(expect_same("-I x.cram --tile-size 10000"), all_on_device());
  write_cram("version=3.1");
  EXPECT_THAT(expect_same("-I x.cram -L chr1:100-3000 -L chr1:29000+ -L chr2 --keep-duplicates"), all_on_device());
}

TEST_P(DeviceCramReader, MergesFilesAndTellsReadGroupsApart) {
  write_odd_reads();
  write_cram("version=3.1,archive,use_bzip2=0,use_fqz=0,use_arith=0", "odd.sam");
  ok("samtools view -h odd.sam | sed '/ID:b/s/SM:SAMPLE/SM:B/' | samtools view -T ref.fa --write-index -o y.cram");
  EXPECT_THAT(expect_same("-I x.cram -I y.cram", " -O "), all_on_device());
  EXPECT_THAT(expect_same("-I y.cram --sample-name B"), all_on_device());
}

TEST_P(DeviceCramReader, CountsTheTilesThatItLeavesToTheHost) {
  write_cram("version=3.1,archive");
  EXPECT_THAT(expect_same("-I x.cram -L chr2"), testing::Pair(0, testing::Gt(0)));
  // Only the device sees an element without a length.
  ok(R"(samtools view -h reads.bam | awk -v OFS='\t' '$4 < 900 && $6 == "150M" { $6 = "70M0D80M" } 1' >zero.sam)");
  write_cram("seqs_per_slice=500,multi_seq_per_slice=0", "zero.sam");
  EXPECT_THAT(expect_same("-I x.cram -L chr1 --tile-size 10000"), testing::Pair(testing::Gt(0), 1));
}

TEST_P(DeviceCramReader, EndsInTheHostsErrorForAWrongReferenceOrDamage) {
  const auto refuse = [&](const std::string& arguments) {
    const std::string message = run("plait call --without fit --read-on host --device cpu " + arguments).err;
    const std::size_t cause = message.find("the reads in chr1");
    ASSERT_NE(cause, std::string::npos) << message;
    expect_refusal(on_device(arguments), Fault::kInput, testing::HasSubstr(message.substr(cause)));
  };
  // The checks before the tiles read none of the last slice of chr1.
  write_cram("level=0,seqs_per_slice=500,multi_seq_per_slice=0");
  const std::string options = " -L chr1:30001+ --tile-size 10000 -O out/a.vcf";
  ok("sed '525y/ACGT/CGTA/' ref.fa >wrong.fa");
  refuse("-R wrong.fa -I x.cram" + options);
  ok(R"(at=$(gzip -dc x.cram.crai | awk '$1 == 0 { at = $4 + int($6 / 2) } END { print at }')
        printf X | dd of=x.cram bs=1 seek=$at conv=notrunc)");
  refuse("-R ref.fa -I x.cram" + options);
}

TEST_P(DeviceCramReader, RefusesAnEndMarkerWithinAContig) {
  for (const auto& [options, marker_bytes] :
       {std::pair("version=2.1", "30"), {"version=3.0", "38"}, {"version=3.1,slices_per_container=9", "38"}}) {
    SCOPED_TRACE(options);
    write_cram(std::string(options) + ",seqs_per_slice=100,multi_seq_per_slice=0");
    ok(R"(at=$(gzip -dc x.cram.crai | cut -f 4 | uniq | sed -n 3p)
          { head -c $at x.cram; tail -c )" +
       std::string(marker_bytes) + R"( x.cram; tail -c +$((at + 1)) x.cram; } >joined.cram
          samtools index joined.cram)");
    expect_refusal(on_device("-R ref.fa -I joined.cram -O out/a.vcf"), Fault::kInput,
                   testing::HasSubstr("joined.cram: it has an end-of-file marker within a contig"));
  }
  ok("samtools view -C -T ref.fa --write-index -o again.cram joined.cram");
  for (const std::string name : {"x", "again"}) ok(on_device("-R ref.fa -I " + name + ".cram -O " + name + ".vcf"));
  EXPECT_EQ(records("again.vcf"), records("x.vcf"));
}

INSTANTIATE_TEST_SUITE_P(On, DeviceCramReader, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace plait::test
