#include "src/io/vcf/block_encoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "plait/detail/base/limits.hpp"

namespace plait::vcf {
namespace {

constexpr int kLongestNumber = 12;
constexpr std::string_view kBlockFormat = "GT:DP:GQ:MIN_DP:PL";
constexpr std::string_view kFlooredFormat = "GT:DP:GQ";

enum BlockKey : u8 { kGt, kAd, kDp, kGq, kMinDp, kPl, kEvidence, kEnd };

/// The three digits of each number below 1000, and then how many of them are not leading zeros.
constexpr auto kDigits = [] {
  std::array<std::array<char, 4>, 1001> table{};
  for (int number = 0; number < 1000; ++number) {
    const auto digit = [&](int unit) { return static_cast<char>('0' + (number / unit % 10)); };
    table[number] = {digit(100), digit(10), digit(1), static_cast<char>(1 + (number >= 10) + (number >= 100))};
  }
  return table;
}();

/// It has no branch for most numbers, where std::to_chars mispredicts their lengths. It overwrites three more bytes.
template <int kGroups = 4>
[[gnu::always_inline]] inline char* put_digits(char* out, u32 number) {
  const int count = number >= 1000 ? 3 : static_cast<u8>(kDigits[number][3]);
  if constexpr (kGroups > 1) {
    if (number >= 1000) out = put_digits<kGroups - 1>(out, number / 1000);
  }
  std::memcpy(out, reinterpret_cast<const char*>(&kDigits) + (std::size_t{4} * (number % 1000)) + 3 - count, 4);
  return out + count;
}

[[gnu::always_inline]] inline char* put(char* out, u32 number, char after) {
  out = put_digits(out, number);
  *out = after;
  return out + 1;
}

[[gnu::always_inline]] inline char* put(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

}  // namespace

BlockEncoder::BlockEncoder(const std::string& contig, const BlockStyle& style, const BcfEncoder* bcf)
    : style_(&style),
      bytes_(contig + '\t'),
      start_(bytes_.size()),
      middle_('\t' + style.non_ref_symbol + (style.each_base ? "\t.\t.\t.\tGT:AD:DP:GQ:MIN_DP:PL" : "\t.\t.\tEND=")) {
  bytes_.resize(start_ + middle_.size() + (std::size_t{kLongestNumber} * ((2 * kMaxPloidy) + 32)));
  if (bcf == nullptr) return;
  bcf_contig_ = bcf->contig(contig);
  for (const char* id : {"GT", "AD", "DP", "GQ", "MIN_DP", "PL", "RC"}) bcf_keys_.push_back(bcf->key(id, true));
  bcf_keys_.push_back(bcf->key("END", false));
  // ALT, and an empty FILTER.
  middle_.assign(bytes_.data(), BcfEncoder::put_text(bytes_.data(), style.non_ref_symbol)) += '\0';
}

std::string_view BlockEncoder::encode(const BlockRecord& block) {
  const std::vector<int>& floors = style_->floors;
  const int quality =
      !is_floored() ? block.call.quality : *std::prev(std::ranges::upper_bound(floors, block.call.quality));
  return {bytes_.data(), bcf_keys_.empty() ? put_line(block, quality) : put_bcf(block, quality)};
}

char* BlockEncoder::put_line(const BlockRecord& block, int quality) {
  const SampleCall& call = block.call;
  char* out = put(put(&bytes_[start_], block.range.begin + 1, '\t'), ".\t");
  *out++ = block.base;
  out = put(out, middle_);
  if (!style_->each_base) out = put(put(out, block.range.end, '\t'), is_floored() ? kFlooredFormat : kBlockFormat);
  if (block.evidence && !is_floored()) out = put(out, ":RC");
  *out++ = '\t';
  for (int left = written_ploidy(call.ploidy); left > 0; --left) {
    *out++ = call.genotype.empty() ? '.' : '0';
    *out++ = '/';
  }
  out[-1] = ':';
  if (is_floored()) return put(put(out, call.depth, ':'), quality, '\n');
  if (style_->each_base) out = put(put(out, call.allele_depths[0], ','), call.allele_depths[1], ':');
  out = put(put(put(out, call.depth, ':'), quality, ':'), block.min_depth, ':');
  for (const int likelihood : call.likelihoods) out = put(out, likelihood, ',');
  if (block.evidence) {
    out[-1] = ':';
    out = put(put(put(out, block.evidence->agree, ','), block.evidence->against, ','), block.evidence->weight, ',');
  }
  out[-1] = '\n';
  return out;
}

char* BlockEncoder::put_bcf(const BlockRecord& block, int quality) {
  const SampleCall& call = block.call;
  // An empty ID, and the type of a REF of one base.
  char* out = put(&bytes_[BcfEncoder::kFixedBytes], "\x07\x17");
  *out++ = block.base;
  out = put(out, middle_);
  int fields = 0;
  const auto put_field = [&](BlockKey key, std::span<const int> numbers) {
    out = BcfEncoder::put_field(out, bcf_keys_[key], numbers);
    ++fields;
  };
  if (!style_->each_base) put_field(kEnd, {&block.range.end, 1});
  const int info = std::exchange(fields, 0);
  const char* samples = out;
  // BCF writes a missing allele as 0 and REF as 2.
  std::array<int, kMaxPloidy> genotype;
  put_field(
      kGt, {genotype.data(), std::fill_n(genotype.data(), written_ploidy(call.ploidy), call.genotype.empty() ? 0 : 2)});
  if (style_->each_base) put_field(kAd, call.allele_depths);
  put_field(kDp, {&call.depth, 1});
  put_field(kGq, {&quality, 1});
  if (!is_floored()) {
    put_field(kMinDp, {&block.min_depth, 1});
    put_field(kPl, call.likelihoods);
    if (block.evidence)
      put_field(kEvidence, std::array{block.evidence->agree, block.evidence->against, block.evidence->weight});
  }
  BcfEncoder::put_fixed_fields(bytes_.data(), samples, out, bcf_contig_, block.range, kMissingNumber,
                               {2, info, fields, 1});
  return out;
}

}  // namespace plait::vcf
