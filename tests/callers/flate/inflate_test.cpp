// The card's inflater, run by one lane and by 32 on the host, against libdeflate.

#include "callers/flate/inflate.hpp"

#include <gtest/gtest.h>
#include <libdeflate.h>

#include <algorithm>
#include <bitset>
#include <optional>

#include "tests/support/random_text.hpp"
#include "tests/support/shuffled_lanes.hpp"

namespace plait::test {
namespace {

using Bytes = std::vector<u8>;

Bytes deflated(const Bytes& text, int level) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  Bytes bytes(text.size() + 1000);
  bytes.resize(libdeflate_deflate_compress(deflater.get(), text.data(), text.size(), bytes.data(), bytes.size()));
  return bytes;
}

/// The text, if the stream gives one of this size and CRC. Nothing around it may change.
std::optional<Bytes> inflated(Random& random, const Bytes& bytes, std::size_t size, u32 crc) {
  constexpr u8 kGuard = 0xa5;
  const int skipped = random.between(0, 7);
  Bytes from(skipped + bytes.size() + 3, kGuard);
  std::ranges::copy(bytes, from.begin() + skipped);
  const int before = random.between(300, 307);
  Bytes to(before + size + 300, kGuard);
  const std::span<u8> text = std::span(to).subspan(before, size);
  flate::InflateScratch scratch{};
  const auto inflate_on = [&](auto lanes) {
    return flate::inflate(lanes, std::span(from).subspan(skipped, bytes.size()), text, crc, flate::crc_tables(),
                          scratch);
  };
  const bool sound = random.chance(0.5) ? inflate_on(SerialLanes()) : inflate_on(ShuffledLanes{{}, &random});
  Bytes result(text.begin(), text.end());
  std::ranges::fill(text, kGuard);
  EXPECT_EQ(std::ranges::count(to, kGuard), to.size());
  return sound ? std::optional(result) : std::nullopt;
}

u32 crc_of(const Bytes& text) { return libdeflate_crc32(0, text.data(), text.size()); }

TEST(Inflater, RestoresWhatAnyLevelMadeAndChecksItsSizeAndCrc) {
  Random random(1);
  std::array<int, 4> by_kind{};
  for (int round = 0; round < 390; ++round) {
    const Bytes text = random_text(random, 65'536);
    const Bytes bytes = deflated(text, round % 13);
    ++by_kind[(bytes[0] >> 1) & 3];
    ASSERT_EQ(inflated(random, bytes, text.size(), crc_of(text)), text) << round;
    ASSERT_FALSE(inflated(random, bytes, text.size(), crc_of(text) ^ (1U << (round % 32))));
    ASSERT_FALSE(inflated(random, bytes, text.size() + 1, crc_of(text)));
    ASSERT_FALSE(inflated(random, {bytes.begin(), bytes.end() - 1}, text.size(), crc_of(text)));
  }
  for (int kind = 0; kind < 3; ++kind) EXPECT_GT(by_kind[kind], 5) << "stored, fixed and dynamic blocks must all occur";
}

/// A last block in which only the byte 0 and the end of the block have codes, of this length. `data` is its bits.
Bytes block_of_two_codes(int length, const std::string& data) {
  // The header lists 257 literals, one distance and 19 codes for their lengths, of which 16 take four bits each.
  std::string bits =
      "101"
      "00000"
      "00000"
      "1111" +
      std::string(9, '0');
  for (int code = 0; code < 16; ++code) bits += "001";
  for (int symbol = 0; symbol < 258; ++symbol) bits += std::bitset<4>(symbol % 256 == 0 ? length : 0).to_string();
  bits += data;
  Bytes bytes((bits.size() + 7) / 8);
  for (std::size_t at = 0; at < bits.size(); ++at) bytes[at / 8] |= (bits[at] - '0') << (at % 8);
  return bytes;
}

TEST(Inflater, RefusesAnIncompleteCodeAsLibdeflateDoes) {
  Random random(3);
  const Bytes text(2);
  EXPECT_EQ(inflated(random, block_of_two_codes(1, "001"), text.size(), crc_of(text)), text);
  EXPECT_FALSE(inflated(random, block_of_two_codes(2, "000001"), text.size(), crc_of(text)));
}

TEST(Inflater, StopsWhereAStreamWithoutAnEndRunsOut) {
  Bytes bytes = block_of_two_codes(1, "");
  const std::size_t size = bytes.size();
  bytes.resize(size + 3);
  Bytes text(100'000, 1);
  flate::InflateScratch scratch{};
  EXPECT_FALSE(flate::inflate(SerialLanes(), std::span(bytes).first(size), text, 0, flate::crc_tables(), scratch));
  EXPECT_LT(std::ranges::count(text, 0), 10'000);
}

TEST(Inflater, RefusesADamagedStreamOrGivesTheCleanText) {
  Random random(2);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    const Bytes text = random_text(random, 65'536);
    const Bytes clean = deflated(text, round % 10);
    for (int damage = 0; damage < 20; ++damage) {
      Bytes bytes = clean;
      // The codes stand at the start.
      const int last = std::min(size_of(bytes) - 1, random.chance(0.5) ? 60 : 1 << 20);
      for (int left = random.between(1, 4); left > 0; --left) bytes[random.between(0, last)] ^= random.between(1, 255);
      const std::optional<Bytes> result = inflated(random, bytes, text.size(), crc_of(text));
      ASSERT_EQ(result.value_or(text), text);
      refused += result ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 3900);
}

}  // namespace
}  // namespace plait::test
