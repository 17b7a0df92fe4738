#include "src/io/vcf/block_text.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "plait/detail/base/limits.hpp"

namespace plait {
namespace {

constexpr int kLongestNumber = 12;
constexpr std::string_view kBlockFormat = "GT:DP:GQ:MIN_DP:PL\t";
constexpr std::string_view kFlooredFormat = "GT:DP:GQ\t";

/// The digits of each number under 10,000, without and with leading zeros.
struct Digits {
  std::array<std::array<char, 4>, 10'000> bare;
  std::array<std::array<char, 4>, 10'000> padded;
};

int small_length(u32 number) noexcept {
  return 1 + static_cast<int>(number >= 10) + static_cast<int>(number >= 100) + static_cast<int>(number >= 1000);
}

const Digits kDigits = []() noexcept {
  Digits made{};
  for (int number = 0; number < 10'000; ++number) {
    for (int place = 3, left = number; place >= 0; --place, left /= 10)
      made.padded[number][place] = static_cast<char>('0' + (left % 10));
    const int zeros = 4 - small_length(number);
    std::memcpy(made.bare[number].data(), made.padded[number].data() + zeros, 4 - zeros);
  }
  return made;
}();

/// Like all of these, it may write past the end that it returns.
char* put_small(char* out, u32 number) {
  std::memcpy(out, kDigits.bare[number].data(), 4);
  return out + small_length(number);
}

char* put_large(char* out, u32 number) {
  out = number < 100'000'000 ? put_small(out, number / 10'000) : put_large(out, number / 10'000);
  std::memcpy(out, kDigits.padded[number % 10'000].data(), 4);
  return out + 4;
}

[[gnu::always_inline]] inline char* put(char* out, u32 number, char after) {
  out = number < 10'000 ? put_small(out, number) : put_large(out, number);
  *out = after;
  return out + 1;
}

[[gnu::always_inline]] inline char* put(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

}  // namespace

BlockText::BlockText(const std::string& contig, const std::string& non_ref_symbol, bool each_base,
                     std::span<const int> floors)
    : line_(contig + '\t'),
      start_(line_.size()),
      middle_('\t' + non_ref_symbol + (each_base ? "\t.\t.\t.\tGT:AD:DP:GQ:MIN_DP:PL\t" : "\t.\t.\tEND=")),
      each_base_(each_base),
      floors_(floors) {
  line_.resize(start_ + middle_.size() + (std::size_t{kLongestNumber} * ((2 * kMaxPloidy) + 16)));
}

void BlockText::append(const BlockLine& block, const SampleCall& call, std::string& text) {
  char* out = put(put(&line_[start_], block.range.begin + 1, '\t'), ".\t");
  *out++ = block.base;
  out = put(out, middle_);
  if (!each_base_) out = put(put(out, block.range.end, '\t'), floors_.empty() ? kBlockFormat : kFlooredFormat);
  for (int left = std::max(1, call.ploidy); left > 0; --left) {
    *out++ = call.genotype.empty() ? '.' : '0';
    *out++ = '/';
  }
  out[-1] = ':';
  if (!floors_.empty()) {
    out = put(put(out, call.depth, ':'), *std::prev(std::ranges::upper_bound(floors_, call.quality)), '\n');
    text.append(line_.data(), out - line_.data());
    return;
  }
  if (each_base_) out = put(put(out, call.allele_depths[0], ','), call.allele_depths[1], ':');
  out = put(put(put(out, call.depth, ':'), call.quality, ':'), block.min_depth, ':');
  for (const int likelihood : call.likelihoods) out = put(out, likelihood, ',');
  out[-1] = '\n';
  text.append(line_.data(), out - line_.data());
}

}  // namespace plait
