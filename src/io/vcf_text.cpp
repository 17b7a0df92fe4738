#include "src/io/vcf_text.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <iterator>

#include "plait/version.hpp"

namespace plait {
namespace {

constexpr const char* kFieldDefinitions =
    R"(##FILTER=<ID=Conflict,Description="The genotype does not fit a deletion that the neighbouring window called, or did not call">
##INFO=<ID=AC,Number=A,Type=Integer,Description="Copies of each ALT in the called genotypes">
##INFO=<ID=AF,Number=A,Type=Float,Description="AC divided by AN">
##INFO=<ID=AN,Number=1,Type=Integer,Description="Alleles in the called genotypes">
##INFO=<ID=BaseQRankSum,Number=1,Type=Float,Description="Rank-sum z of base qualities, ALT against REF">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Fragments over the site in all samples, after filtering and down-sampling">
##INFO=<ID=ExcessHet,Number=1,Type=Float,Description="Phred value of the exact test for too many heterozygotes">
##INFO=<ID=FS,Number=1,Type=Float,Description="Phred value of Fisher's exact test for strand bias">
##INFO=<ID=MLEAC,Number=A,Type=Integer,Description="Copies of each ALT in the genotypes with the best likelihood">
##INFO=<ID=MLEAF,Number=A,Type=Float,Description="MLEAC divided by AN">
##INFO=<ID=MQ,Number=1,Type=Float,Description="Root mean square of the mapping qualities">
##INFO=<ID=MQRankSum,Number=1,Type=Float,Description="Rank-sum z of mapping qualities, ALT against REF">
##INFO=<ID=QD,Number=1,Type=Float,Description="QUAL before artefacts are weighed, for each fragment in the AD of the samples with an ALT; at most 35">
##INFO=<ID=ReadPosRankSum,Number=1,Type=Float,Description="Rank-sum z of the distance to the nearer end of the read, ALT against REF">
##INFO=<ID=SOR,Number=1,Type=Float,Description="Symmetric odds ratio for strand bias">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Fragments that favour each allele">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Fragments over the site, after filtering and down-sampling">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Phred value of the posterior chance that the genotype is wrong, at most 99">
##FORMAT=<ID=PL,Number=G,Type=Integer,Description="Phred-scaled genotype likelihoods, without the site's prior and before artefacts are weighed">
##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set: the POS of its first record">
)";

const char* filter_of(const Variant& variant) {
  if (variant.conflict) return variant.low_quality ? "LowQual;Conflict" : "Conflict";
  return variant.low_quality ? "LowQual" : "PASS";
}

void append_info(const Variant& variant, std::string& text) {
  std::vector<int> counts(variant.alleles.size());
  int total = 0;
  for (const SampleCall& sample : variant.samples) {
    for (const int allele : sample.genotype) ++counts[allele];
    total += size_of(sample.genotype);
  }
  counts.erase(counts.begin());
  const auto shares = [&](const std::vector<int>& copies) {
    std::vector<double> result(copies.size());
    std::ranges::transform(copies, result.begin(), [&](double count) { return count / total; });
    return fmt::format("{:.4g}", fmt::join(result, ","));
  };
  const auto out = std::back_inserter(text);
  const auto optional = [&](const char* key, std::optional<double> value) {
    if (value) fmt::format_to(out, ";{}={:.3f}", key, *value);
  };
  const Annotations& info = variant.info;
  fmt::format_to(out, "AC={};AF={};AN={}", fmt::join(counts, ","), shares(counts), total);
  optional("BaseQRankSum", info.base_quality_rank_sum);
  fmt::format_to(out, ";DP={}", info.depth);
  optional("ExcessHet", info.excess_het);
  fmt::format_to(out, ";FS={:.3f};MLEAC={};MLEAF={};MQ={:.2f}", info.fisher_strand,
                 fmt::join(info.likeliest_counts, ","), shares(info.likeliest_counts), info.mapping_quality);
  optional("MQRankSum", info.mapq_rank_sum);
  fmt::format_to(out, ";QD={:.2f}", info.quality_by_depth);
  optional("ReadPosRankSum", info.read_position_rank_sum);
  fmt::format_to(out, ";SOR={:.3f}", info.strand_odds_ratio);
}

void append_sample(const SampleCall& call, bool with_phase_set, std::string& text) {
  const auto out = std::back_inserter(text);
  if (call.genotype.empty()) {
    fmt::format_to(out, "\t{}:{}:{}:.:.", fmt::join(std::string(call.ploidy, '.'), "/"),
                   fmt::join(call.allele_depths, ","), call.depth);
  } else {
    fmt::format_to(out, "\t{}:{}:{}:{}:{}", fmt::join(call.genotype, call.phase_set ? "|" : "/"),
                   fmt::join(call.allele_depths, ","), call.depth, call.quality, fmt::join(call.likelihoods, ","));
  }
  if (with_phase_set) text += call.phase_set ? ":" + std::to_string(*call.phase_set + 1) : ":.";
}

}  // namespace

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::string vcf_header_end(const VcfDescription& description) {
  std::string text = fmt::format("##source=plait {}\n##plaitCommand={}\n##reference={}\n", kVersion,
                                 one_line(description.command_line), one_line(description.reference_path));
  for (const Contig& contig : description.contigs) {
    text += fmt::format("##contig=<ID={},length={}>\n", contig.name, contig.length);
  }
  return text + fmt::format("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n",
                            fmt::join(description.samples, "\t"));
}

std::string vcf_header(const VcfDescription& description, double min_quality, const std::string& model_lines) {
  return fmt::format("{}##FILTER=<ID=LowQual,Description=\"QUAL is under {}\">\n{}{}{}", kVcfHeaderStart, min_quality,
                     kFieldDefinitions, model_lines, vcf_header_end(description));
}

void append_vcf_line(const Variant& variant, const Contig& contig, std::string& text) {
  fmt::format_to(std::back_inserter(text), "{}\t{}\t.\t{}\t{}\t{:.2f}\t{}\t", contig.name, variant.pos + 1,
                 variant.alleles[0], fmt::join(variant.alleles.begin() + 1, variant.alleles.end(), ","),
                 variant.quality, filter_of(variant));
  append_info(variant, text);
  const bool phased = std::ranges::any_of(variant.samples, [](const SampleCall& s) { return s.phase_set.has_value(); });
  text += phased ? "\tGT:AD:DP:GQ:PL:PS" : "\tGT:AD:DP:GQ:PL";
  for (const SampleCall& call : variant.samples) append_sample(call, phased, text);
  text += '\n';
}

}  // namespace plait
