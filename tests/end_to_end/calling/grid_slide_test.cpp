// Variants keep their genotypes wherever the grid cuts their windows.

#include <algorithm>

#include "callers/stages/window_cutter.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

/// One contig for each offset of the grid. SNPs all along make one long stretch, so that the grid has to cut it.
class GridSlide : public Calls {
 protected:
  static constexpr int kSite = 1000;

  void slide(const std::vector<PlantedVariant>& variants, Range keep_clear) {
    for (int pos = 300; pos < 1700; pos += 31) {
      if (!keep_clear.contains(pos)) contig.variants.push_back(snp(pos, 3));
    }
    contig.variants.insert(contig.variants.end(), variants.begin(), variants.end());
    std::ranges::stable_sort(contig.variants, {}, &PlantedVariant::pos);
    contig.bases.resize(2000);
    const std::vector<SimulatedRead> reads = simulate_reads(random, contig, library);
    for (int offset = 0; offset < stages::kGridCell; ++offset) {
      data.contigs.push_back({std::to_string(offset), random.bases(offset) + contig.bases, {}});
      for (SimulatedRead read : reads) {
        read.contig = std::to_string(offset);
        read.pos += offset;
        read.mate_pos += offset;
        data.reads.push_back(read);
      }
    }
    for (const std::string& line : call(data)) {
      const Record record(line);
      const int offset = std::stoi(record.column(0));
      ASSERT_EQ(record.column(6), "PASS") << line;
      ++record_counts[offset];
      if (keep_clear.contains(record.pos() - offset - 1)) at_site[offset].push_back(record);
    }
    for (const int count : record_counts) ASSERT_EQ(count, size_of(contig.variants));
  }

  std::array<int, stages::kGridCell> record_counts{};
  std::array<std::vector<Record>, stages::kGridCell> at_site;
};

TEST_F(GridSlide, ALongDeletionOverASnpKeepsItsGenotypes) {
  const PlantedVariant removed = deletion(kSite, 60, 1);
  const PlantedVariant under = snp(kSite + 30, 2);
  ASSERT_NO_FATAL_FAILURE(slide({removed, under}, {kSite - 12, kSite + 72}));
  for (int offset = 0; offset < stages::kGridCell; ++offset) {
    SCOPED_TRACE(offset);
    const std::vector<Record>& records = at_site[offset];
    ASSERT_EQ(records.size(), 2);
    EXPECT_EQ(records[0].pos(), kSite + offset);
    EXPECT_EQ(records[0].column(3), contig.bases.substr(kSite - 1, 61));
    EXPECT_EQ(records[1].column(4), under.added + ",*");
    EXPECT_EQ(records[0].format("GT") + " " + records[1].format("GT"), "0|1 1|2");
    EXPECT_EQ(records[0].format("PS"), records[1].format("PS"));
  }
}

TEST_F(GridSlide, AnIndelInARepeatKeepsItsGenotype) {
  contig.bases.replace(kSite - 1, 50, "T" + tandem("CAG", 48) + "T");
  ASSERT_NO_FATAL_FAILURE(slide({{kSite, 0, "CAGCAG", 1}}, {kSite - 12, kSite + 60}));
  for (int offset = 0; offset < stages::kGridCell; ++offset) {
    ASSERT_EQ(at_site[offset].size(), 1) << offset;
    EXPECT_EQ(at_site[offset][0].describe(), std::to_string(kSite + offset) + " T TCAGCAG 0/1");
  }
}

TEST_F(GridSlide, ADeletionLongerThanACellIsReconciledAcrossTheForcedCut) {
  library.max_gap = kMaxIndelLength;
  const PlantedVariant removed = deletion(kSite, kMaxIndelLength, 1);
  const PlantedVariant under = snp(kSite + 170, 2);
  ASSERT_NO_FATAL_FAILURE(slide({removed, under}, {kSite - 12, kSite + 212}));
  for (const std::vector<Record>& records : at_site) {
    ASSERT_EQ(records.size(), 2);
    EXPECT_TRUE(records[0].describe().ends_with(" 0/1")) << records[0].describe();
    EXPECT_TRUE(records[1].describe().ends_with(under.added + ",* 1/2")) << records[1].describe();
  }
}

}  // namespace
}  // namespace plait::test
