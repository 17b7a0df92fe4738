#include "src/commands/recall/changes.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <charconv>

#include "callers/records/alleles.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::recall {
namespace {

constexpr std::array kKindNames = {"gained", "lost", "changed"};
constexpr const char* kNoCall = ".\t.\t.\t.";

std::string_view or_dot(std::string_view text) { return text.empty() ? "." : text; }

}  // namespace

Changes::Changes(std::vector<std::string> samples)
    : samples_(std::move(samples)),
      table_(
          "change\tcontig\tpos\tsample\told_alleles\told_genotype\told_quality\told_filter\tnew_alleles\tnew_"
          "genotype\tnew_quality\tnew_filter\n") {}

void Changes::add(Side side, const VcfColumns& record) {
  if (is_non_ref(record.alts)) return;
  if (record.contig != contig_ || record.range.begin != pos_) finish();
  contig_ = record.contig;
  pos_ = record.range.begin;
  std::string_view samples = record.samples;
  for (int sample = 0; sample < size_of(samples_); ++sample) {
    const std::string_view genotype = nth_field(take_field(samples, '\t'), ':', record.format_index("GT"));
    std::string copies(genotype);
    std::ranges::replace(copies, '|', '/');
    Call& call = calls_[sample][static_cast<int>(side)];
    const std::size_t before = call.alleles.size();
    for (std::string_view left = copies; !left.empty();) {
      const std::string_view number = take_field(left, '/');
      int index = 0;
      std::from_chars(number.begin(), number.end(), index);
      const auto [ref, alt] = minimal_allele(record.ref, nth_field(record.alts, ',', index - 1));
      if (!alt.empty() && alt != kSpanningDeletion && !is_non_ref(alt))
        call.alleles.push_back(fmt::format("{}>{}", ref, alt));
    }
    if (before > 0 && call.alleles.size() == before) continue;
    std::ranges::sort(call.alleles);
    std::vector<std::string> distinct;
    std::ranges::unique_copy(call.alleles, std::back_inserter(distinct));
    call.ploidy = 1 + static_cast<int>(std::ranges::count(copies, '/'));
    call.filter = or_dot(record.filter) == "." ? "PASS" : record.filter;
    call.text = fmt::format("{}\t{}\t{}\t{}", or_dot(fmt::format("{}", fmt::join(distinct, ","))), or_dot(genotype),
                            or_dot(record.quality), or_dot(record.filter));
  }
}

void Changes::finish() {
  for (const auto& [sample, sides] : calls_) {
    const auto& [old_call, new_call] = sides;
    if (old_call.alleles.empty() && new_call.alleles.empty()) continue;
    const bool same = old_call.alleles == new_call.alleles && old_call.ploidy == new_call.ploidy &&
                      old_call.filter == new_call.filter;
    Kind kind = same ? Kind::kSame : Kind::kChanged;
    if (old_call.alleles.empty()) kind = Kind::kGained;
    if (new_call.alleles.empty()) kind = Kind::kLost;
    ++counts_[static_cast<int>(kind)];
    if (kind == Kind::kSame) continue;
    table_ +=
        fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", kKindNames[static_cast<int>(kind)], contig_, pos_ + 1, samples_[sample],
                    old_call.text.empty() ? kNoCall : old_call.text, new_call.text.empty() ? kNoCall : new_call.text);
  }
  calls_.clear();
}

std::string Changes::summary() const {
  constexpr int kShown = 20;
  std::string text = fmt::format("{} calls gained, {} lost, {} changed, {} the same\n", count(Kind::kGained),
                                 count(Kind::kLost), count(Kind::kChanged), count(Kind::kSame));
  std::string_view rows = table_;
  take_field(rows, '\n');
  for (int shown = 0; shown < kShown && !rows.empty(); ++shown) {
    const std::string_view row = take_field(rows, '\n');
    const auto column = [&](int index) { return nth_field(row, '\t', index); };
    const auto call = [&](int first) {
      return column(first) == "." ? "no ALT"
                                  : fmt::format("{} {} {}", column(first), column(first + 1), column(first + 3));
    };
    text += fmt::format("  {:<8}{}:{} {}: {} -> {}\n", column(0), column(1), column(2), column(3), call(4), call(8));
  }
  return text + (rows.empty() ? "" : "  ... --diff lists all\n");
}

}  // namespace plait::recall
