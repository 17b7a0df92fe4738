#include "src/io/vcf/packer.hpp"

#include <gtest/gtest.h>

#include "src/io/files/bgzf.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

// Lines of 255 bytes end exactly where blocks do, and 80,000 of them are more than a batch.
TEST(VcfPacker, GivesTheSameBytesAndMarksWhenTextWaitsForACompressor) {
  for (const int shortest : {20, 255}) {
    std::array packers = {vcf::VcfPacker({true}), vcf::VcfPacker({true})};
    int batches = 0;
    packers[1].compress_with([&](std::string_view text, std::string& bytes) {
      ++batches;
      files::append_blocks(text, bytes);
    });
    Random random(1);
    for (int line = 0, pos = 0; line < 80'000; ++line, pos += random.between(1, 9000)) {
      const std::string text(random.between(shortest, 510 - shortest), random.base());
      for (vcf::VcfPacker& packer : packers) {
        packer.set_contig(line < 50'000 ? "a" : "b");
        packer.add_encoded(text, {pos, pos + 1});
      }
    }
    const vcf::PackedVcf each = packers[0].take();
    const vcf::PackedVcf waited = packers[1].take();
    EXPECT_EQ(batches, 2);
    EXPECT_TRUE(waited.bytes == each.bytes);
    EXPECT_TRUE(
        std::ranges::equal(waited.marks, each.marks, {}, &vcf::PackedVcf::Mark::end, &vcf::PackedVcf::Mark::end));
    EXPECT_EQ(waited.marks.back().end, u64{waited.bytes.size()} << files::kOffsetShift);
  }
}

}  // namespace
}  // namespace plait::test
