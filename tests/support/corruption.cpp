#include "tests/support/corruption.hpp"

#include <htslib/hts_endian.h>

#include <algorithm>
#include <array>
#include <limits>

#include "src/io/files/bgzf.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::test {
namespace {

constexpr std::size_t kBlockText = 4000;

/// Places in a record, by the SAM specification.
enum Offset : u8 {
  kSize = 0,
  kContig = 4,
  kPos = 8,
  kNameLength = 12,
  kMapq = 13,
  kCigarCount = 16,
  kFlags = 18,
  kLength = 20,
  kMateContig = 24,
  kMatePos = 28,
  kTemplateLength = 32,
  kName = 36
};

u32 odd_number(Random& random, u32 old) {
  constexpr u32 kMost = std::numeric_limits<int>::max();
  const std::array<u32, 10> choices = {0,
                                       1,
                                       ~0U,
                                       kMost,
                                       kMost + 1,
                                       kMost - random.between(0, 999),
                                       old + random.between(-3, 3),
                                       old + random.between(-2000, 2000),
                                       old ^ (1U << random.between(0, 31)),
                                       static_cast<u32>(random.next())};
  return choices[random.next() % choices.size()];
}

}  // namespace

BamText::BamText(const std::string& path) {
  const hts::Bgzf file(bgzf_open(path.c_str(), "r"));
  std::string piece(kBlockText, 0);
  for (ssize_t count = 0; (count = bgzf_read(file.get(), piece.data(), piece.size())) > 0;)
    text_.append(piece, 0, count);
  const auto number_at = [&](std::size_t at) { return le_to_u32(reinterpret_cast<const u8*>(&text_.at(at))); };
  std::size_t at = 8 + number_at(4);
  u32 contigs = number_at(at);
  for (at += 4; contigs > 0; --contigs) at += 8 + number_at(at);
  for (; at < text_.size(); at += 4 + number_at(at)) starts_.push_back(at);
  starts_.push_back(at);
}

std::vector<std::string> BamText::blocks(bool stored) const {
  std::vector<std::string> all;
  for (std::size_t first = 0, last = 0; first < text_.size(); first = last) {
    last = std::min(text_.size(), first + kBlockText);
    if (!stored) last = *std::ranges::lower_bound(starts_, last);
    const std::string text = text_.substr(first, last - first);
    if (stored) {
      std::array<u8, 5> head = {1};
      u16_to_le(text.size(), &head[1]);
      u16_to_le(~text.size(), &head[3]);
      files::append_deflated(std::string(head.begin(), head.end()) + text, text, all.emplace_back());
    } else {
      files::append_block(text, all.emplace_back());
    }
  }
  files::append_block("", all.emplace_back());
  return all;
}

void BamText::alter_records(Random& random) {
  const int first = random.between(0, size_of(starts_) - 2);
  // The same fault in a pile of reads gets past the candidates' bar, into windows.
  const int last = std::min(size_of(starts_) - 1, first + (random.chance(0.5) ? 1 : random.between(2, 40)));
  const int kind = random.between(0, 9);
  const u64 choice = random.next();
  for (int index = first; index < last; ++index) {
    u8* record = reinterpret_cast<u8*>(&text_[starts_[index]]);
    const int size = static_cast<int>(starts_[index + 1] - starts_[index]);
    u8* cigar = record + kName + record[kNameLength];
    const int cigar_count = le_to_u16(record + kCigarCount);
    const int length = le_to_i32(record + kLength);
    u8* bases = cigar + (std::ptrdiff_t{4} * cigar_count);
    u8* quals = bases + ((length + 1) / 2);
    const auto change_word = [&](u8* at) { u32_to_le(odd_number(random, le_to_u32(at)), at); };
    const auto scramble = [&](u8* from, int count) {
      for (int left = random.between(1, count); left > 0; --left) from[random.between(0, count - 1)] = random.next();
    };
    switch (kind) {
      case 0:
        change_word(record + std::array{kSize, kLength, kNameLength, kCigarCount}[choice % 4]);
        break;
      case 1:
        change_word(record + std::array{kContig, kPos}[choice % 2]);
        break;
      case 2:
      case 3:
        change_word(record + std::array{kMateContig, kMatePos, kTemplateLength}[choice % 3]);
        break;
      case 4:
        scramble(record + std::array{kMapq, kFlags}[choice % 2], 1 + static_cast<int>(choice % 2));
        break;
      case 5:
        change_word(cigar + (std::ptrdiff_t{4} * random.between(0, cigar_count - 1)));
        break;
      case 6:
        scramble(bases, static_cast<int>(quals - bases));
        break;
      case 7:
        scramble(quals, length);
        break;
      case 8:
        choice % 2 == 0 ? scramble(record + kName, record[kNameLength])
                        : scramble(quals + length, static_cast<int>(record + size - quals) - length);
        break;
      default:
        record[random.between(0, size - 1)] ^= 1 << random.between(0, 7);
    }
  }
}

std::string joined(const std::vector<std::string>& blocks) {
  std::string bytes;
  for (const std::string& block : blocks) bytes += block;
  return bytes;
}

std::string damaged(Random& random, std::vector<std::string> blocks) {
  const auto at = blocks.begin() + random.between(0, size_of(blocks) - 2);
  std::string& block = *at;
  constexpr int kHeaderSize = 18;
  switch (random.between(0, 9)) {
    case 0:
      block.resize(random.between(0, size_of(block) - 1));
      [[fallthrough]];
    case 1:
      blocks.erase(at + 1, blocks.end());
      break;
    case 2:
      blocks.erase(at, blocks.end() - 1);
      break;
    case 3:
      blocks.erase(at);
      break;
    case 4:
      blocks.insert(at, std::string(block));
      break;
    case 5:
      std::swap(block, blocks[random.between(0, size_of(blocks) - 1)]);
      break;
    case 6:
      block[(size_of(block) + random.between(-8, kHeaderSize - 1)) % block.size()] ^=
          static_cast<char>(1 << random.between(0, 7));
      break;
    case 7:
      std::fill(block.begin() + random.between(0, size_of(block) - 1), block.end(), 0);
      break;
    default:
      block[random.between(0, size_of(block) - 1)] ^= static_cast<char>(1 << random.between(0, 7));
  }
  return joined(blocks);
}

}  // namespace plait::test
