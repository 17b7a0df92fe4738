#include "src/commands/recall/changes.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "src/output/vcf_style.hpp"

namespace plait::recall {
namespace {

constexpr std::array kKindNames = {"gained", "lost", "changed"};
constexpr u64 kShownChanges = 20;

std::string_view or_dot(std::string_view text) { return text.empty() ? "." : text; }

}  // namespace

Changes::Changes(std::vector<std::string> samples, std::vector<int> columns)
    : samples_(std::move(samples)),
      columns_(std::move(columns)),
      table_(
          "change\tcontig\tpos\tsample\told_alleles\told_genotype\told_quality\told_filter\tnew_alleles\tnew_"
          "genotype\tnew_quality\tnew_filter\n") {}

void Changes::move_to(std::string_view contig, int pos) {
  if (contig != contig_ || pos != pos_) finish();
  contig_ = contig;
  pos_ = pos;
}

void Changes::add_old(const vcf::RecordView& record) {
  if (vcf::is_non_ref(record.alts)) return;
  move_to(record.contig, record.range.begin);
  record.each_sample(size_of(samples_), [&](int index, const vcf::SampleView& sample) {
    Entry entry{
        record.ref, {}, std::string(sample.field("GT")), std::string(record.quality), std::string(record.filter)};
    for (const int allele : sample.genotype().alleles) entry.called.push_back(allele > 0 ? record.allele(allele) : "");
    add(kOld, index, entry);
  });
}

void Changes::add_new(const std::string& contig, const Variant& record) {
  if (record.alleles.size() == 2 && record.alleles[1] == kNonRefAllele) return;
  move_to(contig, record.pos);
  for (int index = 0; index < size_of(samples_); ++index) {
    const SampleCall& call = record.samples[columns_[index]];
    const std::string quality = fmt::format("{:.{}f}", record.quality, vcf::kQualDecimals);
    Entry entry{record.alleles[0], {}, output::genotype_text(call), quality, output::filter_text(record)};
    for (const int allele : call.genotype)
      entry.called.push_back(allele > 0 ? std::string_view(record.alleles[allele]) : "");
    add(kNew, index, entry);
  }
}

void Changes::add(Side side, int sample, const Entry& entry) {
  Call& call = calls_[sample][side];
  const std::size_t before = call.alleles.size();
  for (const std::string_view allele : entry.called) {
    const auto [ref, alt] = minimal_allele(entry.ref, allele);
    if (!alt.empty() && alt != kSpanningDeletion && !vcf::is_non_ref(alt))
      call.alleles.push_back(fmt::format("{}>{}", ref, alt));
  }
  if (before > 0 && call.alleles.size() == before) return;
  std::ranges::sort(call.alleles);
  std::vector<std::string> distinct;
  std::ranges::unique_copy(call.alleles, std::back_inserter(distinct));
  const std::string alleles = fmt::format("{}", fmt::join(distinct, ","));
  call.ploidy = size_of(entry.called);
  call.filter = or_dot(entry.filter) == "." ? "PASS" : entry.filter;
  call.text = fmt::format("{}\t{}\t{}\t{}", or_dot(alleles), or_dot(entry.genotype), or_dot(entry.quality),
                          or_dot(entry.filter));
  if (!alleles.empty()) call.brief = fmt::format("{} {} {}", alleles, entry.genotype, or_dot(entry.filter));
}

void Changes::finish() {
  for (const auto& [sample, sides] : calls_) {
    const auto& [old_call, new_call] = sides;
    if (old_call.alleles.empty() && new_call.alleles.empty()) continue;
    const bool same = old_call.alleles == new_call.alleles && old_call.ploidy == new_call.ploidy &&
                      old_call.filter == new_call.filter;
    Kind kind = same ? kSame : kChanged;
    if (old_call.alleles.empty()) kind = kGained;
    if (new_call.alleles.empty()) kind = kLost;
    ++counts_[kind];
    if (kind == kSame) continue;
    const char* name = kKindNames[kind];
    table_ += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", name, contig_, pos_ + 1, samples_[sample], old_call.text,
                          new_call.text);
    if (changes() <= kShownChanges)
      first_changes_ += fmt::format("  {:<8}{}:{} {}: {} -> {}\n", name, contig_, pos_ + 1, samples_[sample],
                                    old_call.brief, new_call.brief);
  }
  calls_.clear();
}

std::string Changes::summary() const {
  return fmt::format("{} calls gained, {} lost, {} changed, {} the same\n{}{}", counts_[kGained], counts_[kLost],
                     counts_[kChanged], counts_[kSame], first_changes_,
                     changes() > kShownChanges ? "  ... --diff lists all\n" : "");
}

}  // namespace plait::recall
