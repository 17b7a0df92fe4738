#include "callers/records/forced_sites.hpp"

#include "callers/records/alleles.hpp"

namespace plait::records {
namespace {

void lengthen(Variant& record, const std::string& ref) {
  const std::string more = ref.substr(std::min(ref.size(), record.alleles[0].size()));
  for (int allele = 0; allele < size_of(record.alleles); ++allele) {
    if (allele == 0 || record.is_alternate(allele)) record.alleles[allele] += more;
  }
}

}  // namespace

bool ForcedSite::has(std::string_view ref, std::string_view alt) const {
  return std::any_of(alleles.begin() + 1, alleles.end(), [&](const std::string& own) {
    return minimal_allele(alleles[0], own) == minimal_allele(ref, alt);
  });
}

void list_forced_alleles(const ForcedSite& site, bool keep_non_ref, Variant& record) {
  lengthen(record, site.alleles[0]);
  const std::string more = record.alleles[0].substr(site.alleles[0].size());
  const int other = size_of(record.alleles) - 1;
  std::vector<int> order = {0};
  for (const std::string& alt : std::span(site.alleles).subspan(1)) {
    order.push_back(std::min<int>(other, std::ranges::find(record.alleles, alt + more) - record.alleles.begin()));
  }
  for (int allele = 1; allele < other; ++allele) {
    if (std::ranges::count(order, allele) == 0) order.push_back(allele);
  }
  if (keep_non_ref) order.push_back(other);
  relist_alleles(record, order);
  for (std::size_t alt = 1; alt < site.alleles.size(); ++alt) record.alleles[alt] = site.alleles[alt] + more;
  record.id = site.id;
  if (!site.beyond_limits) trim_alleles(record);
}

}  // namespace plait::records
