#pragma once
// A window's records on the host, which alone knows force-called sites and joins MNPs.

#include <span>
#include <vector>

#include "callers/phase/het_groups.hpp"
#include "callers/records/forced_sites.hpp"
#include "callers/records/site_record.hpp"

namespace plait::calls {

/// Where a window's groups of heterozygous records go, if anywhere.
struct GroupSink {
  phase::HetGroups* to = nullptr;
  int place = 0;  ///< as in phase::HetGroup
};

/// Appends the window's records to `vcf`, in order. Each `forced` site where some haplotype varies gets one, marked as
/// forced and ending with <NON_REF>. `gvcf`, unless null, gets the same calls, never joined into MNPs, and the
/// plausible uncalled alleles, all with <NON_REF>. Sites may be added to `genotyped`.
void make_records(Workspace& memory, genotype::WindowGenotypes& genotyped, const genotype::GenotyperSettings& settings,
                  std::span<const records::ForcedSite> forced, std::vector<Variant>& vcf, std::vector<Variant>* gvcf,
                  records::RecordDetail gvcf_detail = records::RecordDetail::kWhole, GroupSink groups = {});

}  // namespace plait::calls
