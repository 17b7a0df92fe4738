#include "src/io/alignments/bam_indexer.hpp"

#include <atomic>

#include "src/engine/device_indexer.hpp"
#include "src/io/alignments/alignment_handles.hpp"
#include "src/threads/ordered.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

/// The parameter is the device that scans the pieces, or "host" for none.
class BamIndexer : public InSample, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_DEVICE(GetParam() == "host" ? "cpu" : GetParam());
    InSample::SetUp();
  }

  std::optional<std::vector<alignments::RecordGroup>> scan(const alignments::AlignmentFile& file, u64 begin, u64 end) {
    auto groups = engine::scan_chunk(*device_named(GetParam()), file, {begin, end});
    scanned_ += groups ? 1 : 0;
    return groups;
  }

  /// Writes x.bam.bai.
  [[nodiscard]] bool index(u64 piece_bytes) {
    const std::string path = folder / "x.bam";
    const auto opened = GetParam() == "host" ? nullptr : std::make_unique<alignments::AlignmentFile>(path);
    const alignments::ChunkScanner scanner = [&](u64 begin, u64 end) { return scan(*opened, begin, end); };
    const hts::File file(hts_open(path.c_str(), "r"));
    const hts::SamHeader header(sam_hdr_read(file.get()));
    return threads::with_threads(3, [&] {
      return alignments::index_bam(path, bgzf_tell(file->fp.bgzf), alignments::contigs_of(header.get(), path),
                                   path + ".bai", opened ? scanner : nullptr, piece_bytes);
    });
  }

  /// Pieces may be smaller than a block, hold a few, or be the whole file.
  void expect_the_reads_of_htslibs_index() {
    const std::string queries =
        "for region in chr1:1-1 chr1:16380-16390 chr1:20000-20001 chr1:31000 chr2 '*'; do samtools view x.bam "
        "\"$region\" | cksum; done";
    const std::string expected = ok("samtools index x.bam; " + queries);
    for (const u64 piece_bytes : {3000, 70'001, 1 << 30}) {
      fs::remove(folder / "x.bam.bai");
      ASSERT_TRUE(index(piece_bytes)) << piece_bytes;
      EXPECT_EQ(ok(queries), expected) << piece_bytes;
      EXPECT_EQ(scanned_.exchange(0) > 0, GetParam() != "host") << piece_bytes;
    }
  }

 private:
  std::atomic<int> scanned_ = 0;
};

TEST_P(BamIndexer, FindsTheReadsThatHtslibFinds) {
  ok(R"(samtools view -h reads.bam | awk -v OFS='\t' 'NR == 900 { $6 = "70M19000N80M" } NR % 50 == 0 { $2 = 4; $6 = "*" } 1
END { print "u", 4, "*", 0, 0, "*", "*", 0, 0, "ACGT", "FFFF" }' | samtools view -b -o x.bam)");
  expect_the_reads_of_htslibs_index();
}

TEST_P(BamIndexer, FollowsRecordsAcrossBlocksAndPastEmptyOnes) {
  ok("zcat <reads.bam | split -b 100001 - part; for part in part*; do bgzip -c $part; done >x.bam");
  expect_the_reads_of_htslibs_index();
}

// A long record's tag holds the bytes of other records, on which a piece's guess must fall.
TEST_P(BamIndexer, IsNotMisledByBytesThatLookLikeRecords) {
  ok(R"sh(tag=$(zcat <reads.bam | dd bs=1000 skip=900 count=400 iflag=fullblock status=none | od -An -tu1 -v | xargs | tr -s ' \n' , || true)
echo "XX:B:C,${tag%,}" >tag
samtools view -h reads.bam | awk -v OFS='\t' 'NR == 2000 { getline tag <"tag"; $0 = $0 OFS tag } 1' | samtools view -b -o x.bam)sh");
  ASSERT_GT(fs::file_size(folder / "tag"), 400'000);
  expect_the_reads_of_htslibs_index();
}

TEST_P(BamIndexer, RefusesUnsortedAndDamagedFiles) {
  for (const char* making :
       {"samtools cat -o x.bam reads.bam reads.bam",
        "samtools view -h reads.bam | awk -v OFS='\\t' 'NR == 3000 { $4 -= 200 } 1' | samtools view -b -o x.bam",
        "cp reads.bam x.bam; dd if=/dev/zero of=x.bam bs=1 seek=300000 count=9 conv=notrunc",
        "zcat <reads.bam >plain; truncate -s -7 plain; bgzip -c plain >x.bam"}) {
    ok(making);
    if (GetParam() == "host") {
      for (const u64 piece_bytes : {3000, 1 << 30}) EXPECT_FALSE(index(piece_bytes)) << making;
    } else {
      const alignments::FileScanner scanner = [&](const auto& file, u64 begin, u64 end) {
        return scan(file, begin, end);
      };
      EXPECT_THROW(alignments::AlignmentFile(folder / "x.bam", "", {}, scanner), Error) << making;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, BamIndexer, testing::Values("host", "cpu", "gpu"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace plait::test
