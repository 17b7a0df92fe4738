#include "callers/cohort/cell_genotyper.hpp"

#include "callers/cohort/cohort_records.hpp"

namespace plait::cohort {
namespace {

/// An allele's linkage is learnt if it has two carriers, and one in this many samples.
constexpr int kMostSamplesPerCarrier = 200;

/// A site that crosses the edge of a cell is genotyped in both. It must get the same calls, so it uses neither cell.
bool is_inside(const CohortSite& site, const Cell& cell) { return site.range.within(cell.range) == site.range; }

/// Sets each site's nodes.
Linkage learn_linkage(const Cohort& cohort, const Cell& cell, std::span<const CohortSite> sites,
                      std::span<const SampleGvcf> samples, const ForEach& for_each, std::span<SiteLinkage> links) {
  const int least_carriers = std::max(2, cohort.size() / kMostSamplesPerCarrier);
  int count = 0;
  for (std::size_t index = 0; cohort.shares_frequencies() && index < sites.size(); ++index) {
    const auto is_common = [&](const SiteAllele& allele) { return allele.carriers >= least_carriers; };
    if (!is_inside(sites[index], cell) || std::ranges::none_of(sites[index].alleles, is_common)) continue;
    for (const SiteAllele& allele : sites[index].alleles)
      links[index].nodes.push_back(is_common(allele) ? count++ : -1);
  }
  std::vector<LinkedAllele> alleles(count);
  for_each(size_of(sites), [&](int index) {
    const std::span<const int> nodes = links[index].nodes;
    if (nodes.empty()) return;
    const SiteEvidence evidence(sites[index], index, samples);
    for (int allele = 1; allele < size_of(nodes); ++allele) {
      if (nodes[allele] >= 0) alleles[nodes[allele]] = {sites[index].range.begin, evidence.of_allele(allele)};
    }
  });
  return {alleles, cohort.size()};
}

/// The called deletions of a run of overlapping sites.
class Deletions {
 public:
  /// A filtered record deletes nothing, so that a `*` has its deletion among the passing records too.
  void add(const Variant& record) {
    if (!record.passes()) return;
    for (int allele = 1; allele < size_of(record.alleles); ++allele) {
      const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
      const Range bases{record.pos + size_of(alt), record.pos + size_of(ref)};
      for (int sample = 0; record.is_alternate(allele) && !bases.empty() && sample < size_of(record.samples);
           ++sample) {
        const SampleCall& call = record.samples[sample];
        copies_.insert(copies_.end(), std::ranges::count(call.genotype, allele), {bases, sample, call.quality});
      }
    }
  }

  [[nodiscard]] DeletedCopies at(int pos, int samples) const {
    DeletedCopies deleted{std::vector(samples, 0), std::vector(samples, kMaxGenotypeQuality)};
    for (const Copy& copy : copies_) {
      if (!copy.bases.contains(pos)) continue;
      ++deleted.copies[copy.sample];
      deleted.qualities[copy.sample] = std::min(deleted.qualities[copy.sample], copy.quality);
    }
    return deleted;
  }

 private:
  struct Copy {
    Range bases;
    int sample;
    int quality;
  };

  std::vector<Copy> copies_;
};

}  // namespace

void genotype_cell(const Cohort& cohort, const Cell& cell, std::span<const CohortSite> sites,
                   std::span<const SampleGvcf> samples, const ForEach& for_each, const SiteConsumer& take) {
  std::vector<SiteLinkage> links(sites.size());
  const Linkage linkage = learn_linkage(cohort, cell, sites, samples, for_each, links);
  std::vector<Range> runs;
  for (int index = 0, reach = 0; index < size_of(sites); ++index) {
    if (is_inside(sites[index], cell)) links[index].linkage = &linkage;
    if (runs.empty() || sites[index].range.begin >= reach) runs.push_back({index, index});
    ++runs.back().end;
    reach = std::max(reach, sites[index].range.end);
  }
  const std::vector<int> none_deleted(cohort.size());
  for_each(size_of(runs), [&](int run) {
    Deletions deletions;
    for (int index = runs[run].begin; index < runs[run].end; ++index) {
      const CohortSite& site = sites[index];
      const SiteEvidence evidence(site, index, samples);
      const DeletedCopies deleted = deletions.at(site.range.begin, cohort.size());
      const SiteCalls calls = genotype_site(cohort, cell.contig, evidence, links[index],
                                            is_inside(site, cell) ? deleted.copies : none_deleted);
      std::vector<Variant> records = records_of(cohort, cell.contig, evidence, calls, deleted);
      if (!records.empty() && index + 1 < runs[run].end) deletions.add(records[0]);
      if (site.range.begin >= cell.range.begin) take(index, std::move(records));
    }
  });
}

}  // namespace plait::cohort
