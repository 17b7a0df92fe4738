#pragma once
// The values that a joint genotyper takes from the lines of plait's, GATK's and DeepVariant's gVCFs.

#include <functional>

#include "plait/detail/types/sample_gvcf.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::gvcf_input {

/// Whether the last ALT is <NON_REF> or <*>. DeepVariant leaves it out of some records with many alleles.
bool has_non_ref(const vcf::RecordView& record);

/// The error for a record of the file at `path`.
[[noreturn]] void refuse_record(const std::string& path, const vcf::RecordView& record, const std::string& cause,
                                const char* remedy = "Give the gVCF as its caller wrote it");

/// Calls `take(sample, variant)` for each sample that has values in a record with ALTs. The first also gets the INFO.
void read_variant(const std::string& path, const vcf::RecordView& record, int samples,
                  const std::function<void(int, Variant)>& take);

/// One sample's column of a reference block.
RefCall read_block(const std::string& path, const vcf::RecordView& record, const vcf::SampleView& sample);

}  // namespace plait::gvcf_input
