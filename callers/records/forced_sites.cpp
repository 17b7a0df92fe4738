#include "callers/records/forced_sites.hpp"

#include "callers/records/alleles.hpp"

namespace plait::records {

bool ForcedSite::has(std::string_view ref, std::string_view alt) const {
  return std::any_of(alleles.begin() + 1, alleles.end(), [&](const std::string& listed) {
    return minimal_allele(alleles[0], listed) == minimal_allele(ref, alt);
  });
}

void list_forced_alleles(const ForcedSite& site, bool keep_non_ref, Variant& record) {
  // The record's REF must be at least as long as the site's, so that the ALTs of both can be compared.
  const std::string padding = site.alleles[0].substr(std::min(site.alleles[0].size(), record.alleles[0].size()));
  for (int allele = 0; allele < size_of(record.alleles); ++allele) {
    if (allele == 0 || record.is_alternate(allele)) record.alleles[allele] += padding;
  }
  const std::string suffix = record.alleles[0].substr(site.alleles[0].size());
  const int non_ref = size_of(record.alleles) - 1;
  std::vector<int> order = {0};
  for (const std::string& alt : std::span(site.alleles).subspan(1)) {
    order.push_back(std::min<int>(non_ref, std::ranges::find(record.alleles, alt + suffix) - record.alleles.begin()));
  }
  for (int allele = 1; allele < non_ref; ++allele) {
    if (std::ranges::count(order, allele) == 0) order.push_back(allele);
  }
  if (keep_non_ref) order.push_back(non_ref);
  relist_alleles(record, order);
  for (std::size_t alt = 1; alt < site.alleles.size(); ++alt) record.alleles[alt] = site.alleles[alt] + suffix;
  record.id = site.id;
  if (!site.beyond_limits) trim_alleles(record);
}

}  // namespace plait::records
