#pragma once
// plait's INFO and FORMAT fields: one row each, for the header, VCF, gVCF, BCF and --omit-fields.

#include <span>

#include "plait/detail/types/variant.hpp"
#include "src/io/vcf/record.hpp"

namespace plait::output {

/// Which files have a field.
enum class FieldScope : u8 {
  kBoth,  ///< VCF and gVCF
  kVcf,
  kGvcf,
  kStrands,       ///< a gVCF, or a VCF with --strand-counts
  kVcfByAllele,   ///< with --allele-annotations
  kGvcfByAllele,  ///< the same
  kDbsnp,
  kCohort,     ///< a VCF of several samples
  kPedigree,   ///< with --ped
  kLocal,      ///< with --local-alleles
  kFractions,  ///< a VCF with --min-fraction or --mitochondria
  kEnd,
};

struct SampleColumn {
  const Variant& variant;
  const SampleCall& call;
  bool is_gvcf;

  /// Joint genotypers need GQ and PL even where there is no call.
  [[nodiscard]] bool has_numbers() const { return !call.genotype.empty() || (is_gvcf && !call.likelihoods.empty()); }
};

template <class Source>
struct OutputField {
  vcf::Field field;
  FieldScope scope;
  /// A record omits the field if this is empty (for FORMAT, in all samples). It is null for reference-block fields.
  vcf::FieldValues (*values)(const Source&);
};
using InfoField = OutputField<Variant>;
using FormatField = OutputField<SampleColumn>;

/// Both lists are in the order in which a record has the fields.
std::span<const InfoField> info_fields();
std::span<const FormatField> format_fields();

}  // namespace plait::output
