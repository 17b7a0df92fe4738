#include "src/output/fields.hpp"

#include <spdlog/fmt/fmt.h>

#include "callers/records/statistics.hpp"

#include <numeric>
#include <utility>

namespace plait::output {
namespace {

using enum vcf::FieldType;
using enum FieldScope;

vcf::FieldValues list(const auto& numbers) {
  vcf::FieldValues values;
  for (const auto number : numbers) values.numbers.push_back(static_cast<double>(number));
  return values;
}
vcf::FieldValues one(std::optional<double> number) {
  vcf::FieldValues values;
  if (number) values.numbers.push_back(*number);
  return values;
}
/// A joined record has annotations only as far as its gVCFs do.
vcf::FieldValues if_covered(const Variant& variant, double number, bool is_known) {
  return variant.info.annotated_fragments > 0 || is_known ? one(number) : vcf::FieldValues();
}
bool has_strands(const Variant& variant) {
  const StrandTable& table = variant.info.strands;
  return table.ref_forward + table.ref_reverse + table.alt_forward + table.alt_reverse > 0;
}

int called_alleles(const Variant& variant) {
  int called = 0;
  for (const SampleCall& call : variant.samples) called += size_of(call.genotype);
  return called;
}

vcf::FieldValues allele_counts(const Variant& variant) {
  vcf::FieldValues counts;
  for (std::size_t alt = 1; alt < variant.alleles.size(); ++alt) counts.numbers.push_back(0);
  for (const SampleCall& call : variant.samples) {
    for (const int allele : call.genotype) {
      if (allele > 0) ++counts.numbers[allele - 1];
    }
  }
  return counts;
}

vcf::FieldValues frequencies(const Variant& variant, const auto& counts) {
  vcf::FieldValues values = list(counts);
  for (double& value : values.numbers) value /= std::max(1, called_alleles(variant));
  return values;
}

/// One less the observed heterozygotes over the expected. As in GATK, it needs ten diploid calls.
std::optional<double> inbreeding_coefficient(const Variant& variant) {
  constexpr int kLeastCalls = 10;
  std::vector<double> copies(variant.alleles.size());
  int calls = 0;
  int hets = 0;
  for (const SampleCall& call : variant.samples) {
    if (call.genotype.size() != 2) continue;
    ++calls;
    hets += call.genotype[0] == call.genotype[1] ? 0 : 1;
    for (const int allele : call.genotype) ++copies[allele];
  }
  if (calls < kLeastCalls) return {};
  const double expected =
      calls - (std::inner_product(copies.begin(), copies.end(), copies.begin(), 0.0) / (4.0 * calls));
  return expected > 0 ? std::optional(1 - (hets / expected)) : std::nullopt;
}

vcf::FieldValues by_alt(const Variant& variant, auto number_of) {
  vcf::FieldValues values;
  for (std::size_t allele = 1; allele < variant.info.by_allele.size(); ++allele)
    values.numbers.push_back(
        std::optional<double>(number_of(variant.info.by_allele[allele])).value_or(vcf::kMissingNumber));
  return values;
}

StrandTable strands_of(const Variant& variant, const AlleleAnnotations& alt) {
  return {variant.info.by_allele[0].forward, variant.info.by_allele[0].reverse, alt.forward, alt.reverse};
}

/// GATK's raw allele-specific annotations have a value for each allele, including REF, separated by `|`.
vcf::FieldValues by_allele(const Variant& variant, auto text_of) {
  vcf::FieldValues values;
  for (const char* separator = ""; const AlleleAnnotations& allele : variant.info.by_allele)
    values.text.append(std::exchange(separator, "|")).append(text_of(allele));
  return values;
}

/// GATK merges rank sums as histograms with bins of 0.1, each written as its lower edge and its count.
std::string histogram_of(std::optional<double> value) {
  return value ? fmt::format("{:.1f},1", std::floor(*value * 10) / 10) : "";
}

vcf::FieldValues genotype_of(const SampleCall& call) {
  vcf::FieldValues values = list(call.genotype);
  values.text += call.phase_set ? '|' : '/';
  if (call.genotype.empty()) values.numbers.assign(written_ploidy(call.ploidy), vcf::kMissingNumber);
  return values;
}

vcf::FieldValues physical_phase(const SampleColumn& sample) {
  const std::vector<int>& genotype = sample.call.genotype;
  if (!sample.call.phase_set) return {};
  const bool first = sample.variant.is_alternate(genotype[0]);
  const bool on_first = first == sample.variant.is_alternate(genotype[1]) ? genotype[0] > genotype[1] : first;
  return {{}, on_first ? "1|0" : "0|1"};
}

vcf::FieldValues list_or_missing(std::span<const int> numbers) {
  return numbers.empty() ? one(vcf::kMissingNumber) : list(numbers);
}

/// AD and PL give way to LAD and LPL in a sample that has local alleles.
template <bool kIsLocal>
vcf::FieldValues allele_depths(const SampleColumn& sample) {
  return sample.call.local_alleles.empty() == kIsLocal ? vcf::FieldValues()
                                                       : list_or_missing(sample.call.allele_depths);
}

template <bool kIsLocal>
vcf::FieldValues likelihoods(const SampleColumn& sample) {
  if (sample.call.local_alleles.empty() == kIsLocal) return {};
  return list_or_missing(sample.has_numbers() ? sample.call.likelihoods : std::span<const int>());
}

vcf::FieldValues strand_counts(const SampleColumn& sample) {
  const StrandTable& table = sample.call.strands;
  return list(std::array{table.ref_forward, table.ref_reverse, table.alt_forward, table.alt_reverse});
}

// A row is the header's ID, Number, Type and Description (and a float's decimals, if not 3; -4 means four significant
// digits), then the files that have the field, then its values. The formatter would spread each row over five lines.
// clang-format off
/// Sorted by ID.
constexpr std::array kInfoFields = {
  InfoField{{"AC", "A", kInteger, "Copies of each ALT in the called genotypes"},
      kVcf, [](const Variant& v) { return allele_counts(v); }},
  InfoField{{"AF", "A", kFloat, "AC divided by AN", -4},
      kVcf, [](const Variant& v) { return frequencies(v, allele_counts(v).numbers); }},
  InfoField{{"AN", "1", kInteger, "Alleles in the called genotypes"},
      kVcf, [](const Variant& v) { return one(called_alleles(v)); }},
  InfoField{{"AS_BaseQRankSum", "A", kFloat, "BaseQRankSum for each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return a.rank_sums.base_quality; }); }},
  InfoField{{"AS_FS", "A", kFloat, "FS for each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return records::fisher_strand(strands_of(v, a)); }); }},
  InfoField{{"AS_MQ", "A", kFloat, "MQ of the fragments that favour each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return root_mean(a.mapq_squares, a.forward + a.reverse); }); }},
  InfoField{{"AS_MQRankSum", "A", kFloat, "MQRankSum for each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return a.rank_sums.mapq; }); }},
  InfoField{{"AS_QD", "A", kFloat, "The best PL without each ALT, for each fragment in the AD of the samples with it; at most 35"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return a.quality_by_depth; }); }},
  InfoField{{"AS_RAW_BaseQRankSum", "1", kString, "BaseQRankSum of each allele, as a histogram of one value"},
      kGvcfByAllele, [](const Variant& v) { return by_allele(v, [](const AlleleAnnotations& a) { return histogram_of(a.rank_sums.base_quality); }); }},
  InfoField{{"AS_RAW_MQ", "1", kString, "The sum of the squared mapping qualities of the fragments in each allele's AD"},
      kGvcfByAllele, [](const Variant& v) { return by_allele(v, [](const AlleleAnnotations& a) { return fmt::format("{}.00", a.mapq_squares); }); }},
  InfoField{{"AS_RAW_MQRankSum", "1", kString, "MQRankSum of each allele, as a histogram of one value"},
      kGvcfByAllele, [](const Variant& v) { return by_allele(v, [](const AlleleAnnotations& a) { return histogram_of(a.rank_sums.mapq); }); }},
  InfoField{{"AS_RAW_ReadPosRankSum", "1", kString, "ReadPosRankSum of each allele, as a histogram of one value"},
      kGvcfByAllele, [](const Variant& v) { return by_allele(v, [](const AlleleAnnotations& a) { return histogram_of(a.rank_sums.read_position); }); }},
  InfoField{{"AS_ReadPosRankSum", "A", kFloat, "ReadPosRankSum for each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return a.rank_sums.read_position; }); }},
  InfoField{{"AS_SB_TABLE", "1", kString, "Forward and reverse fragments in each allele's AD"},
      kGvcfByAllele, [](const Variant& v) { return by_allele(v, [](const AlleleAnnotations& a) { return fmt::format("{},{}", a.forward, a.reverse); }); }},
  InfoField{{"AS_SOR", "A", kFloat, "SOR for each ALT"},
      kVcfByAllele, [](const Variant& v) { return by_alt(v, [&](const AlleleAnnotations& a) { return records::strand_odds_ratio(strands_of(v, a)); }); }},
  InfoField{{"BaseQRankSum", "1", kFloat, "Rank-sum z of base qualities, ALT against REF"},
      kBoth, [](const Variant& v) { return one(v.info.rank_sums.base_quality); }},
  InfoField{{"DB", "0", kFlag, "An ALT is in dbSNP"},
      kDbsnp, [](const Variant& v) { return v.known ? one(1) : vcf::FieldValues(); }},
  InfoField{{"DP", "1", kInteger, "Fragments over the site in all samples, after filtering and down-sampling"},
      kBoth, [](const Variant& v) { return one(v.info.depth); }},
  InfoField{{"END", "1", kInteger, "The last position of the block"},
      kGvcf, nullptr},
  InfoField{{"ExcessHet", "1", kFloat, "Phred value of the exact test for too many heterozygotes"},
      kBoth, [](const Variant& v) { return one(v.info.excess_het); }},
  InfoField{{"FS", "1", kFloat, "Phred value of Fisher's exact test for strand bias"},
      kVcf, [](const Variant& v) { return if_covered(v, records::fisher_strand(v.info.strands), has_strands(v)); }},
  InfoField{{"InbreedingCoeff", "1", kFloat, "One less the heterozygous calls over those that Hardy-Weinberg equilibrium predicts", 4},
      kCohort, [](const Variant& v) { return one(inbreeding_coefficient(v)); }},
  InfoField{{"MINOR", "0", kFlag, "Called by its share of all reads; GT only says which samples have the ALT"},
      kFractions, [](const Variant& v) { return v.is_minor ? one(1) : vcf::FieldValues(); }},
  InfoField{{"MLEAC", "A", kInteger, "Copies of each ALT in the genotypes with the best likelihood"},
      kBoth, [](const Variant& v) { return called_alleles(v) > 0 ? list(v.info.mleac) : vcf::FieldValues(); }},
  InfoField{{"MLEAF", "A", kFloat, "MLEAC divided by the alleles in the called genotypes", -4},
      kBoth, [](const Variant& v) { return called_alleles(v) > 0 ? frequencies(v, v.info.mleac) : vcf::FieldValues(); }},
  InfoField{{"MQ", "1", kFloat, "Root mean square of the mapping qualities", 2},
      kVcf, [](const Variant& v) { return one(v.info.rms_mapq()); }},
  InfoField{{"MQRankSum", "1", kFloat, "Rank-sum z of mapping qualities, ALT against REF"},
      kBoth, [](const Variant& v) { return one(v.info.rank_sums.mapq); }},
  InfoField{{"NUMT", "0", kFlag, "The mitochondrial ALT has no more fragments than a nuclear copy could give at this sample's depth"},
      kFractions, [](const Variant& v) { return v.fits_nuclear_copy ? one(1) : vcf::FieldValues(); }},
  InfoField{{"QD", "1", kFloat, "QUAL before artefacts are weighed, for each fragment in the AD of the samples with an ALT; at most 35", 2},
      kVcf, [](const Variant& v) { return if_covered(v, v.info.quality_by_depth, v.info.quality_by_depth > 0); }},
  InfoField{{"RAW_MQandDP", "2", kInteger, "The sum of the squared mapping qualities, and how many there are"},
      kGvcf, [](const Variant& v) { return list(std::array<i64, 2>{v.info.mapq_squares, v.info.annotated_fragments}); }},
  InfoField{{"ReadPosRankSum", "1", kFloat, "Rank-sum z of the distance to the nearer end of the read, ALT against REF"},
      kBoth, [](const Variant& v) { return one(v.info.rank_sums.read_position); }},
  InfoField{{"SOR", "1", kFloat, "Symmetric odds ratio for strand bias"},
      kVcf, [](const Variant& v) { return if_covered(v, records::strand_odds_ratio(v.info.strands), has_strands(v)); }},
};

constexpr std::array kFormatFields = {
  FormatField{{"GT", "1", kGenotype, "Genotype"},
      kBoth, [](const SampleColumn& s) { return genotype_of(s.call); }},
  FormatField{{"LAA", ".", kInteger, "The ALTs that LAD and LPL are of, counted from 1"},
      kLocal, [](const SampleColumn& s) { return list_or_missing(std::span(s.call.local_alleles).subspan(1)); }},
  FormatField{{"LAD", "LR", kInteger, "AD of REF and the ALTs in LAA"},
      kLocal, allele_depths<true>},
  FormatField{{"AD", "R", kInteger, "Fragments that favour each allele"},
      kBoth, allele_depths<false>},
  FormatField{{"AF", "A", kFloat, "The share of the fragments that have each ALT", -4},
      kFractions, [](const SampleColumn& s) { return list(s.call.fractions); }},
  FormatField{{"DP", "1", kInteger, "Fragments over the site, after filtering and down-sampling; in a block, their mean"},
      kBoth, [](const SampleColumn& s) { return one(s.call.depth); }},
  FormatField{{"DQ", "1", kInteger, "Phred confidence that the child has an allele that neither parent has; at 3 that is as likely as not"},
      kPedigree, [](const SampleColumn& s) { return one(s.call.de_novo_quality); }},
  FormatField{{"GQ", "1", kInteger, "Phred value of the chance that the genotype is wrong, at most 99; without a prior where nothing is called"},
      kBoth, [](const SampleColumn& s) { return one(s.has_numbers() ? s.call.quality : vcf::kMissingNumber); }},
  FormatField{{"LPL", "LG", kInteger, "PL of the genotypes of REF and the ALTs in LAA"},
      kLocal, likelihoods<true>},
  FormatField{{"MIN_DP", "1", kInteger, "The lowest depth in the block"},
      kGvcf, nullptr},
  FormatField{{"PGT", "1", kString, "Which haplotype of the phase set has the ALT"},
      kGvcf, physical_phase},
  FormatField{{"PID", "1", kString, "Phase set: the POS, REF and ALT of its first record"},
      kGvcf, [](const SampleColumn& s) { return vcf::FieldValues{{}, s.call.phase_set ? s.call.phase_id : ""}; }},
  FormatField{{"PL", "G", kInteger, "Phred-scaled genotype likelihoods, without the site's prior and before artefacts are weighed"},
      kBoth, likelihoods<false>},
  FormatField{{"PS", "1", kInteger, "Phase set: the POS of its first record"},
      kBoth, [](const SampleColumn& s) { return s.call.phase_set ? one(*s.call.phase_set + 1) : vcf::FieldValues(); }},
  FormatField{{"RC", "3", kInteger, "At a block's lowest GQ: fragments that rule out any variant, fragments against the reference, and their summed Phred weight"},
      kGvcf, nullptr},
  FormatField{{"SB", "4", kInteger, "Forward and reverse fragments for REF, then for the ALTs"},
      kStrands, strand_counts},
};
// clang-format on

}  // namespace

std::span<const InfoField> info_fields() { return kInfoFields; }
std::span<const FormatField> format_fields() { return kFormatFields; }

}  // namespace plait::output
