#include "src/output/vcf_text.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <iterator>

#include "callers/records/statistics.hpp"
#include "src/output/omitted_fields.hpp"

namespace plait {
namespace {

void append_number(int number, std::string& text) {
  std::array<char, 12> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

void append_numbers(std::span<const int> numbers, char separator, std::string& text) {
  if (numbers.empty()) text += '.';
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (index > 0) text += separator;
    append_number(numbers[index], text);
  }
}

void append_genotype(const SampleCall& call, std::string& text) {
  append_numbers(call.genotype, call.phase_set ? '|' : '/', text);
  for (int copy = 1; call.genotype.empty() && copy < call.ploidy; ++copy) text += "/.";
}

const char* filter_of(const Variant& variant) {
  if (variant.rejection) return kRejectionNames[static_cast<int>(*variant.rejection)];
  if (variant.conflict) return variant.low_quality ? "LowQual;Conflict" : "Conflict";
  return variant.low_quality ? "LowQual" : "PASS";
}

/// Writes INFO's fields, which are given in the order of their names.
class InfoText {
 public:
  InfoText(const Variant& variant, std::string& text)
      : variant_(&variant), info_(&variant.info), text_(&text), start_(text.size()) {
    for (const SampleCall& sample : variant.samples) called_ += size_of(sample.genotype);
  }

  void write(const VcfStyle& style) {
    const bool has_reads = info_->described > 0;
    if (!style.gvcf) write_counts();
    if (!info_->by_allele.empty()) style.gvcf ? write_raw_alleles() : write_alleles();
    optional("BaseQRankSum", info_->rank_sums.base_quality);
    if (variant_->known) add("DB");
    add("DP={}", info_->depth);
    optional("ExcessHet", info_->excess_het);
    if (!style.gvcf && has_reads) add("FS={:.3f}", fisher_strand(info_->strands));
    if (called_ > 0 && !info_->mleac.empty())
      add("MLEAC={};MLEAF={:.4g}", fmt::join(info_->mleac, ","), fmt::join(shares(info_->mleac), ","));
    if (!style.gvcf && has_reads) add("MQ={:.2f}", root_mean(info_->mapq_squares, info_->described));
    optional("MQRankSum", info_->rank_sums.mapq);
    if (!style.gvcf && has_reads) add("QD={:.2f}", info_->quality_by_depth);
    if (style.gvcf) add("RAW_MQandDP={},{}", info_->mapq_squares, info_->described);
    optional("ReadPosRankSum", info_->rank_sums.read_position);
    if (!style.gvcf && has_reads) add("SOR={:.3f}", strand_odds_ratio(info_->strands));
  }

 private:
  static double root_mean(i64 squares, int count) { return std::sqrt(static_cast<double>(squares) / count); }

  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    if (text_->size() > start_) *text_ += ';';
    fmt::format_to(std::back_inserter(*text_), format, std::forward<Values>(values)...);
  }

  void optional(const char* key, std::optional<double> value) {
    if (value) add("{}={:.3f}", key, *value);
  }

  [[nodiscard]] std::vector<double> shares(const std::vector<int>& copies) const {
    std::vector<double> result(copies.size());
    std::ranges::transform(copies, result.begin(), [&](double count) { return count / std::max(1, called_); });
    return result;
  }

  void write_counts() {
    std::vector<int> counts(variant_->alleles.size() - 1);
    for (const SampleCall& sample : variant_->samples) {
      for (const int allele : sample.genotype) {
        if (allele > 0) ++counts[allele - 1];
      }
    }
    if (!counts.empty()) add("AC={};AF={:.4g}", fmt::join(counts, ","), fmt::join(shares(counts), ","));
    add("AN={}", called_);
  }

  void by_allele(const char* key, int first, const char* separator,
                 const std::function<std::string(const AlleleAnnotations&)>& text_of) {
    std::vector<std::string> texts(info_->by_allele.size() - first);
    std::transform(info_->by_allele.begin() + first, info_->by_allele.end(), texts.begin(), text_of);
    if (!texts.empty()) add("{}={}", key, fmt::join(texts, separator));
  }

  void write_alleles() {
    using Allele = const AlleleAnnotations&;
    const auto number = [](std::optional<double> value) { return value ? fmt::format("{:.3f}", *value) : "."; };
    const auto strands = [&](Allele a) {
      return StrandTable{info_->by_allele[0].forward, info_->by_allele[0].reverse, a.forward, a.reverse};
    };
    by_allele("AS_BaseQRankSum", 1, ",", [&](Allele a) { return number(a.rank_sums.base_quality); });
    by_allele("AS_FS", 1, ",", [&](Allele a) { return number(fisher_strand(strands(a))); });
    by_allele("AS_MQ", 1, ",", [&](Allele a) {
      return a.forward + a.reverse == 0 ? "." : number(root_mean(a.mapq_squares, a.forward + a.reverse));
    });
    by_allele("AS_MQRankSum", 1, ",", [&](Allele a) { return number(a.rank_sums.mapq); });
    by_allele("AS_QD", 1, ",", [&](Allele a) { return number(a.quality_by_depth); });
    by_allele("AS_ReadPosRankSum", 1, ",", [&](Allele a) { return number(a.rank_sums.read_position); });
    by_allele("AS_SOR", 1, ",", [&](Allele a) { return number(strand_odds_ratio(strands(a))); });
  }

  /// GATK merges histograms with bins of a tenth, each written as its lower edge and its count.
  void write_raw_alleles() {
    using Allele = const AlleleAnnotations&;
    const auto bin = [](std::optional<double> value) {
      return value ? fmt::format("{:.1f},1", std::floor(*value * 10) / 10) : "";
    };
    by_allele("AS_RAW_BaseQRankSum", 0, "|", [&](Allele a) { return bin(a.rank_sums.base_quality); });
    by_allele("AS_RAW_MQ", 0, "|", [](Allele a) { return fmt::format("{}.00", a.mapq_squares); });
    by_allele("AS_RAW_MQRankSum", 0, "|", [&](Allele a) { return bin(a.rank_sums.mapq); });
    by_allele("AS_RAW_ReadPosRankSum", 0, "|", [&](Allele a) { return bin(a.rank_sums.read_position); });
    by_allele("AS_SB_TABLE", 0, "|", [](Allele a) { return fmt::format("{},{}", a.forward, a.reverse); });
  }

  const Variant* variant_;
  const Annotations* info_;
  std::string* text_;
  std::size_t start_;
  int called_ = 0;
};

const char* physical_phase(const Variant& variant, const SampleCall& call) {
  const bool first = variant.is_alternate(call.genotype[0]);
  const bool second = variant.is_alternate(call.genotype[1]);
  const bool on_first = first == second ? call.genotype[0] > call.genotype[1] : first;
  return on_first ? "1|0" : "0|1";
}

void append_sample(const Variant& variant, const SampleCall& call, const VcfStyle& style, bool phased,
                   std::string& text) {
  const bool gvcf = style.gvcf;
  text += '\t';
  append_genotype(call, text);
  text += ':';
  append_numbers(call.allele_depths, ',', text);
  text += ':';
  append_number(call.depth, text);
  text += ':';
  // Joint genotypers need numbers even where there is no call.
  const bool has_numbers = !call.genotype.empty() || (gvcf && !call.likelihoods.empty());
  append_numbers(std::span(&call.quality, has_numbers ? 1 : 0), ',', text);
  if (gvcf && phased) text += fmt::format(":{}:{}", physical_phase(variant, call), call.phase_id);
  text += ':';
  append_numbers(std::span(call.likelihoods).first(has_numbers ? call.likelihoods.size() : 0), ',', text);
  if (phased) text += call.phase_set ? ":" + std::to_string(*call.phase_set + 1) : ":.";
  if (!gvcf && !style.strand_counts) return;
  const StrandTable& strands = call.strands;
  text += ':';
  append_numbers(std::array{strands.ref_forward, strands.ref_reverse, strands.alt_forward, strands.alt_reverse}, ',',
                 text);
}

}  // namespace

void append_vcf_line(const Variant& variant, const Contig& contig, const VcfStyle& style, std::string& text) {
  fmt::format_to(std::back_inserter(text), "{}\t{}\t{}\t{}\t", contig.name, variant.pos + 1,
                 variant.id.empty() ? "." : variant.id, variant.alleles[0]);
  if (variant.alleles.size() == 1) text += '.';
  for (std::size_t allele = 1; allele < variant.alleles.size(); ++allele)
    text.append(allele > 1 ? "," : "")
        .append(variant.alleles[allele] == kNonRefAllele ? style.non_ref_symbol : variant.alleles[allele]);
  fmt::format_to(std::back_inserter(text), "\t{:.2f}\t{}\t", variant.quality, filter_of(variant));
  InfoText(variant, text).write(style);
  if (!style.sites_only) {
    const bool phased =
        std::ranges::any_of(variant.samples, [](const SampleCall& s) { return s.phase_set.has_value(); });
    if (style.gvcf) {
      text += phased ? "\tGT:AD:DP:GQ:PGT:PID:PL:PS:SB" : "\tGT:AD:DP:GQ:PL:SB";
    } else {
      text += phased ? "\tGT:AD:DP:GQ:PL:PS" : "\tGT:AD:DP:GQ:PL";
      if (style.strand_counts) text += ":SB";
    }
    for (int column = 0; column < size_of(variant.samples); ++column)
      append_sample(variant, variant.samples[style.columns.empty() ? column : style.columns[column]], style, phased,
                    text);
  }
  omit_fields(style.omitted_fields, text);
  text += '\n';
}

}  // namespace plait
