#include "src/output/vcf_header.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "plait/error.hpp"
#include "plait/version.hpp"

namespace plait {
namespace {

constexpr const char* kCommonFields =
    R"(##FILTER=<ID=Conflict,Description="The genotype does not fit a deletion that the neighbouring window called, or did not call">
##FILTER=<ID=CollapsedCopy,Description="The ALT belongs to a copy that the reference lacks: depth is high and hets are dense over kilobases">
##FILTER=<ID=ForeignReads,Description="The ALT's reads more likely come from elsewhere, by their share, their MAPQ and the depth">
##FILTER=<ID=LowFraction,Description="The ALT is in too small a share of the reads for a chromosome, as a contaminant's or a mosaic allele is">
##FILTER=<ID=SharedError,Description="The ALT is on poor bases of one strand, or at the ends of reads">
##FILTER=<ID=Slippage,Description="The ALT is a length that reads slip to in this repeat">
##INFO=<ID=BaseQRankSum,Number=1,Type=Float,Description="Rank-sum z of base qualities, ALT against REF">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Fragments over the site in all samples, after filtering and down-sampling">
##INFO=<ID=ExcessHet,Number=1,Type=Float,Description="Phred value of the exact test for too many heterozygotes">
##INFO=<ID=MLEAC,Number=A,Type=Integer,Description="Copies of each ALT in the genotypes with the best likelihood">
##INFO=<ID=MLEAF,Number=A,Type=Float,Description="MLEAC divided by the alleles in the called genotypes">
##INFO=<ID=MQRankSum,Number=1,Type=Float,Description="Rank-sum z of mapping qualities, ALT against REF">
##INFO=<ID=ReadPosRankSum,Number=1,Type=Float,Description="Rank-sum z of the distance to the nearer end of the read, ALT against REF">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Fragments that favour each allele">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Fragments over the site, after filtering and down-sampling; in a block, their mean">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Phred value of the chance that the genotype is wrong, at most 99; without a prior where nothing is called">
##FORMAT=<ID=PL,Number=G,Type=Integer,Description="Phred-scaled genotype likelihoods, without the site's prior and before artefacts are weighed">
##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set: the POS of its first record">
)";

constexpr const char* kVcfFields =
    R"(##INFO=<ID=AC,Number=A,Type=Integer,Description="Copies of each ALT in the called genotypes">
##INFO=<ID=AF,Number=A,Type=Float,Description="AC divided by AN">
##INFO=<ID=AN,Number=1,Type=Integer,Description="Alleles in the called genotypes">
##INFO=<ID=FS,Number=1,Type=Float,Description="Phred value of Fisher's exact test for strand bias">
##INFO=<ID=MQ,Number=1,Type=Float,Description="Root mean square of the mapping qualities">
##INFO=<ID=QD,Number=1,Type=Float,Description="QUAL before artefacts are weighed, for each fragment in the AD of the samples with an ALT; at most 35">
##INFO=<ID=SOR,Number=1,Type=Float,Description="Symmetric odds ratio for strand bias">
)";

constexpr const char* kGvcfFields =
    R"(##INFO=<ID=END,Number=1,Type=Integer,Description="The last position of the block">
##INFO=<ID=RAW_MQandDP,Number=2,Type=Integer,Description="The sum of the squared mapping qualities, and how many there are">
##FORMAT=<ID=MIN_DP,Number=1,Type=Integer,Description="The lowest depth in the block">
##FORMAT=<ID=PGT,Number=1,Type=String,Description="Which haplotype of the phase set has the ALT">
##FORMAT=<ID=PID,Number=1,Type=String,Description="Phase set: the POS, REF and ALT of its first record">
)";

constexpr const char* kStrandField =
    R"(##FORMAT=<ID=SB,Number=4,Type=Integer,Description="Forward and reverse fragments for REF, then for the ALTs">
)";

constexpr const char* kVcfAlleleFields =
    R"(##INFO=<ID=AS_BaseQRankSum,Number=A,Type=Float,Description="BaseQRankSum for each ALT">
##INFO=<ID=AS_FS,Number=A,Type=Float,Description="FS for each ALT">
##INFO=<ID=AS_MQ,Number=A,Type=Float,Description="MQ of the fragments that favour each ALT">
##INFO=<ID=AS_MQRankSum,Number=A,Type=Float,Description="MQRankSum for each ALT">
##INFO=<ID=AS_QD,Number=A,Type=Float,Description="The best PL without each ALT, for each fragment in the AD of the samples with it; at most 35">
##INFO=<ID=AS_ReadPosRankSum,Number=A,Type=Float,Description="ReadPosRankSum for each ALT">
##INFO=<ID=AS_SOR,Number=A,Type=Float,Description="SOR for each ALT">
)";

constexpr const char* kGvcfAlleleFields =
    R"(##INFO=<ID=AS_RAW_BaseQRankSum,Number=1,Type=String,Description="BaseQRankSum of each allele, as a histogram of one value">
##INFO=<ID=AS_RAW_MQ,Number=1,Type=String,Description="The sum of the squared mapping qualities of the fragments in each allele's AD">
##INFO=<ID=AS_RAW_MQRankSum,Number=1,Type=String,Description="MQRankSum of each allele, as a histogram of one value">
##INFO=<ID=AS_RAW_ReadPosRankSum,Number=1,Type=String,Description="ReadPosRankSum of each allele, as a histogram of one value">
##INFO=<ID=AS_SB_TABLE,Number=1,Type=String,Description="Forward and reverse fragments in each allele's AD">
)";

}  // namespace

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

void require_vcf_names(const std::string& source, std::span<const Contig> contigs) {
  const auto breaks_a_line = [](unsigned char c) { return c <= ' ' || c == ',' || c == '<' || c == '>' || c == '"'; };
  for (const Contig& contig : contigs) {
    if (!contig.name.empty() && !contig.name.starts_with('#') && std::ranges::none_of(contig.name, breaks_a_line))
      continue;
    throw Error(Fault::kInput, source, fmt::format("the contig name '{}' cannot stand in a VCF", one_line(contig.name)),
                "Rename it, without spaces, commas, quotes, <, > or a leading #");
  }
}

std::string contig_line(const Contig& contig) {
  return fmt::format("##contig=<ID={},length={}>\n", contig.name, contig.length);
}

std::string column_titles(std::span<const std::string> samples) {
  return fmt::format("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO{}{}\n", samples.empty() ? "" : "\tFORMAT\t",
                     fmt::join(samples, "\t"));
}

std::string vcf_header_end(const VcfDescription& description) {
  std::string text = fmt::format("##source=plait {}\n##plaitCommand={}\n##reference={}\n", kVersion,
                                 one_line(description.command_line), one_line(description.reference_path));
  for (const Contig& contig : description.contigs) text += contig_line(contig);
  return text + column_titles(description.samples);
}

std::string field_definitions(const VcfStyle& style, double min_quality) {
  std::string text = fmt::format("##FILTER=<ID=LowQual,Description=\"QUAL is under {}\">\n{}{}", min_quality,
                                 kCommonFields, style.gvcf ? kGvcfFields : kVcfFields);
  if (style.gvcf || style.strand_counts) text += kStrandField;
  if (style.by_allele) text += style.gvcf ? kGvcfAlleleFields : kVcfAlleleFields;
  if (style.known_ids) text += "##INFO=<ID=DB,Number=0,Type=Flag,Description=\"An ALT is in dbSNP\">\n";
  if (!style.gvcf) return text;
  return text + fmt::format("##ALT=<ID={},Description=\"Any allele that the record does not list\">\n",
                            style.non_ref_symbol.substr(1, style.non_ref_symbol.size() - 2));
}

std::string band_lines(std::span<const int> bounds) {
  std::string text;
  for (std::size_t band = 1; band < bounds.size(); ++band)
    text +=
        fmt::format("##GVCFBlock{0}-{1}=minGQ={0}(inclusive),maxGQ={1}(exclusive)\n", bounds[band - 1], bounds[band]);
  return text;
}

}  // namespace plait
