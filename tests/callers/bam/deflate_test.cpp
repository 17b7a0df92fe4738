// The GPU's compressor, on both devices and on 32 lanes of the host, against libdeflate's decompressor.

#include "callers/bam/deflate.hpp"

#include <libdeflate.h>

#include "plait/detail/exec/host_memory.hpp"
#include "src/io/files/bgzf.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/random_text.hpp"
#include "tests/support/shuffled_lanes.hpp"

namespace plait::test {
namespace {

using Bytes = std::vector<u8>;

void expect_stream_of(std::span<const u8> text, std::span<const u8> stream) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  Bytes restored(text.size());
  std::size_t used = 0;
  ASSERT_EQ(libdeflate_deflate_decompress_ex(inflater.get(), stream.data(), stream.size(), restored.data(),
                                             restored.size(), &used, nullptr),
            LIBDEFLATE_SUCCESS);
  EXPECT_EQ(used, stream.size());
  EXPECT_TRUE(std::ranges::equal(restored, text));
}

template <class Lanes>
Bytes deflated_on(Lanes lanes, std::span<const u8> text) {
  std::vector<u16> matches(text.size());
  bam::DeflateScratch scratch{};
  bam::Deflater deflater(lanes, text, matches.data(), scratch);
  const u32 bits = deflater.plan();
  std::vector<u32> words((bits + 31) / 32);
  deflater.write(words.data());
  const auto* bytes = reinterpret_cast<const u8*>(words.data());
  return {bytes, bytes + ((bits + 7) / 8)};
}

TEST(Deflater, WritesOneValidStreamOnAnyNumberOfLanes) {
  Random random(1);
  std::vector<Bytes> texts = {Bytes(1, 7), Bytes(files::kMaxBlockData, 'A')};
  while (texts.size() < 40) texts.push_back(random_text(random, files::kMaxBlockData));
  for (const Bytes& text : texts) {
    const Bytes stream = deflated_on(SerialLanes(), text);
    expect_stream_of(text, stream);
    EXPECT_EQ(deflated_on(ShuffledLanes{{}, &random}, text), stream);
  }
}

class DeviceDeflater : public testing::TestWithParam<std::string> {};

TEST_P(DeviceDeflater, ShrinksLinesAndLeavesNoiseToTheHost) {
  SKIP_WITHOUT_DEVICE(GetParam());
  constexpr u32 kBlock = files::kMaxBlockData;
  Random random(2);
  Bytes text;
  while (text.size() < kBlock) text.push_back(random.between(0, 255));
  for (int pos = 1; text.size() < (5 * kBlock) + 1000; pos += random.between(1, 9)) {
    const std::string line = "chr1\t" + std::to_string(pos) + "\t.\t" + random.base() + "\t<NON_REF>\t.\t.\tGT\t0/0\n";
    text.insert(text.end(), line.begin(), line.end());
  }
  Arena results = host_arena();
  const auto stages = device_named(GetParam())->start_tile(results);
  const bam::DeflatedBlocks deflated = stages->deflate(text, kBlock);
  ASSERT_EQ(deflated.blocks.size(), 6);
  EXPECT_EQ(deflated.blocks.front().bytes.count, 0);
  EXPECT_EQ(deflated.blocks.back().text.end(), text.size());
  EXPECT_LT(deflated.bytes.size(), kBlock);
  for (const bam::BgzfBlock& block : deflated.blocks.subspan(1)) {
    const std::span<const u8> part = block.text.of(std::span<const u8>(text));
    const std::span<const u8> stream = block.bytes.of(deflated.bytes);
    expect_stream_of(part, stream);
    EXPECT_EQ(Bytes(stream.begin(), stream.end()), deflated_on(SerialLanes(), part));
    EXPECT_EQ(block.crc, libdeflate_crc32(0, part.data(), part.size()));
  }
}

INSTANTIATE_TEST_SUITE_P(On, DeviceDeflater, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace plait::test
